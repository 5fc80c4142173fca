keel_as_one(shim shim context_api.cpp solver_api.cpp steering_api.cpp)
add_library(keel SHARED ${shim})
add_library(Keel::keel ALIAS keel)
set_target_properties(keel PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
target_compile_definitions(keel PRIVATE KEEL_VERSION="${PROJECT_VERSION}")
target_include_directories(keel PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                       $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/sdk/include>
                                       $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(keel PRIVATE keel_core)
# The library stays mapped once loaded: plugins, and the threads of oneTBB, hold pointers into it.
target_link_options(keel PRIVATE LINKER:--no-undefined LINKER:-z,nodelete
                    LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
add_subdirectory(fortran)
