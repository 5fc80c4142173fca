// Launches in tile space: a block of threads takes a square or cube of a triangle or tetrahedron, so that
// neighbours stay together and the map is paid once a tile.
#pragma once

#include <keel/domains/root_free.hpp>
#include <keel/domains/simplex.hpp>

namespace keel::domains {

/// Layers `first` to `last` of a simplex, with a block for each cell in the order of the ranks.
template <int M>
class Unranking {
 public:
  Unranking(uint32_t first, uint32_t last)
      : first_(simplex_size<M>(first)),
        end_(simplex_size<M>(last + 1)),
        row_(larger<uint64_t>(
            1, divide_up(end_ - first_, larger<uint64_t>(1, divide_up(end_ - first_, kLongestRow))))) {}

  Block grid() const {
    return {static_cast<uint32_t>(row_), static_cast<uint32_t>(divide_up(end_ - first_, row_)), 1};
  }

  KEEL_INLINE bool locate(const Block& block, Cell<M, uint32_t>& cell) const {
    const uint64_t rank = first_ + block[1] * row_ + block[0];
    cell = cell_cast<uint32_t>(simplex_cell<M>(rank));
    return rank < end_;
  }

 private:
  static constexpr uint64_t kLongestRow = uint64_t{1} << 24;
  uint64_t first_;
  uint64_t end_;
  /// The grid's rows are equally full.
  uint64_t row_;
};

/// Tiles of `Side` cells, each for a block of `Across` by `Down` threads. All three are powers of two.
template <int SideCells, int AcrossThreads, int DownThreads>
struct TileShape {
  static constexpr int kSide = SideCells;
  static constexpr int kAcross = AcrossThreads;
  static constexpr int kDown = DownThreads;
  static_assert(kAcross <= kSide && kDown <= kSide);
};

/// The tiles that cover some layers of a simplex. Layer l holds the indices from simplex_size<M>(l).
/// `Map` takes blocks to tiles: by default triangles are folded, and tetrahedra unranked.
template <int M, class Shape, class Map = std::conditional_t<M == 2, Fold, Unranking<M>>>
class SimplexTiles {
  static_assert(M == 2 || M == 3);
  static constexpr int kSide = Shape::kSide;

 public:
  using Tile = Cell<M, uint32_t>;
  static constexpr int kThreads = Shape::kAcross * Shape::kDown;

  /// At least one layer, and all below 2^31 - 2 * side. Given `aligned`, blocks at least 8 threads down start
  /// their rows at that index plus a multiple of 8, so that packed stores fill whole sectors of memory.
  SimplexTiles(const Simplex<M>& domain, Interval layers, Index aligned = -1)
      : SimplexTiles(
            domain, layers, aligned,
            {static_cast<uint32_t>(layers.begin / kSide), static_cast<uint32_t>((layers.end - 1) / kSide)}) {}

  SimplexTiles(const Simplex<M>& domain, Interval layers, Index aligned, const Map& map)
      : domain_(domain),
        low_(layers.begin),
        high_(layers.end),
        phase_(aligned & 7),
        slack_(aligned < 0 ? 0 : 7),
        map_(map) {}

  Block grid() const { return map_.grid(); }
  /// The threads that the cells would keep wholly busy.
  Index useful_threads() const {
    const uint64_t cells = simplex_size<M>(high_) - simplex_size<M>(low_);
    return static_cast<Index>(divide_up<uint64_t>(cells, kSide * kSide * (M == 3 ? kSide : 1) / kThreads));
  }
  /// False for a block that has no tile.
  KEEL_INLINE bool locate(const Block& block, Tile& tile) const { return map_.locate(block, tile); }

  /// Calls `functor(cell, index)` on one thread's cells of a tile.
  template <class Functor>
  KEEL_INLINE void visit(const Tile& tile, uint32_t thread, const Functor& functor) const {
    visit_as<Shape::kAcross, Shape::kDown>(tile, thread, functor);
  }

  /// The same on all of them, in order.
  template <class Functor>
  KEEL_INLINE void visit(const Tile& tile, const Functor& functor) const {
    visit_as<1, 1>(tile, 0, functor);
  }

 private:
  template <int Across, int Down, class Functor>
  KEEL_INLINE void visit_as(const Tile& tile, uint32_t thread, const Functor& functor) const {
    // Rows 8 apart start at indices that differ by a multiple of 4, so a thread needs only two shifts.
    const uint32_t slack = Down % 8 == 0 ? slack_ : 0;
    const uint32_t bottom = tile[M - 1] * kSide;
    if ((tile[0] > 0 || slack == 0) && tile[0] < tile[1] && tile[M - 2] < tile[M - 1] && bottom >= low_ &&
        bottom + kSide <= high_) {
      sweep<Across, Down, true>(tile, thread, slack, functor);
    } else {
      sweep<Across, Down, false>(tile, thread, slack, functor);
    }
  }

  template <int Across, int Down, bool Whole, class Functor>
  KEEL_INLINE void sweep(const Tile& tile, uint32_t thread, uint32_t slack, const Functor& functor) const {
    // A row's last tile also takes what the shift has left over.
    const int width = Whole || tile[0] < tile[1] ? kSide : kSide + static_cast<int>(slack);
    for (uint32_t z = 0; z < (M == 3 ? kSide : 1); ++z) {
      Tile first{tile[0] * kSide, tile[1] * kSide + thread / Across % Down};
      if constexpr (M == 3) first[2] = tile[2] * kSide + z;
      const auto first_index = static_cast<Index>(simplex_rank(first));
      for (int y = 0; y < kSide; y += Down) {
        const uint32_t excess = (static_cast<uint32_t>(first_index) - phase_ + y * (y + 1) / 2 % 8) & slack;
        const int shift = static_cast<int>(thread % Across) - static_cast<int>(excess);
        // Signed coordinates cannot wrap, so the compiler turns the functor's addresses into fixed offsets.
        Cell<M, int> cell = cell_cast<int>(first);
        const Index index = first_index + shift + Index{cell[1]} * y + y * (y + 1) / 2;
        cell[0] += shift;
        cell[1] += y;
        const auto layer = static_cast<uint32_t>(cell[M - 1]);
        if (!Whole && (layer < low_ || layer >= high_ || cell[1] > cell[M - 1])) continue;
#if !defined(__CUDACC__) && !defined(__SANITIZE_ADDRESS__)
#pragma GCC unroll 4
#endif
        for (int x = 0; x < width; x += Across, cell[0] += Across) {
          if (Whole || (cell[0] >= 0 && cell[0] <= cell[1])) functor(domain_.spread(cell), index + x);
        }
      }
    }
  }

  Simplex<M> domain_;
  uint32_t low_;
  uint32_t high_;
  uint32_t phase_;
  uint32_t slack_;
  Map map_;
};

}  // namespace keel::domains
