// The CPU's ordered lists of neighbours.
#pragma once

#include "nearest.hpp"

#include <tuple>

namespace particles {

/// A short list, sorted by counting what precedes each entry, which takes no branches.
template <class Real>
struct ShortList {
  static constexpr int kMost = 192;
  int count = 0;
  int ids[kMost + kWidth];
  Real distances[kMost + kWidth];

  /// Writes the first `wanted` in order.
  void sort_into(int* to_ids, Real* to_distances, int wanted) {
    using Rank = std::conditional_t<sizeof(Real) == 4, int, Index>;
    constexpr int block = 16;
    Rank ranks[kMost + block] = {};
    std::fill_n(distances + count, block, 0);
    std::fill_n(ids + count, block, 0);
    const auto count_preceding = [&](const auto& precedes) {
      detail::vectorised([&] {
        for (int first = 0; first < count; first += block) {
          Rank below[block] = {};
          for (int other = 0; other < count; ++other) {
            _Pragma("GCC unroll 4") for (int i = 0; i < block; ++i) below[i] += precedes(other, first + i);
          }
          for (int i = 0; i < block; ++i) ranks[first + i] += below[i];
        }
      });
    };
    count_preceding([&](int a, int b) -> Rank { return distances[a] < distances[b] ? 1 : 0; });
    // Equal distances have shared a rank.
    if (std::reduce(ranks, ranks + count) != Rank{count} * (count - 1) / 2)
      count_preceding(
          [&](int a, int b) -> Rank { return Rank{distances[a] == distances[b]} & Rank{ids[a] < ids[b]}; });
    uint8_t order[kMost];
    for (int i = 0; i < count; ++i) order[ranks[i]] = static_cast<uint8_t>(i);
    for (int i = 0; i < wanted; ++i) {
      to_ids[i] = ids[order[i]];
      to_distances[i] = distances[order[i]];
    }
  }
};

/// Lists all within a guessed bound, until they are too many.
template <class Real>
struct GuessVisitor {
  Real bound;
  int self;
  ShortList<Real>& list;

  void take(const Leaf<Real>& leaf, const int* /*slots*/, const Real* squared, uint32_t hits) const {
    int count = list.count;
    for (hits = count > list.kMost - 1 ? 0 : hits; hits != 0; hits &= hits - 1) {
      const int lane = std::countr_zero(hits);
      list.ids[count] = leaf.id[lane];
      list.distances[count] = std::sqrt(squared[lane]);
      count += leaf.id[lane] != self ? 1 : 0;
    }
    list.count = count;
  }
};

/// Keeps the best k in order, in the row of the result.
template <class Real>
struct NearestVisitor : Threshold<Real> {
  int self;
  int k;
  int* ids;
  Real* distances;
  int found = 0;

  void take(const Leaf<Real>& leaf, const int* /*slots*/, const Real* squared, uint32_t hits) {
    for (; hits != 0; hits &= hits - 1) {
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
struct NearestSearch : NearestJob<Real> {
  const Real* guesses;

  Real reach(Index leaf) const { return squared_ceiling(guesses[leaf]); }

  void operator()(const Particle<Real>& query, const detail::Vicinity<Real>& vicinity, Real guess) const {
    const Index row = this->rows.row_of(query.id);
    const Index first = row * this->k;
    NearestVisitor<Real> best{
        {}, this->own() ? query.id : kNobody, this->k, this->ids + first, this->distances + first};
    if (vicinity.complete() && best.k < ShortList<Real>::kMost * 3 / 4) {
      ShortList<Real> list;
      GuessVisitor<Real> near{guess, best.self, list};
      vicinity.show(query.position, near);
      if (list.count >= best.k && list.count < list.kMost) {
        list.sort_into(best.ids, best.distances, best.k);
        // Unless one beyond the guess could tie with the last.
        if (squared_ceiling(best.distances[best.k - 1]) <= guess) return;
      }
    }
    best.tighten(this->limit(row), kNobody);
    detail::walk(this->forest, query.position, best);
    std::fill(best.ids + best.found, best.ids + best.k, kNobody);
    std::fill(best.distances + best.found, best.distances + best.k, kInfinity<Real>);
  }
};

template <class Real>
void find_nearest(const Part& part, const NearestJob<Real>& job) {
  const Buffer<Real> guesses = guess_distances(part, job, job.k);
  detail::for_each_query(part, job.queries, NearestSearch<Real>{job, guesses.data()});
}

template <class Real>
void sort_lists(const Part& part, Index rows, const Index* offsets, int* all_ids, Real* all_distances) {
  for_each_task(part, rows, 64, [=](Index row) {
    const Index count = offsets[row + 1] - offsets[row];
    int* const ids = all_ids + offsets[row];
    Real* const distances = all_distances + offsets[row];
    if (count <= ShortList<Real>::kMost) {
      ShortList<Real> list;
      list.count = static_cast<int>(count);
      std::copy_n(ids, count, list.ids);
      std::copy_n(distances, count, list.distances);
      return list.sort_into(ids, distances, list.count);
    }
    std::vector<std::pair<Real, int>> list(count);
    for (Index i = 0; i < count; ++i) list[i] = {distances[i], ids[i]};
    std::sort(list.begin(), list.end());
    for (Index i = 0; i < count; ++i) std::tie(distances[i], ids[i]) = list[i];
  });
}

}  // namespace particles
