// Keys along the Morton and Hilbert curves, and their inverses, in 2D and 3D.
// On both curves, the cells of an aligned square or cube of side 2^b are those that share `key >> D * b`.
#pragma once

#include <keel/domains/cell.hpp>

namespace keel::domains {

/// The most bits that a coordinate may have, for its key to fit in 64.
template <int D>
inline constexpr int kCurveBits = 64 / D;

namespace detail {

/// Ones wherever a coordinate's bits lie while they are held in groups of `width`.
template <int D>
KEEL_INLINE constexpr uint64_t group_mask(int width) {
  uint64_t mask = 0;
  for (int bit = 0; bit < kCurveBits<D>; ++bit)
    mask |= uint64_t{1} << (bit / width * width * D + bit % width);
  return mask;
}

/// Moves bit i to bit D * i.
template <int D, int Width = 16>
KEEL_INLINE constexpr uint64_t spread(uint64_t bits) {
  constexpr uint64_t mask = group_mask<D>(Width);
  bits = (bits | bits << Width * (D - 1)) & mask;
  if constexpr (Width > 1) bits = spread<D, Width / 2>(bits);
  return bits;
}

/// Moves bit D * i to bit i, and drops the others.
template <int D, int Width = 1>
KEEL_INLINE constexpr uint64_t gather(uint64_t bits) {
  constexpr uint64_t mask = group_mask<D>(Width);
  bits &= mask;
  if constexpr (Width < 32) bits = gather<D, 2 * Width>(bits | bits >> Width * (D - 1));
  return bits;
}

/// How the Hilbert curve lies within one square or cube: a reflection, and a rotation of the axes.
template <int D>
class HilbertFrame {
 public:
  /// The place along the curve of the child at `corner`, whose bit `axis` is set on the far side.
  KEEL_INLINE constexpr uint32_t place_of(uint32_t corner) const {
    const uint32_t gray = rotated(corner ^ flips_, D - turns_);
    return gray ^ gray >> 1 ^ gray >> 2;
  }
  KEEL_INLINE constexpr uint32_t corner_at(uint32_t place) const {
    return rotated(place ^ place >> 1, turns_) ^ flips_;
  }

  KEEL_INLINE constexpr void enter(uint32_t place) {
    // One hexadecimal digit for each child, the first lowest.
    constexpr uint32_t entries = D == 2 ? 0x3000 : 0x56633000;
    constexpr uint32_t turns = D == 2 ? 0x1001 : 0x12200221;
    flips_ ^= rotated(entries >> 4 * place & 7, turns_);
    turns_ += turns >> 4 * place & 3;
    if (turns_ >= D) turns_ -= D;
  }

 private:
  KEEL_INLINE static constexpr uint32_t rotated(uint32_t bits, uint32_t left) {
    return (bits << left | bits >> (D - left)) & ((1 << D) - 1);
  }

  uint32_t flips_ = 0;
  uint32_t turns_ = 0;
};

}  // namespace detail

/// Interleaves the bits of the coordinates, with x lowest. Each is below 2^kCurveBits<D>.
template <int D>
KEEL_INLINE constexpr uint64_t morton_key(const Cell<D, uint32_t>& cell) {
  static_assert(D == 2 || D == 3);
  uint64_t key = 0;
  for (int axis = 0; axis < D; ++axis) key |= detail::spread<D>(cell[axis]) << axis;
  return key;
}

template <int D>
KEEL_INLINE constexpr Cell<D, uint32_t> morton_cell(uint64_t key) {
  Cell<D, uint32_t> cell{};
  for (int axis = 0; axis < D; ++axis) cell[axis] = static_cast<uint32_t>(detail::gather<D>(key >> axis));
  return cell;
}

/// The place of a cell on the Hilbert curve through a box of side 2^bits, which starts at the origin.
/// Cells with consecutive keys share a face. It takes `bits` steps.
template <int D>
KEEL_INLINE constexpr uint64_t hilbert_key(const Cell<D, uint32_t>& cell, int bits = kCurveBits<D>) {
  const uint64_t corners = morton_key(cell);
  detail::HilbertFrame<D> frame;
  uint64_t key = 0;
  for (int level = bits - 1; level >= 0; --level) {
    const uint32_t place = frame.place_of(corners >> D * level & ((1 << D) - 1));
    key = key << D | place;
    frame.enter(place);
  }
  return key;
}

template <int D>
KEEL_INLINE constexpr Cell<D, uint32_t> hilbert_cell(uint64_t key, int bits = kCurveBits<D>) {
  detail::HilbertFrame<D> frame;
  uint64_t corners = 0;
  for (int level = bits - 1; level >= 0; --level) {
    const uint32_t place = key >> D * level & ((1 << D) - 1);
    corners = corners << D | frame.corner_at(place);
    frame.enter(place);
  }
  return morton_cell<D>(corners);
}

}  // namespace keel::domains
