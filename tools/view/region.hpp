// The part of a grid to show: what the flags ask for, and Keel's choice of the rest.
#pragma once

#include "plot/scale.hpp"
#include "view/grid.hpp"
#include "view/task.hpp"

namespace tools::view {

struct Region {
  Box box;
  /// The axes that are left, in C order.
  std::vector<size_t> shown;
  std::vector<std::string> projected;
  /// Where the others are cut, such as "z = 12 mm", and the grid's remark.
  std::vector<std::string> cuts;
};

/// Leaves two axes at most or, for a `volume`, the spatial ones.
Region choose_region(const Grid& grid, const Task& task, bool volume);

/// From the first of `range` to the last, and `margin` steps beyond each.
inline plot::Scale scale_of(const Axis& axis, Interval range, double margin = 0) {
  return {axis.name,
          axis.unit,
          axis.at(range.begin) - margin * axis.step,
          axis.at(range.end - 1) + margin * axis.step,
          false,
          axis.unit.empty() && axis.step == 1};
}

}  // namespace tools::view
