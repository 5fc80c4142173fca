// Pool memory that comes and goes with an object: temporaries, and arrays whose size depends on the data.
#pragma once

#include <keel/part.hpp>

#include <utility>

namespace keel {

/// One value from a part's device. Blocks.
template <class T>
T fetch(const Part& part, const T* value) {
  T copy;
  const auto bytes = [](const T* data, keel_device where) {
    return View::of(reinterpret_cast<const uint8_t*>(data), where, {sizeof(T)});
  };
  part.copy(bytes(&copy, kHost), bytes(value, part.device()));
  return copy;
}

/// An array for work on the compute stream. It may be destroyed while that work is still queued.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  /// Uninitialised, and null for no elements.
  Buffer(const Part& part, Index count)
      : part_(part), data_(static_cast<T*>(part.allocate_queued(count * sizeof(T)))), size_(count) {}
  Buffer(const Part& part, const std::vector<T>& values) : Buffer(part, std::ssize(values)) {
    part.upload(data_, values);
  }
  /// The elements of an array on any device, converted, in C order.
  Buffer(const Part& part, const View& values) : Buffer(part, values.size()) {
    View target = values.packed();
    target.data = reinterpret_cast<char*>(data_);
    target.device = part.device();
    target.dtype = dtype_of<T>();
    part.copy(target, values);
  }
  Buffer(Buffer&& other) noexcept { swap(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    Buffer(std::move(other)).swap(*this);
    return *this;
  }
  ~Buffer() {
    if (data_ != nullptr) part_.release(data_);
  }

  T* data() const { return data_; }
  Index size() const { return size_; }
  View view() const { return View::of(data_, size_ > 0 ? part_.device() : kHost, {size_}); }

  /// These two block.
  T at(Index i) const { return fetch(part_, data_ + i); }
  std::vector<T> download() const {
    std::vector<T> values(size_);
    const auto bytes = [&](const T* data, keel_device where) {
      return View::of(reinterpret_cast<const uint8_t*>(data), where, {size_ * Index{sizeof(T)}});
    };
    if (size_ > 0) part_.copy(bytes(values.data(), kHost), bytes(data_, part_.device()));
    return values;
  }

  void swap(Buffer& other) noexcept {
    std::swap(part_, other.part_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

 private:
  Part part_{nullptr, nullptr};
  T* data_ = nullptr;
  Index size_ = 0;
};

/// Combines a list over all parts. Blocks.
template <class T>
std::vector<T> combined(const Part& part, const std::vector<T>& mine, int operation = KEEL_REDUCE_SUM) {
  if (part.count() == 1) return mine;
  const Buffer<T> values(part, mine);
  part.all_reduce(values.data(), values.size(), operation);
  return values.download();
}

/// An input as a packed array on the part's device: the host's own if it is that already, else a copy.
/// Valid only during the call in which the input was given.
template <class T>
class Resident {
 public:
  Resident() = default;
  explicit Resident(Buffer<T> values) : data_(values.data()), copy_(std::move(values)) {}
  Resident(const Part& part, const View& values) : data_(reinterpret_cast<const T*>(values.data)) {
    const View given = values.squeezed();
    const View packed = given.packed();
    if (same(given.device, part.device()) && same(given.dtype, dtype_of<T>()) &&
        std::equal(given.strides, given.strides + given.rank, packed.strides)) {
      return;
    }
    copy_ = Buffer<T>(part, values);
    data_ = copy_.data();
  }

  const T* data() const { return data_; }

 private:
  const T* data_ = nullptr;
  Buffer<T> copy_;
};

}  // namespace keel
