// Selections and bounding boxes over many items, queued on a part's compute stream.
#pragma once

#include <keel/algorithms.hpp>
#include <keel/atomic.hpp>
#include <keel/for_each.hpp>
#include <keel/particles/sites.hpp>

#include <cstring>
#include <sstream>

#ifdef __CUDACC__
#include <keel/particles/detail/warp.hpp>
#endif

namespace keel::particles {

/// What a kernel that takes each particle of a forest costs. A GPU has a thread for each empty slot too.
template <class Real>
Timed::Cost over_slots(const ForestView<Real>& forest, const char* name, double bytes) {
  Timed::Cost cost{name, bytes};
  cost.launched_threads = cost.useful_threads = forest.size;
#ifdef __CUDACC__
  cost.launched_threads = static_cast<double>(forest.slot_count());
#endif
  return cost;
}

/// A copy of the first `count` elements.
template <class T>
Buffer<T> first_of(const Part& part, const T* from, Index count) {
  const Timed timed(part, {"copy", 2.0 * sizeof(T) * static_cast<double>(count)});
  Buffer<T> copy(part, count);
  T* const to = copy.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { to[i] = from[i]; });
  return copy;
}

/// The indices below `count` that are `chosen`, in order. Blocks.
template <class Chosen>
Buffer<uint32_t> select(const Part& part, Index count, Chosen chosen) {
  const Timed timed(part, {"select"});
  const Buffer<int> scanned(part, count + 1);
  int* const place = scanned.data();
  for_each(part, count + 1, [=] KEEL_KERNEL(Index i) { place[i] = i < count && chosen(i) ? 1 : 0; });
  exclusive_scan(part, place, count + 1);
  Buffer<uint32_t> list(part, scanned.at(count));
  uint32_t* const to = list.data();
  for_each(part, list.size() > 0 ? count : 0, [=] KEEL_KERNEL(Index i) {
    if (place[i + 1] > place[i]) to[place[i]] = static_cast<uint32_t>(i);
  });
  return list;
}

/// Queues `work(i)` on a CPU, for items that each take microseconds.
template <class Work>
void for_each_task(const Part& part, Index count, Index batch, const Work& work) {
  if (count == 0) return;
  const Timed timed = Timed::launch<Work>(part, count, count, KEEL_STREAM_COMPUTE);
  part.launch(divide_up(count, batch), [=](Index begin, Index end, int) {
    for (Index i = begin * batch; i < smaller(count, end * batch); ++i) work(i);
  });
}

#ifdef __CUDACC__
/// The threads that work on one item together. Each takes every `kSize`th piece, from its `lane` on.
struct Team {
  static constexpr int kSize = kWidth;
  int lane;

  /// Of the values of all.
  template <class T>
  KEEL_INLINE static T join(T value) {
#ifdef __CUDA_ARCH__
    value = detail::warp_join(value);
#endif
    return value;
  }
};

template <class Work>
__global__ void team_kernel(Index count, const __grid_constant__ Work work) {
  if (detail::warp_number() < count) work(detail::warp_number(), Team{detail::lane_number()});
}
#else
using Team = Alone;
#endif

/// Queues `work(i, team)` on every thread of a team, for each i below `count`.
template <class Work>
void for_each_team(const Part& part, Index count, const Work& work) {
#ifdef __CUDACC__
  detail::launch_warps<8>(part, count, team_kernel<Work>, count, work);
#else
  for_each_task(part, count, 128, [=](Index i) { work(i, Team{}); });
#endif
}

/// The boxes or sums `item(group, lane)` of a group's 32 lanes, joined.
template <class Item>
KEEL_KERNEL auto join_lanes(const Item& item, Index group, Team team) {
  auto mine = item(group, team.lane);
  for (int step = Team::kSize; step < kWidth; step += Team::kSize) mine.add(item(group, team.lane + step));
  return Team::join(mine);
}

/// Queues `store(group, joined)` for each group.
template <class Item, class Store>
void for_each_group(const Part& part, Index groups, Item item, Store store) {
  for_each_team(part, groups, [=] KEEL_KERNEL(Index group, Team team) {
    const auto joined = join_lanes(item, group, team);
    if (team.lane == 0) store(group, joined);
  });
}

