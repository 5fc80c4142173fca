// Numbers of any stored type, as the one that is wanted.
#pragma once

#include <keel/view.hpp>

#include <cstring>

namespace tools {

/// Converts the elements of a host array, in C order. They need not be aligned.
template <class T>
void copy_elements(const keel::View& array, T* out) {
  const keel::View view = array.squeezed();
  const keel::Index length = view.rank > 0 ? view.shape[view.rank - 1] : 1;
  const keel::Index stride = view.rank > 0 ? view.strides[view.rank - 1] * view.element_bytes() : 0;
  const auto copy_if_stored = [&]<class Stored>(Stored element) {
    if (!keel::same(view.dtype, keel::dtype_of<Stored>())) return;
    for (keel::Index first = 0, count = view.size(); first < count; first += length) {
      const char* const row = view.at(first);
      for (keel::Index i = 0; i < length; ++i) {
        std::memcpy(&element, row + i * stride, sizeof element);
        out[first + i] = static_cast<T>(+element);
      }
    }
  };
  [&](auto... elements) { (copy_if_stored(elements), ...); }(float{}, double{}, int8_t{}, int16_t{},
                                                             int32_t{}, int64_t{}, uint8_t{}, uint16_t{},
                                                             uint32_t{}, uint64_t{});
}

}  // namespace tools
