#include "view/region.hpp"

#include "view/selection.hpp"

#include <keel/error.hpp>

namespace tools::view {
namespace {

/// A box with more values than this is not read whole just to choose a slice.
constexpr Index kMostSearched = Index{1} << 24;
constexpr Index kSampledPlanes = 16;

/// The axis whose planes are the cheapest to read one by one.
size_t outer_axis(const Grid& grid, const Box& box) {
  if (grid.fortran_order) return row_axis(box);
  return std::ranges::find_if(box, [](Interval range) { return range.size() > 1; }) - box.begin();
}

/// Finds the finite value of greatest magnitude and, among equals, the one nearest to the middle.
class PeakSearch {
 public:
  PeakSearch(const Grid& grid, const Box& box) : grid_(grid), box_(box) {
    for (const Interval range : box) middle_.push_back(range.begin + range.size() / 2);
    best_ = middle_;
  }

  /// In a large box it looks at some evenly spaced planes, and closes in on the best by halving their gap.
  std::vector<Index> find() {
    // A phase is as great anywhere.
    if (grid_.unit == "rad") return middle_;
    if (size_of(box_) <= kMostSearched) {
      search(box_);
      return best_;
    }
    const size_t axis = outer_axis(grid_, box_);
    const auto search_plane = [&](Index plane) {
      Box part = box_;
      part[axis] = {plane, plane + 1};
      if (box_[axis].contains(plane)) search(part);
    };
    Index gap = (box_[axis].size() + kSampledPlanes - 1) / kSampledPlanes;
    for (Index i = -kSampledPlanes / 2; i < kSampledPlanes / 2; ++i) search_plane(middle_[axis] + i * gap);
    while (gap > 1) {
      gap = (gap + 1) / 2;
      for (const Index plane : {best_[axis] - gap, best_[axis] + gap}) search_plane(plane);
    }
    return best_;
  }

 private:
  void search(const Box& part) {
    const size_t along = row_axis(part);
    for_each_row(grid_, part, [&](const std::vector<Index>& index, std::span<const double> row) {
      Index across = 0;
      for (size_t axis = 0; axis < index.size(); ++axis)
        across += axis == along ? 0 : std::abs(index[axis] - middle_[axis]);
      for (Index i = 0; i < std::ssize(row); ++i) {
        const double magnitude = std::abs(row[i]);
        if (!(magnitude >= magnitude_) || std::isinf(magnitude)) continue;
        const Index distance = across + std::abs(index[along] + i - middle_[along]);
        if (magnitude == magnitude_ && distance >= distance_) continue;
        magnitude_ = magnitude, distance_ = distance;
        best_ = index;
        best_[along] += i;
      }
    });
  }

  const Grid& grid_;
  const Box& box_;
  std::vector<Index> middle_;
  std::vector<Index> best_;
  double magnitude_ = -1;
  Index distance_ = 0;
};

Interval range_of(const Axis& axis, const Selection& selection) {
  const auto nearest = [&](double position) {
    const double index = std::round((position - axis.first) / axis.step);
    return static_cast<Index>(std::clamp(index, 0.0, static_cast<double>(axis.count - 1)));
  };
  if (selection.index && !Interval{0, axis.count}.contains(*selection.index)) {
    keel::refuse(fmt::format("--index {}={} is outside the data; expected 0 to {}", axis.name,
                             *selection.index, axis.count - 1));
  }
  if (selection.index) return {*selection.index, *selection.index + 1};
  if (selection.position) return {nearest(*selection.position), nearest(*selection.position) + 1};
  if (selection.crop) return {nearest(selection.crop->low), nearest(selection.crop->high) + 1};
  // The fundamental stands for the harmonics.
  return {0, axis.name == "harmonic" && !selection.projected ? 1 : axis.count};
}

/// Time or a list, if there is one; else the shortest way through, or in a large box the cheapest.
size_t axis_to_slice(const Grid& grid, const Region& region) {
  const std::vector<size_t>& shown = region.shown;
  for (const size_t axis : shown) {
    if (!grid.axes[axis].is_spatial()) return axis;
  }
  if (size_of(region.box) > kMostSearched) return grid.fortran_order ? shown.back() : shown.front();
  return std::ranges::min(shown, {}, [&](size_t axis) {
    return static_cast<double>(region.box[axis].size()) * grid.axes[axis].step;
  });
}

}  // namespace

Region choose_region(const Grid& grid, const Task& task, bool volume) {
  if (size_of(grid.whole()) == 0)
    keel::refuse(fmt::format("`{}` of {} is empty: it has no values{}", grid.name, task.input,
                             grid.remark.empty() ? "" : " (" + grid.remark + ")"));
  std::vector<plot::Scale> scales;
  for (const Axis& axis : grid.axes) scales.push_back(scale_of(axis, {0, axis.count}));
  const std::vector<Selection> chosen = selections(task, scales);

  Region region;
  std::vector<size_t> through_peak;
  for (size_t axis = 0; axis < chosen.size(); ++axis) {
    region.box.push_back(range_of(grid.axes[axis], chosen[axis]));
    if (chosen[axis].projected) {
      region.projected.push_back(grid.axes[axis].name);
    } else if (region.box[axis].size() > 1) {
      const bool sliced = chosen[axis].sliced || (volume && !grid.axes[axis].is_spatial());
      (sliced ? through_peak : region.shown).push_back(axis);
    }
  }
  while (!volume && region.shown.size() > 2)
    std::erase(region.shown, through_peak.emplace_back(axis_to_slice(grid, region)));
  if (!through_peak.empty()) {
    const std::vector<Index> peak = PeakSearch(grid, region.box).find();
    for (const size_t axis : through_peak) region.box[axis] = {peak[axis], peak[axis] + 1};
  }
  for (size_t i = 0; i < chosen.size(); ++i) {
    const Axis& axis = grid.axes[i];
    if (region.box[i].size() > 1 || axis.name.empty()) continue;
    // Rounding leaves a trace where a grid passes through 0.
    const double position = axis.at(region.box[i].begin);
    region.cuts.push_back(
        equation(axis.name, std::abs(position) < 1e-4 * axis.step ? 0 : position, axis.unit));
  }
  if (!grid.remark.empty()) region.cuts.push_back(grid.remark);
  return region;
}

}  // namespace tools::view
