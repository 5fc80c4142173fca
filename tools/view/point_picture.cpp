// A point set: as dots if they are few, and else gathered into bins.
#include "io/points.hpp"
#include "view/drawings.hpp"
#include "view/point_values.hpp"
#include "view/space.hpp"

namespace tools::view {
namespace {

constexpr Index kMostDots = 30000;
/// Of the axis that it cuts.
constexpr double kSlabShare = 0.05;

template <class T>
class PointPainter {
 public:
  /// `field` may be null.
  PointPainter(const Task& task, const keel::View& points, const PointField* field)
      : task_(task),
        coordinates_(reinterpret_cast<const T*>(points.data), points.size()),
        count_(points.shape[0]),
        rank_(points.shape[1]),
        values_(field != nullptr ? field->values() : std::vector<double>()),
        space_(task, coordinates_, rank_),
        figure_(task, field != nullptr ? field->name : "points",
                field != nullptr && field->is_length ? task.unit : "") {}

  Picture draw() {
    frame();
    Index shown = 0;
    for_each_shown([&](double, double, Index) { ++shown; });
    if (shown == 0)
      keel::refuse("cannot draw " + task_.input + ": no point lies within the --slice or --crop");
    figure_.note(shown == count_ ? fmt::format("{} point{}", count_, count_ > 1 ? "s" : "")
                                 : fmt::format("{} of {} points", shown, count_));
    const double gap =
        std::sqrt(figure_.layout().width * figure_.layout().height / static_cast<double>(shown));
    plot::Chart chart = shown <= kMostDots && task_.statistic.empty()
                            ? dots(std::clamp(gap / 5, 1.2, 5.0))
                            : binned(std::clamp(2 * gap, 1.0, 16.0));
    return figure_.finish(chart);
  }

 private:
  /// All but the outermost hundredth at each end, judged from a sample.
  Span core(size_t axis) const {
    constexpr Index most = 10007;
    std::vector<double> sample;
    for (Index i = 0, size = std::min(count_, most); i < size; ++i)
      sample.push_back(coordinates_[i * count_ / size * rank_ + axis]);
    std::ranges::sort(sample);
    return {sample[sample.size() / 100], sample[sample.size() - 1 - sample.size() / 100]};
  }

  /// Decides what is in view. A few far points would shrink the rest to a speck, so they are left out.
  void frame() {
    std::vector<plot::Scale>& axes = space_.axes;
    const std::vector<plot::Scale> whole = axes;
    std::vector<Span> cores;
    double width = 0;
    for (size_t axis = 0; axis < rank_; ++axis) {
      cores.push_back(core(axis));
      width = std::max(width, cores[axis].high - cores[axis].low);
    }
    for (size_t axis = 0; axis < rank_; ++axis) {
      plot::Scale& scale = axes[axis];
      if (space_.chosen[axis].crop || width == 0 || scale.high - scale.low <= 4 * width) continue;
      scale.low = std::max(scale.low, cores[axis].low - width / 10);
      scale.high = std::min(scale.high, cores[axis].high + width / 10);
    }
    depth_ = rank_ == 2 ? 2 : space_.asked.value_or(space_.shortest_first()[0]);
    if (rank_ == 3) choose_depths(whole[depth_], cores[depth_]);
    const size_t across = Space::across(depth_);
    const size_t up = Space::up(depth_);
    const double longer = std::max(axes[across].high - axes[across].low, axes[up].high - axes[up].low);
    for (const size_t axis : {across, up}) {
      if (!space_.chosen[axis].crop) axes[axis].low -= longer / 40, axes[axis].high += longer / 40;
    }
    figure_.set_axes(axes[across], axes[up], true);
  }

  void choose_depths(const plot::Scale& whole, Span core) {
    const Selection& selection = space_.chosen[depth_];
    depths_ = {whole.low, whole.high};
    if (selection.sliced) {
      const double middle = selection.position.value_or((core.low + core.high) / 2);
      const double half = kSlabShare * (space_.axes[depth_].high - space_.axes[depth_].low) / 2;
      depths_ = {middle - half, middle + half};
    }
    figure_.note(selection.sliced || selection.crop
                     ? whole.name + " " + plot::from_to(depths_.low, depths_.high, whole.unit)
                     : "seen along " + whole.name);
  }

