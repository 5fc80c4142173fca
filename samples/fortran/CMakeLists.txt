cmake_minimum_required(VERSION 3.25)
project(KeelFortranSamples LANGUAGES Fortran)

if(NOT TARGET Keel::fortran)
  find_package(Keel CONFIG REQUIRED)
endif()

foreach(sample pulse wall lattice)
  add_executable(${sample}_fortran ${sample}.f90)
  set_target_properties(${sample}_fortran PROPERTIES OUTPUT_NAME ${sample}
                                                     RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${sample}_fortran PRIVATE Keel::fortran)
endforeach()
