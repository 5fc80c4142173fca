#include "view/figure.hpp"

#include "view/selection.hpp"

#include <keel/error.hpp>

#include <cfloat>
#include <filesystem>

namespace tools::view {
namespace {

constexpr std::array kStatistics{"peak", "max", "min", "mean", "rms"};
/// Height over width, where the axes measure different things.
constexpr double kFreeAspect = 0.6;
constexpr double kMostAspect = 25;
constexpr double kUsualDecibels = 40;
/// A field is signed if its lesser side reaches this much of the greater.
constexpr double kSignedShare = 0.05;

Span finite_span(const std::vector<double>& values) {
  Span span{HUGE_VAL, -HUGE_VAL};
  for (const double value : values) {
    if (std::isfinite(value)) span = {std::min(span.low, value), std::max(span.high, value)};
  }
  return span;
}

}  // namespace

Figure::Figure(const Task& task, std::string name, std::string unit)
    : task_(task), name_(std::move(name)), unit_(std::move(unit)) {
  const std::string file = std::filesystem::path(task.input).filename();
  layout_.title = !task.title.empty() ? task.title : name_ + " in " + file;
}

void Figure::note(const std::string& text) {
  layout_.subtitle += (layout_.subtitle.empty() ? "" : ", ") + text;
}

Statistic Figure::statistic(Statistic usual) const {
  if (task_.statistic.empty()) return usual;
  const auto* const found = std::ranges::find(kStatistics, task_.statistic);
  if (found == kStatistics.end()) {
    keel::refuse(fmt::format("--statistic is `{}`; expected {}", task_.statistic,
                             plot::listed({kStatistics.begin(), kStatistics.end()}, "or")));
  }
  return static_cast<Statistic>(found - kStatistics.begin());
}

void Figure::note_projection(Statistic statistic, const std::vector<std::string>& axes) {
  if (!axes.empty())
    note(fmt::format("{} along {}", kStatistics.at(static_cast<size_t>(statistic)),
                     plot::listed(axes, "and")));
}

void Figure::set_axes(const plot::Scale& x, const plot::Scale& y, bool to_scale) {
  layout_.x = x.opened();
  layout_.y = y.opened();
  if (to_scale && plot::takes_prefix(x.unit))
    layout_.x.magnitude = layout_.y.magnitude = std::max({-x.low, x.high, -y.low, y.high});
  double aspect = (layout_.y.high / 2 - layout_.y.low / 2) / (layout_.x.high / 2 - layout_.x.low / 2);
  const bool sliver = !(aspect <= kMostAspect && aspect >= 1 / kMostAspect);
  if (to_scale && sliver) note("not to scale");
  if (!to_scale || sliver) aspect = kFreeAspect;
  layout_.width = static_cast<int>(std::lround(task_.size / std::max(1.0, aspect)));
  layout_.height = static_cast<int>(std::lround(task_.size * std::min(1.0, aspect)));
}

plot::Scale Figure::value_scale(std::vector<double>& values) {
  Span span = finite_span(values);
  const std::string what = fmt::format("cannot draw `{}` of {}{}", name_, task_.input,
                                       layout_.subtitle.empty() ? "" : " (" + layout_.subtitle + ")");
  if (span.low > span.high) keel::refuse(what + ": all of its values are NaN or infinite");
  note(span.low == span.high ? "everywhere " + plot::quantity(span.low, unit_)
                             : plot::from_to(span.low, span.high, unit_));
  std::string unit = unit_;
  if (task_.decibels) {
    const double peak = std::max(-span.low, span.high);
    if (peak == 0) keel::refuse(what + " in decibels: it is 0 everywhere; leave out --db");
    const double per_decade = plot::decibels_per_decade(unit_);
    for (double& value : values) value = per_decade * std::log10(std::abs(value) / peak);
    span = {-kUsualDecibels, 0};
    unit = "dB re " + plot::quantity(peak, unit_);
  }
  if (!task_.range.empty())
    span = span_in(task_.range, task_.decibels ? "dB" : unit_, "--range " + task_.range);
  return plot::Scale{name_, unit, span.low, span.high}.opened();
}

plot::ColourBar Figure::colour_bar(std::vector<double>& values, bool logarithmic) {
  const bool whole = std::ranges::none_of(values, [](double value) { return value > std::floor(value); });
  const bool zero = std::ranges::all_of(values, [](double value) { return value == 0; });
  plot::Scale scale = value_scale(values);
  const double lesser = std::min(-scale.low, scale.high);
  const double greater = std::max(-scale.low, scale.high);
  const bool diverging = task_.colours.empty() ? !task_.decibels && (zero || lesser > kSignedShare * greater)
                                               : task_.colours == "diverging";
  // White is for 0.
  if (diverging && lesser > 0 && task_.range.empty()) scale.low = -greater, scale.high = greater;
  scale.whole = whole && scale.high - scale.low >= 1;
  scale.logarithmic = logarithmic && scale.low > 0 && scale.high > 30 * scale.low;
  return {scale, diverging ? plot::ColourMap(plot::kDiverging) : plot::kSequential};
}

plot::Chart Figure::chart(const std::optional<plot::ColourBar>& bar) {
  layout_.bar = bar;
  return plot::Chart(layout_);
}

plot::Chart Figure::map(const Bins& bins, const MapStyle& style) {
  std::vector<double> values = bins.values();
  values.insert(values.end(), style.extremes.begin(), style.extremes.end());
  plot::ColourBar bar = colour_bar(values, style.logarithmic);
  if (style.gaps == Gaps::zero && task_.range.empty() && !task_.decibels)
    bar.scale.low = bar.scale.logarithmic ? 0.6 * bar.scale.low : 0;
  if (bins.has_nan()) note("NaN in grey");
  plot::Chart drawn = chart(bar);
  const plot::Box area = drawn.area();
  const auto bin_at = [&](int x, int y) {
    const auto along = [](int pixel, int pixels, int count) {
      return static_cast<size_t>(std::clamp(static_cast<int>((pixel + 0.5) * count / pixels), 0, count - 1));
    };
    return along(y, area.height, bins.rows()) * bins.columns() + along(x, area.width, bins.columns());
  };
  const auto is_filled = [&](int x, int y) { return !bins.is_empty(bin_at(x, y)); };
  for (int y = 0; y < area.height; ++y) {
    for (int x = 0; x < area.width; ++x) {
      const auto paint = [&](plot::Colour colour, double opacity = 1) {
        drawn.canvas().blend(area.left + x, area.bottom() - 1 - y, colour, opacity);
      };
      if (is_filled(x, y)) {
        paint(bar(values[bin_at(x, y)]));
      } else if (style.gaps == Gaps::zero) {
        paint(bar.map.front());
      } else if (style.gaps == Gaps::outlined &&
                 (is_filled(x - 1, y) || is_filled(x + 1, y) || is_filled(x, y - 1) || is_filled(x, y + 1))) {
        paint(plot::kInk, 0.6);
      }
    }
  }
  return drawn;
}

plot::Chart Figure::traces(const plot::Scale& x, const Bins& bins, std::vector<std::string> legend) {
  std::vector<double> values = bins.values();
  const plot::Scale range = value_scale(values);
  plot::Scale y = range;
  const double margin = task_.range.empty() ? range.high / 25 - range.low / 25 : 0;
  y.low = std::max(y.low - margin, -DBL_MAX), y.high = std::min(y.high + margin, DBL_MAX);
  set_axes(x, y, false);
  layout_.legend = std::move(legend);
  layout_.grid_lines = true;
  plot::Chart drawn = chart({});
  for (int row = 0; row < bins.rows(); ++row) {
    const auto point = [&](int64_t i) {
      return plot::Point{std::lerp(x.low, x.high, static_cast<double>(i) / (bins.columns() - 1)),
                         std::clamp(values[int64_t{row} * bins.columns() + i], y.low, y.high)};
    };
    drawn.trace(bins.columns(), point, plot::kDistinct.at(row));
  }
  return drawn;
}

Picture Figure::finish(plot::Chart& chart) const {
  return {std::move(chart.canvas()), name_ + ", " + layout_.subtitle};
}

}  // namespace tools::view
