// What the passes cost, for the efficiency report: the least bytes to and from device memory, and operations.
#pragma once

#include "step/spectral.hpp"

#include <keel/part.hpp>

namespace ultrasound {

using Cost = keel::Timed::Cost;

/// One copy of a stage, from real rows to real rows.
Cost stage_cost(const Model& m, int stage, int copy, const Fields& fields, Interval planes);
/// Multiplying `points` complex numbers of each spectrum.
Cost terms_cost(const Terms& terms, Index points);

/// Whole passes, whose spectra stay in a cache from one transform to the next.
Cost plane_pass_cost(const Model& m, const PlanePass& pass, const Fields& fields, Interval planes);
Cost column_pass_cost(const Model& m, const Terms& terms, Interval columns);

inline Cost with_threads(Cost cost, double useful, double launched) {
  cost.useful_threads = useful;
  cost.launched_threads = launched;
  return cost;
}

/// Calls `cost()` only while profiling.
template <class Make>
keel::Timed timed_as(const keel::Part& part, Make cost) {
  return {part, part.info().profiling != 0 ? cost() : Cost{}};
}

}  // namespace ultrasound
