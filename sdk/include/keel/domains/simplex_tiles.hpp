// Launches in tile space: a block of threads takes a square or cube of a triangle or tetrahedron, so that
// neighbours stay together and the map is paid once a tile.
#pragma once

#include <keel/domains/simplex.hpp>

namespace keel::domains {

/// Folds rows `first` to `last` of a triangle with diagonals into a rectangle, without a root: each row is
/// laid end to end with its opposite. Any number of rows will do.
struct Fold {
  uint32_t first;
  uint32_t last;

  KEEL_INLINE constexpr uint32_t columns() const { return first + last + 2; }
  KEEL_INLINE constexpr uint32_t rows() const { return (last - first) / 2 + 1; }

  /// False on the spare half of a middle row, which has no opposite.
  KEEL_INLINE constexpr bool locate(uint32_t column, uint32_t row, Cell<2, uint32_t>& cell) const {
    const uint32_t low = first + row;
    const bool turned = column > low;
    cell = {turned ? column - low - 1 : column, turned ? last - row : low};
    return !turned || cell[1] != low;
  }
};

/// The tiles that cover some layers of a simplex, as a grid of `columns()` by `rows()` blocks. Layer l holds
/// the ranks from simplex_size<M>(l). Triangles are folded; tetrahedra are unranked.
template <int M, uint32_t Side>
class SimplexTiles {
  static_assert((M == 2 || M == 3) && (Side & (Side - 1)) == 0);

 public:
  using Tile = Cell<M, uint32_t>;

  /// At least one layer, and all below 2^32 - Side.
  SimplexTiles(const Simplex<M>& domain, Interval layers)
      : domain_(domain),
        low_(layers.begin),
        high_(layers.end),
        fold_{low_ / Side, (high_ - 1) / Side},
        first_(simplex_size<M>(fold_.first)),
        end_(simplex_size<M>(fold_.last + 1)) {}

  Index columns() const { return M == 2 ? fold_.columns() : smaller<Index>(end_ - first_, kRow); }
  Index rows() const { return M == 2 ? fold_.rows() : divide_up<Index>(end_ - first_, kRow); }

  /// False for the few blocks that have no tile.
  KEEL_INLINE bool locate(uint32_t column, uint32_t row, Tile& tile) const {
    if constexpr (M == 2) {
      return fold_.locate(column, row, tile);
    } else {
      const uint64_t rank = first_ + uint64_t{row} * kRow + column;
      tile = cell_cast<uint32_t>(simplex_cell<M>(rank));
      return rank < end_;
    }
  }

  /// Calls `functor(cell, index)` on one thread's cells of a tile. `Threads` is a power of two, and
  /// consecutive threads get consecutive indices.
  template <uint32_t Threads, class Functor>
  KEEL_INLINE void visit(const Tile& tile, uint32_t thread, const Functor& functor) const {
    const uint32_t bottom = tile[M - 1] * Side;
    if (tile[0] < tile[1] && tile[M - 2] < tile[M - 1] && bottom >= low_ && bottom + Side <= high_) {
      sweep<Threads, true>(tile, thread, functor);
    } else {
      sweep<Threads, false>(tile, thread, functor);
    }
  }

 private:
  static constexpr Index kRow = Index{1} << 24;

  template <uint32_t Threads, bool Whole, class Functor>
  KEEL_INLINE void sweep(const Tile& tile, uint32_t thread, const Functor& functor) const {
    constexpr uint32_t depth = M == 3 ? Side : 1;
    constexpr uint32_t across = Threads < Side ? Threads : Side;
    constexpr uint32_t down = Threads / across < Side ? Threads / across : Side;
    constexpr uint32_t deep = Threads / across / down;
    static_assert(deep <= depth, "a tile needs a cell for each thread");
    Tile start{tile[0] * Side + thread % across, tile[1] * Side + thread / across % down};
    if constexpr (M == 3) start[2] = tile[2] * Side + thread / (across * down);
    for (uint32_t z = 0; z < depth; z += deep) {
      for (uint32_t y = 0; y < Side; y += down) {
        Tile cell = start;
        cell[1] += y;
        if constexpr (M == 3) cell[2] += z;
        if (!Whole && M == 3 && cell[M - 2] > cell[M - 1]) continue;
        if (!Whole && (cell[M - 1] < low_ || cell[M - 1] >= high_)) continue;
        const auto index = static_cast<Index>(simplex_rank(cell));
        for (uint32_t x = 0; x < Side; x += across, cell[0] += across) {
          if (Whole || cell[0] <= cell[1]) functor(domain_.spread(cell), index + x);
        }
      }
    }
  }

  Simplex<M> domain_;
  uint32_t low_;
  uint32_t high_;
  Fold fold_;
  uint64_t first_;
  uint64_t end_;
};

}  // namespace keel::domains
