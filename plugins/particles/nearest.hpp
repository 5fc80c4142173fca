// What the searches for the k nearest share on both back ends.
#pragma once

#include "search.hpp"

#include <keel/particles/neighbors.hpp>

namespace particles {

template <class Real>
struct NearestJob : Question<Real> {
  int k;
  int* ids;
  Real* distances;

  /// Of a search that writes so many of the k columns.
  Timed::Cost cost(int columns) const {
    return search_cost("find nearest", this->forest, this->queries,
                       kEntryBytes<Real> * columns * this->queries.size, columns);
  }
};

/// A leaf near a point, and likely the nearest.
template <class Real>
KEEL_INLINE Index leaf_near(const ForestView<Real>& forest, const Box<Real>& point) {
  Index number = 0;
  for (int level = forest.top; level >= 0; --level) {
    const Node<Real>& node = forest.levels[level][number];
    Real best = kInfinity<Real>;
    int nearest = 0;
    for (int lane = 0; lane < kWidth; ++lane) {
      // Of the boxes that hold the point, the smallest.
      const Real score = forest.space.gap(point, node.box(lane)) + square(node.box(lane).girth() / 64);
      nearest = score < best ? lane : nearest;
      best = least(best, score);
    }
    number = number * kWidth + nearest;
  }
  return number;
}

/// For each leaf of queries, a distance within which they very likely have `wanted` neighbours. A search that
/// starts from this sorts far fewer candidates. It follows from the density of four leaves there, which
/// may fill a line, a plane or a volume.
template <class Real>
Buffer<Real> guess_distances(const Part& part, const Question<Real>& question, int wanted) {
  Buffer<Real> guesses(part, question.queries.leaf_count());
  const Timed timed(part, {"guess distances", question.queries.box_bytes() +
                                                  sizeof(Real) * static_cast<double>(guesses.size())});
  Real* const guess = guesses.data();
  const auto enough = static_cast<float>(wanted + 3 * std::sqrt(wanted) + 3);
  keel::for_each(part, guesses.size(), [=] KEEL_KERNEL(Index leaf) {
    guess[leaf] = kInfinity<Real>;
    const Box<Real> queries = question.queries.box(0, leaf);
    if (queries.count == 0 || question.forest.trees == 0 || question.limits != nullptr) return;
    const Box<Real> centre = Box<Real>::of(queries.centre());
    const Index first = (question.own() ? leaf : leaf_near(question.forest, centre)) / 4 * 4;
    Box<Real> box;
    for (Index near = first; near < first + 4; ++near) box.add(question.forest.box(0, near));
    const Real longest = box.longest_side();
    if (longest == 0) return;
    const auto x = static_cast<float>(box.side(0) / longest);
    const auto y = static_cast<float>(box.side(1) / longest);
    const auto z = static_cast<float>(box.side(2) / longest);
    const float share = enough / static_cast<float>(box.count);
    const float face = greatest(greatest(x * y, y * z), z * x);
    const float line = face < 0.15F ? share / 2 : 0;
    const float plane = x * y * z < 0.3F * face ? std::sqrt(share * face / 3.14F) : 0;
    const float scale = greatest(greatest(line, plane), std::cbrt(share * x * y * z / 4.19F));
    guess[leaf] = longest * scale + std::sqrt(question.forest.space.gap(centre, box));
  });
  return guesses;
}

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
