// One entry of a context's device list: the device, its two streams and its memory pool.
#pragma once

#include "core/device.hpp"

#include <array>
#include <functional>
#include <mutex>
#include <unordered_map>

namespace keel {

struct PoolSettings {
  size_t budget = SIZE_MAX;
  /// Fill fresh memory with NaN.
  bool poison = false;
  /// The host's allocator, if it gave one.
  std::function<void*(keel_device, size_t)> allocate;
  std::function<void(keel_device, void*, size_t)> release;
};

struct PoolCounters {
  size_t used = 0;
  size_t peak = 0;
  size_t allocations = 0;
};

class Seat {
 public:
  Seat(std::unique_ptr<Device> device, PoolSettings pool);
  Seat(const Seat&) = delete;
  Seat& operator=(const Seat&) = delete;
  ~Seat();

  Device& device() const { return *device_; }
  const std::string& name() const { return name_; }
  const std::string& description() const { return description_; }
  Stream& stream(int index = KEEL_STREAM_COMPUTE) const { return *streams_.at(index); }
  void synchronize() const;

  /// If `queued`, the memory is for the compute stream alone, and comes and goes in that stream's order.
  void* allocate(size_t bytes, bool queued = false);
  /// Work that has been queued may still use the memory.
  void release(void* memory) noexcept;
  /// Keeps no more released memory for reuse than is in use.
  void trim() noexcept;
  /// Released with its last copy.
  std::shared_ptr<char> allocate_scoped(size_t bytes);

  size_t budget_left() const { return pool_.budget - counters_.used; }
  /// What the device has free. A host's allocator may hold memory of its own, so then it is unlimited.
  size_t device_free() const { return pool_.allocate ? SIZE_MAX : device_->free_bytes(); }
  const PoolCounters& counters() const { return counters_; }
  /// So that the counters describe solvers, and not the core's own measurements.
  void set_counters(const PoolCounters& counters) { counters_ = counters; }

 private:
  std::unique_ptr<Device> device_;
  std::string name_;
  std::string description_;
  std::array<std::unique_ptr<Stream>, 2> streams_;
  PoolSettings pool_;
  PoolCounters counters_;
  struct Held {
    size_t bytes;
    bool queued;
  };
  std::unordered_map<void*, Held> blocks_;
};

using Seats = std::vector<std::unique_ptr<Seat>>;

/// As written in a device list.
std::string device_name(keel_device device);

}  // namespace keel
