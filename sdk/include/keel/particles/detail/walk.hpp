// The CPU's search of a forest, 32 boxes or particles at once. The particles near a leaf of queries are
// gathered once for all of them; where those are too many, each query walks the forest alone.
//
// A visitor has a squared `bound`, which may shrink, and:
//     kShrinks                          whether it does, so that near children should come first
//     wants(gap, first_id)              whether a box within the bound may hold something of use
//     take(leaf, slots, squared, hits)  is given a leaf: its slots, their squared distances, and a bit
//                                       for each of those within the bound
//     count                             if it only counts; nodes that lie within the bound are added whole
#pragma once

#include <keel/particles/bulk.hpp>

#include <bit>

namespace keel::particles::detail {

#ifdef __x86_64__
template <class Work>
__attribute__((target("avx2"), flatten)) void with_avx2(const Work& work) {
  work();
}
#endif

/// Runs `work`, compiled for the widest vectors that this processor has.
template <class Work>
void vectorised(const Work& work) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return with_avx2(work);
#endif
  work();
}

/// A bit for each of 32 values that is at most `bound`.
template <class Real>
KEEL_INLINE uint32_t lanes_within(const Real* values, Real bound) {
  uint8_t flags[kWidth];
  for (int lane = 0; lane < kWidth; ++lane) flags[lane] = values[lane] <= bound ? 1 : 0;
  uint32_t lanes = 0;
  for (int lane = 0; lane < kWidth; lane += 8) {
    uint64_t eight = 0;
    std::memcpy(&eight, flags + lane, sizeof eight);
    lanes |= static_cast<uint32_t>(eight * 0x0102040810204080 >> 56) << lane;
  }
  return lanes;
}

/// Sets `squared[lane]` to `measure(space, lane)`, and returns the lanes within `bound`.
template <class Real, class Measure>
KEEL_INLINE uint32_t measure_lanes(Space<Real> space, Real bound, Real* __restrict squared, Measure measure) {
  uint32_t lanes = 0;
  vectorised([&] {
    Real values[kWidth];
    if (space.periodic) {
      for (int lane = 0; lane < kWidth; ++lane) values[lane] = measure(space, lane);
    } else {
      for (int lane = 0; lane < kWidth; ++lane) values[lane] = measure(Space<Real>(), lane);
    }
    std::memcpy(squared, values, sizeof values);
    lanes = lanes_within(values, bound);
  });
  return lanes;
}

template <class Real>
uint32_t measure_children(const Space<Real>& space, const Box<Real>& query, const Node<Real>& node,
                          Real bound, Real* gaps) {
  return measure_lanes(space, bound, gaps,
                       [&](const Space<Real>& in, int lane) { return in.gap(query, node.box(lane)); });
}

template <class Real>
uint32_t measure_leaf(const Space<Real>& space, const Point<Real>& query, const Leaf<Real>& leaf, Real bound,
                      Real* squared) {
  return measure_lanes(space, bound, squared,
                       [&](const Space<Real>& in, int lane) { return in.distance(query, leaf.point(lane)); });
}

/// The child to visit first. Of those that hold the point, that is the smallest: the others are likely to be
/// stretched by outliers.
template <class Real>
int nearest_child(const Node<Real>& node, const Real* gaps, uint32_t lanes) {
  int best = std::countr_zero(lanes);
  while ((lanes &= lanes - 1) != 0) {
    const int lane = std::countr_zero(lanes);
    if (gaps[lane] < gaps[best] || (gaps[lane] == 0 && node.box(lane).girth() < node.box(best).girth()))
      best = lane;
  }
  return best;
}

