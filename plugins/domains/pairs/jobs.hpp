// The work of the pair and triplet solvers, and the arithmetic that both back ends do it with.
#pragma once

#include "numbers.hpp"

namespace domains {

/// Pairs are counted in tiles of this many points a side, and triplets summed in these.
inline constexpr int kPairTile = 128;
inline constexpr int kTripletTile = 32;

/// Axis by axis. There are at least three, padded with 0, and each is padded to whole tiles with NaN.
template <class Real>
struct Points {
  Real* data;
  Index count;
  Index stride;
  int axes;

  double bytes() const { return static_cast<double>(count * axes) * sizeof(Real); }
  KEEL_INLINE Real* axis(int which) const { return data + which * stride; }
  KEEL_INLINE Cell<3, Real> at(Index i) const { return {data[i], data[stride + i], data[2 * stride + i]}; }
};

/// In SciPy's order of operations, so that a distance at the edge of a bin falls on the same side.
template <class Real>
KEEL_INLINE Real add_square(Real sum, Real difference) {
  return sum + rounded_product(difference, difference);
}

template <class Real>
KEEL_INLINE Real squared_distance(const Cell<3, Real>& a, const Cell<3, Real>& b) {
  return add_square(add_square(rounded_product(a[0] - b[0], a[0] - b[0]), a[1] - b[1]), a[2] - b[2]);
}

/// Writes some `pairs` of SciPy's list. Reversed, that list is the triangle of the reversed points.
template <class Real>
struct DistanceJob {
  Points<Real> points;
  Interval pairs;
  /// Where `pairs.begin` goes.
  Real* distances;

  KEEL_INLINE Index total() const { return points.count * (points.count - 1) / 2; }
};

template <class Real>
struct Box {
  Cell<3, Real> low;
  Cell<3, Real> high;
};

/// Rounding keeps order, so this is never above the squared distance computed for two of their points.
template <class Real>
KEEL_INLINE Real squared_gap(const Box<Real>& a, const Box<Real>& b) {
  Cell<3, Real> gap{};
  for (int axis = 0; axis < 3; ++axis)
    gap[axis] = larger(larger(a.low[axis] - b.high[axis], b.low[axis] - a.high[axis]), Real{0});
  return squared_distance(gap, Cell<3, Real>{});
}

/// Bins of equal width. Single precision guesses a squared distance's bin, and a table settles close calls.
template <class Real>
struct Bins {
  /// For each edge, the least squared distance whose root is not below it.
  const Real* thresholds;
  /// The last of them.
  Real limit;
  /// 1 / width^2.
  Real scale;
  int count;

  struct Guess {
    int nearest_edge;
    int bin;
    /// 0 or 1.
    int sure;
  };

  /// For a squared distance of at most `limit`.
  KEEL_INLINE Guess guess(Real squared) const {
    constexpr float shifter =
        0x1.8p23F;  // Adding it rounds to a whole number, and leaves that in the low bits.
    auto widths = static_cast<float>(squared * scale);
#ifdef __CUDA_ARCH__
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(widths));
    const int edge = __float_as_int(widths + shifter) - 0x4b400000;
#else
    widths = square_root(widths);
    const int edge = __builtin_bit_cast(int, widths + shifter) - 0x4b400000;
#endif
    const float beyond = widths - ((widths + shifter) - shifter);
    return {edge, beyond < 0 ? edge - 1 : edge, __builtin_fabsf(beyond) > widths * 0x1p-20F ? 1 : 0};
  }

  /// For a squared distance below `limit`.
  KEEL_INLINE int of(Real squared) const {
    const Guess first = guess(squared);
    if (first.sure != 0) return first.bin;
    return squared < thresholds[first.nearest_edge] ? first.nearest_edge - 1 : first.nearest_edge;
  }
};

/// Counts the pairs in some of the triangle of tiles. Tiles whose boxes lie too far apart are passed over.
template <class Real>
struct CountJob {
  Points<Real> points;
  const Box<Real>* boxes;
  Bins<Real> bins;
  Interval tile_pairs;
  /// Added to. On a CPU, each worker has `count_stride` of its own.
  int64_t* counts;
  Index count_stride;
};

/// What a triplet needs from one of its sides, of length r. A weight of 0 leaves the triplet out.
template <class Real>
struct alignas(2 * sizeof(Real)) Side {
  Real squared;
  /// r^-5.
  Real weight;
};

/// Adds the energies of some rounds of tiles. In round r, slot s takes the tile of rank r * kSlots + s, so
/// each sum has one order, however the rounds are batched and the slots shared out.
template <class Real>
struct TripletJob {
  static constexpr Index kSlots = 4096;
  /// Each slot has this many sums.
  static constexpr int kSums = 8;

  Points<Real> points;
  /// Squared distances are multiplied by this power of 4, which keeps r^-9 in range.
  Real scale;
  Index tiles;
  Interval rounds;
  Interval slots;
  double* sums;

  KEEL_INLINE Side<Real> side(int i, int j) const {
    const Real squared = squared_distance(points.at(i), points.at(j)) * scale;
#ifdef __CUDA_ARCH__
    const Real inverse = rsqrt(squared);
#else
    const Real inverse = 1 / square_root(squared);
#endif
    const Real weight = inverse * inverse * (inverse * inverse) * inverse;
    const bool counts = (i < j) & (j < static_cast<int>(points.count));
    return {counts ? squared : 0, counts ? weight : 0};
  }
};

/// Those of `triplet_term` that depend on all three sides, and its addition.
inline constexpr int kTripletOperations = 12;

/// With squared sides a, b and c, the product of the cosines is (b + c - a)(a^2 - (b - c)^2) / 8abc. So the
/// energy (1 + 3 cos cos cos) / (abc)^(3/2) is this term times `triplet_factor` of the first side.
template <class Real>
KEEL_INLINE Real triplet_term(Real a, Side<Real> b, Side<Real> c) {
  const Real difference = b.squared - c.squared;
  const Real cosines = (b.squared + c.squared - a) * (a * a - difference * difference);
  return (a * (Real{8} / 3) * (b.squared * c.squared) + cosines) * (b.weight * c.weight);
}

template <class Real>
KEEL_INLINE double triplet_factor(Side<Real> first) {
  return 0.375 * first.weight;
}

}  // namespace domains
