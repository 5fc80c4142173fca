// Moves particles to the tree whose site is nearest, found by walking the graph of the sites.
#pragma once

#include <keel/particles/detail/upkeep.hpp>
#include <keel/particles/sites.hpp>

namespace keel::particles::detail {

/// Where there are more trees than a graph may have sites, a grove of consecutive trees shares one.
template <class Real>
struct Groves {
  SitesView<Real> sites;
  const Tree<Real>* trees;
  int tree_count;
  int size;

  /// The tree whose site is nearest, among the grove that a walk from `tree` ends at and those beside it.
  KEEL_INLINE int nearest_tree(const Point<Real>& point, int tree) const {
    const int grove = sites.nearest(point, tree / size);
    if (size == 1) return grove;
    Real best = distance(point, tree);
    const auto search = [&](int some) {
      for (int other = some * size; other < smaller(tree_count, (some + 1) * size); ++other) {
        if (distance(point, other) >= best) continue;
        best = distance(point, other);
        tree = other;
      }
    };
    search(grove);
    if (sites.starts == nullptr) return tree;
    for (int edge = sites.starts[grove]; edge < sites.starts[grove + 1]; ++edge)
      search(sites.neighbors[edge]);
    return tree;
  }

  KEEL_INLINE Real distance(const Point<Real>& point, int tree) const {
    return Space<Real>().distance(point, trees[tree].site);
  }
};

/// Puts each grove's site at the mean of its trees' sites.
template <class Real>
void place_sites(const Part& part, const Groves<Real>& groves, Point<Real>* sites) {
  for_each(part, groves.sites.count, [=] KEEL_KERNEL(Index grove) {
    const Index first = grove * groves.size;
    const Index count = smaller<Index>(groves.size, groves.tree_count - first);
    Point<Real> mean{};
    for (Index tree = first; tree < first + count; ++tree) {
      for (int axis = 0; axis < 3; ++axis)
        mean[axis] += groves.trees[tree].site[axis] / static_cast<Real>(count);
    }
    sites[grove] = mean;
  });
}

/// Gives a tree to each of the first `count` moves, which have none yet.
template <class Real>
void direct_strays(const Part& part, const Space<Real>& space, const Particles<Real>& particles,
                   const Groves<Real>& groves, Moves moves, Index count) {
  for_each(part, count, [=] KEEL_KERNEL(Index entry) {
    const int tree = groves.nearest_tree(particles.at(space, moves.row(entry)), groves.tree_count / 2);
    moves.keys[entry] |= static_cast<uint64_t>(tree) << 32;
  });
}

/// Adds the particles of degraded trees that are clearly nearer to another tree's site.
template <class Real>
void propose_migrants(const Part& part, const ForestView<Real>& forest, Rows rows, const Groves<Real>& groves,
                      Moves moves) {
  for_each(part, forest.slot_count(), [=] KEEL_KERNEL(Index slot) {
    const auto own = static_cast<int>(slot / kTreeSlots);
    if (!groves.trees[own].degraded) return;
    const Particle<Real> particle = forest.particle(slot);
    if (particle.id == kNobody) return;
    const int tree = groves.nearest_tree(particle.position, own);
    if (2 * groves.distance(particle.position, tree) < groves.distance(particle.position, own))
      moves.add(rows.row_of(particle.id), tree, static_cast<uint32_t>(slot));
  });
}

/// The empty slot of a tree that has `rank` others after it.
template <class Real>
KEEL_INLINE Index empty_slot(const ForestView<Real>& forest, Index tree, int rank) {
  int leaf = kWidth - 1;
  for (const int* count = forest.levels[0][tree].count; rank >= kWidth - count[leaf]; --leaf)
    rank -= kWidth - count[leaf];
  int lane = kWidth;
  for (const int* id = forest.leaves[tree * kWidth + leaf].id; rank >= 0;)
    rank -= id[--lane] == kNobody ? 1 : 0;
  return (tree * kWidth + leaf) * kWidth + lane;
}

/// Carries out `count` moves, sorted by key, as far as their trees have room. Optional ones leave some over.
/// A tree that takes in optional ones becomes degraded, so that it is arranged with those that they left.
template <class Real>
void carry_out(const Part& part, const ForestView<Real>& forest, const Particles<Real>& particles,
               Tree<Real>* trees, Moves moves, Index count) {
  const Buffer<Index> targets(part, count);
  Index* const target = targets.data();
  for_each(part, count, [=] KEEL_KERNEL(Index entry) {
    const int tree = moves.tree(entry);
    const auto rank =
        static_cast<int>(entry - first_at_least(moves.keys, entry, static_cast<uint64_t>(tree) << 32));
    const bool optional = moves.slots[entry] != Moves::kNoSlot;
    const bool fits = trees[tree].count + rank < kTreeSlots - (optional ? 2 * kWidth : 0);
    target[entry] = fits ? empty_slot(forest, tree, rank) : kNobody;
    if (fits) atomic_add(&moves.tally->accepted, 1);
    if (!fits && !optional) atomic_add(&moves.tally->homeless, 1);
    const bool first_optional = optional && (rank == 0 || moves.slots[entry - 1] == Moves::kNoSlot);
    if (fits && first_optional) trees[tree].degraded = true;
  });
  for_each(part, count, [=] KEEL_KERNEL(Index entry) {
    if (target[entry] == kNobody) return;
    const Index row = moves.row(entry);
    forest.leaves[target[entry] / kWidth].put(static_cast<int>(target[entry] % kWidth),
                                              particles.at(forest.space, row), particles.rows.id_of(row));
    const uint32_t from = moves.slots[entry];
    if (from != Moves::kNoSlot) forest.leaves[from / kWidth].clear(static_cast<int>(from % kWidth));
  });
}

}  // namespace keel::particles::detail
