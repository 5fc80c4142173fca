find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME drift COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/drift_test.sh ${Python3_EXECUTABLE} ${PROJECT_SOURCE_DIR})

function(check_sample target answer)
  if(TARGET ${target})
    add_test(NAME sample.${target} COMMAND ${target})
    set_tests_properties(sample.${target} PROPERTIES PASS_REGULAR_EXPRESSION "${answer}")
  endif()
endfunction()

foreach(suffix "" _fortran)
  # A Gaussian ball of width s = 2 points, heard from r = 20, peaks at s exp(-1/2) / 2r of its pressure, which
  # is 30.3 kPa, less what falls between samples. Its middle takes 4 mm / (1500 m/s) = 2.67 us.
  check_sample(pulse${suffix} "A pulse of 30\\.[0-3] kPa arrives after 2\\.6[5-8] us")
  # Resistances of 0.25 and 2.5 m^2 K/W in series. Linear elements are exact here.
  check_sample(wall${suffix} "loses 9\\.0909 W/m\\^2, and the brick meets the wool at 17\\.7273 C")
endforeach()
# One step along each axis, and one back across each face.
check_sample(lattice "Atom 0 touches 1 7 8 56 64 448\nThe shells lie at 1\\.000 and 1\\.414")
check_sample(lattice_fortran "Atom 1 touches 2 8 9 57 65 449\nThe shells lie at 1\\.000 and 1\\.414")

if(NOT KEEL_FORTRAN)
  return()
endif()
add_subdirectory(../bench/calls ../bench/calls)

add_library(fortran_testing STATIC testing.f90)
target_link_libraries(fortran_testing PUBLIC Keel::fortran)

function(add_fortran_suite name)
  cmake_parse_arguments(arg "" "" LIBRARIES ${ARGN})
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(test_${name} PRIVATE -O1 $<$<Fortran_COMPILER_ID:GNU>:-fcheck=bounds>)
  target_link_libraries(test_${name} PRIVATE fortran_testing ${arg_LIBRARIES})
endfunction()

find_package(OpenMP REQUIRED COMPONENTS Fortran)
add_fortran_suite(fortran main.f90 api_test.f90 arrays_test.f90 callbacks_test.f90 steering_test.f90
                  LIBRARIES twins OpenMP::OpenMP_Fortran)
set(plugins PLUGINS=${PROJECT_BINARY_DIR}/${test_plugins})
add_backend(cpu fortran WITH ${plugins})
add_test(NAME fortran-temporaries COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/temporaries_test.sh ${CMAKE_Fortran_COMPILER}
                                          $<TARGET_PROPERTY:keel_fortran,Fortran_MODULE_DIRECTORY>)
add_test(NAME bench-calls COMMAND keel-bench-calls cpu calls)

if(KEEL_CUDA)
  add_fortran_suite(fortran_cuda cuda_test.f90 LIBRARIES CUDA::cudart_static)
  add_backend(cuda fortran fortran_cuda WITH ${plugins} DEVICES=cuda:0)
endif()
if(KEEL_MPI)
  find_package(MPI REQUIRED COMPONENTS Fortran)
  add_fortran_suite(fortran_mpi mpi_test.f90 LIBRARIES MPI::MPI_Fortran)
  add_backend(ranks-2 fortran_mpi RANKS 2)
endif()
