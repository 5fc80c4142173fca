# Headers, the library, and the CMake package. Modules and commands install themselves.
include(CMakePackageConfigHelpers)

install(DIRECTORY sdk/include/ capi/include/ TYPE INCLUDE)
install(TARGETS keel keel_plugin EXPORT Keel)
install(FILES LICENSE TYPE DOC)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Keel)
install(EXPORT Keel NAMESPACE Keel:: FILE KeelConfig.cmake DESTINATION ${package_dir})
write_basic_package_version_file(KeelConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/KeelConfigVersion.cmake DESTINATION ${package_dir})
