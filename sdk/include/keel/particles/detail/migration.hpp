// Moves particles to the tree whose site is nearest, found by walking the graph of the sites.
#pragma once

#include <keel/particles/detail/upkeep.hpp>

namespace keel::particles::detail {

/// Where there are more trees than a graph may have sites, a grove of consecutive trees shares one.
template <class Real>
struct Groves {
  SitesView<Real> sites;
  const Tree<Real>* trees;
  int tree_count;
  int size;

  /// The tree whose site is nearest, among the grove that a walk from `grove` ends at and those beside it.
  /// It is not `excluded`; if there is no other, it is INT_MAX.
  template <class Threads>
  KEEL_INLINE int nearest_tree(const Point<Real>& point, int grove, int excluded, Threads team) const {
    grove = sites.nearest(point, grove, team);
    const int first = sites.starts != nullptr ? sites.starts[grove] : 0;
    const int end = sites.starts != nullptr ? sites.starts[grove + 1] : 0;
    Nearest<Real> best;
    for (int edge = first + team.lane; edge <= end; edge += team.kSize) {
      const int some = edge < end ? sites.neighbors[edge] : grove;
      for (int tree = some * size; tree < smaller(tree_count, (some + 1) * size); ++tree) {
        if (tree != excluded) best.add({distance(point, tree), tree});
      }
    }
    return team.join(best).index;
  }

