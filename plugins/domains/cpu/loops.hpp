// The CPU's inner loops. They are compiled for each instruction set, and the compiler vectorises them.
#pragma once

#include "automata/sweep.hpp"
#include "pairs/jobs.hpp"

#include <keel/simd.hpp>

namespace domains {

template <keel::simd::Isa Isa>
struct Loops {
  /// The distances from point `i` to the later `others`, in order.
  template <class Real>
  static void distances(const Points<Real>& points, Index i, Interval others, Real* to);

  /// The pairs between two tiles, or within one. `counts` has a spare bin at its end.
  template <class Real>
  static void count(const CountJob<Real>& job, Index first, Index second, int64_t* counts);

  template <class Real>
  static double energy(const TripletJob<Real>& job, const Cell<3, int>& tile);

  template <class Rule>
  static void sweep(SweepJob<Rule> job, Interval groups, int worker);
};

}  // namespace domains
