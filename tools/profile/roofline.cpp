// The roofline plot: each kernel's speed against its arithmetic intensity, under what the device can do.
#include "plot/chart.hpp"
#include "profile/forms.hpp"

#include <numbers>

namespace tools {
namespace {

using plot::Box;
using plot::Chart;
using plot::Point;
using Kernel = DeviceReport::Kernel;

constexpr size_t kMostLabels = 14;

bool has_place(const Kernel& kernel) { return kernel.figures.intensity > 0 && kernel.figures.seconds > 0; }
double speed_of(const Kernel& kernel) { return kernel.figures.operations / kernel.figures.seconds; }

plot::Layout roofline_layout(const DeviceReport& report) {
  const keel_profile& roofs = report.figures;
  const auto [lower_roof, upper_roof] = std::minmax(roofs.peak_operations_32, roofs.peak_operations_64);
  plot::Scale x{"Arithmetic intensity", "op/byte", lower_roof / roofs.peak_bandwidth / 10,
                upper_roof / roofs.peak_bandwidth * 8, true};
  plot::Scale y{"Speed", "op/s", lower_roof / 10, upper_roof, true};
  double unplaced = 0;
  for (const Kernel& kernel : report.kernels) {
    if (!has_place(kernel)) {
      unplaced += report.share_of(kernel);
      continue;
    }
    x.low = std::min(x.low, kernel.figures.intensity), x.high = std::max(x.high, kernel.figures.intensity);
    y.low = std::min(y.low, speed_of(kernel)), y.high = std::max(y.high, speed_of(kernel));
  }
  x.low /= 3, x.high *= 2;
  y.low = std::min(y.low / 3, x.low * roofs.peak_bandwidth), y.high *= 2.5;
  std::string subtitle = "Areas show time";
  if (unplaced > 0)
    subtitle +=
        fmt::format("; not shown: {} of it, with no declared bytes or operations", plot::percent(unplaced));
  plot::Layout layout{
      fmt::format("Roofline of {} ({})", report.name, report.description), subtitle, x, y, 800, 520};
  layout.legend = {"32 bits", "64 bits"};
  layout.grid_lines = true;
  return layout;
}

class Roofline {
 public:
  explicit Roofline(const DeviceReport& report)
      : report_(report), layout_(roofline_layout(report)), chart_(layout_), em_(chart_.text_size()) {
    draw_roofs();
    for (const Kernel& kernel : report.kernels) {
      if (has_place(kernel)) draw_disc(kernel);
    }
    size_t labels = 0;
    for (const Kernel& kernel : report.kernels) {
      if (!has_place(kernel) || ++labels > kMostLabels) continue;
      label(fmt::format("{:.40} {}", kernel.name, plot::percent(report.share_of(kernel))), centre_of(kernel),
            radius_of(kernel));
    }
  }

  plot::Canvas& canvas() { return chart_.canvas(); }

 private:
  Point centre_of(const Kernel& kernel) const {
    return chart_.place(kernel.figures.intensity, speed_of(kernel));
  }
  double radius_of(const Kernel& kernel) const {
    return std::max(3.0, 28 * std::sqrt(report_.share_of(kernel)));
  }

  static Box box_around(Point centre, double width, double height) {
    return {static_cast<int>(centre.x - width / 2), static_cast<int>(centre.y - height / 2),
            static_cast<int>(width), static_cast<int>(height)};
  }

  /// Labels keep off it.
  void draw_roof(Point from, Point to, plot::Colour colour) {
    constexpr int pieces = 100;
    canvas().line(from, to, 2.5, colour);
    for (int i = 0; i <= pieces; ++i) {
      const double t = static_cast<double>(i) / pieces;
      taken_.push_back(box_around({std::lerp(from.x, to.x, t), std::lerp(from.y, to.y, t)}, 3, 3));
    }
  }

  void draw_roofs() {
    const keel_profile& roofs = report_.figures;
    const auto on_slope = [&](double x) { return chart_.place(x, x * roofs.peak_bandwidth); };
    const auto write = [&](const std::string& text, Point end, plot::Colour colour) {
      const double width = plot::text_width(text, em_);
      canvas().text(text, end, {em_, colour, 1});
      taken_.push_back(box_around({end.x - width / 2, end.y}, width, em_));
    };
    const std::array peaks{roofs.peak_operations_32, roofs.peak_operations_64};
    const double ridge = std::max(peaks[0], peaks[1]) / roofs.peak_bandwidth;
    draw_roof(on_slope(layout_.x.low), on_slope(ridge), plot::kInk);
    const Point high_on_slope = on_slope(ridge / 1.5);
    write(plot::with_prefix(roofs.peak_bandwidth, "B/s"), {high_on_slope.x - em_, high_on_slope.y},
          plot::kInk);
    for (size_t i = 0; i < peaks.size(); ++i) {
      const Point end = chart_.place(layout_.x.high, peaks[i]);
      draw_roof(on_slope(peaks[i] / roofs.peak_bandwidth), end, plot::kDistinct[i]);
      // The upper roof is labelled above, and the lower below.
      const double side = (peaks[0] >= peaks[1]) == (i == 0) ? -1 : 1;
      write(plot::with_prefix(peaks[i], "op/s"), {end.x - 0.5 * em_, end.y + side * 0.8 * em_},
            plot::kDistinct[i]);
    }
  }

  void draw_disc(const Kernel& kernel) {
    const plot::Colour colour = plot::kDistinct[kernel.figures.bits == 64 ? 1 : 0];
    canvas().disc(centre_of(kernel), radius_of(kernel), colour, 0.45);
    canvas().disc(centre_of(kernel), 2, colour);
    taken_.push_back(box_around(centre_of(kernel), 2 * radius_of(kernel), 2 * radius_of(kernel)));
  }

  /// In the nearest free place, with a line to it if that is not beside the disc.
  void label(const std::string& text, Point centre, double radius) {
    constexpr int directions = 16;
    const int size = em_ * 8 / 9;
    const double width = plot::text_width(text, size);
    const Box& area = chart_.area();
    for (int attempt = 0; attempt < 20 * directions; ++attempt) {
      const int ring = attempt / directions;
      const double angle = 2 * std::numbers::pi * attempt / directions;
      const Point way{std::cos(angle), std::sin(angle)};
      const double distance = radius + 4 + ring * size;
      const Point end{centre.x + distance * way.x, centre.y + distance * way.y};
      const Point middle{end.x + std::clamp(3 * way.x, -1.0, 1.0) * width / 2, end.y + way.y * size / 2};
      const Box box = box_around(middle, width + 4, size);
      if (box.left < area.left || box.right() > area.right() || box.top < area.top ||
          box.bottom() > area.bottom() ||
          std::ranges::any_of(taken_, [&](const Box& other) { return box.overlaps(other); }))
        continue;
      if (ring > 0) canvas().line(centre, end, 1, plot::kInk, 0.5);
      canvas().text(text, middle, {size, plot::kInk, 0.5});
      taken_.push_back(box);
      return;
    }
  }

  const DeviceReport& report_;
  plot::Layout layout_;
  Chart chart_;
  int em_;
  std::vector<Box> taken_;
};

}  // namespace

plot::Canvas profile_picture(const std::vector<DeviceReport>& reports) {
  plot::Canvas picture(0, 0);
  for (const DeviceReport& report : reports) picture.append(Roofline(report).canvas());
  return picture;
}

}  // namespace tools