  KEEL_INLINE Real distance(const Point<Real>& point, int tree) const {
    return Space<Real>().distance(point, trees[tree].site);
  }
};

/// Puts each grove's site at the mean of its trees' sites.
template <class Real>
void place_sites(const Part& part, const Groves<Real>& groves, Point<Real>* sites) {
  const Timed timed(part,
                    {"place sites", double{sizeof(Point<Real>)} * (groves.tree_count + groves.sites.count)});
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

/// The particles that must, or would like to, enter a tree, in the order in which threads came by.
struct Inbox {
  static constexpr int kRoom = 256;
  /// Marks the slot of a particle that may stay where it is. Any other entry is the row of a stray.
  static constexpr uint32_t kOptional = 1U << 31;
  uint32_t entries[kRoom];
  /// The slot of the tree that each is given, or `kNobody`.
  int16_t targets[kRoom];
};

template <class Real>
struct Inboxes {
  Inbox* of_tree;
  Tree<Real>* trees;
  Tally* tally;

  /// Returns whether there was room.
  KEEL_INLINE bool post(int tree, uint32_t entry) const {
    const int place = atomic_add(&trees[tree].arrivals, 1);
    if (place < Inbox::kRoom) of_tree[tree].entries[place] = entry;
    return place < Inbox::kRoom;
  }
};

/// Posts each of the strays to the nearest tree.
template <class Real>
void direct_strays(const Part& part, const Space<Real>& space, const Particles<Real>& particles,
                   const Groves<Real>& groves, const uint32_t* rows, int count, Inboxes<Real> inboxes) {
  if (count == 0) return;
  const Timed timed(part, {"find trees for strays", space.bytes(count) + 8.0 * count});
  for_each_team(part, count, [=] KEEL_KERNEL(Index i, Team team) {
    const int tree = groves.nearest_tree(particles.at(space, rows[i]), groves.sites.count / 2, kNobody, team);
    if (team.lane == 0 && !inboxes.post(tree, rows[i])) atomic_add(&inboxes.tally->homeless, 1);
  });
}

/// Posts the particles of degraded trees that are clearly nearer to another tree's site. A leaf's particles
/// try only the tree that is next nearest to the leaf, so that the graph is walked once for all of them.
template <class Real>
void propose_migrants(const Part& part, const ForestView<Real>& forest, const Groves<Real>& groves,
                      Inboxes<Real> inboxes) {
  const Timed timed(part, {"propose migrants"});
  const Buffer<int> rivals(part, forest.leaf_count());
  int* const rival = rivals.data();
  for_each(part, forest.leaf_count(), [=] KEEL_KERNEL(Index leaf) {
    const auto own = static_cast<int>(leaf / kWidth);
    const Box<Real> box = forest.box(0, leaf);
    rival[leaf] = kNobody;
    if (groves.trees[own].degraded == 0 || box.count == 0) return;
    const int tree = groves.nearest_tree(box.centre(), own / groves.size, own, Alone{});
    const auto site = [&](int of) { return Box<Real>::of(groves.trees[of].site); };
    if (tree != INT_MAX && 2 * Space<Real>().gap(box, site(tree)) < Space<Real>().span(box, site(own)))
      rival[leaf] = tree;
  });
  for_each(part, forest.slot_count(), [=] KEEL_KERNEL(Index slot) {
    const int tree = rival[slot / kWidth];
    if (tree == kNobody) return;
    const Particle<Real> particle = forest.particle(slot);
    const Real at_home = groves.distance(particle.position, static_cast<int>(slot / kTreeSlots));
    if (particle.id != kNobody && 2 * groves.distance(particle.position, tree) < at_home)
      inboxes.post(tree, Inbox::kOptional | static_cast<uint32_t>(slot));
  });
}

/// The empty slot of a tree that has `rank` others after it.
template <class Real>
KEEL_INLINE int empty_slot(const ForestView<Real>& forest, Index tree, int rank) {
  int leaf = kWidth - 1;
  for (const int* count = forest.levels[0][tree].count; rank >= kWidth - count[leaf]; --leaf)
    rank -= kWidth - count[leaf];
  int lane = kWidth;
  for (const int* id = forest.leaves[tree * kWidth + leaf].id; rank >= 0;)
    rank -= id[--lane] == kNobody ? 1 : 0;
  return leaf * kWidth + lane;
}

/// Lets particles into their trees, as far as those have room, by rank so that runs repeat. Optional ones
/// leave some over. A tree that takes in optional ones becomes degraded, so that it is arranged with those
/// that they left.
template <class Real>
void carry_out(const Part& part, const ForestView<Real>& forest, const Particles<Real>& particles,
               Inboxes<Real> inboxes) {
  const Timed timed(part, {"enter trees"});
  for_each_team(part, forest.trees, [=] KEEL_KERNEL(Index number, Team team) {
    Tree<Real>& tree = inboxes.trees[number];
    Inbox& inbox = inboxes.of_tree[number];
    const int count = smaller(tree.arrivals, int{Inbox::kRoom});
    for (int i = team.lane; i < count; i += Team::kSize) {
      int rank = 0;
      for (int other = 0; other < count; ++other) rank += inbox.entries[other] < inbox.entries[i] ? 1 : 0;
      // Chance has decided which optional ones are in an inbox that overflowed, so none of them enters.
      const bool optional = (inbox.entries[i] & Inbox::kOptional) != 0;
      const int room = !optional ? kTreeSlots : count == tree.arrivals ? kTreeSlots - 2 * kWidth : 0;
      const bool fits = tree.count + rank < room;
      inbox.targets[i] = static_cast<int16_t>(fits ? empty_slot(forest, number, rank) : kNobody);
      if (fits) atomic_add(&inboxes.tally->accepted, 1);
      if (!fits && !optional) atomic_add(&inboxes.tally->homeless, 1);
      if (fits && optional) atomic_store(&tree.degraded, 1);
    }
  });
  for_each_team(part, forest.trees, [=] KEEL_KERNEL(Index number, Team team) {
    const Inbox& inbox = inboxes.of_tree[number];
    for (int i = team.lane; i < smaller(inboxes.trees[number].arrivals, int{Inbox::kRoom});
         i += Team::kSize) {
      const int target = inbox.targets[i];
      if (target == kNobody) continue;
      Leaf<Real>& leaf = forest.leaves[number * kWidth + target / kWidth];
      const uint32_t from = inbox.entries[i] & ~Inbox::kOptional;
      if (from == inbox.entries[i]) {
        leaf.put(target % kWidth, particles.at(forest.space, from), particles.rows.id_of(from));
      } else {
        const Particle<Real> migrant = forest.particle(from);
        leaf.put(target % kWidth, migrant.position, migrant.id);
        forest.leaves[from / kWidth].clear(static_cast<int>(from % kWidth));
      }
    }
  });
}

}  // namespace keel::particles::detail
