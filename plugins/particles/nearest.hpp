// What the searches for the k nearest share on both back ends.
#pragma once

#include "search.hpp"

#include <keel/particles/neighbors.hpp>

namespace particles {

#ifndef TOGETHER
#define TOGETHER 4
#endif
#ifndef SPARE
#define SPARE 3
#endif
template <class Real>
struct NearestJob : Question<Real> {
  int k;
  int* ids;
  Real* distances;

  /// A distance within which the queries of a leaf very likely have `wanted` neighbours, from the density of
  /// it and the leaves beside it. A search that starts from this sorts far fewer candidates. It is the most
  /// that would suit a line, a plane or a volume; infinite for separate queries, whose density says nothing.
  KEEL_INLINE Real guess(Index leaf, int wanted) const {
    if (!this->own()) return kInfinity<Real>;
    constexpr int together = TOGETHER;
    Box<Real> box;
    for (int i = 0; i < together; ++i) box.add(this->forest.box(0, leaf / together * together + i));
    const Real longest = box.longest_side();
    if (longest == 0) return kInfinity<Real>;
    const auto side = [&](int axis) { return static_cast<float>(box.side(axis) / longest); };
    const float x = side(0), y = side(1), z = side(2);
    const auto neighbors = static_cast<float>(wanted);
    const float share = (neighbors + SPARE * std::sqrt(neighbors) + 3) / static_cast<float>(box.count);
    const float line = x * y + y * z + z * x < 0.01F ? share / 2 : 0;
    const float plane = std::sqrt(share * greatest(greatest(x * y, y * z), z * x) / 3.14F);
    return longest * greatest(greatest(line, plane), std::cbrt(share * x * y * z / 4.19F));
  }
};

/// The last of the best so far, which a newcomer must precede.
template <class Real>
struct Threshold {
  static constexpr bool kShrinks = true;
  Real bound = kLargest<Real>;
  Real last_distance = kInfinity<Real>;
  int last_id = kNobody;

  KEEL_INLINE void tighten(Real distance, int id) {
    last_distance = distance;
    last_id = id;
    bound = squared_ceiling(distance);
  }

  /// A box that can at best tie is of use only if it holds a lower id. That keeps a search among many
  /// identical points short.
  KEEL_INLINE bool wants(Real gap, int first_id) const {
    if (gap > bound) return false;
    constexpr Real clearly = 0.999;
    constexpr Real tiny = 1e6 * std::numeric_limits<Real>::min();
    return (gap < clearly * bound && bound > tiny) ||
           precedes(std::sqrt(gap), first_id, last_distance, last_id);
  }
};

}  // namespace particles
