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
  /// The particles that ask to enter it, until it is next fitted.
  int arrivals;
  int degraded;
};

/// What an update has found.
struct Tally {
  int strays;
  /// Whether any coordinate is unfit to search by.
  int faulty;
  int degraded;
  /// Trees so degraded that they cannot wait for others to join them.
  int ruined;
  int accepted;
  int rebuilt;
  /// Strays that no tree had room for.
  int homeless;
};

/// The rows of the particles that have no slot. Those beyond the capacity are only counted.
struct Strays {
  uint32_t* rows;
  int capacity;
  Tally* tally;

  KEEL_INLINE void add(Index row) const {
    if (atomic_load(&tally->strays) > capacity) return;
    const int entry = atomic_add(&tally->strays, 1);
    if (entry < capacity) rows[entry] = static_cast<uint32_t>(row);
  }
};

/// Why trees are fitted, and so which.
enum class Occasion {
  /// All have just been arranged.
  built,
  /// All have new positions.
  moved,
  /// Some have had arrivals.
  entered,
  /// The same, and the degraded ones have just been arranged.
  rebuilt
};

/// Fits trees, and renews their sites and verdicts.
template <class Real>
struct Fitting {
  ForestView<Real> forest;
  Tree<Real>* trees;
  Tally* tally;
  Occasion occasion;

  KEEL_INLINE bool arranged(Index tree) const {
    return occasion == Occasion::built || (occasion == Occasion::rebuilt && trees[tree].degraded != 0);
  }
  KEEL_INLINE bool due(Index tree) const {
    return occasion == Occasion::moved || arranged(tree) || trees[tree].arrivals > 0;
  }

  /// Takes the boxes of a tree's leaves.
  KEEL_KERNEL void finish(Index number, const Node<Real>& node, Team team) const {
    Box<Real> whole;
    Sums<Real, 4> sums;
    for (int lane = team.lane; lane < kWidth; lane += Team::kSize) {
      const Box<Real> leaf = node.box(lane);
      forest.levels[0][number].put(lane, leaf);
      whole.add(leaf);
      const Point<Real> centre = leaf.centre();
      const auto weight = static_cast<Real>(leaf.count);
      if (leaf.count > 0)
        sums.add({{centre[0] * weight, centre[1] * weight, centre[2] * weight, leaf.girth()}});
      // The last tree empties the places beyond it in its parent.
      if (number + 1 == forest.trees && lane > number % kWidth)
        forest.levels[1][number / kWidth].put(lane, {});
    }
    whole = Team::join(whole);
    sums = Team::join(sums);
    if (team.lane != 0) return;
    forest.set_box(1, number, whole);
    assess(number, whole, sums);
  }

  /// `sums` are those of the leaves' centres, by weight, and of their girths.
  KEEL_INLINE void assess(Index number, const Box<Real>& whole, const Sums<Real, 4>& sums) const {
    // Searches slow down by about as much as the leaves swell.
    constexpr Real degraded = 1.12;
    constexpr Real ruined = 1.5;
    const Real leaf_girth = sums.values[3];
    Tree<Real> tree = occasion == Occasion::built ? Tree<Real>{} : trees[number];
    tree.count = whole.count;
    tree.arrivals = 0;
    for (int axis = 0; axis < 3 && whole.count > 0; ++axis)
      tree.site[axis] = sums.values[axis] / static_cast<Real>(whole.count);
    if (arranged(number)) {
      tree.leaf_girth = leaf_girth;
      tree.girth = whole.girth();
      if (occasion == Occasion::rebuilt) atomic_add(&tally->rebuilt, 1);
    }
    // The leaves of a tree that shrinks should shrink with it.
    const Real expected = tree.leaf_girth * (whole.girth() < tree.girth ? whole.girth() / tree.girth : 1);
    tree.degraded = whole.count > 0 && leaf_girth > degraded * expected ? 1 : 0;
    trees[number] = tree;
    if (occasion != Occasion::moved || tree.degraded == 0) return;
    atomic_add(&tally->degraded, 1);
    if (leaf_girth > ruined * expected) atomic_add(&tally->ruined, 1);
  }
};

template <class Real>
void fit_above_trees(const Part& part, const ForestView<Real>& forest) {
  Index children = forest.trees;
  for (int level = 2; level <= forest.top; ++level) {
    children = divide_up<Index>(children, kWidth);
    const Node<Real>* const below = forest.levels[level - 1];
    for_each_group(
        part, round_up<Index>(children, kWidth),
        [=] KEEL_KERNEL(Index child, int lane) -> Box<Real> {
          return child < children ? below[child].box(lane) : Box<Real>();
        },
        [=] KEEL_KERNEL(Index child, const Box<Real>& box) { forest.set_box(level, child, box); });
  }
}

