// The CPU's search of a forest: one query at a time, against 32 boxes or particles at once.
//
// A visitor has a squared `bound`, which may shrink, and:
//     kShrinks                          whether it does, so that near children should come first
//     wants(gap, first_id)              whether a box within the bound may hold something of use
//     take(leaf, first_slot, squared)   is given a leaf, and the squared distance to each of its slots
//     count                             if it only counts; nodes that lie within the bound are added whole
#pragma once

#include <keel/particles/bulk.hpp>

#include <bit>

namespace keel::particles::detail {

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

template <bool Wraps, class Real, class Visitor>
void walk_node(const ForestView<Real>& forest, const Point<Real>& point, Visitor& visitor, int level,
               Index number) {
  Space<Real> space = forest.space;
  space.periodic = Wraps;
  const Box<Real> query = Box<Real>::of(point);
  const Node<Real>& node = forest.levels[level][number];
  Real gaps[kWidth];
  for (int lane = 0; lane < kWidth; ++lane) gaps[lane] = space.gap(query, node.box(lane));

  for (uint32_t left = lanes_within(gaps, visitor.bound); left != 0;) {
    int lane = std::countr_zero(left);
    if constexpr (Visitor::kShrinks) {
      for (uint32_t others = left & (left - 1); others != 0; others &= others - 1)
        lane = gaps[std::countr_zero(others)] < gaps[lane] ? std::countr_zero(others) : lane;
    }
    left &= ~(1U << lane);
    if (!visitor.wants(gaps[lane], node.first_id[lane])) continue;
    const Index child = number * kWidth + lane;
    if (level > 0) {
      if constexpr (requires { visitor.count; }) {
        if (space.span(query, node.box(lane)) <= visitor.bound) {
          visitor.count += node.count[lane];
          continue;
        }
      }
      walk_node<Wraps>(forest, point, visitor, level - 1, child);
    } else {
      const Leaf<Real>& leaf = forest.leaves[child];
      Real squared[kWidth];
      for (int i = 0; i < kWidth; ++i) squared[i] = space.distance(query.low, leaf.point(i));
      visitor.take(leaf, static_cast<int>(child * kWidth), squared);
    }
    if constexpr (Visitor::kShrinks) left &= lanes_within(gaps, visitor.bound);
  }
}

template <class Real, class Visitor>
void walk(const ForestView<Real>& forest, const Point<Real>& point, Visitor& visitor) {
  if (forest.trees == 0) return;
  if (forest.space.periodic) return walk_node<true>(forest, point, visitor, forest.top, 0);
  walk_node<false>(forest, point, visitor, forest.top, 0);
}

/// Queues `search(particle)` for each particle of a forest.
template <class Real, class Search>
void for_each_query(const Part& part, const ForestView<Real>& queries, const Search& search) {
  for_each_task(part, queries.slot_count(), Index{4} * kWidth, [=](Index slot) {
    const Particle<Real> query = queries.particle(slot);
    if (query.id != kNobody) search(query);
  });
}

}  // namespace keel::particles::detail
