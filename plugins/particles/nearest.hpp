// What the searches for the k nearest share on both back ends.
#pragma once

#include "search.hpp"

#include <keel/particles/neighbors.hpp>

namespace particles {

template <class Real>
struct NearestJob {
  Question<Real> question;
  int k;
  int* ids;
  Real* distances;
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
