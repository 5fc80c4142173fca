// How a forest lies in memory, and the particles that it is made from. Kernels take these by value.
#pragma once

#include <keel/particles/space.hpp>

#include <cstdint>

namespace keel::particles {

/// The slots of a leaf, the leaves of a tree, and the children of every node above: one for each lane.
inline constexpr int kWidth = 32;
inline constexpr int kTreeSlots = kWidth * kWidth;
/// What a new tree holds. Its other slots await arrivals.
inline constexpr int kTreeFill = kTreeSlots - 4 * kWidth;
inline constexpr int kMostLevels = 6;
/// So that ids and slots fit an int.
inline constexpr Index kMostParticles = 1'800'000'000;
inline constexpr int kNobody = -1;

/// The first place in a sorted list whose element is not below `value`.
template <class T>
KEEL_INLINE Index first_at_least(const T* list, Index count, T value) {
  Index low = 0;
  while (low < count) {
    const Index middle = (low + count) / 2;
    if (list[middle] < value) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

/// Which particle each row of an array belongs to.
struct Rows {
  Index count = 0;
  /// Rows have consecutive ids from this one, unless `ids` lists them, in ascending order.
  int first_id = 0;
  const int* ids = nullptr;
  /// Optional, to shorten the search of `ids`. Those whose `id >> shift` is b lie from row `starts[b]` up to
  /// `starts[b + 1]`, and b is below `buckets` for all.
  const int* starts = nullptr;
  int shift = 0;
  int buckets = 0;

  KEEL_INLINE int id_of(Index row) const {
    return ids != nullptr ? ids[row] : first_id + static_cast<int>(row);
  }

  /// Negative if there is none.
  KEEL_INLINE Index row_of(int id) const {
    Index row = id - first_id;
    if (starts != nullptr) {
      const int bucket = smaller(id >> shift, buckets - 1);
      row = starts[bucket] + first_at_least(ids + starts[bucket], starts[bucket + 1] - starts[bucket], id);
    } else if (ids != nullptr) {
      row = first_at_least(ids, count, id);
    }
    return row < count && id_of(row) == id ? row : kNobody;
  }
};

/// Borrowed arrays on the part's device.
template <class Real>
struct Particles {
  /// Packed, with a coordinate for each of the space's dimensions.
  const Real* coordinates = nullptr;
  Rows rows;
  /// If not null, rows where this is not 0 are left out.
  const uint8_t* absent = nullptr;

  KEEL_INLINE bool has(Index row) const { return absent == nullptr || absent[row] == 0; }

  KEEL_INLINE Point<Real> given(const Space<Real>& space, Index row) const {
    const Real* x = coordinates + row * space.dimensions;
    return {x[0], x[1], space.dimensions == 3 ? x[2] : 0};
  }
  KEEL_INLINE Point<Real> at(const Space<Real>& space, Index row) const {
    return space.wrap(given(space, row));
  }
};

/// A particle as a forest holds it. `slot` is its place there, until the next update.
template <class Real>
struct Particle {
  Point<Real> position;
  int id;
  int slot;
};

/// An empty slot has the id `kNobody`, and lies at infinity.
template <class Real>
struct Leaf {
  Real x[3][kWidth];
  int id[kWidth];

  KEEL_INLINE Point<Real> point(int lane) const { return {x[0][lane], x[1][lane], x[2][lane]}; }
  KEEL_INLINE void move(int lane, const Point<Real>& to) {
    for (int axis = 0; axis < 3; ++axis) x[axis][lane] = to[axis];
  }
  KEEL_INLINE void put(int lane, const Point<Real>& at, int particle) {
    move(lane, at);
    id[lane] = particle;
  }
  KEEL_INLINE void clear(int lane) { put(lane, Box<Real>().low, kNobody); }
};

/// The boxes of a node's children.
template <class Real>
struct Node {
  Real low[3][kWidth];
  Real high[3][kWidth];
  int first_id[kWidth];
  int count[kWidth];

  KEEL_INLINE Box<Real> box(int lane) const {
    return {{low[0][lane], low[1][lane], low[2][lane]},
            {high[0][lane], high[1][lane], high[2][lane]},
            first_id[lane],
            count[lane]};
  }
  KEEL_INLINE void put(int lane, const Box<Real>& box) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis][lane] = box.low[axis];
      high[axis][lane] = box.high[axis];
    }
    first_id[lane] = box.first_id;
    count[lane] = box.count;
  }
};

/// Node i of a level has children 32 i to 32 i + 31 on the level below. Level 0 has a node for each tree,
/// whose children are leaves; the levels above hold the trees' boxes; level `top` has one node.
template <class Real>
struct ForestView {
  Space<Real> space;
  Leaf<Real>* leaves = nullptr;
  Node<Real>* levels[kMostLevels] = {};
  int top = 1;
  int trees = 0;
  /// The number of particles.
  int size = 0;

  /// For the efficiency report: what the particles, and the boxes of the leaves, take in memory.
  double particle_bytes() const { return size * double{sizeof(Leaf<Real>)} / kWidth; }
  double box_bytes() const { return trees * double{sizeof(Node<Real>)}; }

  KEEL_INLINE Index leaf_count() const { return Index{trees} * kWidth; }
  KEEL_INLINE Index slot_count() const { return Index{trees} * kTreeSlots; }

  KEEL_INLINE Particle<Real> particle(Index slot) const {
    const Leaf<Real>& leaf = leaves[slot / kWidth];
    const auto lane = static_cast<int>(slot % kWidth);
    return {leaf.point(lane), leaf.id[lane], static_cast<int>(slot)};
  }

  /// Of a leaf on level 0, of a tree on level 1, and so on.
  KEEL_INLINE Box<Real> box(int level, Index child) const {
    return levels[level][child / kWidth].box(static_cast<int>(child % kWidth));
  }
  KEEL_INLINE void set_box(int level, Index child, const Box<Real>& to) const {
    levels[level][child / kWidth].put(static_cast<int>(child % kWidth), to);
  }
};

}  // namespace keel::particles
