# The installed package, as its users meet it: moved to a path with a space, and with no LD_LIBRARY_PATH.
set(work ${CMAKE_CURRENT_BINARY_DIR}/work)
if(KEEL_SANITIZE)
  set(flags -fsanitize=${KEEL_SANITIZE})
endif()
if(KEEL_CUDA)
  list(GET CUDAToolkit_INCLUDE_DIRS 0 cuda_headers)
endif()
set(environment
  "KEEL=${work}/moved prefix" SOURCE=${PROJECT_SOURCE_DIR} BUILD=${PROJECT_BINARY_DIR} WORK=${work}
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} FC=${CMAKE_Fortran_COMPILER} CUDA_HEADERS=${cuda_headers}
  CFLAGS=${flags} "CXXFLAGS=${flags} -Wall -Wextra -Werror" FFLAGS=${flags}
  CMAKE_GENERATOR=Ninja XDG_CACHE_HOME=${work}/cache)
if(KEEL_CUDA)
  list(APPEND environment CUDACXX=${CMAKE_CUDA_COMPILER})
endif()

function(add_kit_test name script)
  add_test(NAME kit.${name} COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/${script}_test.sh ${ARGN})
  set_tests_properties(kit.${name} PROPERTIES ENVIRONMENT "${environment}" TIMEOUT 900)
  if(name STREQUAL "install")
    set_tests_properties(kit.${name} PROPERTIES FIXTURES_SETUP installed)
  else()
    set_tests_properties(kit.${name} PROPERTIES FIXTURES_REQUIRED installed)
  endif()
endfunction()

add_kit_test(install install)
add_kit_test(headers headers)
add_kit_test(c hosts c)
if(KEEL_FORTRAN)
  add_kit_test(fortran hosts fortran)
endif()
foreach(project plain linked fetched)
  add_kit_test(${project} projects ${project})
endforeach()

# Never built here: it shows these sources to clang-tidy.
add_library(kit_sources OBJECT EXCLUDE_FROM_ALL linked/scan.cpp plain/host.c
            ${PROJECT_SOURCE_DIR}/samples/plugin/logistic.c ${PROJECT_SOURCE_DIR}/samples/plugin/plate.cpp)
target_link_libraries(kit_sources PRIVATE Keel::keel)

if(NOT KEEL_TOOLS)
  return()
endif()
add_kit_test(readme page README.md)
add_kit_test(tutorial page docs/tutorial.md)
set_tests_properties(kit.tutorial PROPERTIES FIXTURES_SETUP tutorial)

# The sample plugins, as the tutorial has built them.
add_suite(samples samples_test.cpp)
function(add_samples_backend name devices)
  add_backend(${name} samples WITH DEVICES=${devices})
  set_property(TEST samples.${name} APPEND PROPERTY ENVIRONMENT KEEL_PLUGIN_PATH=${work}/tutorial/plate/build)
  set_tests_properties(samples.${name} PROPERTIES FIXTURES_REQUIRED tutorial)
endfunction()
add_samples_backend(cpu cpu)
add_samples_backend(cpu-x3 cpu,cpu,cpu)
if(KEEL_CUDA)
  add_samples_backend(cuda cuda:0)
  add_samples_backend(cuda-x3 cuda:0,cuda:0,cuda:0)
  add_samples_backend(cuda-and-cpu cuda:0,cpu)
endif()
