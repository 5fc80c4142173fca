// Switches the calling thread's CUDA device for a while.
#pragma once

#include <keel/cuda.hpp>

#include <cudaTypedefs.h>

namespace keel {

/// It restores the driver's context and not a device number: `cudaSetDevice` back to a device that the host
/// never used would create a context there, and would not bring back one that the host made itself.
class CurrentDevice {
 public:
  explicit CurrentDevice(int index) {
    driver().get(&former_);
    status_ = cudaSetDevice(index);
  }
  CurrentDevice(const CurrentDevice&) = delete;
  CurrentDevice& operator=(const CurrentDevice&) = delete;
  ~CurrentDevice() { driver().set(former_); }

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
  cudaError_t status_;
};

}  // namespace keel
