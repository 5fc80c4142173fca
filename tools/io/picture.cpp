#include "io/picture.hpp"

#include "io/system.hpp"

#include <png.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tools {
namespace {

/// Black through violet and orange to pale yellow, rising steadily in lightness.
constexpr std::array<std::array<float, 3>, 6> kColours{
    {{0, 0, 8}, {60, 15, 105}, {145, 40, 105}, {220, 80, 60}, {250, 165, 20}, {252, 252, 170}}};

}  // namespace

void write_heat_map(const std::string& path, std::span<const float> values, int width, float top) {
  std::vector<png_byte> pixels;
  for (const float value : values) {
    const float level = std::clamp(value / top, 0.F, 1.F) * (kColours.size() - 1);
    const size_t below = std::min(static_cast<size_t>(level), kColours.size() - 2);
    for (size_t channel = 0; channel < 3; ++channel) {
      pixels.push_back(static_cast<png_byte>(std::lerp(kColours[below][channel], kColours[below + 1][channel],
                                                       level - static_cast<float>(below))));
    }
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = values.size() / width;
  image.format = PNG_FORMAT_RGB;
  StagedFile file(path);
  if (png_image_write_to_file(&image, file.path().c_str(), 0, pixels.data(), 0, nullptr) == 0) {
    throw std::runtime_error("cannot write " + path + ": " + image.message);
  }
  file.commit();
}

}  // namespace tools
