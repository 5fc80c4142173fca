// Plane waves along x, on a 2D grid that is periodic across.
#pragma once

#include "support/backend.hpp"

#include <array>
#include <complex>
#include <numbers>

namespace test {

using std::numbers::pi;
inline constexpr double kSpeed = 1500;
inline constexpr double kDensity = 1000;
inline constexpr double kSpacing = 5e-5;
inline constexpr int kAcross = 4;

class Channel {
 public:
  Channel(int length, double dt, int steps)
      : length_(length), dt_(dt), steps_(steps), solver(ultrasound(context_)) {
    solver.set("Nx", length)
        .set("Ny", kAcross)
        .set("pml_y_size", 0)
        .set("dx", kSpacing)
        .set("dt", dt)
        .set("Nt", steps);
    solver.set("c0", kSpeed).set("rho0", kDensity);
  }

  template <class Profile>
  void set_field(const std::string& name, Profile profile) {
    std::vector<double>& values = fields_.emplace_back();
    for (int i = 0; i < length_ * kAcross; ++i) values.push_back(profile(i % length_));
    solver.lend(name, values, {kAcross, length_});
  }

  /// A plane source at `x` that rises smoothly to a steady tone.
  void drive(const std::string& kind, int x, double frequency, double amplitude) {
    for (int y = 0; y < kAcross; ++y) source_.push_back(x + int64_t{length_} * y);
    for (int step = 0; step < steps_; ++step) {
      const double cycles = frequency * step * dt_;
      signal_.push_back(amplitude * std::pow(std::sin(pi / 2 * std::min(cycles / 4, 1.0)), 2) *
                        std::sin(2 * pi * cycles));
    }
    solver.lend(kind.substr(0, 1) + "_source_index", source_).lend(kind + "_source_input", signal_);
  }

  /// The complex amplitudes at two points, over the last `window` steps.
  std::array<std::complex<double>, 2> tone_at(int near, int far, double frequency, int window) {
    const std::vector<int> sensors{near, far};
    const std::vector<double> p = solver.lend("sensor_mask_index", sensors)
                                      .request("p")
                                      .set("record_start", steps_ - window)
                                      .run()
                                      .read<double>("p");
    std::array<std::complex<double>, 2> sums;
    for (int i = 0; i < 2 * window; ++i)
      sums[i % 2] += p[i] * std::polar(2.0 / window, -2 * pi * frequency * dt_ * (i - i % 2) / 2);
    return sums;
  }

 private:
  Context context_{config()};
  int length_;
  double dt_;
  int steps_;
  std::vector<std::vector<double>> fields_;
  std::vector<int64_t> source_;
  std::vector<double> signal_;

 public:
  Solver solver;
};

}  // namespace test
