// What the solvers behind `keel bench maps` have in common: an endless run, and one output.
#pragma once

#include "numbers.hpp"

#include <keel/atomic.hpp>
#include <keel/buffer.hpp>
#include <keel/domains/for_each.hpp>
#include <keel/plugin.hpp>

#include <array>
#include <cstring>

namespace bench {

using namespace domains;

KEEL_INLINE Index bits_of(float value) {
  uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

/// `Solver` has `step()`, and `figures()` for the output.
template <class Solver>
class TimedSolver {
 public:
  using Figures = std::array<Index, 3>;
  static keel::Item figures_item() {
    return keel::output("figures", "The cells, the places launched for them, and a checksum of the results.")
        .shaped("(3)");
  }

  explicit TimedSolver(const keel::Part& part) : part_(part) {
    if (part.count() > 1) keel::refuse("the baselines of the maps run on one device; list only one");
  }

  void load() {}
  static Index steps() { return INT32_MAX; }

  Index advance(Index steps) {
    for (Index step = 0; step < steps; ++step) static_cast<Solver*>(this)->step();
    return steps;
  }

  static std::vector<Index> shape(const std::string& /*output*/) { return {3}; }

  keel::Piece read(const std::string& /*output*/, Interval rows) {
    figures_ = static_cast<Solver*>(this)->figures();
    return keel::piece_of_slab(keel::View::of(figures_.data(), keel::kHost, {3}), {0, 3}, rows);
  }

 protected:
  keel::Part part_;

 private:
  Figures figures_{};
};

/// Adds up the low 24 bits of some results. It is not timed.
template <class Where>
struct Checksum {
  static constexpr Index kSums = 1024;
  const float* values;
  Where where;
  Index* sums;

  template <class Place>
  KEEL_INLINE void operator()(const Place& cell, Index index) const {
    keel::atomic_add(sums + index % kSums, bits_of(values[where(cell, index)]) % (1 << 24));
  }

  template <class Shape>
  static Index over(const keel::Part& part, const Shape& domain, const float* values, Where where) {
    const keel::Buffer<Index> sums(part, std::vector<Index>(kSums));
    for_each(part, domain, Checksum{values, where, sums.data()});
    const std::vector<Index> found = sums.download();
    return std::accumulate(found.begin(), found.end(), Index{0});
  }
};

/// Where a cell's result goes: to its index or, given a side, to its place in the box.
struct Address {
  Index side;

  template <int D, class T>
  KEEL_INLINE Index operator()(const Cell<D, T>& cell, Index index) const {
    return side == 0 ? index : in_box(cell);
  }

  template <int D, class T>
  KEEL_INLINE Index in_box(const Cell<D, T>& cell) const {
    Index place = 0;
    for (int axis = D - 1; axis >= 0; --axis) place = place * side + static_cast<Index>(cell[axis]);
    return place;
  }
};

}  // namespace bench
