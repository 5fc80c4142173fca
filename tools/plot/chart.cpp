#include "plot/chart.hpp"

namespace tools::plot {
namespace {

constexpr Colour kFaint{228, 228, 228};
constexpr Colour kGrey{95, 95, 95};

/// `text`, cut short if it is wider than `width`.
std::string fitted(std::string text, int size, int width) {
  if (text_width(text, size) <= width) return text;
  text.resize(std::min<size_t>(text.size(), 1000));
  for (bool inside_letter = true; inside_letter || text_width(text + "…", size) > width; text.pop_back()) {
    if (text.empty()) break;
    inside_letter = (text.back() & 0xc0) == 0x80;
  }
  return text + "…";
}

/// The pixel that is a `fraction` of the way along `length` of them.
int pixel_at(double fraction, int length) {
  return std::clamp(static_cast<int>(fraction * length), 0, length - 1);
}

}  // namespace

Chart::Chart(Layout layout)
    : layout_(std::move(layout)),
      text_size_(std::max(14, std::max(layout_.width, layout_.height) / 44)),
      canvas_(arrange()) {
  draw_heading();
  draw_level_axis();
  draw_upright_axis(layout_.y, area_, -1);
  if (layout_.bar) draw_bar(*layout_.bar);
  draw_legend();
  canvas_.clip(area_);
}

Canvas Chart::arrange() {
  const int em = text_size_;
  int right = 2 * em;
  if (layout_.bar) right = 5 * em + widest(upright_ruling(layout_.bar->scale, bar_height()));
  for (const std::string& name : layout_.legend) right = std::max(right, 4 * em + text_width(name, em));
  const int height = layout_.bar ? bar_height() : layout_.height;
  area_ = {3 * em + widest(upright_ruling(layout_.y, layout_.height)), 4 * em + (height - layout_.height) / 2,
           layout_.width, layout_.height};
  // A narrow picture is widened for its heading.
  const int heading = std::max(text_width(layout_.title, em * 5 / 4), text_width(layout_.subtitle, em));
  return {std::max(area_.right() + right, area_.left + std::min(heading + em, 44 * em)),
          height + 15 * em / 2};
}

Ruling Chart::upright_ruling(const Scale& scale, int height) const {
  return ruling_of(scale, std::clamp(height / (2 * text_size_), 1, 10));
}

Ruling Chart::level_ruling() const {
  for (int most = 12;; --most) {
    Ruling ruling = ruling_of(layout_.x, most);
    if (most == 1 ||
        std::ssize(ruling.ticks) * (widest(ruling) + text_size_) <= layout_.width + 2 * text_size_)
      return ruling;
  }
}

int Chart::widest(const Ruling& ruling) const {
  int width = 0;
  for (const Tick& tick : ruling.ticks) width = std::max(width, text_width(tick.text, text_size_));
  return width;
}

void Chart::draw_heading() {
  const auto write = [&](const std::string& text, double lines_down, const Pen& pen) {
    canvas_.text(fitted(text, pen.size, canvas_.width() - area_.left),
                 {static_cast<double>(area_.left), lines_down * text_size_}, pen);
  };
  write(layout_.title, 1.4, {text_size_ * 5 / 4});
  write(layout_.subtitle, 2.8, {text_size_, kGrey});
}

void Chart::draw_level_axis() {
  const double em = text_size_;
  const Ruling ruling = level_ruling();
  const Pen centred{text_size_, kInk, 0.5};
  for (const Tick& tick : ruling.ticks) {
    const int x = area_.left + pixel_at(layout_.x.fraction(tick.value), area_.width);
    if (layout_.grid_lines) canvas_.fill({x, area_.top, 1, area_.height}, kFaint);
    canvas_.fill({x, area_.bottom(), 1, text_size_ / 3}, kInk);
    canvas_.text(tick.text, {x + 0.5, area_.bottom() + em}, centred);
  }
  canvas_.text(ruling.label, {area_.left + area_.width / 2.0, area_.bottom() + 2.4 * em}, centred);
}

void Chart::draw_upright_axis(const Scale& scale, const Box& box, int side) {
  const double em = text_size_;
  const Ruling ruling = upright_ruling(scale, box.height);
  const int edge = side < 0 ? box.left : box.right();
  const int mark = text_size_ / 3;
  canvas_.frame(box, kInk);
  for (const Tick& tick : ruling.ticks) {
    const int y = box.bottom() - 1 - pixel_at(scale.fraction(tick.value), box.height);
    if (layout_.grid_lines && side < 0) canvas_.fill({box.left, y, box.width, 1}, kFaint);
    canvas_.fill({side < 0 ? edge - mark : edge, y, mark, 1}, kInk);
    canvas_.text(tick.text, {edge + side * 0.6 * em, y + 0.5}, {text_size_, kInk, side < 0 ? 1.0 : 0.0});
  }
  canvas_.text(fitted(ruling.label, text_size_, box.height + 7 * text_size_),
               {edge + side * (widest(ruling) + 1.6 * em), box.top + box.height / 2.0},
               {text_size_, kInk, 0.5, true});
}

void Chart::draw_bar(const ColourBar& bar) {
  const Box box{area_.right() + text_size_, 4 * text_size_, text_size_, bar_height()};
  for (int row = 0; row < box.height; ++row) {
    canvas_.fill({box.left, box.bottom() - 1 - row, box.width, 1},
                 colour_at(bar.map, static_cast<float>((row + 0.5) / box.height)));
  }
  draw_upright_axis(bar.scale, box, 1);
}

void Chart::draw_legend() {
  const double em = text_size_;
  Point at{area_.right() + 0.8 * em, area_.top + 0.6 * em};
  for (size_t line = 0; line < layout_.legend.size(); ++line, at.y += 1.4 * em) {
    canvas_.line(at, {at.x + 1.4 * em, at.y}, em / 6, kDistinct.at(line));
    canvas_.text(layout_.legend[line], {at.x + 2 * em, at.y}, {text_size_});
  }
}

void Chart::trace(int64_t count, const std::function<Point(int64_t)>& point, Colour colour) {
  const double thickness = text_size_ / 11.0;
  const bool marked = count * text_size_ <= area_.width;
  Point last{NAN, NAN};
  // The points within one column of pixels make one stroke, so time does not grow with their swings.
  for (int64_t i = 0; i < count;) {
    const auto placed = [&](Point data) { return place(data.x, data.y); };
    const Point first = placed(point(i));
    canvas_.line(last, first, thickness, colour);
    Point top = first;
    Point bottom = first;
    for (last = first; ++i < count && !std::isnan(last.y);) {
      const Point next = placed(point(i));
      if (std::floor(next.x) != std::floor(first.x)) break;
      last = next;
      if (next.y < top.y) top = next;
      if (next.y > bottom.y) bottom = next;
    }
    canvas_.line(top, bottom, marked ? 4 * thickness : thickness, colour);
  }
}

}  // namespace tools::plot