  /// Calls `use(x, y, point)`.
  template <class Use>
  void for_each_shown(const Use& use) const {
    const plot::Scale& x = figure_.layout().x;
    const plot::Scale& y = figure_.layout().y;
    for (Index point = 0; point < count_; ++point) {
      const T* const place = &coordinates_[point * rank_];
      const double across = place[Space::across(depth_)];
      const double up = place[Space::up(depth_)];
      if (across < x.low || across > x.high || up < y.low || up > y.high) continue;
      if (rank_ == 2 || (place[depth_] >= depths_.low && place[depth_] <= depths_.high))
        use(across, up, point);
    }
  }

  /// Those at the high end of the line of sight are on top.
  plot::Chart dots(double radius) {
    std::vector<Index> points;
    for_each_shown([&](double, double, Index point) { points.push_back(point); });
    const auto at = [&](Index point, size_t axis) {
      return axis < rank_ ? coordinates_[point * rank_ + axis] : 0;
    };
    std::ranges::stable_sort(points, {}, [&](Index point) { return at(point, depth_); });
    std::vector<double> values;
    std::optional<plot::ColourBar> bar;
    if (!values_.empty()) {
      for (const Index point : points) values.push_back(values_[point]);
      bar = figure_.colour_bar(values, true);
    }
    plot::Chart chart = figure_.chart(bar);
    for (size_t i = 0; i < points.size(); ++i) {
      const plot::Point centre =
          chart.place(at(points[i], Space::across(depth_)), at(points[i], Space::up(depth_)));
      // A rim keeps pale dots in sight.
      if (bar) chart.canvas().disc(centre, radius + 0.5, plot::kInk, 0.5);
      chart.canvas().disc(centre, radius, bar ? (*bar)(values[i]) : plot::kDistinct[0], bar ? 1 : 0.75);
    }
    return chart;
  }

  plot::Chart binned(double side) {
    const plot::Layout layout = figure_.layout();
    const auto count = [side](int pixels) { return static_cast<int>(std::ceil(pixels / std::round(side))); };
    Bins bins(count(layout.width), count(layout.height),
              values_.empty() ? Statistic::count : figure_.statistic(Statistic::mean));
    const auto bin_of = [](double fraction, int length) {
      return std::min(static_cast<int>(fraction * length), length - 1);
    };
    for_each_shown([&](double x, double y, Index point) {
      bins.add(bin_of(layout.x.fraction(x), bins.columns()), bin_of(layout.y.fraction(y), bins.rows()),
               values_.empty() ? 1 : values_[point]);
    });
    const std::string statistic = values_.empty()           ? "counts"
                                  : task_.statistic.empty() ? "mean"
                                                            : task_.statistic;
    figure_.note(fmt::format("{} in {} × {} bins", statistic, bins.columns(), bins.rows()));
    return figure_.map(bins, {.gaps = values_.empty() ? Gaps::zero : Gaps::blank, .logarithmic = true});
  }

  const Task& task_;
  std::span<const T> coordinates_;
  Index count_;
  size_t rank_;
  std::vector<double> values_;
  Space space_;
  Figure figure_;
  /// The axis to look along, and how much of it is in view.
  size_t depth_ = 2;
  Span depths_{};
};

}  // namespace

std::vector<std::string> point_fields(const Task& task) {
  return names_of(fields_for(task, PointFile(task.input).view()));
}

Picture draw_points(const Task& task) {
  const PointFile file(task.input);
  const keel::View& points = file.view();
  std::vector<PointField> fields;
  const PointField* field = nullptr;
  if (!task.field.empty() || !task.results.empty()) {
    fields = fields_for(task, points);
    const std::string files = task.input + (task.results.empty() ? "" : " with " + task.results);
    field = &fields[find_field(names_of(fields), task.field, files)];
  }
  return points.element_bytes() == sizeof(float) ? PointPainter<float>(task, points, field).draw()
                                                 : PointPainter<double>(task, points, field).draw();
}

}  // namespace tools::view
