target_sources(keel_tools PRIVATE page.cpp)

# The page's files become string literals when CMake configures, so that clang-tidy finds them too.
set(page_files "")
foreach(name index.html icon.svg page.css main.js calls.js controls.js plot.js numbers.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} text)
  string(APPEND page_files "    {\"${name}\", R\"page(${text})page\"},\n")
endforeach()
configure_file(page_files.hpp.in page_files.hpp @ONLY)

find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
keel_add_module(keel_command_watch command-watch ${KEEL_MODULE_DIR} server.cpp)
target_include_directories(keel_command_watch PRIVATE .. ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(keel_command_watch PRIVATE PkgConfig::httplib fmt::fmt-header-only Threads::Threads)
install(TARGETS keel_command_watch DESTINATION ${KEEL_MODULE_DIR})
