// A part's share of an automaton's cells, in the interleaved groups of sweep.hpp.
#pragma once

#include "automata/pattern.hpp"
#include "automata/tiling.hpp"

#include <keel/buffer.hpp>

namespace domains {

/// An array of float, or of bytes.
struct Elements {
  char* data;
  int bytes;

  KEEL_INLINE float get(Index i) const {
    return bytes == 1 ? static_cast<float>(reinterpret_cast<uint8_t*>(data)[i])
                      : reinterpret_cast<float*>(data)[i];
  }
  KEEL_INLINE void set(Index i, float value) const {
    if (bytes == 1) reinterpret_cast<uint8_t*>(data)[i] = static_cast<uint8_t>(value);
    if (bytes != 1) reinterpret_cast<float*>(data)[i] = value;
  }
  keel::View view(keel_device device, Index count) const {
    return bytes == 1 ? keel::View::of(reinterpret_cast<uint8_t*>(data), device, {count})
                      : keel::View::of(reinterpret_cast<float*>(data), device, {count});
  }
};

/// Groups of tiles. It is passed to kernels.
struct Groups {
  Elements elements;
  int rows;
  /// The tile in the first lane.
  Index first;

  KEEL_INLINE int lane_bits() const { return elements.bytes == 1 ? 7 : 5; }
  KEEL_INLINE Index offset(Index tile, int row) const {
    const Index local = tile - first;
    return (((local >> lane_bits()) * rows + row) << lane_bits()) + (local & ((1 << lane_bits()) - 1));
  }
  KEEL_INLINE float get(Tiling::Place at) const { return elements.get(offset(at.tile, at.row)); }
  KEEL_INLINE void set(Tiling::Place at, float value) const { elements.set(offset(at.tile, at.row), value); }
};

/// Arrays given to it are on the part's device, and in the order of the cells' indices.
class Field {
 public:
  Field(const keel::Part& part, keel::Workspace& memory, const Tiling& tiling, const Pattern& pattern,
        int element_bytes);

  /// Finds each tile's neighbours, and which of them other parts hold.
  void connect();

  const Tiling& tiling() const { return tiling_; }
  /// Once connected.
  Interval cells() const { return cells_; }
  int depth() const { return depth_; }
  /// Cell updates in a step, on all parts, counting those of halos, holes and padding.
  double updates() const;

  /// Makes everything a hole.
  void clear(float hole) const;
  void randomize(uint64_t seed, double density) const;
  void write(Interval cells, Elements values) const;
  void read(Interval cells, Elements values) const;

  /// Picks this part's cells out of a whole bounding box.
  void pick(const float* box, Elements values) const;
  /// Consecutive elements of the bounding box, with 0 wherever this part has no cell.
  void read_box(Interval elements, float* values) const;
  /// For each square of `span` cells, seen along z, gives the count of all parts' cells and the sum of their
  /// values times `scale`. Whole numbers make the sums independent of order. Collective.
  void project(uint64_t span, Index width, Index height, double scale, int64_t* counts_and_sums) const;

  /// Collective.
  template <class Rule>
  void advance(const Rule& rule, Index steps);

 private:
  Index lanes() const { return kRowBytes / now_.elements.bytes; }
  Index group_bytes() const { return Index{now_.rows} * kRowBytes; }
  /// The rows of a tile that a pass of so many steps updates, in all.
  double rows_updated(int steps) const {
    return std::accumulate(stencil_.within, stencil_.within + steps, 0.0);
  }
  /// Declares a kernel that moves so many elements of the field, each to or from `other_bytes` elsewhere.
  keel::Timed timed(const char* name, Index elements, int other_bytes) const {
    return {part_, {name, static_cast<double>(elements * (now_.elements.bytes + other_bytes))}};
  }
  /// Plans the exchange, from each pair of an own tile and a neighbour elsewhere. Returns the ghost tiles.
  std::vector<int32_t> plan_exchange(const std::vector<Cell<2, int32_t>>& crossings);

  keel::Part part_;
  Tiling tiling_;
  keel::Partition shares_;
  Interval tiles_;
  Interval cells_;
  Index groups_;
  int depth_;
  double mean_links_;
  Stencil stencil_{};
  const Step* directions_;
  int32_t* neighbours_;
  Groups now_;
  char* spare_;
  char* scratch_;

  /// The tiles that other parts need, padded to whole groups for each, and their copies.
  keel::Buffer<int32_t> exports_;
  keel::Buffer<char> outbox_;
  keel::Buffer<char> ghosts_;
  keel::ExchangePlan plan_;
};

/// Over all parts. Collective, and blocks.
double greatest_magnitude(const keel::Part& part, const float* values, Index count);

}  // namespace domains
