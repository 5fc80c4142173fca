// Switches the calling thread's CUDA device for a while.
#pragma once

#include <keel/cuda.hpp>

#include <cudaTypedefs.h>

#include <utility>

namespace keel {

/// It restores the driver's context and not a device number: `cudaSetDevice` back to a device that the host
/// never used would create a context there, and would not bring back one that the host made itself.
class CurrentDevice {
 public:
  explicit CurrentDevice(int index) {
    // Scopes nest, and asking is much cheaper than switching.
    thread_local std::pair<int, CUcontext> latest{-1, nullptr};
    driver().get(&former_);
    if (latest == std::pair(index, former_)) return;
    status_ = cudaSetDevice(index);
    if (status_ != cudaSuccess) return;
    latest.first = index;
    driver().get(&latest.second);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() {
    CUcontext now = nullptr;
    driver().get(&now);
    if (now != former_) driver().set(former_);
  }

  cudaError_t status() const { return status_; }

 private:
  struct Driver {
    PFN_cuCtxGetCurrent_v4000 get;
    PFN_cuCtxSetCurrent_v4000 set;
  };

  static const Driver& driver() {
    static const Driver functions{driver_function<PFN_cuCtxGetCurrent_v4000>("cuCtxGetCurrent"),
                                  driver_function<PFN_cuCtxSetCurrent_v4000>("cuCtxSetCurrent")};
    return functions;
  }

  CUcontext former_ = nullptr;
  cudaError_t status_ = cudaSuccess;
};

}  // namespace keel
