# It fails by not compiling.
add_library(abi_layout OBJECT layout.c)
target_link_libraries(abi_layout PRIVATE Keel::keel)

# These two see only the frozen headers, which are never edited, and so never linted.
add_library(abi_v1_plugin MODULE v1_plugin.c)
add_executable(abi_v1_host v1_host.c)
foreach(target abi_v1_plugin abi_v1_host)
  target_include_directories(${target} SYSTEM PRIVATE v1)
endforeach()
target_link_libraries(abi_v1_host PRIVATE $<LINK_ONLY:Keel::keel>)
set_target_properties(abi_v1_plugin PROPERTIES PREFIX "" OUTPUT_NAME ring.cpu)
set_target_properties(abi_layout abi_v1_plugin abi_v1_host PROPERTIES
  C_STANDARD 11
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_test(NAME abi.v1 COMMAND abi_v1_host ${CMAKE_CURRENT_BINARY_DIR})

set(guard sh ${CMAKE_CURRENT_SOURCE_DIR}/guard.sh ${CMAKE_C_COMPILER} $<TARGET_FILE:keel>)
add_test(NAME abi.baseline COMMAND ${guard} check)
add_test(NAME abi.breaks COMMAND ${guard} breaks)
add_custom_target(keel_abi_baseline COMMAND ${guard} renew DEPENDS keel VERBATIM)
