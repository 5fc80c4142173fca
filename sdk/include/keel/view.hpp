// A tensor that owns its shape and strides, and so can be sliced and passed to kernels by value.
#pragma once

#include <keel/types.h>
#include <keel/error.hpp>
#include <keel/kernel.hpp>

#include <initializer_list>
#include <string>
#include <type_traits>

namespace keel {

inline constexpr keel_device kHost{KEEL_DEVICE_CPU, 0};

template <class T>
constexpr keel_dtype dtype_of() {
  static_assert(std::is_arithmetic_v<T>);
  constexpr int code = std::is_floating_point_v<T> ? KEEL_DTYPE_FLOAT
                       : std::is_signed_v<T>       ? KEEL_DTYPE_INT
                                                   : KEEL_DTYPE_UINT;
  return {code, 8 * sizeof(T), 1};
}

inline bool same(keel_dtype a, keel_dtype b) { return a.code == b.code && a.bits == b.bits; }
inline bool same(keel_device a, keel_device b) { return a.type == b.type && a.id == b.id; }

/// Axes run from slowest to fastest. Strides count elements.
struct View {
  char* data = nullptr;
  keel_device device = kHost;
  keel_dtype dtype{};
  int rank = 0;
  Index shape[KEEL_MAX_RANK] = {};
  Index strides[KEEL_MAX_RANK] = {};

  /// A densely packed array.
  template <class T>
  static View of(const T* data, keel_device device, std::initializer_list<Index> shape) {
    View view{reinterpret_cast<char*>(const_cast<T*>(data)), device, dtype_of<T>()};
    for (const Index length : shape) view.shape[view.rank++] = length;
    return view.packed();
  }

  static View of(const keel_tensor& tensor) {
    View view{static_cast<char*>(tensor.data), tensor.device, tensor.dtype, tensor.ndim};
    if (view.data != nullptr) view.data += tensor.byte_offset;
    for (int axis = 0; axis < view.rank; ++axis) {
      view.shape[axis] = tensor.shape[axis];
      if (tensor.strides != nullptr) view.strides[axis] = tensor.strides[axis];
    }
    return tensor.strides != nullptr ? view : view.packed();
  }

  /// Valid while this view is.
  keel_tensor tensor() const { return {data, device, rank, dtype, shape, strides, 0}; }

  KEEL_INLINE Index element_bytes() const { return dtype.bits / 8; }

  KEEL_INLINE Index size() const {
    Index count = 1;
    for (int axis = 0; axis < rank; ++axis) count *= shape[axis];
    return count;
  }

  /// The element that comes `position`-th in C order.
  KEEL_INLINE char* at(Index position) const {
    Index offset = 0;
    for (int axis = rank - 1; axis >= 0; --axis) {
      offset += position % shape[axis] * strides[axis];
      position /= shape[axis];
    }
    return data + offset * element_bytes();
  }

  View packed() const {
    View view = *this;
    Index stride = 1;
    for (int axis = rank - 1; axis >= 0; --axis) {
      view.strides[axis] = stride;
      stride *= shape[axis];
    }
    return view;
  }

  View slice(int axis, Interval range) const {
    View view = *this;
    if (data != nullptr) view.data += range.begin * strides[axis] * element_bytes();
    view.shape[axis] = range.size();
    return view;
  }

  /// Without its axes of length 1.
  View squeezed() const {
    View view{data, device, dtype};
    for (int axis = 0; axis < rank; ++axis) {
      if (shape[axis] == 1) continue;
      view.shape[view.rank] = shape[axis];
      view.strides[view.rank++] = strides[axis];
    }
    return view;
  }

  /// Whether the shapes are equal, apart from axes of length 1.
  bool fits(const View& other) const {
    const View a = squeezed();
    const View b = other.squeezed();
    for (int axis = 0; axis < a.rank; ++axis) {
      if (a.shape[axis] != b.shape[axis]) return false;
    }
    return a.rank == b.rank;
  }

  /// The same elements with the axes of `model`, which this view must fit, unless it is one value.
  View shaped_like(const View& model) const {
    if (size() != 1 && !fits(model))
      refuse("an array has shape " + shape_text() + "; expected " + model.shape_text());
    const View source = squeezed();
    View view{data, device, dtype, model.rank};
    for (int axis = 0, next = 0; axis < model.rank; ++axis) {
      view.shape[axis] = model.shape[axis];
      view.strides[axis] = model.shape[axis] == 1 ? 0 : source.strides[next++];
    }
    return view;
  }

  std::string shape_text() const {
    std::string text = "(";
    for (int axis = 0; axis < rank; ++axis) text += (axis > 0 ? ", " : "") + std::to_string(shape[axis]);
    return text + ")";
  }
};

}  // namespace keel
