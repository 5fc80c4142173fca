// An array on a context's first device, as a host program would hold its data.
#pragma once

#include "io/system.hpp"

#include <keel/keel.hpp>

#include <cstring>

namespace tools {

/// The command links no CUDA library, so it takes GPU memory straight from the driver.
class DeviceArray {
 public:
  DeviceArray(keel_device device, keel_dtype dtype, keel::api::Shape shape)
      : device_(device),
        dtype_(dtype),
        shape_(std::move(shape)),
        bytes_(keel::api::element_count(shape_) * dtype.bits / 8) {
    if (device.type == KEEL_DEVICE_CPU) {
      memory_ = std::make_shared<char[]>(bytes_);
      return;
    }
    // Keel's own use of the device keeps its primary context alive.
    void* context = nullptr;
    void* memory = nullptr;
    driver("cuDevicePrimaryCtxRetain", &context, device.id);
    driver("cuCtxSetCurrent", context);
    driver("cuDevicePrimaryCtxRelease_v2", device.id);
    driver("cuMemAlloc_v2", &memory, std::max<size_t>(bytes_, 1));
    memory_ = {memory, function<void*>("cuMemFree_v2")};
  }

  void upload(const void* values) const {
    if (device_.type == KEEL_DEVICE_CPU) return void(std::memcpy(memory_.get(), values, bytes_));
    driver("cuMemcpyHtoD_v2", memory_.get(), values, bytes_);
    driver("cuCtxSynchronize");
  }

  keel_tensor tensor() const {
    return {memory_.get(), device_, static_cast<int32_t>(shape_.size()), dtype_, shape_.data(), nullptr, 0};
  }

 private:
  template <class... Arguments>
  static int (*function(const char* name))(Arguments...) {
    return reinterpret_cast<int (*)(Arguments...)>(const_cast<void*>(load_symbol("libcuda.so.1", name)));
  }

  template <class... Arguments>
  static void driver(const char* name, Arguments... arguments) {
    if (const int result = function<Arguments...>(name)(arguments...); result != 0)
      throw std::runtime_error(std::string(name) + " failed with CUDA error " + std::to_string(result));
  }

  keel_device device_;
  keel_dtype dtype_;
  keel::api::Shape shape_;
  size_t bytes_;
  std::shared_ptr<void> memory_;
};

}  // namespace tools
