cmake_minimum_required(VERSION 3.25)
project(KeelCSamples LANGUAGES C)

if(NOT TARGET Keel::keel)
  find_package(Keel CONFIG REQUIRED)
endif()

foreach(sample pulse bmode)
  add_executable(${sample} ${sample}.c)
  set_target_properties(${sample} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${sample} PRIVATE Keel::keel m)
endforeach()

add_executable(dynamics dynamics.c)
set_target_properties(dynamics PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(dynamics PRIVATE Keel::keel m)
