// Compiles kernels from the plugin's embedded headers with NVRTC. It needs no GPU.
#pragma once

#include "cuda/kernels.hpp"

#include <string>
#include <vector>

namespace ultrasound::fused {

/// The name of the kernel in every program.
inline constexpr const char* kKernelName = "keel_ultrasound_pass";

std::string plane_source(const KernelShape& shape, int stage, int resident_blocks);
std::string column_source(const KernelShape& shape, int radial, int resident_blocks);

/// `architecture` is 90 for sm_90.
bool can_compile_for(int architecture);

/// A cubin for each source, compiled in parallel or taken from the cache.
std::vector<std::string> compile(const std::vector<std::string>& sources, int architecture,
                                 const std::string& cache_dir);

}  // namespace ultrasound::fused
