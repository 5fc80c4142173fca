// The maps of any shape given by a voxel mask. Its occupied tiles, of 8 x 8 or 4 x 4 x 4 voxels, lie along
// the Hilbert curve, and the cells of a tile are counted with x fastest. The indices have no holes.
#pragma once

#include <keel/domains/cell.hpp>
#include <keel/domains/integers.hpp>

namespace keel::domains {

/// Refers to the tables of a `MaskTable`, and is passed to kernels by value. In 2D, z is 0.
struct Mask {
  static constexpr int kAxes = 3;
  static constexpr int kTileVoxels = 64;

  struct Tile {
    /// A bit for each voxel.
    uint64_t occupied;
    /// The index of its first cell.
    uint64_t first;
    /// Counted in tiles.
    Cell<3, uint32_t> place;
  };

  struct Voxel {
    int32_t tile;
    int bit;
  };

  /// One more than `tile_count`: the last is empty.
  const Tile* tiles;
  /// For each place in `grid`, its tile or -1.
  const int32_t* directory;
  /// The tile of every 64th cell.
  const int32_t* hints;
  int32_t tile_count;
  int axes;
  Cell<3, uint32_t> shape;
  Cell<3, uint32_t> grid;
  uint64_t cells;

  KEEL_INLINE uint64_t size() const { return cells; }
  /// A tile's side is 1 << shift().
  KEEL_INLINE int shift() const { return axes == 2 ? 3 : 2; }

  /// -1 if that tile is empty, or outside.
  KEEL_INLINE int32_t tile_at(const Cell<3>& place) const {
    if (place[0] >= grid[0] || place[1] >= grid[1] || place[2] >= grid[2]) return -1;
    return directory[(place[2] * grid[1] + place[1]) * grid[0] + place[0]];
  }

  /// Within its tile.
  KEEL_INLINE Cell<3, uint32_t> offset(uint32_t bit) const {
    const uint32_t low = (1U << shift()) - 1;
    return {bit & low, bit >> shift() & low, bit >> 2 * shift()};
  }

  KEEL_INLINE Voxel voxel(uint64_t index) const {
    int32_t tile = hints[index / kTileVoxels];
    while (tiles[tile + 1].first <= index) ++tile;
    const uint64_t occupied = tiles[tile].occupied;
    const auto below = static_cast<int>(index - tiles[tile].first);
    return {tile, ~occupied == 0 ? below : find_one(occupied, below)};
  }

  KEEL_INLINE Cell<3> cell(const Voxel& voxel) const {
    Cell<3> result = cell_cast<uint64_t>(offset(voxel.bit));
    for (int axis = 0; axis < 3; ++axis) result[axis] += tiles[voxel.tile].place[axis] << shift();
    return result;
  }
  KEEL_INLINE Cell<3> cell(uint64_t index) const { return cell(voxel(index)); }

  /// `kNone` where the mask is 0, and outside it.
  KEEL_INLINE uint64_t index(const Cell<3>& cell) const {
    if (cell[2] >= shape[2]) return kNone;
    const int32_t tile = tile_at({cell[0] >> shift(), cell[1] >> shift(), cell[2] >> shift()});
    if (tile < 0) return kNone;
    const uint32_t low = (1U << shift()) - 1;
    const uint64_t bit =
        uint64_t{1} << ((cell[0] & low) | (cell[1] & low) << shift() | (cell[2] & low) << 2 * shift());
    const uint64_t occupied = tiles[tile].occupied;
    return (occupied & bit) == 0 ? kNone : tiles[tile].first + count_ones(occupied & (bit - 1));
  }

  /// The index of the cell a step away, or `kNone`. With the cell at hand, `index(cell + step)` is quicker.
  KEEL_INLINE uint64_t neighbour(uint64_t from, const Step& step) const { return index(cell(from) + step); }

  /// Calls `functor(cell, index)` along a run of indices.
  template <class Functor>
  KEEL_INLINE void visit(Interval run, const Functor& functor) const {
    if (run.size() <= 0) return;
    Voxel at = voxel(run.begin);
    uint64_t rest = tiles[at.tile].occupied >> at.bit << at.bit;
    for (Index i = run.begin; i < run.end; ++i, rest &= rest - 1) {
      if (rest == 0) rest = tiles[++at.tile].occupied;
      at.bit = lowest_one(rest);
      functor(cell(at), i);
    }
  }
};

}  // namespace keel::domains
