// A field on a regular grid of any rank, of which only the parts that are asked for are read.
#pragma once

#include <keel/view.hpp>

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace tools::view {

using keel::Index;
using keel::Interval;

struct Axis {
  /// Empty for an axis of length 1 that only the file's layout has.
  std::string name;
  Index count = 1;
  std::string unit{};
  double first = 0;
  double step = 1;

  double at(Index i) const { return first + static_cast<double>(i) * step; }
  /// The radius r of an axisymmetric field counts.
  bool is_spatial() const { return name == "x" || name == "y" || name == "z" || name == "r"; }
  bool operator==(const Axis&) const = default;
};

/// A range of each axis.
using Box = std::vector<Interval>;

struct Grid {
  std::string name;
  std::string unit;
  /// In C order.
  std::vector<Axis> axes;
  /// As the values are stored.
  keel_dtype dtype;
  /// Fills in a box's values, in C order.
  std::function<void(const Box&, double*)> read;
  /// Whether it is the last axis whose planes are each stored in one piece, rather than the first.
  bool fortran_order = false;
  /// What a picture should say of it, if anything.
  std::string remark{};

  Box whole() const {
    Box box;
    for (const Axis& axis : axes) box.push_back({0, axis.count});
    return box;
  }
};

inline Index size_of(const Box& box) {
  Index size = 1;
  for (const Interval range : box) size *= range.size();
  return size;
}

/// The last axis with more than one value, along which a box's rows run.
inline size_t row_axis(const Box& box) {
  size_t axis = box.size() - 1;
  while (axis > 0 && box[axis].size() == 1) --axis;
  return axis;
}

/// Moves `index` on within `box` in C order, by `step` along `axis`. False at the end.
inline bool advance(std::vector<Index>& index, const Box& box, size_t axis, Index step) {
  for (size_t end = axis + 1; end-- > 0; step = 1) {
    if ((index[end] += step) < box[end].end) return true;
    index[end] = box[end].begin;
  }
  return false;
}

/// Calls `use(index, values)` for each row of `box`, or each part of a very long one, in C order. `index` is
/// that of the first value. Memory does not grow with the box.
template <class Use>
void for_each_row(const Grid& grid, const Box& box, const Use& use) {
  constexpr Index most = Index{1} << 20;
  const size_t along = row_axis(box);
  size_t split = along;
  Index inner = 1;
  while (split > 0 && inner * box[split].size() <= most) inner *= box[split--].size();
  std::vector<Index> index;
  for (const Interval range : box) index.push_back(range.begin);
  std::vector<double> values;
  do {
    Box block = box;
    for (size_t axis = 0; axis <= split; ++axis)
      block[axis] = box[axis].overlap({index[axis], index[axis] + (axis < split ? 1 : most / inner)});
    values.resize(size_of(block));
    grid.read(block, values.data());
    const Index length = block[along].size();
    for (Index first = 0; first < std::ssize(values); first += length, advance(index, block, along, length))
      use(index, std::span<const double>(values).subspan(first, length));
  } while (advance(index, box, split, most / inner));
}

}  // namespace tools::view
