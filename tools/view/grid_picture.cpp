// A grid as a map, or as traces.
#include "view/drawings.hpp"
#include "view/region.hpp"

#include <keel/error.hpp>

namespace tools::view {
namespace {

constexpr Index kMostTracePoints = Index{1} << 20;

/// Shares out `box` evenly among the columns along the axis `across`, and among the rows along `up`.
void gather(const Grid& grid, const Box& box, size_t across, size_t up, Bins& bins) {
  const size_t along = row_axis(box);
  for_each_row(grid, box, [&](const std::vector<Index>& index, std::span<const double> row) {
    // The place of the row's first value, and the step to the next, in bins.
    const auto walk = [&](size_t axis, int count) {
      const double step = count / static_cast<double>(box[axis].size());
      return std::pair((static_cast<double>(index[axis] - box[axis].begin) + 0.5) * step,
                       axis == along ? step : 0);
    };
    const auto [x, x_step] = walk(across, bins.columns());
    const auto [y, y_step] = walk(up, bins.rows());
    for (size_t i = 0; i < row.size(); ++i) {
      const auto steps = static_cast<double>(i);
      bins.add(static_cast<int>(x + steps * x_step), static_cast<int>(y + steps * y_step), row[i]);
    }
  });
}

}  // namespace

Picture draw_grid(const Task& task, const Grid& grid) {
  const Region region = choose_region(grid, task, false);
  const Box& box = region.box;
  if (region.shown.empty()) {
    keel::refuse(fmt::format("cannot draw `{}` of {}: it leaves a single value, and no axis to draw it along",
                             grid.name, task.input));
  }
  Figure figure(task, grid.name, grid.unit);
  for (const std::string& cut : region.cuts) figure.note(cut);
  // Whole numbers are labels or states, of which the share says more than the peak.
  const bool averaged = grid.dtype.code != KEEL_DTYPE_FLOAT;
  const Statistic statistic = figure.statistic(averaged ? Statistic::mean : Statistic::peak);
  figure.note_projection(statistic, region.projected);

  size_t up = region.shown.front();
  size_t across = region.shown.back();
  const auto few = static_cast<Index>(plot::kDistinct.size());
  const bool few_columns =
      grid.axes[across].unit.empty() && box[across].size() <= few && box[up].size() > 2 * few;
  if (few_columns || grid.axes[up].name == "t") std::swap(up, across);
  const auto count = [&](size_t axis, Index most) {
    return static_cast<int>(std::min(box[axis].size(), most));
  };

  if (few_columns || up == across) {
    Bins bins(count(across, kMostTracePoints), up == across ? 1 : count(up, few), statistic);
    gather(grid, box, across, up, bins);
    std::vector<std::string> legend;
    for (Index i = box[up].begin; up != across && i < box[up].end; ++i)
      legend.push_back(fmt::format("{} {}", grid.axes[up].name, grid.axes[up].at(i)));
    plot::Chart chart = figure.traces(scale_of(grid.axes[across], box[across]), bins, legend);
    return figure.finish(chart);
  }

  plot::Scale y = scale_of(grid.axes[up], box[up], 0.5);
  const bool mirrored = y.name == "r" && box[up].begin == 0;
  if (mirrored) y.low = -y.high;
  figure.set_axes(scale_of(grid.axes[across], box[across], 0.5), y,
                  grid.axes[across].is_spatial() && grid.axes[up].is_spatial());
  const int height = figure.layout().height;
  Bins bins(count(across, figure.layout().width), count(up, mirrored ? (height + 1) / 2 : height), statistic);
  gather(grid, box, across, up, bins);
  if (mirrored) bins.mirror();
  plot::Chart chart = figure.map(bins);
  return figure.finish(chart);
}

}  // namespace tools::view
