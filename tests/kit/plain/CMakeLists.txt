# A project that knows only C, with a host and a plugin. It finds Keel, or fetches it from KEEL_URL.
cmake_minimum_required(VERSION 3.25)
project(Plain LANGUAGES C)

if(KEEL_URL)
  include(FetchContent)
  set(KEEL_PLUGINS "" CACHE STRING "")
  FetchContent_Declare(Keel GIT_REPOSITORY ${KEEL_URL} GIT_TAG main)
  FetchContent_MakeAvailable(Keel)
else()
  find_package(Keel 0.1 CONFIG REQUIRED)
endif()

add_executable(host host.c)
target_link_libraries(host PRIVATE Keel::keel)
keel_add_plugin(logistic CPU ../../../samples/plugin/logistic.c)
install(TARGETS host)

foreach(variable CMAKE_BUILD_TYPE CMAKE_C_STANDARD CMAKE_LIBRARY_OUTPUT_DIRECTORY CMAKE_RUNTIME_OUTPUT_DIRECTORY
                 CMAKE_POSITION_INDEPENDENT_CODE CMAKE_CXX_COMPILER_LOADED CPACK_BINARY_TGZ HDF5_C_LIBRARY_hdf5)
  if(${variable})
    message(FATAL_ERROR "Keel has set ${variable} to `${${variable}}`")
  endif()
endforeach()
get_target_property(options host COMPILE_OPTIONS)
if(options OR TARGET keel_command OR TARGET test_main OR TARGET fem_cpu)
  message(FATAL_ERROR "Keel has added compiler options (`${options}`), or parts that were not asked for")
endif()
