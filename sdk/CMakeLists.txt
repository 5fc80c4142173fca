add_library(keel_plugin INTERFACE)
add_library(Keel::plugin ALIAS keel_plugin)
set_target_properties(keel_plugin PROPERTIES EXPORT_NAME plugin)
# A plugin's project may be in plain C, and may not have chosen a build type.
target_compile_features(keel_plugin INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
target_compile_options(keel_plugin INTERFACE $<$<CONFIG:>:-O3>)
target_include_directories(keel_plugin INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

add_library(keel_core OBJECT
  core/arrays.cpp core/context.cpp core/device_list.cpp core/os.cpp core/registry.cpp core/seat.cpp
  core/profiler.cpp core/report.cpp core/services.cpp core/settings.cpp core/solver.cpp core/solver_outputs.cpp
  core/solver_state.cpp core/solver_steps.cpp core/speeds.cpp core/steering.cpp core/text.cpp
   cpu/cpu_device.cpp cpu/late_queues.cpp exchange/exchange.cpp exchange/route.cpp)
target_include_directories(keel_core PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(keel_core PRIVATE BOOST_DLL_USE_STD_FS)
target_link_libraries(keel_core PUBLIC Keel::plugin
                      PRIVATE Boost::headers fmt::fmt-header-only TBB::tbb Threads::Threads ${CMAKE_DL_LIBS})

function(keel_add_core_module target file component)
  keel_add_module(${target} ${file} ${KEEL_MODULE_DIR} ${ARGN})
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  install(TARGETS ${target} DESTINATION ${KEEL_MODULE_DIR} COMPONENT ${component})
endfunction()

if(KEEL_CUDA)
  keel_add_core_module(keel_backend_cuda backend-cuda keel_cuda cuda/cuda_device.cu cuda/cuda_stream.cu)
endif()
if(KEEL_MPI)
  keel_add_core_module(keel_network_mpi network-mpi keel_mpi mpi/mpi_network.cpp mpi/post_office.cpp)
  target_link_libraries(keel_network_mpi PRIVATE MPI::MPI_CXX)
endif()
if(KEEL_MPI AND KEEL_CUDA AND NCCL_INCLUDE_DIR AND NCCL_LIBRARY)
  keel_add_core_module(keel_network_nccl network-nccl keel_cuda mpi/nccl_links.cpp)
  target_include_directories(keel_network_nccl SYSTEM PRIVATE ${NCCL_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(keel_network_nccl PRIVATE ${NCCL_LIBRARY})
endif()

# A static library that plugins link, as Keel::<name>.
function(keel_add_kit_library name)
  add_library(keel_${name} STATIC ${ARGN})
  add_library(Keel::${name} ALIAS keel_${name})
  set_target_properties(keel_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(keel_${name} PUBLIC Keel::plugin)
  set_property(GLOBAL APPEND PROPERTY KEEL_KIT_LIBRARIES keel_${name})
endfunction()

function(keel_add_fft backend)
  keel_add_kit_library(fft_${backend} fft/distributed.cpp ${ARGN})
  target_include_directories(keel_fft_${backend} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
endfunction()
keel_add_fft(cpu fft/cpu_engine.cpp)
keel_add_simd_sources(keel_fft_cpu fft/cpu_passes.cpp)
if(KEEL_CUDA)
  keel_add_fft(cuda fft/cufft_engine.cpp)
  target_link_libraries(keel_fft_cuda PRIVATE CUDA::cufft)
endif()

function(keel_add_algorithms backend source)
  keel_add_kit_library(algorithms_${backend} ${source})
  keel_cuda_settings(keel_algorithms_${backend})
endfunction()
keel_add_algorithms(cpu algorithms/cpu.cpp)
if(KEEL_CUDA)
  keel_add_algorithms(cuda algorithms/cuda.cu)
endif()
