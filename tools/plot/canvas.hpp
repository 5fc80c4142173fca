// Pixels to draw on, counted from the top left corner.
#pragma once

#include "plot/colours.hpp"

#include <string>
#include <vector>

namespace tools::plot {

inline constexpr Colour kPaper{255, 255, 255};
inline constexpr Colour kInk{40, 40, 40};

/// The centre of the first pixel is (0.5, 0.5).
struct Point {
  double x;
  double y;
};

struct Box {
  int left;
  int top;
  int width;
  int height;

  int right() const { return left + width; }
  int bottom() const { return top + height; }
  bool overlaps(const Box& other) const {
    return left < other.right() && other.left < right() && top < other.bottom() && other.top < bottom();
  }
};

struct Pen {
  /// The height of a line of text, in pixels.
  int size;
  Colour colour = kInk;
  /// The part of the text that comes before its anchor: 0, a half or 1.
  double before = 0;
  /// Whether it reads from bottom to top.
  bool upright = false;
};

/// Text is UTF-8.
int text_width(std::string_view text, int size);

class Canvas {
 public:
  Canvas(int width, int height);

  int width() const { return width_; }
  int height() const { return height_; }

  /// From now on, nothing is drawn outside `box`.
  void clip(const Box& box) { clip_ = box; }

  void blend(int x, int y, Colour colour, double opacity = 1);
  void fill(const Box& box, Colour colour);
  /// A line one pixel wide, just outside `box`.
  void frame(const Box& box, Colour colour);
  /// With smooth edges and round ends.
  void line(Point from, Point to, double thickness, Colour colour, double opacity = 1);
  void disc(Point centre, double radius, Colour colour, double opacity = 1) {
    line(centre, centre, 2 * radius, colour, opacity);
  }
  /// `anchor` is half way up the digits.
  void text(std::string_view text, Point anchor, const Pen& pen);
  /// Adds `other` below, and widens to fit it.
  void append(const Canvas& other);

  /// `shown` is the name for messages.
  void write_png(const std::string& path, const std::string& shown) const;

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
  Box clip_;
};

}  // namespace tools::plot
