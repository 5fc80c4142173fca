if(KEEL_CUDA)
  foreach(fault full lost)
    add_test(NAME ${fault}-gpu COMMAND test_cuda_guest "--test-case=a ${fault} GPU*" --no-skip)
    set_tests_properties(${fault}-gpu PROPERTIES SKIP_RETURN_CODE 77 RUN_SERIAL ON ENVIRONMENT
                         "KEEL_TEST_DEVICES=cuda:0;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache")
  endforeach()
endif()
if(NOT KEEL_TOOLS)
  return()
endif()

add_executable(test_guest guest.c)
set_target_properties(test_guest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(test_guest PRIVATE $<TARGET_PROPERTY:keel,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(test_guest PRIVATE ${CMAKE_DL_LIBS})

add_suite(faults faults_test.cpp LIBRARIES keel_tools)
target_compile_definitions(test_faults PRIVATE KEEL_TEST_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                           KEEL_TEST_GUEST="$<TARGET_FILE:test_guest>" KEEL_TEST_LIBRARY="$<TARGET_FILE:keel>")

# add_sweep(<name> <devices>)
# Only the failed allocations and the leaks.
function(add_sweep name devices)
  add_test(NAME faults.${name} COMMAND test_faults --test-suite=conformance)
  set_tests_properties(faults.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900 ENVIRONMENT
                       "KEEL_TEST_DEVICES=${devices};XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
endfunction()

add_backend(cpu faults)
add_sweep(cpu-x2 cpu,cpu)
if(KEEL_CUDA)
  add_backend(cuda faults WITH DEVICES=cuda:0)
  add_sweep(cuda-x2 cuda:0,cuda:0)
endif()