template <class Real, class Visitor>
void walk_node(const ForestView<Real>& forest, const Point<Real>& point, Visitor& visitor, int level,
               Index number) {
  const Box<Real> query = Box<Real>::of(point);
  const Node<Real>& node = forest.levels[level][number];
  Real gaps[kWidth];
  for (uint32_t left = measure_children(forest.space, query, node, visitor.bound, gaps); left != 0;) {
    const int lane = Visitor::kShrinks ? nearest_child(node, gaps, left) : std::countr_zero(left);
    left &= ~(1U << lane);
    if (!visitor.wants(gaps[lane], node.first_id[lane])) {
      // It could at best tie, as is then likely true of the rest.
      for (int other = 0; other < kWidth; ++other)
        left &= visitor.wants(gaps[other], node.first_id[other]) ? ~0U : ~(1U << other);
      continue;
    }
    if constexpr (requires { visitor.count; }) {
      if (forest.space.span(query, node.box(lane)) <= visitor.bound) {
        visitor.count += node.count[lane];
        continue;
      }
    }
    const Index child = number * kWidth + lane;
    if (level > 0) {
      walk_node(forest, point, visitor, level - 1, child);
    } else {
      Real squared[kWidth];
      int slots[kWidth];
      std::iota(slots, slots + kWidth, static_cast<int>(child * kWidth));
      const Leaf<Real>& leaf = forest.leaves[child];
      visitor.take(leaf, slots, squared, measure_leaf(forest.space, point, leaf, visitor.bound, squared));
    }
    if constexpr (Visitor::kShrinks) left &= lanes_within(gaps, visitor.bound);
  }
}

template <class Real, class Visitor>
void walk(const ForestView<Real>& forest, const Point<Real>& point, Visitor& visitor) {
  if (forest.trees > 0) walk_node(forest, point, visitor, forest.top, 0);
}

/// The particles within a squared bound of a box of queries, packed into leaves.
template <class Real>
class Vicinity {
 public:
  Vicinity(const ForestView<Real>& forest, const Box<Real>& queries, Real bound) : space_(forest.space) {
    space_.periodic = space_.may_wrap(queries, bound);
    complete_ = forest.trees == 0 || gather(forest, queries, bound, forest.top, 0);
    for (; count_ % kWidth != 0; ++count_) leaves_[count_ / kWidth].clear(count_ % kWidth);
  }

  /// False if they were too many.
  bool complete() const { return complete_; }

  /// As `walk` would, for a point of the box and a visitor whose bound is no wider.
  template <class Visitor>
  void show(const Point<Real>& point, Visitor& visitor) const {
    Real squared[kWidth];
    for (int leaf = 0; leaf * kWidth < count_; ++leaf) {
      const uint32_t hits = measure_leaf(space_, point, leaves_[leaf], visitor.bound, squared);
      visitor.take(leaves_[leaf], slots_ + leaf * Index{kWidth}, squared, hits);
    }
  }

 private:
  static constexpr int kLeaves = 48;

  bool gather(const ForestView<Real>& forest, const Box<Real>& queries, Real bound, int level, Index number) {
    Real gaps[kWidth];
    for (uint32_t left = measure_children(space_, queries, forest.levels[level][number], bound, gaps);
         left != 0; left &= left - 1) {
      const Index child = number * kWidth + std::countr_zero(left);
      if (level > 0 ? !gather(forest, queries, bound, level - 1, child) : count_ > (kLeaves - 1) * kWidth)
        return false;
      if (level > 0) continue;
      const Leaf<Real>& leaf = forest.leaves[child];
      const auto gap = [&](const Space<Real>& in, int lane) {
        return in.gap(queries, Box<Real>::of(leaf.point(lane)));
      };
      for (uint32_t near = measure_lanes(space_, bound, gaps, gap); near != 0; near &= near - 1) {
        const int lane = std::countr_zero(near);
        leaves_[count_ / kWidth].put(count_ % kWidth, leaf.point(lane), leaf.id[lane]);
        slots_[count_++] = static_cast<int>(child * kWidth + lane);
      }
    }
    return true;
  }

  Space<Real> space_;
  Leaf<Real> leaves_[kLeaves];
  int slots_[kLeaves * kWidth];
  int count_ = 0;
  bool complete_;
};

template <class Real, class Work>
void for_each_in_leaf(const ForestView<Real>& forest, Index leaf, const Work& work) {
  for (Index slot = leaf * kWidth; slot < (leaf + 1) * kWidth; ++slot) {
    if (const Particle<Real> particle = forest.particle(slot); particle.id != kNobody) work(particle);
  }
}

/// Queues `search(queries, leaf)` for each leaf of `queries` that is not empty.
template <class Real, class Search>
void for_each_query(const Part& part, const ForestView<Real>& queries, const Search& search) {
  for_each_task(part, queries.leaf_count(), 4, [=](Index leaf) {
    if (queries.box(0, leaf).count > 0) search(queries, leaf);
  });
}

}  // namespace keel::particles::detail