#ifdef __CUDACC__
inline constexpr int kFitWarps = 8;

/// A block for each tree.
template <class Real, class Item>
__global__ void __launch_bounds__(kFitWarps* kWidth,
                                  resident_blocks(kFitWarps* kWidth, sizeof(Real) == 4 ? 6 : 4))
    fit_kernel(const __grid_constant__ Fitting<Real> fitting, const __grid_constant__ Item item) {
  __shared__ Node<Real> node;
  const Index tree = blockIdx.x;
  if (!fitting.due(tree)) return;
  const Team team{lane_number()};
  KEEL_UNROLL
  for (int first = 0; first < kWidth; first += kFitWarps) {
    const int leaf = first + threadIdx.x / kWidth;
    const Box<Real> box = join_lanes(item, tree * kWidth + leaf, team);
    if (team.lane == 0) node.put(leaf, box);
  }
  __syncthreads();
  if (threadIdx.x < kWidth) fitting.finish(tree, node, team);
}
#endif

/// Sets the box of each leaf of the trees that are due to the union of `item(leaf, lane)`, and fits all
/// above.
template <class Real, class Item>
void fit(const Part& part, const Fitting<Real>& fitting, Item item) {
  const ForestView<Real>& forest = fitting.forest;
#ifdef __CUDACC__
  launch_warps<kFitWarps>(part, Index{forest.trees} * kFitWarps, fit_kernel<Real, Item>, fitting, item);
#else
  for_each_task(part, forest.trees, 4, [=](Index tree) {
    if (!fitting.due(tree)) return;
    Node<Real> node;
    for (int leaf = 0; leaf < kWidth; ++leaf) node.put(leaf, join_lanes(item, tree * kWidth + leaf, Team{}));
    fitting.finish(tree, node, Team{});
  });
#endif
  fit_above_trees(part, forest);
}

/// Fits the trees to the particles in their slots.
template <class Real>
void fit_as_held(const Part& part, const Fitting<Real>& fitting) {
  const ForestView<Real>& forest = fitting.forest;
  // Only the device knows how many trees have changed.
  const Timed timed(part, fitting.occasion == Occasion::built
                              ? over_slots(forest, "fit boxes", forest.particle_bytes() + forest.box_bytes())
                              : Timed::Cost{"fit changed trees"});
  const Leaf<Real>* const leaves = forest.leaves;
  fit(part, fitting, [=] KEEL_KERNEL(Index leaf, int lane) -> Box<Real> {
    const Box<Real> box = Box<Real>::of(leaves[leaf].point(lane), leaves[leaf].id[lane]);
    return box.first_id == kNobody ? Box<Real>() : box;
  });
}

/// Gives every slot its particle's new position, and fits the trees. A particle that is gone leaves its
/// slot, and so does one that has jumped far from its tree, which then joins `strays`. Unless `held` is
/// null, it marks the rows that have slots, and the others join `strays` too.
template <class Real>
void refit(const Part& part, const ForestView<Real>& forest, Tree<Real>* trees,
           const Particles<Real>& particles, Strays strays, uint8_t* held) {
  const Timed timed(
      part, over_slots(forest, "move and refit",
                       forest.space.bytes(forest.size) + forest.particle_bytes() + forest.box_bytes()));
  fit(part, Fitting<Real>{forest, trees, strays.tally, Occasion::moved},
      [=] KEEL_KERNEL(Index number, int lane) -> Box<Real> {
        Leaf<Real>& leaf = forest.leaves[number];
        const int id = leaf.id[lane];
        if (id == kNobody) return {};
        const Index row = particles.rows.row_of(id);
        if (row != kNobody && particles.has(row)) {
          if (held != nullptr) held[row] = 1;
          const Point<Real> given = particles.given(forest.space, row);
          if (!given.sound()) atomic_store(&strays.tally->faulty, 1);
          const Box<Real> box = Box<Real>::of(forest.space.wrap(given), id);
          const Box<Real> tree = forest.box(1, number / kWidth);
          if (forest.space.template gap<false>(box, tree) <= square(tree.longest_side() / 4)) {
            leaf.move(lane, box.low);
            return box;
          }
          strays.add(row);
        }
        leaf.clear(lane);
        return {};
      });
  for_each(part, held != nullptr ? particles.rows.count : 0, [=] KEEL_KERNEL(Index row) {
    if (held[row] == 0 && particles.has(row)) strays.add(row);
  });
}

}  // namespace keel::particles::detail
