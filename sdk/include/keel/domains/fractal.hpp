// The maps of a fractal whose replicas do not overlap: lambda from a dense index to a cell, and its inverse
// nu. An array in the order of the indices stores a field on it with no holes.
#pragma once

#include <keel/domains/cell.hpp>
#include <keel/domains/integers.hpp>

namespace keel::domains {

/// Refers to the tables of a `FractalTable`, and is passed to kernels by value. In 2D, z is 0.
/// Digit l of an index, in base k, picks the replica at scale s^l. Each step here takes several digits.
struct Fractal {
  static constexpr int kAxes = 3;

  /// The whole of a fractal of a few levels, tabulated both ways.
  struct Levels {
    /// For each cell, x + (y << 12) + (z << 24).
    const uint32_t* offsets;
    /// For each place in the box, its cell or -1.
    const int32_t* slots;
    Divisor cells;
    Divisor side;

    KEEL_INLINE Cell<3, uint32_t> offset(uint32_t slot) const {
      const uint32_t packed = offsets[slot];
      return {packed & 0xfff, packed >> 12 & 0xfff, packed >> 24};
    }
    KEEL_INLINE int32_t slot(const Cell<3, uint32_t>& at) const {
      return slots[(at[2] * side.value() + at[1]) * side.value() + at[0]];
    }
  };

  /// The lowest levels are `repeats` times those of `low`, and `top` has the rest.
  Levels low;
  Levels top;
  int repeats;
  int axes;
  uint64_t cells;
  uint64_t side;

  KEEL_INLINE uint64_t size() const { return cells; }

  /// Lambda.
  KEEL_INLINE Cell<3> cell(uint64_t index) const {
    Cell<3> result{};
    uint64_t weight = 1;
    for (int step = 0; step < repeats; ++step, weight *= low.side.value())
      add(result, low.offset(low.cells.take_digit(index)), weight);
    add(result, top.offset(static_cast<uint32_t>(index)), weight);
    return result;
  }

  /// Nu. `kNone` in a hole, or outside the box.
  KEEL_INLINE uint64_t index(Cell<3> cell) const {
    if (cell[0] >= side || cell[1] >= side || cell[2] >= (axes == 3 ? side : 1)) return kNone;
    uint64_t result = 0;
    uint64_t weight = 1;
    for (int step = 0; step < repeats; ++step, weight *= low.cells.value()) {
      const int32_t slot = low.slot({low.side.take_digit(cell[0]), low.side.take_digit(cell[1]),
                                     axes == 3 ? low.side.take_digit(cell[2]) : 0});
      if (slot < 0) return kNone;
      result += weight * slot;
    }
    const int32_t slot = top.slot(cell_cast<uint32_t>(cell));
    return slot < 0 ? kNone : result + weight * slot;
  }

  /// The index of the cell a step away, or `kNone`. Most steps stay in their block, and take two look-ups.
  KEEL_INLINE uint64_t neighbour(uint64_t from, const Step& step) const {
    uint64_t block = from;
    const uint32_t own = low.cells.take_digit(block);
    const Cell<3> to = cell_cast<uint64_t>(low.offset(own)) + step;
    const uint32_t edge = low.side.value();
    if (to[0] >= edge || to[1] >= edge || to[2] >= (axes == 3 ? edge : 1)) return index(cell(from) + step);
    const int32_t slot = low.slot(cell_cast<uint32_t>(to));
    return slot < 0 ? kNone : from - own + slot;
  }

  /// Calls `functor(cell, index)` along a run of indices.
  template <class Functor>
  KEEL_INLINE void visit(Interval run, const Functor& functor) const {
    for (Index i = run.begin; i < run.end;) {
      auto block = static_cast<uint64_t>(i);
      uint32_t slot = low.cells.take_digit(block);
      Cell<3> origin = cell(i);
      add(origin, low.offset(slot), ~uint64_t{0});
      for (; slot < low.cells.value() && i < run.end; ++slot, ++i) {
        Cell<3> at = origin;
        add(at, low.offset(slot), 1);
        functor(at, i);
      }
    }
  }

 private:
  KEEL_INLINE static void add(Cell<3>& cell, const Cell<3, uint32_t>& offset, uint64_t weight) {
    for (int axis = 0; axis < 3; ++axis) cell[axis] += offset[axis] * weight;
  }
};

}  // namespace keel::domains
