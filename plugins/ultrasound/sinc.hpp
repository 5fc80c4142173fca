// Band-limited interpolation, in space and in time.
#pragma once

#include <keel/kernel.hpp>

#include <cmath>
#include <numbers>
#include <vector>

namespace ultrasound {

/// A sinc under a Kaiser window, read from a table. It is flat to 0.5% up to three quarters of the Nyquist
/// frequency (2.7 points a wavelength), and exact on the samples themselves.
struct Sinc {
  static constexpr int kRadius = 6;
  static constexpr int kSteps = 512;
  const float* table;

  static std::vector<float> make_table() {
    constexpr double beta = 4.6;
    // std::cyl_bessel_i writes the global signgam, and so races between contexts.
    const auto bessel_i0 = [](double x) {
      double sum = 1;
      double term = 1;
      for (int k = 1; k < 24; ++k) sum += term *= x * x / (4 * k * k);
      return sum;
    };
    std::vector<float> values(kRadius * kSteps + 2);
    for (int i = 1; i < kRadius * kSteps; ++i) {
      const double x = static_cast<double>(i) / kSteps;
      const double window = bessel_i0(beta * std::sqrt(1 - x * x / (kRadius * kRadius))) / bessel_i0(beta);
      values[i] = i % kSteps == 0
                      ? 0
                      : static_cast<float>(window * std::sin(std::numbers::pi * x) / (std::numbers::pi * x));
    }
    values[0] = 1;
    return values;
  }

  /// The weights of the 2 kRadius samples around `position`. Returns the number of the first.
  KEEL_INLINE keel::Index weights(double position, float (&taps)[2 * kRadius]) const {
    const double below = floor(position);
    float sum = 0;
    for (int j = 0; j < 2 * kRadius; ++j) {
      const auto x = static_cast<float>(fabs(position - below + (kRadius - 1 - j)) * kSteps);
      const auto i = static_cast<int>(x);
      sum += taps[j] = table[i] + (table[i + 1] - table[i]) * (x - static_cast<float>(i));
    }
    for (float& tap : taps) tap /= sum;
    return static_cast<keel::Index>(below) - (kRadius - 1);
  }
};

}  // namespace ultrasound
