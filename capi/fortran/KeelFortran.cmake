# Keel::fortran. A .mod file serves only the compiler that wrote it, so each project compiles the module itself.
function(keel_add_fortran_module source)
  add_library(keel_fortran STATIC EXCLUDE_FROM_ALL ${source})
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/keel_modules)
  file(MAKE_DIRECTORY ${modules})
  set_target_properties(keel_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(keel_fortran PUBLIC ${modules})
  target_link_libraries(keel_fortran PUBLIC Keel::keel)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL GNU)
    # A project's -fno-automatic would corrupt local strings. The warning is a false one, about the length of
    # any string that a bind(c) procedure takes.
    target_compile_options(keel_fortran PRIVATE -fautomatic -fno-semantic-interposition -Wno-uninitialized)
  elseif(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 20)
    target_compile_options(keel_fortran PRIVATE "SHELL:-mmlir -allow-assumed-rank")
  endif()
  add_library(Keel::fortran ALIAS keel_fortran)
endfunction()

# An installed package has the module's source among its headers.
if(CMAKE_FIND_PACKAGE_NAME AND CMAKE_Fortran_COMPILER_LOADED AND NOT TARGET Keel::fortran)
  get_target_property(keel_headers Keel::keel INTERFACE_INCLUDE_DIRECTORIES)
  keel_add_fortran_module("${keel_headers}/keel/keel.f90")
  unset(keel_headers)
endif()
