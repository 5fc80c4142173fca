// The hot loops, each of which has a tuned form on each back end. All are queued on the compute stream.
#pragma once

#include "automata/sweep.hpp"
#include "pairs/jobs.hpp"

#include <keel/domains/simplex.hpp>
#include <keel/part.hpp>

namespace domains {

/// For float and double.
template <class Real>
void launch(const keel::Part& part, const DistanceJob<Real>& job);
template <class Real>
void launch(const keel::Part& part, const CountJob<Real>& job);
template <class Real>
void launch(const keel::Part& part, const TripletJob<Real>& job);

/// For `Diffuse` and `Live`.
template <class Rule>
void launch(const keel::Part& part, const SweepJob<Rule>& job);

/// The points i < j at a place in the list of distances.
template <class Real>
Cell<2, Index> pair_at(const DistanceJob<Real>& job, Index place) {
  const auto reversed = cell_cast<Index>(simplex_cell<2>(job.total() - 1 - place));
  return {job.points.count - 2 - reversed[1], job.points.count - 1 - reversed[0]};
}

/// How many threads need scratch memory of their own: none on a GPU.
inline Index cpu_workers(const keel::Part& part) {
  return part.device().type == KEEL_DEVICE_CPU ? part.info().workers : 0;
}

}  // namespace domains
