// What the core needs from a back end. Internal: back ends are built together with the core.
#pragma once

#include <keel/plugin.h>
#include <keel/view.hpp>

#include <limits>
#include <memory>
#include <string>
#include <vector>

namespace keel {

/// `rows` runs of `row_bytes`, `pitch` bytes apart.
struct Block {
  char* data = nullptr;
  size_t row_bytes = 0;
  size_t rows = 1;
  size_t pitch = 0;

  static Block flat(void* data, size_t bytes) { return {static_cast<char*>(data), bytes, 1, bytes}; }
  size_t bytes() const { return rows * row_bytes; }
  Block packed_at(void* memory) const { return {static_cast<char*>(memory), row_bytes, rows, row_bytes}; }
  Block part(Interval row_range, Interval byte_range) const {
    return {data + row_range.begin * pitch + byte_range.begin, static_cast<size_t>(byte_range.size()),
            static_cast<size_t>(row_range.size()), pitch};
  }
};

/// The least and greatest of some values, which one NaN makes minus and plus infinity; and a digest of the
/// values and their positions, whatever their type, device and strides.
struct Extremes {
  double minimum = std::numeric_limits<double>::infinity();
  double maximum = -std::numeric_limits<double>::infinity();
  uint64_t digest = 0;

  KEEL_INLINE Extremes with(Extremes other) const {
    return {smaller(minimum, other.minimum), larger(maximum, other.maximum), digest + other.digest};
  }
};

/// A hash of two words. Saved states depend on it, so it must never change.
KEEL_INLINE uint64_t mix(uint64_t value, uint64_t position) {
  const uint64_t x = (value ^ value >> 29 ^ position * 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
  return x ^ x >> 32;
}

/// `operands` arrays of `count` elements, one after another, to be combined in order.
struct Reduction {
  void* result;
  const void* inputs;
  Index count;
  int operands;
  keel_dtype dtype;
  int operation;
};

/// A point in a stream's work.
class Event {
 public:
  virtual ~Event() = default;
  virtual void wait_on_host() = 0;
  /// Between two `stamp`s of one stream. Waits for this one.
  virtual double seconds_since(Event& earlier) = 0;
  virtual void* native() { return nullptr; }
};
using EventPtr = std::shared_ptr<Event>;

/// An ordered queue of work on one device.
class Stream {
 public:
  virtual ~Stream() = default;
  virtual void* native() { return nullptr; }
  virtual EventPtr mark() = 0;
  /// A mark that also notes the time.
  virtual EventPtr stamp() = 0;
  /// Later work follows `event`. An event of another back end is waited for at once, on the host.
  virtual void wait(const EventPtr& event) = 0;
  virtual void synchronize() = 0;
  virtual bool idle() = 0;

  /// By the copy engines. Either block may be host memory.
  virtual void copy(Block to, Block from) = 0;
  /// By the device's own threads, which must be able to reach both blocks.
  virtual void copy_by_kernel(Block to, Block from) = 0;
  virtual void fill(void* data, int byte, size_t bytes) = 0;
  /// Between views of one shape on this device.
  virtual void convert(const View& to, const View& from) = 0;
  virtual void reduce(const Reduction& reduction) = 0;
  /// Blocks.
  virtual Extremes survey(const View& values) = 0;
  virtual void launch(Index count, keel_task_fn task, const void* data, size_t data_bytes) = 0;
  /// Queues some milliseconds of arithmetic at the device's full rate, and returns how many operations.
  virtual double burn(int bits) = 0;
};

/// Makes a device current for the calling thread, and restores the former one when destroyed.
using DeviceScope = std::shared_ptr<void>;

class Device {
 public:
  virtual ~Device() = default;
  virtual keel_device id() const = 0;
  virtual std::string description() const = 0;
  virtual int threads() const { return 1; }
  virtual DeviceScope enter() { return nullptr; }
  virtual std::unique_ptr<Stream> make_stream() = 0;

  virtual size_t free_bytes() = 0;
  /// Null if there is no room. The memory is ready for any stream.
  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) = 0;
  /// The same for work on `stream` alone, in its order. A GPU does these without waiting.
  virtual void* allocate_on(Stream& /*stream*/, size_t bytes) { return allocate(bytes); }
  virtual void release_on(Stream& stream, void* memory) {
    stream.synchronize();
    release(memory);
  }
  /// Gives released memory back to the system, until the device holds at most `bytes` or only what is in use.
  virtual void trim(size_t /*bytes*/) {}
  /// Host memory that this device copies to and from at full speed.
  virtual std::shared_ptr<char> allocate_staging(size_t bytes) = 0;
  /// Opens this device's memory to `peer`, of the same back end. False if the hardware does not allow it.
  virtual bool open_to(Device& peer) = 0;
  /// See `keel_context_wait_stream`.
  virtual EventPtr mark_foreign(void* /*stream*/) { return nullptr; }
  /// Names what this thread does until `end_range`, for the vendor's profilers.
  virtual void begin_range(const char* /*name*/) {}
  virtual void end_range() {}
};

/// What the CUDA module exports, as `keel_cuda_backend`.
struct CudaBackend {
  /// Throws, saying why, if there is no usable GPU.
  int (*count)();
  std::unique_ptr<Device> (*open)(int index);
};

}  // namespace keel
