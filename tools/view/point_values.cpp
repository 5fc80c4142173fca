#include "view/point_values.hpp"

#include "io/elements.hpp"
#include "io/lower_case.hpp"
#include "io/point_table.hpp"
#include "plot/numbers.hpp"
#include "view/grid_files.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools::view {
namespace {

/// Told of each pair that a search found.
using UsePair = std::function<void(Index point, double distance)>;

std::vector<double> all_of(const Grid& grid) {
  std::vector<double> values(size_of(grid.whole()));
  grid.read(grid.whole(), values.data());
  return values;
}

class ResultFields {
 public:
  ResultFields(std::string path, Index count) : path_(std::move(path)), count_(count) {}

  std::vector<PointField> list() const {
    const std::optional<GridFile> file = open_grids(path_);
    std::vector<PointField> fields = file ? from_arrays(*file) : from_table();
    if (fields.empty()) refuse_count("has no array with a row for each point");
    return fields;
  }

 private:
  [[noreturn]] void refuse_count(const std::string& problem) const {
    keel::refuse(
        fmt::format("{} {}, and there are {} points; draw the points, or the queries, that it is for", path_,
                    problem, count_));
  }

  /// `count` is first if it can differ among the points.
  std::vector<PointField> from_pairs(const std::function<void(const UsePair&)>& for_each_pair,
                                     bool by_radius) const {
    const auto folded = [for_each_pair, count = count_](double start, double (*fold)(double, double)) {
      return [=] {
        std::vector<double> values(count, start);
        for_each_pair([&](Index point, double distance) {
          if (std::isfinite(distance)) values[point] = fold(values[point], distance);
        });
        return values;
      };
    };
    std::vector<PointField> fields{
        {"count", false, folded(0, [](double count, double) { return count + 1; })},
        {"nearest", true, folded(NAN, [](double a, double b) { return std::fmin(a, b); })},
        {"farthest", true, folded(NAN, [](double a, double b) { return std::fmax(a, b); })}};
    if (!by_radius) std::ranges::reverse(fields);
    return fields;
  }

  std::vector<PointField> from_nearest(const Grid& distances) const {
    if (distances.axes[0].count != count_) refuse_count(fmt::format("has {} rows", distances.axes[0].count));
    const auto for_each_pair = [distances](const UsePair& use) {
      Index next = 0;
      for_each_row(distances, distances.whole(), [&](const std::vector<Index>&, std::span<const double> row) {
        for (const double distance : row) use(next++ / distances.axes.back().count, distance);
      });
    };
    return from_pairs(for_each_pair, false);
  }

  std::vector<PointField> from_radius(const Grid& offsets, const Grid& distances) const {
    const Index rows = size_of(offsets.whole()) - 1;
    if (rows != count_) refuse_count(fmt::format("has {} rows", rows));
    const auto for_each_pair = [=](const UsePair& use) {
      if (size_of(distances.whole()) == 0) return;
      const std::vector<double> starts = all_of(offsets);
      Index point = 0;
      double next = 0;
      for_each_row(distances, distances.whole(), [&](const std::vector<Index>&, std::span<const double> row) {
        for (const double distance : row) {
          while (point + 1 < rows && starts[point + 1] <= next) ++point;
          use(point, distance), ++next;
        }
      });
    };
    return from_pairs(for_each_pair, true);
  }

  std::vector<PointField> from_arrays(const GridFile& file) const {
    const Grid* const distances = file.find("distances");
    if (const Grid* offsets = file.find("offsets"); offsets != nullptr && distances != nullptr)
      return from_radius(*offsets, *distances);
    if (distances != nullptr && distances->axes.size() == 2) return from_nearest(*distances);
    std::vector<PointField> fields;
    for (const Grid& grid : file.grids) {
      const Index width = size_of(grid.whole()) / count_;
      if (grid.axes[0].count != count_ || width == 0 || grid.name == "order") continue;
      // A row of several values is a vector, and shows its length.
      const auto values = [grid, width] {
        std::vector<double> lengths = all_of(grid);
        for (Index i = 0; width > 1 && i < std::ssize(lengths); ++i)
          lengths[i / width] = std::hypot(i % width > 0 ? lengths[i / width] : 0, lengths[i]);
        lengths.resize(lengths.size() / width);
        return lengths;
      };
      fields.push_back({grid.name == "counts" ? "count" : grid.name, false, values});
    }
    return fields;
  }

  std::vector<PointField> from_table() const {
    const std::vector<std::string> names = column_names(path_, TableHeader::first_line);
    const auto column = [&](const char* name) -> size_t {
      return std::ranges::find(names, name, lower_case) - names.begin();
    };
    const bool counted = column("distance") == names.size();
    const std::vector<size_t> columns{column("i"), column(counted ? "count" : "distance")};
    if (std::ranges::max(columns) == names.size()) {
      keel::refuse(fmt::format(
          "cannot read {}: its first line names the columns {}; expected i with distance or count, "
          "as keel neighbors writes",
          path_, plot::listed(names, "and")));
    }
    const auto rows =
        std::make_shared<std::vector<double>>(read_columns(path_, TableHeader::first_line, columns));
    std::vector<double> lines(count_);
    for (size_t at = 0; at < rows->size(); at += 2) {
      const double point = (*rows)[at];
      if (!(point >= 0 && point < static_cast<double>(count_)))
        refuse_count(fmt::format("has i = {}", point));
      lines[static_cast<size_t>(point)] += counted ? (*rows)[at + 1] : 1;
    }
    if (counted && std::ssize(*rows) != 2 * count_)
      refuse_count(fmt::format("has {} rows", rows->size() / 2));
    if (counted) return {{"count", false, [lines] { return lines; }}};
    const auto for_each_pair = [rows](const UsePair& use) {
      for (size_t at = 0; at < rows->size(); at += 2) use(static_cast<Index>((*rows)[at]), (*rows)[at + 1]);
    };
    // The table does not say which search it is from, but the k nearest are as many for every point.
    return from_pairs(for_each_pair, lines[0] == 0 || std::ranges::count(lines, lines[0]) != count_);
  }

  std::string path_;
  Index count_;
};

}  // namespace

std::vector<PointField> fields_for(const Task& task, const keel::View& points) {
  std::vector<PointField> fields;
  if (!task.results.empty()) fields = ResultFields(task.results, points.shape[0]).list();
  for (Index axis = 0; axis < points.shape[1]; ++axis) {
    const auto values = [points, axis] {
      std::vector<double> column(points.shape[0]);
      copy_elements(points.slice(1, {axis, axis + 1}), column.data());
      return column;
    };
    fields.push_back({{"xyz"[axis]}, true, values});
  }
  if (open_grids(task.input)) return fields;
  const std::vector<std::string> names = column_names(task.input, TableHeader::names_axes);
  for (size_t column = 0; column < names.size(); ++column) {
    if (std::ranges::count(fields, names[column], &PointField::name) > 0) continue;
    fields.push_back({names[column], false, [path = task.input, column] {
                        return read_columns(path, TableHeader::names_axes, {column});
                      }});
  }
  return fields;
}

}  // namespace tools::view
