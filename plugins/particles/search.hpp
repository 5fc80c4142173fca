// Answers a task for some queries from one forest.
#pragma once

#include "task.hpp"

#include <keel/particles/layout.hpp>

#include <keel/buffer.hpp>

namespace particles {

using keel::Buffer;
using keel::Timed;
using namespace keel::particles;

/// Of an id and its distance.
template <class Real>
inline constexpr double kEntryBytes = sizeof(int) + sizeof(Real);

/// A neighbour's place in a list: by distance, and then by id. `kNobody` comes last.
template <class Real>
KEEL_INLINE bool precedes(Real distance, int id, Real other_distance, int other_id) {
  return distance < other_distance ||
         (distance == other_distance && static_cast<unsigned>(id) < static_cast<unsigned>(other_id));
}

/// A row for each query. Those arrays that the task does not use are empty.
template <class Real>
struct Answers {
  /// Sizes the arrays, but for the lists of `Kind::within`. Keeps those that have the size already.
  void resize(const Part& part, const Task& task, Index rows);
  /// Makes every row say that nothing was found.
  void clear(const Part& part) const;
  /// Turns the counts into offsets.
  void sum_counts(const Part& part) const;
  /// The same, and makes room for the lists. Blocks.
  void open_lists(const Part& part, const Task& task);

  Buffer<int> counts;
  Buffer<Index> offsets;
  Buffer<int> ids;
  /// Distances, or sums.
  Buffer<Real> values;
};

template <class Real>
struct Question {
  ForestView<Real> forest;
  ForestView<Real> queries;
  /// The row of the answers for each query.
  Rows rows;
  /// Those of the forest's particles, by slot; if null, each has `mass`.
  const Real* masses;
  Real mass;
  /// If not null, by row: a distance beyond which the nearest are of no use, and need not be found.
  const Real* limits = nullptr;

  KEEL_INLINE Real limit(Index row) const {
    return limits != nullptr && row != kNobody ? limits[row] : kInfinity<Real>;
  }

  /// Whether the queries are the forest's own particles, which are not their own neighbours.
  KEEL_INLINE bool own() const { return forest.leaves == queries.leaves; }
};

/// Writes the rows of the queries, and leaves any others. `answers` have been sized.
template <class Real>
void answer(const Part& part, const Task& task, const Question<Real>& question, Answers<Real>& answers);

}  // namespace particles
