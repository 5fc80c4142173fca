cmake_minimum_required(VERSION 3.25)
project(KeelCSamples LANGUAGES C)

if(NOT TARGET Keel::keel)
  find_package(Keel CONFIG REQUIRED)
endif()

find_package(CUDAToolkit QUIET)

foreach(sample pulse wall lattice bmode dynamics heating)
  add_executable(${sample} ${sample}.c)
  set_target_properties(${sample} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${sample} PRIVATE Keel::keel m)
  if(sample STREQUAL heating AND CUDAToolkit_FOUND)
    target_compile_definitions(${sample} PRIVATE WITH_CUDA)
    target_link_libraries(${sample} PRIVATE CUDA::cudart_static)
  endif()
endforeach()
