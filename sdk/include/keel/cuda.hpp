// Calls into the CUDA runtime and driver, with their errors turned into Keel's.
#pragma once

#include <keel/error.hpp>

#include <cuda_runtime_api.h>

namespace keel {

inline void check_cuda(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  static_cast<void>(cudaGetLastError());
  keel_status status = KEEL_ERROR_SOLVER;
  if (result == cudaErrorMemoryAllocation) {
    status = KEEL_ERROR_MEMORY;
  } else if (cudaStreamQuery(cudaStreamPerThread) == result) {
    // An error that poisons the device's context comes back from every later call.
    status = KEEL_ERROR_DEVICE_LOST;
  }
  throw Error(status, std::string("CUDA failed to ") + action + ": " + cudaGetErrorString(result));
}

/// For `__launch_bounds__`: the `wanted` blocks on each multiprocessor, or as many as sm_75's 1024 threads
/// allow.
constexpr int resident_blocks([[maybe_unused]] int threads, int wanted) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ == 750
  if (threads * wanted > 1024) return 1024 / threads;
#endif
  return wanted;
}

/// A function of the driver, found at run time so that nothing links to it.
template <class Function>
Function driver_function(const char* name) {
  void* function = nullptr;
#if CUDART_VERSION >= 12050
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), "find the driver");
#else
  check_cuda(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), "find the driver");
#endif
  if (function == nullptr) throw Error(KEEL_ERROR_UNAVAILABLE, std::string("the CUDA driver lacks ") + name);
  return reinterpret_cast<Function>(function);
}

}  // namespace keel
