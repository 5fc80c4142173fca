// Bowls and discs in water, against the Rayleigh integral over their surface.
#include "support/backend.hpp"

#include <complex>
#include <numbers>

namespace test {
namespace {

using std::numbers::pi;
constexpr double kWavenumber = 2 * pi * 500e3 / 1500;
constexpr double kCell = 0.5e-3;
constexpr double kDiameter = 14e-3;

/// For a unit drive, at a point `ahead` of the element's centre and `aside` of its axis. A radius of 0 is
/// flat.
double rayleigh(double radius, double ahead, double aside) {
  constexpr int rings = 40;
  constexpr int spokes = 60;
  const double length = radius > 0 ? radius * std::asin(kDiameter / 2 / radius) : kDiameter / 2;
  std::complex<double> sum;
  for (int ring = 0; ring < rings; ++ring) {
    const double s = (ring + 0.5) * length / rings;
    const double across = radius > 0 ? radius * std::sin(s / radius) : s;
    const double depth = radius > 0 ? radius * (1 - std::cos(s / radius)) : 0;
    for (int spoke = 0; spoke < spokes; ++spoke) {
      const double angle = pi * (spoke + 0.5) / spokes;
      const double distance =
          std::hypot(ahead - depth, aside - across * std::cos(angle), across * std::sin(angle));
      sum += std::polar(across * (2 * pi / spokes) * (length / rings) / distance, kWavenumber * distance);
    }
  }
  return kWavenumber / (2 * pi) * std::abs(sum);
}

/// The largest error, relative to the peak, over every seventh point that is clear of the element.
double error_of(const Shape& grid, const std::vector<double>& position, const std::vector<double>& normal,
                double radius) {
  const Context context(config());
  Solver solver = ultrasound(context);
  solver.set("Nx", grid[2])
      .set("Ny", grid[1])
      .set("Nz", grid[0])
      .set("dx", kCell)
      .set("c0", 1500)
      .set("rho0", 1000);
  solver.set("geometry", grid[0] == 1 ? "axisymmetric" : "cartesian")
      .set("frequency", 500e3)
      .set("duration", 32e-6)
      .set("element_pressure", 1);
  solver.lend("element_position", position)
      .lend("element_normal", normal)
      .set("element_shape", radius > 0 ? "bowl" : "disc");
  const std::vector<float> field = solver.set("element_width", kDiameter)
                                       .set("element_radius", radius)
                                       .request("p_amplitude")
                                       .run()
                                       .read("p_amplitude");
  std::vector<double> found;
  std::vector<double> expected;
  for (int64_t i = 0; i < std::ssize(field); i += 7) {
    const Shape index{i % grid[2], i / grid[2] % grid[1], i / grid[2] / grid[1]};
    double ahead = 0;
    double squared = 0;
    for (size_t c = 0; c < position.size(); ++c) {
      const double offset = static_cast<double>(index[c]) * kCell - position[c];
      ahead += offset * normal[c];
      squared += offset * offset;
    }
    if (ahead < 6e-3) continue;
    found.push_back(field[i]);
    expected.push_back(rayleigh(radius, ahead, std::sqrt(std::max(0.0, squared - ahead * ahead))));
  }
  return relative_error(found, expected);
}

}  // namespace

TEST_CASE("a bowl and a disc, off the grid and tilted, are within 2% of the Rayleigh integral") {
  for (const double radius : {16e-3, 0.0}) {
    CAPTURE(radius);
    CHECK(error_of({34, 34, 44}, {2.13e-3, 8.2e-3, 8.4e-3}, {0.96, 0.28, 0}, radius) < 0.02);
    CHECK(error_of({1, 24, 44}, {0.13e-3, 0}, {1, 0}, radius) < 0.02);
  }
}

}  // namespace test
