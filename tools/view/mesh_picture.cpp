// A field on triangles, or on a cut through tetrahedra.
#include "plot/mesh_cut.hpp"
#include "view/drawings.hpp"
#include "view/space.hpp"
#include "view/vtu_file.hpp"

#include <numeric>

namespace tools::view {
namespace {

/// A projection gathers this many cuts.
constexpr int kProjectedCuts = 128;

/// A scalar, or of a vector its length or one component.
struct MeshField {
  std::string name;
  const VtuFile::Field* source;
  std::optional<int> component;
};

std::vector<MeshField> fields_of(const VtuFile& file, const std::string& path) {
  std::vector<MeshField> fields;
  for (const VtuFile::Field& source : file.fields()) {
    fields.push_back({source.name, &source, source.components == 1 ? std::optional(0) : std::nullopt});
    for (int i = 0; source.components > 1 && source.components <= 3 && i < source.components; ++i)
      fields.push_back({source.name + '_' + "xyz"[i], &source, i});
  }
  if (fields.empty()) keel::refuse(path + " holds no field to draw");
  return fields;
}

std::vector<double> scalars_of(const VtuFile& file, const MeshField& field) {
  std::vector<double> values = file.values(*field.source);
  const size_t components = field.source->components;
  for (size_t i = 0; i < values.size() / components; ++i) {
    const std::span<const double> parts(&values[i * components], components);
    values[i] = field.component
                    ? parts[*field.component]
                    : std::sqrt(std::inner_product(parts.begin(), parts.end(), parts.begin(), 0.0));
  }
  values.resize(values.size() / components);
  return values;
}

class MeshPainter {
 public:
  MeshPainter(const Task& task, const VtuFile& file, const MeshField& field)
      : task_(task),
        cells_(file.cells()),
        coordinates_(file.coordinates()),
        values_(scalars_of(file, field)),
        on_cells_(field.source->on_cells),
        space_(task, std::span(coordinates_), 3),
        figure_(task, field.name) {}

  Picture draw() {
    const Statistic statistic = figure_.statistic(Statistic::peak);
    choose_cuts(statistic);
    figure_.set_axes(space_.axes[Space::across(depth_)], space_.axes[Space::up(depth_)], true);
    const plot::Layout layout = figure_.layout();
    Bins bins(layout.width, layout.height, statistic);
    bool seen = false;
    for_each_polygon([&](plot::Polygon polygon) {
      for (plot::Corner& corner : polygon.corners)
        corner.x = layout.x.fraction(corner.x) * layout.width,
        corner.y = layout.y.fraction(corner.y) * layout.height;
      plot::for_each_pixel(polygon, layout.width, layout.height, [&](int column, int row, double value) {
        bins.add(column, row, value);
        seen = true;
      });
    });
    if (!seen) {
      keel::refuse(fmt::format("cannot draw {}: no cell lies in the picture{}; try another --slice or --crop",
                               task_.input, layout.subtitle.empty() ? "" : " (" + layout.subtitle + ")"));
    }
    MapStyle style{Gaps::outlined};
    if (cuts_.size() <= 1) style.extremes = extremes();
    plot::Chart chart = figure_.map(bins, style);
    if (task_.edges) draw_edges(chart);
    return figure_.finish(chart);
  }

 private:
  Index cell_count() const { return std::ssize(cells_.points) / cells_.corners; }

  /// In the mesh's own units.
  plot::Polygon corners_of(Index cell) const {
    plot::Polygon polygon;
    for (const Index point : std::span(cells_.points).subspan(cell * cells_.corners, cells_.corners)) {
      const double* const place = &coordinates_[3 * point];
      polygon.corners[polygon.count++] = {place[Space::across(depth_)], place[Space::up(depth_)],
                                          place[depth_], values_[on_cells_ ? cell : point]};
    }
    return polygon;
  }

  /// Of a tetrahedron.
  Span depths_of(Index cell) const {
    const auto depth = [&](Index corner) {
      return coordinates_[3 * cells_.points[4 * cell + corner] + depth_];
    };
    const double a = depth(0), b = depth(1), c = depth(2), d = depth(3);
    return {std::min(std::min(a, b), std::min(c, d)), std::max(std::max(a, b), std::max(c, d))};
  }

  template <class Use>
  void for_each_polygon(const Use& use) const {
    for (Index cell = 0; cell < cell_count(); ++cell) {
      if (cells_.corners == 3) {
        use(corners_of(cell));
        continue;
      }
      const auto [nearest, farthest] = depths_of(cell);
      if (farthest < cuts_.front() || nearest > cuts_.back()) continue;
      const plot::Polygon whole = corners_of(cell);
      for (auto at = std::ranges::lower_bound(cuts_, nearest); at != cuts_.end() && *at <= farthest; ++at)
        use(plot::cut(whole.corners, *at));
    }
  }

