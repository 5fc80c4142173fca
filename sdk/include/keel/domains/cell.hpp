// The coordinates that the domain maps take and give. The maps need no library, on a host or on a device.
#pragma once

#include <keel/kernel.hpp>

#include <cstdint>

namespace keel::domains {

/// The coordinates of a cell, from 0, with x first.
template <int D, class T = uint64_t>
struct Cell {
  T x[D];

  KEEL_INLINE constexpr T& operator[](int axis) { return x[axis]; }
  KEEL_INLINE constexpr const T& operator[](int axis) const { return x[axis]; }

  KEEL_INLINE constexpr bool operator==(const Cell& other) const {
    bool equal = true;
    for (int axis = 0; axis < D; ++axis) equal = equal && x[axis] == other.x[axis];
    return equal;
  }
};

/// The same coordinates in another type.
template <class To, int D, class From>
KEEL_INLINE constexpr Cell<D, To> cell_cast(const Cell<D, From>& cell) {
  Cell<D, To> result{};
  for (int axis = 0; axis < D; ++axis) result[axis] = static_cast<To>(cell[axis]);
  return result;
}

}  // namespace keel::domains
