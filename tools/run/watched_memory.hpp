// A host's allocator that counts what is held, fails on demand, and notices writes past a block's ends.
#pragma once

#include "bench/device_array.hpp"

#include <algorithm>
#include <list>
#include <map>

namespace tools {

class WatchedMemory {
 public:
  WatchedMemory() = default;
  WatchedMemory(const WatchedMemory&) = delete;
  WatchedMemory& operator=(const WatchedMemory&) = delete;

  /// `config`, with this as its allocator.
  keel_context_config serving(keel_context_config config) {
    config.allocator_data = this;
    config.allocate = [](void* self, keel_device device, size_t bytes) {
      void* memory = nullptr;
      keel::status_of([](const char*) {},
                      [&] { memory = static_cast<WatchedMemory*>(self)->allocate(device, bytes); });
      return memory;
    };
    config.release = [](void* self, keel_device device, void* memory, size_t bytes) {
      static_cast<WatchedMemory*>(self)->release(device, static_cast<char*>(memory), bytes);
    };
    return config;
  }

  /// After `granted` more requests, refuses the next `refused`.
  void fail(int64_t granted, int64_t refused) {
    failing_ = {requests_ + granted, requests_ + granted + refused};
  }
  int64_t requests() const { return requests_; }
  size_t held_bytes() const { return held_bytes_; }
  /// The size of a block in host memory that was written outside its ends; 0 if none was.
  size_t overrun_block() const { return overrun_block_; }

 private:
  static constexpr size_t kMargin = 256;
  static constexpr char kMarginByte = 0x5a;

  /// Host memory is zeroed.
  void* allocate(keel_device device, size_t bytes) {
    const int64_t request = requests_++;
    if (request >= failing_.begin && request < failing_.end) return nullptr;
    void* memory = device.type == KEEL_DEVICE_CPU ? on_host(bytes) : on_gpu(device, bytes);
    held_bytes_ += bytes;
    return memory;
  }

  static char* on_host(size_t bytes) {
    auto* const start = static_cast<char*>(::operator new (bytes + 2 * kMargin, std::align_val_t{kMargin}));
    std::fill_n(start, kMargin, kMarginByte);
    std::fill_n(start + kMargin, bytes, 0);
    std::fill_n(start + kMargin + bytes, kMargin, kMarginByte);
    return start + kMargin;
  }

  /// The driver is slow, so blocks are used again.
  void* on_gpu(keel_device device, size_t bytes) {
    if (const auto spare = spares_.extract({device.id, bytes})) return spare.mapped();
    const keel::api::Shape shape{static_cast<int64_t>(bytes)};
    return gpu_blocks_.emplace_back(device, keel::dtype_of<uint8_t>(), shape).tensor().data;
  }

  void release(keel_device device, char* memory, size_t bytes) {
    held_bytes_ -= bytes;
    if (device.type != KEEL_DEVICE_CPU) return void(spares_.emplace(std::pair{device.id, bytes}, memory));
    for (const char* margin : {memory - kMargin, memory + bytes}) {
      if (std::count(margin, margin + kMargin, kMarginByte) != kMargin) overrun_block_ = bytes;
    }
    ::operator delete (memory - kMargin, std::align_val_t{kMargin});
  }

  int64_t requests_ = 0;
  keel::Interval failing_;
  size_t held_bytes_ = 0;
  size_t overrun_block_ = 0;
  std::list<DeviceArray> gpu_blocks_;
  std::multimap<std::pair<int32_t, size_t>, void*> spares_;
};

}  // namespace tools
