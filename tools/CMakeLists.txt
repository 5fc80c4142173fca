add_library(keel_tools STATIC
  bench/exchange.cpp bench/refire.cpp bench/step_time.cpp bench/ultrasound.cpp bench/ultrasound_case.cpp
  bench/whole_commands.cpp
  demo.cpp inspect.cpp
  io/arrays.cpp io/hdf5.cpp io/npy.cpp io/picture.cpp io/system.cpp job/job.cpp job/json_file.cpp job/lists.cpp
  kwave/format.cpp kwave/input_file.cpp kwave/task.cpp progress.cpp session.cpp
  ultrasound/command.cpp ultrasound/flags.cpp ultrasound/result_file.cpp ultrasound/results.cpp)
add_subdirectory(fem)
target_include_directories(keel_tools PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(keel_tools PUBLIC Keel::keel HDF5::HDF5 fmt::fmt-header-only
                      PRIVATE nlohmann_json::nlohmann_json PNG::PNG Threads::Threads ${CMAKE_DL_LIBS})
file(RELATIVE_PATH library_dir /${CMAKE_INSTALL_BINDIR} /${CMAKE_INSTALL_LIBDIR})
target_compile_definitions(keel_tools PRIVATE KEEL_MODULES_FROM_PROGRAM="${library_dir}/keel")

add_executable(keel_command main.cpp)
add_executable(keel-kspace kspace_main.cpp)
target_link_libraries(keel_command PRIVATE keel_tools CLI11::CLI11)
target_link_libraries(keel-kspace PRIVATE keel_tools)
set_target_properties(keel_command PROPERTIES OUTPUT_NAME keel)
set_target_properties(keel_command keel-kspace PROPERTIES INSTALL_RPATH $ORIGIN/${library_dir})
install(TARGETS keel_command keel-kspace)

if(KEEL_MPI)
  keel_add_module(keel_command_mpi command-mpi ${KEEL_MODULE_DIR} mpi_module.cpp)
  target_include_directories(keel_command_mpi PRIVATE ${PROJECT_SOURCE_DIR}/capi/include)
  target_link_libraries(keel_command_mpi PRIVATE MPI::MPI_CXX)
  install(TARGETS keel_command_mpi DESTINATION ${KEEL_MODULE_DIR} COMPONENT keel_mpi)
endif()
add_subdirectory(domains)
add_subdirectory(particles)
add_subdirectory(run)
add_subdirectory(view)
add_subdirectory(watch)
