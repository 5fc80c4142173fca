if(NOT KEEL_TOOLS)
  return()
endif()
# In a folder of its own, since tests use only copies of it.
keel_add_module(faulty faulty ${test_plugins}/faulty ../plugins/faulty.c ../plugins/throwing.cpp)
target_compile_options(faulty PRIVATE -fexceptions)
target_link_libraries(faulty PRIVATE ${CMAKE_DL_LIBS})

add_suite(plugin_tools plugin_tools_test.cpp LIBRARIES keel_tools)
target_compile_definitions(test_plugin_tools PRIVATE KEEL_TEST_BIN="${CMAKE_RUNTIME_OUTPUT_DIRECTORY}"
                                                     KEEL_TEST_FAULTY="$<TARGET_FILE:faulty>")
add_backend(cpu plugin_tools)
if(KEEL_CUDA)
  add_backend(cuda plugin_tools WITH DEVICES=cuda:0)
endif()
