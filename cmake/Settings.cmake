# Languages, warnings, and a build tree that is laid out like the installed one.
if(NOT CMAKE_BUILD_TYPE AND PROJECT_IS_TOP_LEVEL)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/KeelCuda.cmake)

if(NOT DEFINED KEEL_FORTRAN AND KEEL_TESTS)
  include(CheckLanguage)
  check_language(Fortran)
endif()
if(CMAKE_Fortran_COMPILER)
  set(keel_fortran_default ON)
endif()
option(KEEL_FORTRAN "Compile the Fortran module here; its source is installed either way" ${keel_fortran_default})
if(KEEL_FORTRAN)
  enable_language(Fortran)
  add_compile_options("$<$<COMPILE_LANG_AND_ID:Fortran,GNU>:-std=f2018;-Wall;-Wextra;-Wno-compare-reals>")
endif()

set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
foreach(language C CXX CUDA)
  set(CMAKE_${language}_EXTENSIONS OFF)
  set(CMAKE_${language}_VISIBILITY_PRESET hidden)
endforeach()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic;-Wshadow>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC 12 sees overlaps that are not there in std::string's operator+.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wno-restrict>" "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wno-restrict>")
endif()
if(KEEL_WERROR)
  set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
endif()
if(KEEL_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${KEEL_SANITIZE};-fno-sanitize-recover=all>")
  add_link_options(-fsanitize=${KEEL_SANITIZE})
endif()

set(KEEL_MODULE_DIR ${CMAKE_INSTALL_LIBDIR}/keel)
set(KEEL_PLUGIN_DIR ${KEEL_MODULE_DIR}/plugins)
set(keel_build_prefix ${PROJECT_BINARY_DIR})
if(CMAKE_CONFIGURATION_TYPES)
  string(APPEND keel_build_prefix /$<CONFIG>)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${keel_build_prefix}/${CMAKE_INSTALL_BINDIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${keel_build_prefix}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

# Makes a target that is installed in <directory> look for libraries in the prefix's library directory, where a vendor
# can put them, and then where they were when it was linked, since MATLAB empties LD_LIBRARY_PATH.
function(keel_search_beside target directory)
  cmake_path(ABSOLUTE_PATH directory BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${directory} OUTPUT_VARIABLE libraries)
  # A path that is to be rewritten on installation is padded with empty entries, which mean the working directory.
  set_target_properties(${target} PROPERTIES
    INSTALL_RPATH $ORIGIN/${libraries} INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
endfunction()
