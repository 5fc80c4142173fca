// A folder in which tests run `keel view`, and a way to read values back from its pictures.
#pragma once

#include "fem/folder.hpp"
#include "io/npy.hpp"
#include "plot/canvas.hpp"

#include <png.h>

namespace test {

namespace plot = tools::plot;

/// Knows only the pixels. Places are fractions of the plot, from its bottom left corner.
class Shot {
 public:
  explicit Shot(const std::string& path) {
    png_image image{};
    image.version = PNG_IMAGE_VERSION;
    REQUIRE(png_image_begin_read_from_file(&image, path.c_str()) != 0);
    image.format = PNG_FORMAT_RGB;
    width_ = static_cast<int>(image.width);
    pixels_.resize(size_t{image.width} * image.height);
    REQUIRE(png_image_finish_read(&image, nullptr, pixels_.data(), 0, nullptr) != 0);
    // The first long line of ink is the top of the frame.
    const auto corner = std::search_n(pixels_.begin(), pixels_.end(), 30, plot::kInk) - pixels_.begin();
    REQUIRE(corner < std::ssize(pixels_));
    area = box_within(static_cast<int>(corner % width_), static_cast<int>(corner / width_));
  }

  plot::Box area{};

  plot::Colour pixel(int x, int y) const { return pixels_.at(static_cast<size_t>(y) * width_ + x); }
  plot::Colour colour(double x, double y) const {
    return pixel(area.left + static_cast<int>(x * area.width),
                 area.bottom() - 1 - static_cast<int>(y * area.height));
  }

  /// The box whose frame has this top left corner.
  plot::Box box_within(int x, int y) const {
    plot::Box box{x + 1, y + 1, -1, -1};
    while (pixel(box.right() + 1, y) == plot::kInk) ++box.width;
    while (pixel(x, box.bottom() + 1) == plot::kInk) ++box.height;
    return box;
  }

  plot::Box bar() const {
    int x = area.right() + 1;
    int y = area.top;
    while (pixel(x, y) != plot::kInk) ++x;
    while (pixel(x, y - 1) == plot::kInk) --y;
    return box_within(x, y);
  }

  /// How far up the colour bar a place's colour is.
  double level(double x, double y) const {
    const plot::Box box = bar();
    const auto distance = [&, wanted = colour(x, y)](int row) {
      const plot::Colour shown = pixel(box.left + 1, box.bottom() - 1 - row);
      return std::abs(shown[0] - wanted[0]) + std::abs(shown[1] - wanted[1]) + std::abs(shown[2] - wanted[2]);
    };
    int best = 0;
    for (int row = 1; row < box.height; ++row) best = distance(row) < distance(best) ? row : best;
    REQUIRE_MESSAGE(distance(best) < 12, "the colour is not on the bar");
    return (best + 0.5) / box.height;
  }

  /// How far up the colour bar its ticks are, rising.
  std::vector<double> bar_ticks() const {
    const plot::Box box = bar();
    std::vector<double> levels;
    for (int row = 0; row < box.height; ++row) {
      if (pixel(box.right() + 2, box.bottom() - 1 - row) == plot::kInk)
        levels.push_back((row + 0.5) / box.height);
    }
    return levels;
  }

  /// The bounds of the plot's pixels of one colour.
  std::pair<plot::Point, plot::Point> extent_of(plot::Colour wanted) const {
    plot::Point low{1, 1};
    plot::Point high{0, 0};
    for (int i = 0; i < area.width * area.height; ++i) {
      const auto [row, column] = std::div(i, area.width);
      const plot::Point place{(column + 0.5) / area.width, (row + 0.5) / area.height};
      if (colour(place.x, place.y) != wanted) continue;
      low = {std::min(low.x, place.x), std::min(low.y, place.y)};
      high = {std::max(high.x, place.x), std::max(high.y, place.y)};
    }
    return {low, high};
  }

 private:
  int width_;
  std::vector<plot::Colour> pixels_;
};

/// Within a hundredth of the plot or the colour bar: a few of its pixels, or of the map's 8-bit steps.
inline doctest::Approx about(double fraction) { return doctest::Approx(fraction).epsilon(0.007).scale(1); }

class Studio {
 public:
  std::string path(const std::string& name) const { return folder_ / name; }

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(path(name), std::ios::binary) << bytes;
    return path(name);
  }

  template <class T>
  std::string write_npy(const std::string& name, const std::vector<T>& values, const Shape& shape) const {
    return write(name,
                 tools::npy_header(keel::dtype_of<T>(), shape) +
                     std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  }

  int keel(Words words) const {
    words.insert(words.begin(), KEEL_TEST_BIN "/keel");
    return tools::run_program(words, path("log"));
  }

  std::string log() const { return file_text(path("log")); }

  void check_said(const Words& words) const {
    for (const std::string& word : words)
      CHECK_MESSAGE(log().find(word) != std::string::npos, word, " in ", log());
  }

  Shot draw(const Words& flags, const Words& said = {}) const {
    REQUIRE_MESSAGE(view(flags) == 0, log());
    check_said(said);
    return Shot(path("out.png"));
  }

  /// Also checks that an earlier picture stays.
  void expect_refusal(const Words& flags, const Words& said) const {
    write("out.png", "earlier");
    CHECK_MESSAGE(view(flags) == 1, log());
    check_said(said);
    CHECK(file_text(path("out.png")) == "earlier");
  }

 private:
  int view(Words words) const {
    words.insert(words.begin(), {"view", "-o", path("out.png"), "--size", "400"});
    return keel(words);
  }

  tools::ScratchDirectory folder_;
};

}  // namespace test
