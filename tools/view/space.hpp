// How a mesh or a point set is looked at.
#pragma once

#include "view/selection.hpp"

#include <keel/error.hpp>

#include <span>

namespace tools::view {

class Space {
 public:
  /// `coordinates` are `rank` for each point.
  template <class T>
  Space(const Task& task, std::span<const T> coordinates, size_t rank) {
    for (size_t axis = 0; axis < rank; ++axis)
      axes.push_back({{"xyz"[axis]}, task.unit, HUGE_VAL, -HUGE_VAL});
    for (size_t first = 0; first < coordinates.size(); first += rank) {
      for (size_t axis = 0; axis < rank; ++axis) {
        axes[axis].low = std::min<double>(axes[axis].low, coordinates[first + axis]);
        axes[axis].high = std::max<double>(axes[axis].high, coordinates[first + axis]);
      }
    }
    chosen = selections(task, axes);
    for (size_t axis = 0; axis < rank; ++axis) {
      if (const auto crop = chosen[axis].crop) axes[axis].low = crop->low, axes[axis].high = crop->high;
      if (!chosen[axis].sliced && !chosen[axis].projected) continue;
      if (rank < 3 || asked) keel::refuse("--slice and --project must leave two axes of a mesh or of points");
      asked = axis;
    }
  }

  /// The axes by their length. Among equals z is first, then y.
  std::array<size_t, 3> shortest_first() const {
    std::array<size_t, 3> order{2, 1, 0};
    const auto length = [&](size_t axis) {
      return axis < axes.size() ? axes[axis].high - axes[axis].low : 0;
    };
    // Lengths that differ by a few percent are as good as equal.
    std::ranges::stable_sort(
        order, {}, [&](size_t axis) { return length(axis) * (1 - 0.05 * static_cast<double>(axis)); });
    return order;
  }

  /// The axes that run across and up when looking along `depth`.
  static size_t across(size_t depth) { return depth == 0 ? 1 : 0; }
  static size_t up(size_t depth) { return depth == 2 ? 1 : 2; }

  /// The bounds, or the crop.
  std::vector<plot::Scale> axes;
  std::vector<Selection> chosen;
  /// The axis that the flags say to look along.
  std::optional<size_t> asked;
};

}  // namespace tools::view
