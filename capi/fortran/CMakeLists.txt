# Each of these uses the ones before it. They are joined into one file, which any build system can compile, and
# within which the helpers are inlined.
set(sources keel_c.f90 keel_values.f90 keel_callbacks.f90 keel_special.f90 keel.f90)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
set(whole "")
foreach(source IN LISTS sources)
  file(READ ${source} text)
  string(APPEND whole "${text}\n")
endforeach()
set(joined ${CMAKE_CURRENT_BINARY_DIR}/keel.f90)
file(CONFIGURE OUTPUT ${joined} CONTENT "@whole@" @ONLY)

install(FILES ${joined} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/keel COMPONENT keel_development)
install(FILES KeelFortran.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Keel COMPONENT keel_development)

if(KEEL_FORTRAN)
  include(KeelFortran.cmake)
  keel_add_fortran_module(${joined})
endif()
