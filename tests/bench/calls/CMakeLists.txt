set(idle_directory ${test_plugins}/idle)
keel_add_module(idle_cpu idle.cpu ${idle_directory} idle.c)
if(KEEL_CUDA)
  keel_add_module(idle_cuda idle.cuda ${idle_directory} idle.c)
endif()

# The tests use these twins too, to compare their bits.
add_library(twins STATIC through_c.c through_fortran.f90 twins.f90)
target_compile_definitions(twins PRIVATE IDLE_DIRECTORY="${PROJECT_BINARY_DIR}/${idle_directory}")
target_include_directories(twins PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(twins PUBLIC Keel::fortran)

add_executable(keel-bench-calls main.f90)
target_link_libraries(keel-bench-calls PRIVATE twins)
