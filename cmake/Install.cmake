# The library, and what it takes to build against it. Modules and commands install themselves.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME keel_runtime)
keel_search_beside(keel ${CMAKE_INSTALL_LIBDIR})
if(KEEL_TOOLS)
  keel_search_beside(keel_command ${CMAKE_INSTALL_BINDIR})
  keel_search_beside(keel-kspace ${CMAKE_INSTALL_BINDIR})
endif()
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/Keel)
install(FILES LICENSE THIRD_PARTY_NOTICES.md DESTINATION ${doc_dir})

# A project that embeds Keel ships only what its programs need to run.
if(NOT PROJECT_IS_TOP_LEVEL)
  install(TARGETS keel LIBRARY NAMELINK_SKIP)
  return()
endif()
install(TARGETS keel EXPORT Keel LIBRARY NAMELINK_COMPONENT keel_development)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME keel_development)
get_property(kit_libraries GLOBAL PROPERTY KEEL_KIT_LIBRARIES)
install(TARGETS keel_plugin ${kit_libraries} EXPORT Keel)
install(DIRECTORY sdk/include/ capi/include/ TYPE INCLUDE)
install(FILES README.md DESTINATION ${doc_dir})
install(DIRECTORY docs samples DESTINATION ${doc_dir} PATTERN build EXCLUDE)

include(CMakePackageConfigHelpers)
if(KEEL_CUDA)
  set(keel_cuda_version ${CUDAToolkit_VERSION_MAJOR})
endif()
# Apart from the build tree's root, where find_package would take them for a whole package.
set(generated ${PROJECT_BINARY_DIR}/package)
configure_file(cmake/KeelConfig.cmake.in ${generated}/KeelConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/KeelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Keel)
install(EXPORT Keel NAMESPACE Keel:: FILE KeelTargets.cmake DESTINATION ${package_dir})
install(FILES ${generated}/KeelConfig.cmake ${generated}/KeelConfigVersion.cmake
              cmake/KeelCuda.cmake cmake/KeelPlugin.cmake cmake/exports.map DESTINATION ${package_dir})

file(RELATIVE_PATH prefix_from_pc ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pc ${prefix_from_pc})
file(RELATIVE_PATH libdir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH includedir_from_prefix ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/keel.pc.in ${generated}/keel.pc @ONLY)
install(FILES ${generated}/keel.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
