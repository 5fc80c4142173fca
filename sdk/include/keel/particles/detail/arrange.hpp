// Arranges the particles of one tree as a k-d tree: its slots are halved along the longest side of their
// bounds until each leaf is left. Empty slots go last, so every leaf but one is full or empty.
#pragma once

#include <keel/particles/bulk.hpp>

#include <algorithm>

namespace keel::particles::detail {

#ifdef __CUDACC__

/// Halves each group of `width` lanes. A lane holds 32 places of the order, which lists slots.
template <class Real>
__device__ __forceinline__ void halve(const Real (&x)[3][kTreeSlots], uint16_t (&order)[kWidth][kWidth + 2],
                                      int width) {
  constexpr int slot_bits = 10;
  constexpr int place_bits = 20;
  const int lane = lane_number();
  const auto sum = [&](int value) { return across_lanes(value, width, [](int a, int b) { return a + b; }); };

  int keys[kWidth];
  Box<Real> box;
  KEEL_UNROLL
  for (int j = 0; j < kWidth; ++j) {
    keys[j] = order[lane][j];
    const Point<Real> point{x[0][keys[j]], x[1][keys[j]], x[2][keys[j]]};
    if (point[0] != kInfinity<Real>) box.add(Box<Real>::of(point));
  }
  KEEL_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = across_lanes(box.low[axis], width, [](Real a, Real b) { return least(a, b); });
    box.high[axis] = across_lanes(box.high[axis], width, [](Real a, Real b) { return greatest(a, b); });
  }
  const int axis = box.longest_axis();
  const Real low = axis == 0 ? box.low[0] : axis == 1 ? box.low[1] : box.low[2];
  const Real scale = least(kLargest<Real>, ((1 << place_bits) - 2) / box.longest_side());
  // The slot makes each key unique. Empty slots come last, spread out so that few bits tell them apart.
  KEEL_UNROLL
  for (int j = 0; j < kWidth; ++j) {
    const Real along = x[axis][keys[j]];
    const int place = along == kInfinity<Real> ? 1 << place_bits | keys[j] << (place_bits - slot_bits)
                                               : static_cast<int>((along - low) * scale);
    keys[j] |= place << slot_bits;
  }

  // The median, a bit at a time, until it has just half of the keys below it.
  const int half = width * kWidth / 2;
  int pivot = 0;
  int mine = 0;
  for (int bit = 1 << (place_bits + slot_bits), below = 0; __any_sync(kAllLanes, below != half); bit /= 2) {
    int fewer = 0;
    KEEL_UNROLL
    for (int j = 0; j < kWidth; ++j) fewer += static_cast<unsigned>(keys[j] - (pivot | bit)) >> 31;
    const int total = sum(fewer);
    if (total > half) continue;
    pivot |= bit;
    mine = fewer;
    below = total;
  }

  int through = mine;
  for (int step = 1; step < width; step *= 2) {
    const int earlier = __shfl_up_sync(kAllLanes, through, step);
    if ((lane & (width - 1)) >= step) through += earlier;
  }
  int left = (lane & -width) * kWidth + through - mine;
  int right = lane * kWidth + half - (through - mine);
  __syncwarp();
  KEEL_UNROLL
  for (int j = 0; j < kWidth; ++j) {
    const unsigned to = keys[j] < pivot ? left++ : right++;
    order[to / kWidth][to % kWidth] = keys[j] & (kTreeSlots - 1);
  }
  __syncwarp();
}

/// A warp for each tree.
template <class Real, class Chosen>
__global__ void __launch_bounds__(kWidth)
    arrange_kernel(Leaf<Real>* forest, const __grid_constant__ Chosen chosen) {
  __shared__ Real x[3][kTreeSlots];
  __shared__ uint16_t order[kWidth][kWidth + 2];
  if (!chosen(warp_number())) return;
  Leaf<Real>* const leaves = forest + warp_number() * kWidth;
  const int lane = lane_number();
  KEEL_UNROLL
  for (int leaf = 0; leaf < kWidth; ++leaf) {
    for (int axis = 0; axis < 3; ++axis) x[axis][leaf * kWidth + lane] = leaves[leaf].x[axis][lane];
    order[lane][leaf] = leaf * kWidth + lane;
  }
  __syncwarp();
#pragma unroll 1
  for (int width = kWidth; width > 1; width /= 2) halve(x, order, width);

  int ids[kWidth];
  KEEL_UNROLL
  for (int leaf = 0; leaf < kWidth; ++leaf) {
    const int from = order[leaf][lane];
    ids[leaf] = leaves[from / kWidth].id[from % kWidth];
  }
  __syncwarp();
  KEEL_UNROLL
  for (int leaf = 0; leaf < kWidth; ++leaf) {
    const int from = order[leaf][lane];
    leaves[leaf].put(lane, {x[0][from], x[1][from], x[2][from]}, ids[leaf]);
  }
}

#else

template <class Real>
struct Held {
  Point<Real> point;
  int id;
};

/// Arranges `count` particles for `slots` slots.
template <class Real>
void halve(Held<Real>* held, int count, int slots) {
  if (count <= kWidth) return;
  const int half = slots / 2;
  if (count > half) {
    Box<Real> box;
    for (int i = 0; i < count; ++i) box.add(Box<Real>::of(held[i].point));
    const int axis = box.longest_axis();
    std::nth_element(held, held + half, held + count, [axis](const Held<Real>& a, const Held<Real>& b) {
      return a.point[axis] < b.point[axis] || (a.point[axis] == b.point[axis] && a.id < b.id);
    });
    halve(held + half, count - half, half);
  }
  halve(held, smaller(count, half), half);
}

template <class Real>
void arrange_tree(Leaf<Real>* leaves) {
  Held<Real> held[kTreeSlots];
  int count = 0;
  for (Leaf<Real>* leaf = leaves; leaf < leaves + kWidth; ++leaf) {
    for (int lane = 0; lane < kWidth; ++lane) {
      if (leaf->id[lane] != kNobody) held[count++] = {leaf->point(lane), leaf->id[lane]};
      leaf->clear(lane);
    }
  }
  halve(held, count, kTreeSlots);
  for (int i = 0; i < count; ++i) leaves[i / kWidth].put(i % kWidth, held[i].point, held[i].id);
}

#endif

/// Arranges the trees that are `chosen(tree)`, at least `count`. Their boxes must then be fitted again.
template <class Real, class Chosen>
void arrange(const Part& part, const ForestView<Real>& forest, int count, const Chosen& chosen) {
  const Timed timed(part, {.name = "arrange trees",
                           .bytes = 2.0 * kWidth * sizeof(Leaf<Real>) * count,
                           .useful_threads = double{Team::kSize} * count});
#ifdef __CUDACC__
  launch_warps<1>(part, forest.trees, arrange_kernel<Real, Chosen>, forest.leaves, chosen);
#else
  for_each_task(part, forest.trees, 1, [=, leaves = forest.leaves](Index tree) {
    if (chosen(tree)) arrange_tree(leaves + tree * kWidth);
  });
#endif
}

}  // namespace keel::particles::detail
