// Keeps the boxes of a forest true as its particles move, and judges how far each tree has degraded.
#pragma once

#include <keel/particles/bulk.hpp>

namespace keel::particles::detail {

template <class Real>
struct Tree {
  /// About the mean of its particles.
  Point<Real> site;
  /// When it was last arranged: the summed girths of its leaves, and its own.
  Real leaf_girth;
  Real girth;
  int count;
  bool degraded;
};

/// What an update has found.
struct Tally {
  int moves;
  /// Whether any coordinate is unfit to search by.
  int faulty;
  int degraded;
  /// Trees so degraded that they cannot wait for others to join them.
  int ruined;
  int accepted;
  int rebuilt;
  /// Particles that have no slot, and that no tree had room for.
  int homeless;
};

/// Particles that must, or would like to, enter a tree. Entries beyond the capacity are only counted.
struct Moves {
  static constexpr uint64_t kOptional = uint64_t{1} << 31;
  static constexpr uint32_t kNoSlot = UINT32_MAX;
  /// The tree to enter, in the upper half; whether the particle may stay where it is; and its row.
  uint64_t* keys;
  /// Where the particle is now.
  uint32_t* slots;
  int capacity;
  Tally* tally;

  KEEL_INLINE void add(Index row, int tree = 0, uint32_t slot = kNoSlot) const {
    if (atomic_load(&tally->moves) > capacity) return;
    const int entry = atomic_add(&tally->moves, 1);
    if (entry >= capacity) return;
    keys[entry] = static_cast<uint64_t>(tree) << 32 | (slot != kNoSlot ? kOptional : 0) | row;
    slots[entry] = slot;
  }
  KEEL_INLINE Index row(Index entry) const { return static_cast<Index>(keys[entry] & (kOptional - 1)); }
  KEEL_INLINE int tree(Index entry) const { return static_cast<int>(keys[entry] >> 32); }
};

/// Sets the box of each leaf to the union of `item(leaf, lane)`.
template <class Real, class Item>
void fit_leaves(const Part& part, const ForestView<Real>& forest, Item item) {
  Node<Real>* const nodes = forest.levels[0];
  for_each_group(part, forest.leaf_count(), item, [=] KEEL_KERNEL(Index leaf, const Box<Real>& box) {
    nodes[leaf / kWidth].put(static_cast<int>(leaf % kWidth), box);
  });
}

template <class Real>
void fit_leaves(const Part& part, const ForestView<Real>& forest) {
  const Leaf<Real>* const leaves = forest.leaves;
  fit_leaves(part, forest, [=] KEEL_KERNEL(Index leaf, int lane) -> Box<Real> {
    const Box<Real> box = Box<Real>::of(leaves[leaf].point(lane), leaves[leaf].id[lane]);
    return box.first_id == kNobody ? Box<Real>() : box;
  });
}

template <class Real>
void fit_above_leaves(const Part& part, const ForestView<Real>& forest) {
  Index children = forest.trees;
  for (int level = 1; level <= forest.top; ++level, children = divide_up<Index>(children, kWidth)) {
    const Node<Real>* const below = forest.levels[level - 1];
    for_each_group(
        part, round_up<Index>(children, kWidth),
        [=] KEEL_KERNEL(Index child, int lane) -> Box<Real> {
          return child < children ? below[child].box(lane) : Box<Real>();
        },
        [=] KEEL_KERNEL(Index child, const Box<Real>& box) { forest.set_box(level, child, box); });
  }
}

/// Gives every slot its particle's new position, and fits the leaves. A particle that is gone leaves its
/// slot, and so does one that has jumped far from its tree, which then joins `moves`. Unless `held` is
/// null, it marks the rows that have slots, and the others join `moves` too.
template <class Real>
void refit(const Part& part, const ForestView<Real>& forest, const Particles<Real>& particles, Moves moves,
           uint8_t* held) {
  fit_leaves(part, forest, [=] KEEL_KERNEL(Index number, int lane) -> Box<Real> {
    Leaf<Real>& leaf = forest.leaves[number];
    const int id = leaf.id[lane];
    if (id == kNobody) return {};
    const Index row = particles.rows.row_of(id);
    if (row != kNobody && particles.has(row)) {
      if (held != nullptr) held[row] = 1;
      const Point<Real> given = particles.given(forest.space, row);
      if (!given.sound()) atomic_store(&moves.tally->faulty, 1);
      const Box<Real> box = Box<Real>::of(forest.space.wrap(given), id);
      const Box<Real> tree = forest.box(1, number / kWidth);
      if (forest.space.template gap<false>(box, tree) <= square(tree.longest_side() / 4)) {
        leaf.move(lane, box.low);
        return box;
      }
      moves.add(row);
    }
    leaf.clear(lane);
    return {};
  });
  for_each(part, held != nullptr ? particles.rows.count : 0, [=] KEEL_KERNEL(Index row) {
    if (held[row] == 0 && particles.has(row)) moves.add(row);
  });
}

enum class Arranged { none, degraded, all };

/// Renews each tree's site and verdict from its boxes. Trees that have just been `arranged` start afresh.
template <class Real>
void assess(const Part& part, const ForestView<Real>& forest, Tree<Real>* trees, Arranged arranged,
            Tally* tally) {
  // Searches slow down by about as much as the leaves swell.
  constexpr Real degraded = 1.12;
  constexpr Real ruined = 1.5;
  const auto of_leaf = [=] KEEL_KERNEL(Index number, int lane) -> Sums<Real, 4> {
    const Box<Real> leaf = forest.levels[0][number].box(lane);
    if (leaf.count == 0) return {};
    const auto weight = static_cast<Real>(leaf.count);
    return {{leaf.centre()[0] * weight, leaf.centre()[1] * weight, leaf.centre()[2] * weight, leaf.girth()}};
  };
  for_each_group(part, forest.trees, of_leaf, [=] KEEL_KERNEL(Index number, const Sums<Real, 4>& sums) {
    const Box<Real> whole = forest.box(1, number);
    const Real leaf_girth = sums.values[3];
    Tree<Real> tree = arranged == Arranged::all ? Tree<Real>{} : trees[number];
    tree.count = whole.count;
    for (int axis = 0; axis < 3 && whole.count > 0; ++axis)
      tree.site[axis] = sums.values[axis] / static_cast<Real>(whole.count);
    if (arranged == Arranged::all || (arranged == Arranged::degraded && tree.degraded)) {
      tree.leaf_girth = leaf_girth;
      tree.girth = whole.girth();
      if (tally != nullptr) atomic_add(&tally->rebuilt, 1);
    }
    // The leaves of a tree that shrinks should shrink with it.
    const Real expected = tree.leaf_girth * (whole.girth() < tree.girth ? whole.girth() / tree.girth : 1);
    tree.degraded = whole.count > 0 && leaf_girth > degraded * expected;
    trees[number] = tree;
    if (tally == nullptr || !tree.degraded) return;
    atomic_add(&tally->degraded, 1);
    if (leaf_girth > ruined * expected) atomic_add(&tally->ruined, 1);
  });
}

}  // namespace keel::particles::detail
