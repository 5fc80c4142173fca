// A picture with a title, two labelled axes, and perhaps a colour bar or a legend.
#pragma once

#include "plot/canvas.hpp"
#include "plot/scale.hpp"

#include <functional>
#include <optional>

namespace tools::plot {

/// For lines and marks: Okabe and Ito's colours, which people with colour blindness can tell apart.
inline constexpr std::array<Colour, 8> kDistinct{{{0, 114, 178},
                                                  {213, 94, 0},
                                                  {0, 158, 115},
                                                  {204, 121, 167},
                                                  {230, 159, 0},
                                                  {86, 180, 233},
                                                  {0, 0, 0},
                                                  {240, 228, 66}}};

struct ColourBar {
  Scale scale;
  ColourMap map;

  Colour operator()(double value) const {
    return colour_at(map, static_cast<float>(scale.fraction(std::clamp(value, scale.low, scale.high))));
  }
};

struct Layout {
  std::string title;
  std::string subtitle;
  Scale x;
  Scale y;
  /// Of the area between the axes, in pixels.
  int width;
  int height;
  std::optional<ColourBar> bar{};
  /// The names of lines in the colours of `kDistinct`.
  std::vector<std::string> legend{};
  bool grid_lines = false;
};

class Chart {
 public:
  /// Draws all but the data. After that, the canvas is clipped to the area between the axes.
  explicit Chart(Layout layout);

  Canvas& canvas() { return canvas_; }
  const Box& area() const { return area_; }
  int text_size() const { return text_size_; }

  Point place(double x, double y) const {
    return {area_.left + layout_.x.fraction(x) * area_.width,
            area_.bottom() - layout_.y.fraction(y) * area_.height};
  }

  /// Joins `count` points, whose x rises, leaving gaps where y is NaN.
  void trace(int64_t count, const std::function<Point(int64_t)>& point, Colour colour);

 private:
  /// Sets `area_`, and returns a canvas with room for it and its labels.
  Canvas arrange();
  Ruling upright_ruling(const Scale& scale, int height) const;
  Ruling level_ruling() const;
  int widest(const Ruling& ruling) const;
  int bar_height() const { return std::max(layout_.height, 8 * text_size_); }
  void draw_heading();
  void draw_level_axis();
  /// On the left of `box` if `side` is -1, and on its right if 1.
  void draw_upright_axis(const Scale& scale, const Box& box, int side);
  void draw_bar(const ColourBar& bar);
  void draw_legend();

  Layout layout_;
  int text_size_;
  Box area_{};
  Canvas canvas_;
};

}  // namespace tools::plot