  /// The least and the greatest value at the polygons' corners that are in view, or NaN.
  std::vector<double> extremes() const {
    const plot::Scale& x = space_.axes[Space::across(depth_)];
    const plot::Scale& y = space_.axes[Space::up(depth_)];
    Span span{NAN, NAN};
    for_each_polygon([&](const plot::Polygon& polygon) {
      for (const plot::Corner& corner : polygon.outline()) {
        if (corner.x >= x.low && corner.x <= x.high && corner.y >= y.low && corner.y <= y.high)
          span = {std::fmin(span.low, corner.value), std::fmax(span.high, corner.value)};
      }
    });
    return {span.low, span.high};
  }

  /// Cuts through the middle or, if the mesh has a gap there, through the nearest cell. Returns how much the
  /// field varies on the cut.
  double cut_middle(size_t axis) {
    depth_ = axis;
    const plot::Scale scale = space_.axes[axis].opened();
    // A round number reads better, and no one sees a difference of a two-hundredth.
    const double grain = std::pow(10, std::floor(std::log10(scale.high - scale.low)) - 2);
    const double middle = grain * std::round(std::midpoint(scale.low, scale.high) / grain);
    cuts_ = {HUGE_VAL};
    for (Index cell = 0; cell < cell_count() && cuts_[0] != middle; ++cell) {
      const auto [low, high] = depths_of(cell);
      const double inside = low <= middle && middle <= high ? middle : std::midpoint(low, high);
      if (std::abs(inside - middle) < std::abs(cuts_[0] - middle)) cuts_[0] = inside;
    }
    const std::vector<double> ends = extremes();
    return ends[1] - ends[0];
  }

  /// Across the shortest axis, unless another cut shows twice as much of the field's range.
  void choose_telling_cut() {
    const std::array<size_t, 3> order = space_.shortest_first();
    size_t best = order[0];
    double most = 0;
    for (const size_t axis : order) {
      const double range = cut_middle(axis);
      if (range > 2 * most) best = axis, most = range;
    }
    cut_middle(best);
  }

  void choose_cuts(Statistic statistic) {
    depth_ = space_.asked.value_or(space_.shortest_first()[0]);
    const Selection& selection = space_.chosen[depth_];
    if (cells_.corners == 3) {
      refuse_flags({{"--slice", selection.sliced}}, "a mesh of triangles; --project chooses the side to see");
    } else if (selection.projected) {
      refuse_flags({{"--edges", task_.edges}}, "a projection");
      const plot::Scale& axis = space_.axes[depth_];
      for (int i = 0; i < kProjectedCuts; ++i)
        cuts_.push_back(std::lerp(axis.low, axis.high, i / (kProjectedCuts - 1.0)));
      figure_.note_projection(statistic, {axis.name});
    } else {
      if (selection.position) cuts_ = {*selection.position};
      if (!selection.position) space_.asked ? void(cut_middle(depth_)) : choose_telling_cut();
      figure_.note(equation(space_.axes[depth_].name, cuts_[0], task_.unit));
    }
  }

  void draw_edges(plot::Chart& chart) const {
    for_each_polygon([&](const plot::Polygon& polygon) {
      for (size_t i = 0; i < polygon.count; ++i) {
        const plot::Corner& from = polygon.corners[i];
        const plot::Corner& to = polygon.corners[(i + 1) % polygon.count];
        chart.canvas().line(chart.place(from.x, from.y), chart.place(to.x, to.y), 0.7, {128, 128, 128}, 0.5);
      }
    });
  }

  const Task& task_;
  const VtuFile::Cells cells_;
  const std::vector<double> coordinates_;
  const std::vector<double> values_;
  bool on_cells_;
  Space space_;
  Figure figure_;
  /// The axis to look along, and the places on it where tetrahedra are cut, rising.
  size_t depth_ = 2;
  std::vector<double> cuts_;
};

}  // namespace

std::vector<std::string> mesh_fields(const Task& task) {
  return names_of(fields_of(VtuFile(task.input), task.input));
}

Picture draw_mesh(const Task& task) {
  const VtuFile file(task.input);
  const std::vector<MeshField> fields = fields_of(file, task.input);
  const size_t wanted = find_field(names_of(fields), task.field, task.input);
  return MeshPainter(task, file, fields[wanted]).draw();
}

}  // namespace tools::view
