keel_add_plugin(ultrasound
  SOURCES grid.cpp points.cpp problem.cpp schedule.cpp schema.cpp
  KERNELS drive.cpp medium.cpp recorder.cpp sensors.cpp solver.cpp sources.cpp wave.cpp
  CPU cpu/simd_executor.cpp
  CUDA cuda/cufft_executor.cu cuda/executors.cpp cuda/fused_executor.cpp
  LIBRARIES fmt::fmt-header-only)

# The CPU's passes, once for each vector width.
function(add_cpu_passes name)
  add_library(${name} OBJECT cpu/passes.cpp)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -ffp-contract=fast ${ARGN})
  target_link_libraries(${name} PUBLIC Keel::plugin)
  target_link_libraries(ultrasound_cpu PRIVATE ${name})
endfunction()
add_cpu_passes(ultrasound_portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_cpu_passes(ultrasound_avx2 -mavx2 -mfma)
endif()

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
