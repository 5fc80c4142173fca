// Turns snapshots into what the page draws: images, dots, curves and bars.
#pragma once

#include "job/json_file.hpp"
#include "plot/mesh_cut.hpp"
#include "watch/scene.hpp"

#include <keel/steering.hpp>

#include <fmt/format.h>

#include <numeric>

namespace tools::watch {

using job::Json;
using keel::divide_up;
using keel::api::Steering;

struct Frame {
  /// Its `kind` tells what the values are; see page/plot.js.
  Json header;
  std::vector<float> values;
};

/// Where to cut. What is negative takes its default.
struct Cut {
  /// 0 is the fastest axis, or x.
  int axis = -1;
  int64_t index = -1;

  int axis_or(int otherwise) const { return axis >= 0 && axis < 3 ? axis : otherwise; }
  int64_t index_among(int64_t count) const { return index < 0 ? count / 2 : std::min(index, count - 1); }
};

/// The most values along a curve, and curves in a frame.
inline constexpr int64_t kCurveRows = 2000;
inline constexpr int64_t kMostCurves = 6;

inline Json range_of(const Axis& axis, double first_index, double last_index) {
  return {
      {"name", axis.name}, {"unit", axis.unit}, {"low", axis.at(first_index)}, {"high", axis.at(last_index)}};
}

/// The two axes that remain when one of x, y and z is cut.
inline std::array<int, 2> axes_across(int normal) { return {normal == 0 ? 1 : 0, normal == 2 ? 1 : 2}; }

/// A stride that divides the length is preferred: a fractal sampled with it keeps its shape.
inline int64_t stride_for(int64_t length, int64_t most) {
  const int64_t least = std::max<int64_t>(1, divide_up(length, most));
  for (int64_t stride = least; stride < 2 * least; ++stride) {
    if (length % stride == 0) return stride;
  }
  return least;
}

/// The last two axes, or a slice of the last three. Any before those are at 0.
inline Frame grid_frame(Steering& steering, const View& view, const Shape& shape, const Cut& cut) {
  const int rank = static_cast<int>(shape.size());
  const auto place = [&](int axis) { return rank - 1 - axis; };
  const auto axis_of = [&](int axis) {
    return std::ssize(view.axes) == rank ? view.axes[place(axis)] : Axis{fmt::format("axis {}", place(axis))};
  };
  keel::api::Window window{Shape(rank, 0), Shape(rank, 1), Shape(rank, 1)};
  Json header{{"kind", "image"}};
  int normal = 2;
  if (rank > 2) {
    // A short last axis holds components.
    normal = cut.axis_or(view.axes.empty() && shape.back() <= kMostCurves ? 0 : 2);
    const int64_t index = window.first[place(normal)] = cut.index_among(shape[place(normal)]);
    header["cut"] = {{"names", {axis_of(0).name, axis_of(1).name, axis_of(2).name}},
                     {"axis", normal},
                     {"index", index},
                     {"count", shape[place(normal)]},
                     {"position", axis_of(normal).at(static_cast<double>(index))},
                     {"unit", axis_of(normal).unit}};
  }
  const std::array across = axes_across(normal);
  for (int side = 0; side < 2; ++side) {
    const int at = place(across[side]);
    window.stride[at] = stride_for(shape[at], kPixels);
    window.shape[at] = divide_up(shape[at], window.stride[at]);
    header[side == 0 ? "x" : "y"] =
        range_of(axis_of(across[side]), -0.5, static_cast<double>(shape[at]) - 0.5);
    header[side == 0 ? "width" : "height"] = window.shape[at];
  }
  header["across"] = across;
  auto [step, values] = steering.snapshot(view.output, window);
  header["step"] = step;
  return {std::move(header), std::move(values)};
}

/// A curve for each column, or with edges a histogram.
inline Frame curve_frame(Steering& steering, const View& view, const Shape& shape) {
  keel::api::Window window{Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
  window.stride[0] = std::max<int64_t>(1, divide_up(shape[0], kCurveRows));
  window.shape[0] = divide_up(shape[0], window.stride[0]);
  auto [step, values] = steering.snapshot(view.output, window);
  const Axis axis = view.axes.empty() ? Axis{"index"} : view.axes[0];
  Json header{{"kind", "curves"},
              {"step", step},
              {"columns", shape.size() > 1 ? shape[1] : 1},
              {"x", range_of(axis, 0, static_cast<double>((window.shape[0] - 1) * window.stride[0]))}};
  if (!view.edges.empty()) {
    const std::vector<double> ends = steering.snapshot<double>(view.edges, {{0}, {shape[0]}, {2}}).values;
    header.update({{"kind", "bars"}, {"x", range_of(axis, ends[0], ends[1])}});
  }
  return {std::move(header), std::move(values)};
}

/// The box around some positions.
class Bounds {
 public:
  Bounds(int64_t count, int axes, const std::function<double(int64_t)>& coordinate) {
    for (int axis = 0; axis < axes && count > 0; ++axis) {
      low_[axis] = high_[axis] = coordinate(axis);
      for (int64_t i = 1; i < count; ++i) {
        const double place = coordinate(i * axes + axis);
        low_[axis] = std::min(low_[axis], place);
        high_[axis] = std::max(high_[axis], place);
      }
    }
  }

  double side(int axis) const { return high_[axis] - low_[axis]; }
  double longest() const { return std::max({side(0), side(1), side(2)}); }
  /// z if there is a tie.
  int thinnest() const {
    return std::min({2, 1, 0}, [&](int a, int b) { return side(a) < side(b); });
  }
  bool flat() const { return side(thinnest()) <= 1e-12 * longest(); }
  double fraction(int axis, double place) const {
    return side(axis) > 0 ? (place - low_[axis]) / side(axis) : 0.5;
  }
  double middle(int axis, int64_t slab, int64_t slabs) const {
    return low_[axis] + side(axis) * (static_cast<double>(slab) + 0.5) / static_cast<double>(slabs);
  }

  /// For a look along `normal`, at one of several slabs.
  Json header(const char* kind, int normal, int64_t slab, int64_t slabs) const {
    const auto range = [&](int axis) {
      const double room = side(axis) > 0 ? 0 : longest() > 0 ? longest() / 20 : 1;
      return range_of({std::string(1, "xyz"[axis])}, low_[axis] - room, high_[axis] + room);
    };
    Json header{{"kind", kind}, {"x", range(axes_across(normal)[0])}, {"y", range(axes_across(normal)[1])}};
    if (flat()) return header;
    header["cut"] = {{"names", {"x", "y", "z"}},
                     {"axis", normal},
                     {"index", slab},
                     {"count", slabs},
                     {"position", middle(normal, slab, slabs)},
                     {"unit", ""}};
    return header;
  }

 private:
  std::array<double, 3> low_{};
  std::array<double, 3> high_{};
};

/// Tetrahedra are cut by a plane, and triangles are seen from the high end of an axis.
class MeshPainter {
 public:
  explicit MeshPainter(const Mesh& mesh)
      : mesh_(mesh), bounds_(std::ssize(mesh.nodes) / 3, 3, [&](int64_t i) { return mesh.nodes[i]; }) {}

  Frame frame(Steering& steering, const std::string& output, const Cut& cut) {
    const bool solid = mesh_.corners == 4;
    const int normal = bounds_.flat() ? bounds_.thinnest() : cut.axis_or(solid ? 2 : bounds_.thinnest());
    const int64_t planes = solid ? kPlanes : 1;
    const double depth = bounds_.middle(normal, cut.index_among(planes), planes);
    if (std::pair(normal, depth) != plane_) select(normal, depth);
    const keel::api::Snapshot<float> field = steering.snapshot(output, {{first_node_}, {1}, {node_count_}});

    const std::array across = axes_across(normal);
    const auto pixels = [&](int axis) {
      const double longest = std::max(bounds_.side(across[0]), bounds_.side(across[1]));
      return static_cast<int>(std::max(kPixels / 8.0, kPixels * bounds_.side(axis) / longest));
    };
    const int width = pixels(across[0]);
    const int height = pixels(across[1]);
    Frame frame{bounds_.header("image", normal, cut.index_among(planes), planes),
                std::vector<float>(static_cast<size_t>(width) * height, NAN)};
    frame.header.update({{"step", field.step}, {"width", width}, {"height", height}});
    std::vector<double> nearest(frame.values.size(), -HUGE_VAL);
    // Edges would fill a fine mesh, and show through a curved surface.
    const bool edged = cells_.size() <= kMostEdged && (solid || bounds_.flat());
    for (const size_t cell : cells_) {
      plot::Polygon polygon{{}, 3};
      double middle = 0;
      for (int corner = 0; corner < mesh_.corners; ++corner) {
        const int node = mesh_.cells[cell + corner];
        const double* const place = &mesh_.nodes[size_t{3} * node];
        polygon.corners[corner] = {width * bounds_.fraction(across[0], place[across[0]]),
                                   height * bounds_.fraction(across[1], place[across[1]]), place[normal],
                                   field.values[node - first_node_]};
        middle += place[normal];
      }
      if (solid) polygon = plot::cut(polygon.corners, depth);
      plot::for_each_pixel(polygon, width, height, [&](int column, int row, double value) {
        const size_t pixel = static_cast<size_t>(row) * width + column;
        if (middle > nearest[pixel]) nearest[pixel] = middle, frame.values[pixel] = static_cast<float>(value);
      });
      for (size_t end = 0; edged && end < 2 * polygon.count; ++end) {
        const plot::Corner& corner = polygon.corners[(end + 1) / 2 % polygon.count];
        frame.values.insert(frame.values.end(),
                            {static_cast<float>(corner.x / width), static_cast<float>(corner.y / height)});
      }
    }
    return frame;
  }

 private:
  static constexpr int64_t kPlanes = 101;
  static constexpr size_t kMostEdged = 6000;

  /// Finds the cells to draw, and the run of nodes that they use.
  void select(int normal, double depth) {
    plane_ = {normal, depth};
    cells_.clear();
    int lowest = INT32_MAX;
    int highest = 0;
    for (size_t cell = 0; cell < mesh_.cells.size(); cell += mesh_.corners) {
      const std::span<const int> nodes = mesh_.cells.subspan(cell, mesh_.corners);
      const auto below = std::ranges::count_if(
          nodes, [&](int node) { return mesh_.nodes[size_t{3} * node + normal] < depth; });
      if (mesh_.corners == 4 && (below == 0 || below == 4)) continue;
      cells_.push_back(cell);
      for (const int node : nodes) lowest = std::min(lowest, node), highest = std::max(highest, node);
    }
    first_node_ = std::min(lowest, highest);
    node_count_ = highest - first_node_ + 1;
  }

  Mesh mesh_;
  Bounds bounds_;
  std::pair<int, double> plane_{-1, 0};
  /// Where each starts in the mesh's list.
  std::vector<size_t> cells_;
  int64_t first_node_ = 0;
  int64_t node_count_ = 0;
};

/// A cloud in 3D is shown a slab at a time, once it has too many points to see through.
inline Frame points_frame(Steering& steering, const View& view, const keel::View& points, const Shape& shape,
                          const Cut& cut) {
  constexpr int64_t most_read = 1 << 20;
  constexpr int64_t points_in_slab = 4000;
  constexpr int64_t most_slabs = 41;
  constexpr int64_t most_dots = 30000;
  const int axes = static_cast<int>(points.shape[1]);
  const int64_t stride = divide_up(shape[0], most_read);
  const int64_t count = divide_up(shape[0], stride);
  const auto coordinate = [&](int64_t i) { return number_at(points, i / axes * stride * axes + i % axes); };
  const Bounds bounds(count, axes, coordinate);
  const int normal = axes == 2 ? 2 : bounds.flat() ? bounds.thinnest() : cut.axis_or(2);
  const int64_t slabs = bounds.flat() ? 1 : std::min(count / points_in_slab | 1, most_slabs);
  const int64_t slab = cut.index_among(slabs);

  keel::api::Window window{Shape(shape.size(), 0), Shape(shape.size(), 1), shape};
  window.stride[0] = stride;
  window.shape[0] = count;
  if (view.farthest) window.first.back() = shape.back() - 1, window.shape.back() = 1;
  const auto [step, values] = steering.snapshot(view.output, window);
  const int64_t columns = std::ssize(values) / count;

  std::vector<int64_t> shown;
  for (int64_t i = 0; i < count; ++i) {
    const double depth = slabs > 1 ? bounds.fraction(normal, coordinate(i * axes + normal)) : 0;
    if (std::min(static_cast<int64_t>(depth * static_cast<double>(slabs)), slabs - 1) == slab)
      shown.push_back(i);
  }
  Frame frame{bounds.header("dots", normal, slab, slabs), {}};
  for (int64_t at = 0; at < std::ssize(shown); at += divide_up<int64_t>(std::ssize(shown), most_dots)) {
    for (const int axis : axes_across(normal))
      frame.values.push_back(static_cast<float>(bounds.fraction(axis, coordinate(shown[at] * axes + axis))));
    const std::span row(&values[shown[at] * columns], columns);
    frame.values.push_back(
        columns == 1 ? row[0] : std::sqrt(std::inner_product(row.begin(), row.end(), row.begin(), 0.F)));
  }
  frame.header.update({{"step", step}, {"of", shape[0]}});
  return frame;
}

/// Keeps a few columns of a growing output, since the solver may hold only its latest rows.
class TraceRecorder {
 public:
  explicit TraceRecorder(Trace trace) : trace_(std::move(trace)) {}

  /// Takes the new rows. `restarts` tells when the former ones no longer count.
  void gather(Steering& steering, int64_t restarts) {
    const Shape shape = steering.shape(trace_.output);
    // A resumed run has lost its earlier rows.
    if (restarts_ < 0) first_row_ = std::max<int64_t>(0, shape[0] - 1), restarts_ = restarts;
    if (std::exchange(restarts_, restarts) != restarts || shape[0] < first_row_ + rows())
      values_.clear(), first_row_ = 0;
    const int64_t next = first_row_ + rows();
    keel::api::Window window{{next}, {1}, {shape[0] - next}};
    if (shape.size() > 1) {
      columns_ = std::min(shape[1], kMostCurves);
      column_stride_ = shape[1] / std::max<int64_t>(1, columns_);
      first_column_ = (shape[1] - 1 - (columns_ - 1) * column_stride_) / 2;
      window = {{next, first_column_}, {1, column_stride_}, {shape[0] - next, columns_}};
    }
    if (keel::api::element_count(window.shape) == 0) return;
    const std::vector<float> added = steering.snapshot(trace_.output, window).values;
    values_.insert(values_.end(), added.begin(), added.end());
  }

  /// A long trace is drawn by the least and the most of each run of rows, so that no peak is missed.
  Frame frame() const {
    Frame frame{{{"kind", "curves"},
                 {"columns", columns_},
                 {"logarithmic", trace_.logarithmic},
                 {"x", range_of(trace_.axis, static_cast<double>(first_row_),
                                static_cast<double>(first_row_ + rows() - 1))}},
                {}};
    for (int64_t column = 0; column < columns_; ++column)
      frame.header["labels"].push_back(first_column_ + column * column_stride_);
    if (rows() <= kCurveRows) return frame.values = values_, frame;
    constexpr int64_t runs = kCurveRows / 2;
    frame.values.resize(kCurveRows * columns_, NAN);
    for (int64_t row = 0; row < rows(); ++row) {
      float* const least = &frame.values[row * runs / rows() * 2 * columns_];
      for (int64_t column = 0; column < columns_; ++column) {
        least[column] = std::fmin(least[column], values_[row * columns_ + column]);
        least[columns_ + column] = std::fmax(least[columns_ + column], values_[row * columns_ + column]);
      }
    }
    return frame;
  }

 private:
  int64_t rows() const { return std::ssize(values_) / std::max<int64_t>(1, columns_); }

  Trace trace_;
  std::vector<float> values_;
  int64_t restarts_ = -1;
  int64_t first_row_ = 0;
  int64_t columns_ = 1;
  int64_t first_column_ = 0;
  int64_t column_stride_ = 1;
};

}  // namespace tools::watch
