// A fractal or a mask, as tiles that all have one pattern of cells.
#pragma once

#include "numbers.hpp"

#include <keel/domains/fractal.hpp>
#include <keel/domains/mask.hpp>

namespace domains {

/// A fractal's tiles are its lowest levels, and lie on the fractal of the other levels. A mask's are its own,
/// with holes.
struct Tiling {
  struct Place {
    Index tile;
    int row;
  };

  bool masked;
  Mask mask;
  Fractal coarse;
  /// The cells of a tile.
  const Cell<3>* offsets;
  Divisor rows;
  uint64_t side;
  int axes;
  Cell<3> box;
  Index tiles;
  Index cells;

  KEEL_INLINE Place place_of(uint64_t index) const {
    if (masked) {
      const Mask::Voxel voxel = mask.voxel(index);
      return {voxel.tile, voxel.bit};
    }
    const auto row = static_cast<int>(rows.take_digit(index));
    return {static_cast<Index>(index), row};
  }

  /// The index of a tile's first cell. One past the last tile is allowed.
  KEEL_INLINE Index first_cell(Index tile) const {
    return masked ? static_cast<Index>(mask.tiles[tile].first) : tile * rows.value();
  }
  KEEL_INLINE bool holds(Place place) const {
    return !masked || (mask.tiles[place.tile].occupied >> place.row & 1) != 0;
  }

  /// Counted in tiles.
  KEEL_INLINE Cell<3> position(Index tile) const {
    return masked ? cell_cast<uint64_t>(mask.tiles[tile].place) : coarse.cell(tile);
  }
  /// Or -1.
  KEEL_INLINE Index tile_at(const Cell<3>& where) const {
    return masked ? mask.tile_at(where) : static_cast<Index>(coarse.index(where));
  }

  KEEL_INLINE Cell<3> cell(Cell<3> where, int row) const {
    for (int axis = 0; axis < 3; ++axis) where[axis] = where[axis] * side + offsets[row][axis];
    return where;
  }
};

/// 1 with probability `density`, else 0. It depends on nothing but its arguments.
KEEL_INLINE float random_cell(uint64_t seed, uint64_t index, double density) {
  // The finaliser of SplitMix64.
  uint64_t bits = (index + 1) * 0x9e3779b97f4a7c15 + seed * 0xd1342543de82ef95;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<uint32_t>((bits ^ bits >> 31) >> 32)) < density * 0x1p32 ? 1.F : 0.F;
}

}  // namespace domains
