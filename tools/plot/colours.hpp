// The colour maps of every picture and page.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

namespace tools::plot {

/// Red, green and blue, in sRGB.
using Colour = std::array<uint8_t, 3>;
/// Evenly spaced stops, joined by straight lines.
using ColourMap = std::span<const Colour>;

/// Black through violet and orange to pale yellow, rising steadily in lightness. The hues follow Smith and
/// van der Walt's "inferno" (CC0).
inline constexpr std::array<Colour, 6> kSequential{
    {{0, 0, 8}, {60, 15, 105}, {145, 40, 105}, {220, 80, 60}, {250, 165, 20}, {252, 252, 170}}};

/// Blue through white to red, for signed values. On both sides, CIELAB lightness falls evenly from 97 to 24.
inline constexpr std::array<Colour, 9> kDiverging{{{13, 55, 118},
                                                   {15, 100, 182},
                                                   {78, 151, 216},
                                                   {158, 200, 234},
                                                   {246, 246, 246},
                                                   {237, 183, 160},
                                                   {216, 119, 96},
                                                   {179, 56, 54},
                                                   {118, 7, 33}}};

/// For NaN. It is in neither map.
inline constexpr Colour kNoValue{140, 150, 140};

/// `level` runs from 0 to 1, and is clamped.
inline Colour colour_at(ColourMap map, float level) {
  if (std::isnan(level)) return kNoValue;
  const float place = std::clamp(level, 0.F, 1.F) * static_cast<float>(map.size() - 1);
  const size_t below = std::min(static_cast<size_t>(place), map.size() - 2);
  Colour colour;
  for (size_t channel = 0; channel < colour.size(); ++channel) {
    const float from = map[below][channel];
    const float to = map[below + 1][channel];
    colour[channel] = static_cast<uint8_t>(std::lerp(from, to, place - static_cast<float>(below)));
  }
  return colour;
}

}  // namespace tools::plot