namespace detail {

inline constexpr Index kBoxesJoined = Index{16} * kWidth;

/// One box for each `kBoxesJoined` items.
template <class Real, class Item>
Buffer<Box<Real>> join_some(const Part& part, Index count, Item item) {
  Buffer<Box<Real>> boxes(part, larger<Index>(1, divide_up(count, kBoxesJoined)));
  Box<Real>* const to = boxes.data();
  for_each_group(
      part, boxes.size(),
      [=] KEEL_KERNEL(Index group, int lane) -> Box<Real> {
        Box<Real> box;
        const Index end = smaller(count, (group + 1) * kBoxesJoined);
        for (Index i = group * kBoxesJoined + lane; i < end; i += kWidth) box.add(item(i));
        return box;
      },
      [=] KEEL_KERNEL(Index group, const Box<Real>& box) { to[group] = box; });
  return boxes;
}

/// Atomically takes a number down, or up, to `value`. As integers, negative numbers are in reverse order.
template <bool Down, class Real>
KEEL_INLINE void stretch(Real* place, Real value) {
  using Signed = std::conditional_t<sizeof(Real) == 4, int, Index>;
  using Unsigned = std::make_unsigned_t<Signed>;
  Signed bits = 0;
  memcpy(&bits, &value, sizeof value);
  if (bits >= 0) {
    Down ? atomic_min(reinterpret_cast<Signed*>(place), bits)
         : atomic_max(reinterpret_cast<Signed*>(place), bits);
  } else {
    Down ? atomic_max(reinterpret_cast<Unsigned*>(place), bits)
         : atomic_min(reinterpret_cast<Unsigned*>(place), bits);
  }
}

template <class Real>
KEEL_INLINE void add_atomically(Box<Real>& to, const Box<Real>& box) {
  for (int axis = 0; axis < 3; ++axis) {
    stretch<true>(&to.low[axis], box.low[axis]);
    stretch<false>(&to.high[axis], box.high[axis]);
  }
  atomic_add(&to.count, box.count);
}

}  // namespace detail

/// The bounds and counts of the points `point(i)` that have each `key(i)`. A negative key leaves a point out.
template <class Real, class Key, class Position>
Buffer<Box<Real>> boxes_by_key(const Part& part, Index count, Index keys, Key key, Position point) {
  // Threads that share a table get in each other's way.
  const Index tables =
      std::clamp<Index>(smaller<Index>(count / 16, 1 << 15) / larger<Index>(keys, 1), 1, 128);
  const Buffer<Box<Real>> partial = filled(part, tables * keys, Box<Real>());
  Box<Real>* const table = partial.data();
  // Keys often come in runs, so a group first joins the points that share its first key.
  for_each_group(
      part, divide_up<Index>(count, kWidth),
      [=] KEEL_KERNEL(Index group, int lane) -> Box<Real> {
        const Index i = group * kWidth + lane;
        if (i >= count || key(i) < 0) return {};
        const Box<Real> box = Box<Real>::of(point(i));
        if (key(i) == key(group * kWidth)) return box;
        detail::add_atomically(table[group % tables * keys + key(i)], box);
        return {};
      },
      [=] KEEL_KERNEL(Index group, const Box<Real>& box) {
        if (box.count > 0) detail::add_atomically(table[group % tables * keys + key(group * kWidth)], box);
      });
  Buffer<Box<Real>> boxes(part, keys);
  Box<Real>* const joined = boxes.data();
  for_each(part, keys, [=] KEEL_KERNEL(Index k) {
    Box<Real> box;
    for (Index t = 0; t < tables; ++t) box.add(table[t * keys + k]);
    joined[k] = box;
  });
  return boxes;
}

/// The bounds and the number of the particles. Refuses a coordinate that is not finite, or too large to
/// square; the message calls the array `name`, and a row by its id. Blocks.
template <class Real>
Box<Real> checked_bounds(const Part& part, const Space<Real>& space, const Particles<Real>& particles,
                         const std::string& name) {
  if (particles.rows.count > kMostParticles) {
    refuse("input `" + name + "` has " + std::to_string(particles.rows.count) + " rows; expected at most " +
           std::to_string(kMostParticles));
  }
  const Timed timed(part, {"check and bound", space.bytes(particles.rows.count)});
  // Here, only a faulty row puts its number in the box.
  Buffer<Box<Real>> boxes =
      detail::join_some<Real>(part, particles.rows.count, [=] KEEL_KERNEL(Index row) -> Box<Real> {
        if (!particles.has(row)) return {};
        const Point<Real> x = particles.given(space, row);
        return Box<Real>::of(space.wrap(x), x.sound() ? INT_MAX : static_cast<int>(row));
      });
  while (boxes.size() > kWidth * 2) {
    const Box<Real>* const some = boxes.data();
    boxes = detail::join_some<Real>(part, boxes.size(),
                                    [=] KEEL_KERNEL(Index i) -> Box<Real> { return some[i]; });
  }
  Box<Real> bounds;
  for (const Box<Real>& box : boxes.download()) bounds.add(box);
  if (bounds.first_id == INT_MAX) return bounds;

  const Index row = bounds.first_id;
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text << "input `" << name << "` is (";
  for (int axis = 0; axis < space.dimensions; ++axis) {
    const Real x = fetch(part, particles.coordinates + row * space.dimensions + axis);
    text << (axis > 0 ? ", " : "");
    std::isnan(x) ? text << "NaN" : text << x;
  }
  text << ") in row "
       << (particles.rows.ids ? fetch(part, particles.rows.ids + row) : particles.rows.id_of(row))
       << "; expected finite coordinates, no larger than 1e18 in float32 or 1e150 in float64";
  refuse(text.str());
}

}  // namespace keel::particles
