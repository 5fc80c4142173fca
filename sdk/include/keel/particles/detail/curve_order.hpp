// Orders particles along a Hilbert curve. Keys are short, so that they sort quickly; wherever many particles
// share a key, they are ordered again within their own bounds. So neither extent nor contrast matters.
#pragma once

#include <keel/domains/curves.hpp>
#include <keel/particles/bulk.hpp>

#include <bit>

namespace keel::particles::detail {

/// A key of `bits` bits, a multiple of 6, for a point of `box`.
template <class Real>
KEEL_INLINE uint32_t curve_key(const Point<Real>& point, const Box<Real>& box, int dimensions, int bits) {
  const Real side = box.longest_side();
  if (side == 0) return 0;
  const int depth = dimensions == 3 ? bits / 3 : bits / 2;
  const uint32_t cells = 1U << depth;
  const auto cell = [&](int axis) {
    return smaller(cells - 1,
                   static_cast<uint32_t>((point[axis] - box.low[axis]) / side * static_cast<Real>(cells)));
  };
  return static_cast<uint32_t>(dimensions == 3 ? domains::hilbert_key<3>({cell(0), cell(1), cell(2)}, depth)
                                               : domains::hilbert_key<2>({cell(0), cell(1)}, depth));
}

/// Tells which items of a sorted list are crowded: those whose run of equal keys takes in two multiples of
/// `kStride`. A key with a bit of `settled` is shared by identical points, which no order improves.
template <class Key>
struct Crowding {
  static constexpr Index kStride = 128;
  const Key* keys;
  Index count;
  Key settled;

  KEEL_INLINE bool starts_crowd(Index i) const {
    return i >= 0 && i + kStride < count && keys[i] == keys[i + kStride] && (keys[i] & settled) == 0;
  }
  KEEL_INLINE bool operator()(Index i) const {
    const Index before = i / kStride * kStride;
    const Index after = before + kStride;
    if (keys[before] == keys[i] && (starts_crowd(before) || starts_crowd(before - kStride))) return true;
    return starts_crowd(after) && keys[after] == keys[i];
  }
};

/// The crowded items, by their places in the whole order, and the number of the run that each is in.
struct Crowds {
  Buffer<uint32_t> places;
  Buffer<int> runs;
};

/// `places` are those of the sorted items, or null if they are the whole order.
template <class Key>
Crowds find_crowds(const Part& part, const Buffer<Key>& sorted, Key settled, const uint32_t* places) {
  const Crowding<Key> crowded{sorted.data(), sorted.size(), settled};
  constexpr Index stride = Crowding<Key>::kStride;
  if (sorted.size() <= stride) return {};
  const Timed timed(part, {"find crowds"});
  const Buffer<int> any = filled(part, 1, 0);
  int* const found = any.data();
  for_each(part, sorted.size() / stride, [=] KEEL_KERNEL(Index i) {
    if (crowded.starts_crowd(i * stride)) atomic_store(found, 1);
  });
  if (any.at(0) == 0) return {};

  const Buffer<uint32_t> chosen = select(part, sorted.size(), crowded);
  const Index count = chosen.size();
  Crowds crowds{{part, count}, {part, count}};
  const uint32_t* const item = chosen.data();
  uint32_t* const place = crowds.places.data();
  int* const ends_run = crowds.runs.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) {
    place[i] = places != nullptr ? places[item[i]] : item[i];
    ends_run[i] = i + 1 < count && crowded.keys[item[i]] != crowded.keys[item[i + 1]] ? 1 : 0;
  });
  exclusive_scan(part, ends_run, count);
  return crowds;
}

/// Orders each crowd within its own bounds, and returns the crowds that remain.
template <class Real>
Crowds refine(const Part& part, const Space<Real>& space, const Particles<Real>& particles, uint32_t* order,
              Crowds crowds) {
  constexpr int bits = 30;
  const Index count = crowds.places.size();
  const Index runs = crowds.runs.at(count - 1) + 1;
  const uint32_t* const place = crowds.places.data();
  const int* const run = crowds.runs.data();
  // The least is to read each one's place, run, row and coordinates, and to write its row.
  const Timed timed(part, {"order crowds", space.bytes(count) + 16.0 * static_cast<double>(count)});
  const Buffer<Box<Real>> bounds = boxes_by_key<Real>(
      part, count, runs, [=] KEEL_KERNEL(Index i) -> Index { return run[i]; },
      [=] KEEL_KERNEL(Index i) -> Point<Real> { return particles.at(space, order[place[i]]); });

  Buffer<uint64_t> keys(part, count);
  Buffer<uint32_t> rows(part, count);
  const Box<Real>* const box = bounds.data();
  uint64_t* const key = keys.data();
  uint32_t* const row = rows.data();
  const int sorted_bits = bits + static_cast<int>(std::bit_width(static_cast<uint64_t>(runs - 1)));
  constexpr uint64_t settled = uint64_t{1} << 63;
  for_each(part, count, [=] KEEL_KERNEL(Index i) {
    row[i] = order[place[i]];
    const Box<Real> within = box[run[i]];
    key[i] = static_cast<uint64_t>(run[i]) << bits | (within.longest_side() == 0 ? settled : 0) |
             curve_key(particles.at(space, row[i]), within, space.dimensions, bits);
  });
  crowds.runs = {};
  sort_pairs(part, keys, rows, sorted_bits);
  const uint32_t* const sorted = rows.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { order[place[i]] = sorted[i]; });
  rows = {};
  return find_crowds(part, keys, settled, place);
}

/// The rows of the particles that are present, in curve order. Identical points keep their order.
template <class Real>
Buffer<uint32_t> curve_order(const Part& part, const Space<Real>& space, const Particles<Real>& particles,
                             const Box<Real>& bounds) {
  const bool all = bounds.count == particles.rows.count;
  Buffer<uint32_t> order = all ? Buffer<uint32_t>(part, bounds.count)
                               : select(part, particles.rows.count,
                                        [=] KEEL_KERNEL(Index row) -> bool { return particles.has(row); });
  const int bits = bounds.count > 1 << 27 ? 30 : 24;
  Buffer<uint32_t> keys(part, bounds.count);
  uint32_t* const key = keys.data();
  uint32_t* const row = order.data();
  {
    const Timed timed(part, {"curve keys", space.bytes(bounds.count) + 8.0 * bounds.count});
    for_each(part, bounds.count, [=] KEEL_KERNEL(Index i) {
      if (all) row[i] = static_cast<uint32_t>(i);
      key[i] = curve_key(particles.at(space, row[i]), bounds, space.dimensions, bits);
    });
  }
  if (bounds.longest_side() == 0) return order;
  {
    const Timed timed(part, {"sort along the curve", 16.0 * bounds.count});
    sort_pairs(part, keys, order, bits);
  }
  Crowds crowds = find_crowds(part, keys, uint32_t{0}, nullptr);
  keys = {};
  while (crowds.places.size() > 0) crowds = refine(part, space, particles, order.data(), std::move(crowds));
  return order;
}

}  // namespace keel::particles::detail
