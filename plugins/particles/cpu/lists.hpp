// The CPU's ordered lists of neighbours.
#pragma once

#include "nearest.hpp"

#include <tuple>

namespace particles {

/// Keeps the best k in order, in the row of the result.
template <class Real>
struct NearestVisitor : Threshold<Real> {
  int self;
  int k;
  int* ids;
  Real* distances;
  int found = 0;

  void take(const Leaf<Real>& leaf, int /*first_slot*/, const Real* squared) {
    for (uint32_t hits = detail::lanes_within(squared, this->bound); hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      const Real distance = std::sqrt(squared[lane]);
      const int id = leaf.id[lane];
      if (id == self || !precedes(distance, id, this->last_distance, this->last_id)) continue;
      int place = found < k ? found++ : k - 1;
      for (; place > 0 && precedes(distance, id, distances[place - 1], ids[place - 1]); --place) {
        distances[place] = distances[place - 1];
        ids[place] = ids[place - 1];
      }
      distances[place] = distance;
      ids[place] = id;
      if (found == k) this->tighten(distances[k - 1], ids[k - 1]);
    }
  }
};

template <class Real>
void find_nearest(const Part& part, const NearestJob<Real>& job) {
  detail::for_each_query(part, job.question.queries, [=](const Particle<Real>& query) {
    const Index first = job.question.rows.row_of(query.id) * job.k;
    NearestVisitor<Real> visitor{
        {}, job.question.own() ? query.id : kNobody, job.k, job.ids + first, job.distances + first};
    detail::walk(job.question.forest, query.position, visitor);
    std::fill(visitor.ids + visitor.found, visitor.ids + job.k, kNobody);
    std::fill(visitor.distances + visitor.found, visitor.distances + job.k, kInfinity<Real>);
  });
}

template <class Real>
void sort_lists(const Part& part, Index rows, const Index* offsets, int* ids, Real* distances) {
  constexpr Index batch = 64;
  part.launch(keel::divide_up(rows, batch), [=](Index begin, Index end, int) {
    std::vector<std::pair<Real, int>> list;
    for (Index row = begin * batch; row < std::min(rows, end * batch); ++row) {
      list.clear();
      for (Index i = offsets[row]; i < offsets[row + 1]; ++i) list.emplace_back(distances[i], ids[i]);
      std::sort(list.begin(), list.end());
      for (Index i = offsets[row]; i < offsets[row + 1]; ++i)
        std::tie(distances[i], ids[i]) = list[i - offsets[row]];
    }
  });
}

}  // namespace particles
