keel_add_plugin(ultrasound
  SOURCES catalogue.cpp cost.cpp footprint.cpp grid.cpp passes.cpp points.cpp problem.cpp record/series.cpp
          schedule.cpp schema.cpp source/signal_checks.cpp transducer.cpp
  KERNELS medium.cpp mirror.cpp record/averages.cpp record/envelopes.cpp record/receivers.cpp record/recorder.cpp
          record/sensors.cpp solver.cpp source/element_drive.cpp source/point_drive.cpp source/sources.cpp wave.cpp
  CPU cpu/simd_executor.cpp
  CUDA cuda/cufft_executor.cu cuda/executors.cpp cuda/fused_executor.cpp
  LIBRARIES fmt::fmt-header-only UNITY)
keel_add_simd_sources(ultrasound_cpu cpu/passes.cpp)

if(KEEL_CUDA)
  # NVRTC compiles the kernels from these headers, which the module carries as string literals.
  set(embedded "")
  foreach(name keel/kernel.hpp keel/fft/butterfly.hpp step/model.hpp step/spectral.hpp step/stages.hpp
               cuda/block.hpp cuda/kernels.hpp cuda/quad.hpp cuda/tile.hpp)
    string(REGEX REPLACE "^keel/" "${PROJECT_SOURCE_DIR}/sdk/include/keel/" path ${name})
    file(READ ${path} text)
    string(APPEND embedded "{\"${name}\", R\"header(${text})header\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  endforeach()
  file(CONFIGURE OUTPUT embedded_headers.inc CONTENT "@embedded@" @ONLY)

  add_library(ultrasound_compiler OBJECT cuda/compiler.cpp)
  target_include_directories(ultrasound_compiler PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(ultrasound_compiler PUBLIC Keel::plugin CUDA::nvrtc Threads::Threads PRIVATE fmt::fmt-header-only)
  target_link_libraries(ultrasound_cuda PRIVATE ultrasound_compiler CUDA::cufft)
endif()
