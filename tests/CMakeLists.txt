set(test_plugins ${CMAKE_INSTALL_LIBDIR}/test-plugins)

add_library(test_main OBJECT support/main.cpp)
target_include_directories(test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
                                            KEEL_TEST_PLUGINS="${PROJECT_BINARY_DIR}/${test_plugins}")
target_link_libraries(test_main PUBLIC Keel::keel doctest::doctest Threads::Threads)

function(add_suite name)
  cmake_parse_arguments(arg "" "" LIBRARIES ${ARGN})
  add_executable(test_${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(test_${name} PRIVATE -O1)
  target_link_libraries(test_${name} PRIVATE test_main ${arg_LIBRARIES})
endfunction()

add_suite(fused_on_host ultrasound/fused_on_host_test.cpp LIBRARIES ultrasound_portable)
if(KEEL_CUDA)
  add_suite(nvrtc ultrasound/compiler_test.cpp LIBRARIES ultrasound_compiler)
endif()
foreach(name fused_on_host nvrtc)
  if(TARGET test_${name})
    add_test(NAME ${name} COMMAND test_${name})
  endif()
endforeach()
add_test(NAME library COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/core/library_test.sh $<TARGET_FILE:keel>)

keel_add_plugin(probe KERNELS plugins/probe.cpp DESTINATION ${test_plugins} NO_INSTALL)
keel_add_module(too_new too_new.cpu ${test_plugins}/too-new plugins/too_new.c)

add_suite(core core/api_test.cpp core/context_test.cpp core/exchange_test.cpp)
add_suite(ultrasound ultrasound/analytic_test.cpp ultrasound/life_cycle_test.cpp ultrasound/reference.cpp
          ultrasound/refusal_test.cpp ultrasound/scenarios.cpp ultrasound/scheme_test.cpp)
set_source_files_properties(ultrasound/reference.cpp PROPERTIES COMPILE_OPTIONS -O2)
if(KEEL_CUDA)
  add_suite(cuda_guest core/cuda_guest_test.cpp LIBRARIES CUDA::cudart_static)
endif()
if(KEEL_TOOLS)
  add_suite(command command/commands_test.cpp command/kwave_refusal_test.cpp command/kwave_test.cpp
            command/workshop.cpp LIBRARIES keel_tools)
  target_compile_definitions(test_command PRIVATE KEEL_TEST_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                                                  KEEL_TEST_SOURCE="${PROJECT_SOURCE_DIR}")
endif()

# add_backend(<name> <suite>... [WITH <setting>=<value>...])
# Runs suites with KEEL_TEST_<setting> in their environment. "kwave", "commands" and "reference" are parts of
# the command's suite. Without a GPU, or without KEEL_REFERENCE_DIR, a suite that needs it counts as skipped.
function(add_backend name)
  cmake_parse_arguments(arg "" "" WITH ${ARGN})
  list(TRANSFORM arg_WITH PREPEND KEEL_TEST_)
  foreach(suite IN LISTS arg_UNPARSED_ARGUMENTS)
    set(command test_${suite})
    if(suite STREQUAL kwave)
      set(command test_command --test-suite-exclude=commands,reference)
    elseif(suite MATCHES "commands|reference")
      set(command test_command --test-suite=${suite})
    endif()
    list(GET command 0 program)
    if(TARGET ${program})
      add_test(NAME ${suite}.${name} COMMAND ${command})
      set_tests_properties(${suite}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900
                           ENVIRONMENT "${arg_WITH};XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache")
    endif()
  endforeach()
endfunction()

add_backend(cpu core ultrasound kwave commands reference)
add_backend(cpu-portable ultrasound reference WITH EXECUTOR=portable)
add_backend(cpu-x3 core ultrasound kwave reference WITH DEVICES=cpu,cpu,cpu)
if(KEEL_CUDA)
  add_backend(cuda core cuda_guest ultrasound kwave commands reference WITH DEVICES=cuda:0 EXECUTOR=fused)
  add_backend(cufft ultrasound reference WITH DEVICES=cuda:0 EXECUTOR=cufft)
endif()
