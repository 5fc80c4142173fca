#include "plot/canvas.hpp"

#include <png.h>
#include <boost/locale/utf.hpp>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>

#include <stdexcept>
#include <utility>

// The font is part of the program, so pictures are the same everywhere. It is paged in only when used.
asm(".pushsection .rodata\n.balign 4\nkeel_font:\n.incbin \"" KEEL_FONT "\"\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const unsigned char keel_font[];

namespace tools::plot {
namespace {

/// The height of digits, over that of a line.
constexpr double kDigitHeight = 0.63;

const stbtt_fontinfo* font() {
  static const stbtt_fontinfo loaded = [] {
    stbtt_fontinfo info{};
    if (stbtt_InitFont(&info, keel_font, 0) == 0) throw std::runtime_error("cannot read the font " KEEL_FONT);
    return info;
  }();
  return &loaded;
}

/// Calls `use(letter, scale, left)` for each letter, and returns the width of them all.
template <class Use>
float set_type(std::string_view text, int size, const Use& use) {
  namespace utf = boost::locale::utf;
  const float scale = stbtt_ScaleForPixelHeight(font(), static_cast<float>(size));
  float left = 0;
  for (auto next = text.begin(); next != text.end();) {
    const utf::code_point code = utf::utf_traits<char>::decode(next, text.end());
    const int letter = code < ' ' ? ' ' : utf::is_valid_codepoint(code) ? static_cast<int>(code) : 0xfffd;
    use(letter, scale, left);
    int advance = 0;
    stbtt_GetCodepointHMetrics(font(), letter, &advance, nullptr);
    left += scale * static_cast<float>(advance);
  }
  return left;
}

}  // namespace

int text_width(std::string_view text, int size) {
  return static_cast<int>(std::ceil(set_type(text, size, [](int, float, float) {})));
}

Canvas::Canvas(int width, int height)
    : width_(width),
      height_(height),
      pixels_(static_cast<size_t>(width) * height, kPaper),
      clip_{0, 0, width, height} {}

void Canvas::blend(int x, int y, Colour colour, double opacity) {
  if (opacity <= 0 || !clip_.overlaps({x, y, 1, 1})) return;
  Colour& pixel = pixels_[static_cast<size_t>(y) * width_ + x];
  for (size_t channel = 0; channel < pixel.size() && opacity < 1; ++channel)
    colour[channel] = static_cast<uint8_t>(std::lround(std::lerp(pixel[channel], colour[channel], opacity)));
  pixel = colour;
}

void Canvas::fill(const Box& box, Colour colour) {
  for (int y = box.top; y < box.bottom(); ++y) {
    for (int x = box.left; x < box.right(); ++x) blend(x, y, colour);
  }
}

void Canvas::frame(const Box& box, Colour colour) {
  for (const int y : {box.top - 1, box.bottom()}) fill({box.left - 1, y, box.width + 2, 1}, colour);
  for (const int x : {box.left - 1, box.right()}) fill({x, box.top, 1, box.height}, colour);
}

void Canvas::line(Point from, Point to, double thickness, Colour colour, double opacity) {
  const Point along{to.x - from.x, to.y - from.y};
  const double length_squared = along.x * along.x + along.y * along.y;
  if (!std::isfinite(length_squared)) return;
  const double reach = thickness / 2 + 0.5;
  const auto pixels = [reach](double a, double b, double first, double end) {
    return std::pair(static_cast<int>(std::clamp(std::min(a, b) - reach, first, end)),
                     static_cast<int>(std::clamp(std::max(a, b) + reach + 1, first, end)));
  };
  const auto [top, bottom] = pixels(from.y, to.y, clip_.top, clip_.bottom());
  for (int y = top; y < bottom; ++y) {
    const double down = y + 0.5 - from.y;
    // Only the part of the line within reach of this row counts.
    const auto x_at = [&](double rise, double if_level) {
      return from.x + along.x * (along.y == 0 ? if_level : std::clamp(rise / along.y, 0.0, 1.0));
    };
    const auto [left, right] =
        pixels(x_at(down - reach, 0), x_at(down + reach, 1), clip_.left, clip_.right());
    for (int x = left; x < right; ++x) {
      const double across = x + 0.5 - from.x;
      const double nearest =
          length_squared > 0 ? std::clamp((across * along.x + down * along.y) / length_squared, 0.0, 1.0) : 0;
      const Point away{across - nearest * along.x, down - nearest * along.y};
      blend(x, y, colour, opacity * std::min(1.0, reach - std::sqrt(away.x * away.x + away.y * away.y)));
    }
  }
}

void Canvas::text(std::string_view text, Point anchor, const Pen& pen) {
  const auto start = static_cast<float>(-std::round(pen.before * text_width(text, pen.size)));
  const auto baseline = static_cast<int>(std::lround(kDigitHeight * pen.size / 2));
  const auto x = static_cast<int>(std::lround(anchor.x));
  const auto y = static_cast<int>(std::lround(anchor.y));
  set_type(text, pen.size, [&](int letter, float scale, float left) {
    const float whole = std::floor(start + left);
    Box box{};
    unsigned char* const ink = stbtt_GetCodepointBitmapSubpixel(
        font(), scale, scale, start + left - whole, 0, letter, &box.width, &box.height, &box.left, &box.top);
    for (int i = 0; i < box.width * box.height; ++i) {
      const int along = static_cast<int>(whole) + box.left + i % box.width;
      const int down = baseline + box.top + i / box.width;
      blend(x + (pen.upright ? down : along), y + (pen.upright ? -along : down), pen.colour, ink[i] / 255.0);
    }
    stbtt_FreeBitmap(ink, nullptr);
  });
}

void Canvas::append(const Canvas& other) {
  Canvas both(std::max(width_, other.width_), height_ + other.height_);
  auto row = both.pixels_.begin();
  for (const Canvas* part : {&std::as_const(*this), &other}) {
    for (auto from = part->pixels_.begin(); from != part->pixels_.end();
         from += part->width_, row += both.width_)
      std::copy_n(from, part->width_, row);
  }
  *this = std::move(both);
}

void Canvas::write_png(const std::string& path, const std::string& shown) const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width();
  image.height = height();
  image.format = PNG_FORMAT_RGB;
  // Packing a large picture tightly takes longer than most runs.
  if (pixels_.size() > 1 << 20) image.flags = PNG_IMAGE_FLAG_FAST;
  if (png_image_write_to_file(&image, path.c_str(), 0, pixels_.data(), 0, nullptr) == 0)
    throw std::runtime_error("cannot write " + shown + ": " + image.message);
}

}  // namespace tools::plot
