// What a point set can be coloured by.
#pragma once

#include "view/task.hpp"

#include <keel/view.hpp>

#include <functional>

namespace tools::view {

struct PointField {
  std::string name;
  /// Whether it has the unit of the coordinates.
  bool is_length;
  /// One for each point, NaN where it has none.
  std::function<std::vector<double>()> values;
};

/// Those of the task's results, the most telling first; then the coordinates and any other columns of the
/// points' own table. `points` must outlast them.
std::vector<PointField> fields_for(const Task& task, const keel::View& points);

}  // namespace tools::view
