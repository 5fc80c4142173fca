// Selections and bounding boxes over many items, queued on a part's compute stream.
#pragma once

#include <keel/algorithms.hpp>
#include <keel/atomic.hpp>
#include <keel/for_each.hpp>
#include <keel/particles/layout.hpp>

#include <cstring>
#include <sstream>

#ifdef __CUDACC__
#include <keel/particles/detail/warp.hpp>
#endif

namespace keel::particles {

/// A copy of the first `count` elements.
template <class T>
Buffer<T> first_of(const Part& part, const T* from, Index count) {
  Buffer<T> copy(part, count);
  T* const to = copy.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { to[i] = from[i]; });
  return copy;
}

/// The indices below `count` that are `chosen`, in order. Blocks.
template <class Chosen>
Buffer<uint32_t> select(const Part& part, Index count, Chosen chosen) {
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
  part.launch(divide_up(count, batch), [=](Index begin, Index end, int) {
    for (Index i = begin * batch; i < smaller(count, end * batch); ++i) work(i);
  });
}

#ifdef __CUDACC__
template <class Item, class Store>
__global__ void group_kernel(Index groups, const __grid_constant__ Item item,
                             const __grid_constant__ Store store) {
  const Index group = detail::warp_number();
  if (group >= groups) return;
  const auto box = detail::warp_join(item(group, detail::lane_number()));
  if (detail::lane_number() == 0) store(group, box);
}
#endif

/// For each group, joins the 32 boxes or sums `item(group, lane)`, and calls `store(group, joined)`.
template <class Item, class Store>
void for_each_group(const Part& part, Index groups, const Item& item, const Store& store) {
#ifdef __CUDACC__
  detail::launch_warps<8>(part, groups, group_kernel<Item, Store>, groups, item, store);
#else
  for_each_task(part, groups, 128, [=](Index group) {
    auto box = item(group, 0);
    for (int lane = 1; lane < kWidth; ++lane) box.add(item(group, lane));
    store(group, box);
  });
#endif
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
