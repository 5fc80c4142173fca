// Maps from a grid of blocks onto a triangle or a tetrahedron that take no root. Cells are those of
// simplex.hpp, with diagonals. The H maps are from Navarro et al., arXiv:2208.11617.
#pragma once

#include <keel/domains/cell.hpp>
#include <keel/domains/integers.hpp>

namespace keel::domains {

/// A grid's size, or a block's place in it.
using Block = Cell<3, uint32_t>;

/// Rows `first` to `last` of a triangle, each laid end to end with its opposite. Any number of rows will do.
struct Fold {
  uint32_t first;
  uint32_t last;

  KEEL_INLINE Block grid() const { return {first + last + 2, (last - first) / 2 + 1, 1}; }

  /// False on the spare half of a middle row, which has no opposite.
  KEEL_INLINE bool locate(const Block& block, Cell<2, uint32_t>& cell) const {
    const uint32_t low = first + block[1];
    const bool turned = block[0] > low;
    cell = {turned ? block[0] - low - 1 : block[0], turned ? last - block[1] : low};
    return !turned || cell[1] != low;
  }
};

/// A triangle whose side is a power of two, from 2, as squares that halve in size. No block is idle.
struct HTriangle {
  uint32_t side;

  KEEL_INLINE Block grid() const { return {side / 2, side + 1, 1}; }

  KEEL_INLINE bool locate(const Block& block, Cell<2, uint32_t>& cell) const {
    const uint32_t u = block[0];
    const uint32_t v = block[1];
    if (v == 0 || v == side) {
      cell = {u + v / 2, u + v / 2};
    } else {
      const uint32_t corner = u & -highest_power(v);
      cell = {u + corner, v + 2 * corner};
    }
    return true;
  }
};

/// A tetrahedron whose side is one less than a power of two, from 3, as cubes that halve in size. The part of
/// a cube that sticks out is turned into the gap above it. About a ninth of the blocks are idle.
struct HTetrahedron {
  uint32_t side;

  KEEL_INLINE Block grid() const { return {side / 2 + 1, side / 2 + 1, 3 * (side / 4 + 1)}; }

  KEEL_INLINE bool locate(Block block, Cell<3, uint32_t>& cell) const {
    auto& [u, v, t] = block.x;
    uint32_t cube = side / 2 + 1;
    uint32_t corner = 0;
    if (t >= cube) {
      t -= cube;
      if (v == 0 || t >= highest_power(v)) return false;
      cube = highest_power(v);
      corner = 2 * (u & -cube);
      u &= cube - 1;
      v -= cube;
    }
    if (t + u >= cube + v) block = {cube - 1 - u, cube - 1 - v, 2 * cube - 1 - t};
    cell = {corner + u, corner + u + t, corner + cube + v - 1};
    return true;
  }
};

}  // namespace keel::domains
