#include "pairs/arrange.hpp"

#include <keel/algorithms.hpp>
#include <keel/atomic.hpp>
#include <keel/domains/curves.hpp>
#include <keel/domains/for_each.hpp>

namespace domains {
namespace {

struct Cube {
  Cell<3, double> low;
  double extent;
};

/// A cube that is some times wider than the bulk of a sample, so that outliers do not coarsen the keys.
template <class Real>
Cube cube_around(const keel::Part& part, const Points<Real>& points) {
  const Index count = smaller<Index>(points.count, 1024);
  keel::View sample = keel::View::of(points.data, part.device(), {3, count});
  sample.strides[0] = points.stride;
  sample.strides[1] = points.count / count;
  std::vector<double> values = part.download<double>(sample);
  Cube cube{{}, 0};
  for (int axis = 0; axis < 3; ++axis) {
    const std::span own(values.data() + axis * count, count);
    std::ranges::sort(own);
    cube.low[axis] = own[count / 2];
    cube.extent = larger(cube.extent, 64 * (own[count - 1 - count / 20] - own[count / 20]));
  }
  if (cube.extent == 0) cube.extent = 1;
  for (int axis = 0; axis < 3; ++axis) cube.low[axis] -= cube.extent / 2;
  return cube;
}

}  // namespace

template <class Real>
void load_points(const keel::Part& part, const keel::View& given, const Points<Real>& points) {
  const keel::Timed timed(part, {"load points", points.bytes()});
  keel::for_each(part, points.stride, [=, first = static_cast<int>(given.shape[1])] KEEL_KERNEL(Index i) {
    for (int axis = i < points.count ? first : 0; axis < points.axes; ++axis)
      points.axis(axis)[i] = i < points.count ? 0 : NAN;
  });
  keel::View target = keel::View::of(points.data, part.device(), {given.shape[0], given.shape[1]});
  target.strides[0] = 1;
  target.strides[1] = points.stride;
  part.copy(target, given);
}

template <class Real>
void sort_into_boxes(const keel::Part& part, const Points<Real>& points, bool planar, Box<Real>* boxes) {
  const keel::Timed timed(part, {"sort points into tiles", 2 * points.bytes()});
  const int bits = planar ? 30 : 20;
  const double cells = (1 << bits) - 1;
  const Cube cube = cube_around(part, points);
  keel::Buffer<uint64_t> keys(part, points.count);
  keel::Buffer<uint32_t> order(part, points.count);
  keel::for_each(part, points.count, [=, key = keys.data(), from = order.data()] KEEL_KERNEL(Index i) {
    Cell<3, uint32_t> cell{};
    for (int axis = 0; axis < 3; ++axis)
      cell[axis] = static_cast<uint32_t>(
          cells * smaller(larger((points.axis(axis)[i] - cube.low[axis]) / cube.extent, 0.0), 1.0));
    key[i] = planar ? hilbert_key<2>({cell[0], cell[1]}, bits) : hilbert_key(cell, bits);
    from[i] = static_cast<uint32_t>(i);
  });
  keel::sort_pairs(part, keys, order, 60);

  Real* const sorted = reinterpret_cast<Real*>(keys.data());
  for (int axis = 0; axis < 3; ++axis) {
    Real* const values = points.axis(axis);
    keel::for_each(part, points.count,
                   [=, from = order.data()] KEEL_KERNEL(Index i) { sorted[i] = values[from[i]]; });
    keel::for_each(part, points.count, [=] KEEL_KERNEL(Index i) { values[i] = sorted[i]; });
  }
  keel::for_each(part, 3 * points.stride / kPairTile, [=] KEEL_KERNEL(Index i) {
    const auto axis = static_cast<int>(i % 3);
    const Real* values = points.axis(axis) + i / 3 * kPairTile;
    Real least = values[0];
    Real most = values[0];
    // The padding compares false, and so changes neither.
    for (int point = 1; point < kPairTile; ++point) {
      least = smaller(least, values[point]);
      most = larger(most, values[point]);
    }
    boxes[i / 3].low[axis] = least;
    boxes[i / 3].high[axis] = most;
  });
}

template <class Real>
uint64_t first_coincident_pair(const keel::Part& part, const Points<Real>& points) {
  const keel::Buffer<uint64_t> first(part, std::vector{kNone});
  const Simplex<2> pairs(points.count, Diagonals::kWithout);
  const keel::Timed timed(part, {"find coincident points", points.bytes(),
                                 8.0 * static_cast<double>(pairs.size()), 8 * sizeof(Real)});
  for_each(part, pairs, {0, static_cast<Index>(pairs.size())},
           [=, found = first.data()] KEEL_KERNEL(Cell<2, int> pair, Index rank) {
             if (squared_distance(points.at(pair[0]), points.at(pair[1])) == 0) keel::atomic_min(found, rank);
           });
  return first.at(0);
}

template <class T>
void clear(const keel::Part& part, T* sums, Index count) {
  keel::fill(part, sums, count, T{0});
}

void merge_counts(const keel::Part& part, int64_t* counts, Index bins, Index stride, Index copies) {
  keel::for_each(part, copies > 1 ? bins : 0, [=] KEEL_KERNEL(Index bin) {
    for (Index copy = 1; copy < copies; ++copy) counts[bin] += counts[copy * stride + bin];
  });
}

template void clear(const keel::Part&, int64_t*, Index);
template void clear(const keel::Part&, double*, Index);
template void load_points(const keel::Part&, const keel::View&, const Points<float>&);
template void load_points(const keel::Part&, const keel::View&, const Points<double>&);
template void sort_into_boxes(const keel::Part&, const Points<float>&, bool, Box<float>*);
template void sort_into_boxes(const keel::Part&, const Points<double>&, bool, Box<double>*);
template uint64_t first_coincident_pair(const keel::Part&, const Points<float>&);
template uint64_t first_coincident_pair(const keel::Part&, const Points<double>&);

}  // namespace domains
