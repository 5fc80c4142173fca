// Results that acoustics gives in closed form.
#include "ultrasound/channel.hpp"

namespace test {
namespace {

double pulse(double x) { return std::exp(-x * x / 32); }

}  // namespace

TEST_CASE("a pulse travels at the speed of sound, exactly, at any time step") {
  for (const double cfl : {0.25, 2.5}) {
    const auto steps = static_cast<int>(60 / cfl) + 1;
    Channel channel(200, cfl * kSpacing / kSpeed, steps);
    channel.set_field("p0_source_input", [](int x) { return pulse(x - 100); });
    const std::vector<float> p = channel.solver.set("pml_x_size", 0).run().read("p_final");
    std::vector<double> d_alembert(p.size());
    for (int i = 0; i < std::ssize(p); ++i) d_alembert[i] = (pulse(i % 200 - 40) + pulse(i % 200 - 160)) / 2;
    // The k-space correction makes a uniform medium exact, so only rounding is left.
    CHECK(relative_error(p, d_alembert) < 3e-5);
  }
}

TEST_CASE("sources in physical units give plane waves of their amplitude") {
  for (const std::string kind : {"p", "ux"}) {
    for (const std::string mode : {"additive", "additive_no_correction", "dirichlet"}) {
      INFO(kind, " ", mode);
      Channel channel(120, 1e-8, 900);
      channel.drive(kind, 10, 1e6, kind == "p" ? 1e3 : 1e3 / (kDensity * kSpeed));
      channel.solver.set(kind.substr(0, 1) + "_source_mode", mode);
      // Only the corrected source is exact; the others err at second order in the step and the spacing.
      CHECK(std::abs(channel.tone_at(60, 100, 1e6, 200)[1]) ==
            doctest::Approx(1e3).epsilon(mode == "additive" ? 3e-4 : 2e-2));
    }
  }
}

TEST_CASE("absorption follows its power law, with the dispersion that causality demands") {
  constexpr double coefficient = 2;
  constexpr double dt = 2.5e-9;
  constexpr double distance = 200 * kSpacing;
  for (const auto& law :
       {std::pair{"power_law", 1.5}, {"power_law", 0.9}, {"no_dispersion", 1.0}, {"stokes", 2.0}}) {
    const std::string kind = law.first;
    const double y = law.second;
    for (const double megahertz : {1.0, 2.0}) {
      INFO(kind, ", y = ", y, ", ", megahertz, " MHz");
      Channel channel(300, dt, 6800);
      channel.solver.set("alpha_coeff", coefficient).set("alpha_power", y).set("absorption", kind);
      channel.drive("p", 5, megahertz * 1e6, 1);
      const auto [near, far] = channel.tone_at(50, 250, megahertz * 1e6, 800);
      const double alpha = coefficient * std::pow(megahertz, y) * 100 / (20 * std::numbers::log10e);
      const double k = 2 * pi * megahertz * 1e6 / kSpeed;
      const double dispersion = kind == "power_law" ? alpha * std::tan(pi * y / 2) : 0;
      // The law holds to first order in the relative change of the wavenumber, which is also how far it can
      // be off.
      const double slack = 0.01 + 3 * std::abs(dispersion) / k;
      CHECK(std::abs(std::log(std::abs(near / far)) / distance - alpha) < slack * alpha);
      const double phase_error = std::arg(near / far * std::polar(1.0, -(k + dispersion) * distance));
      // Loss itself shifts the wavenumber: at second order, and because its term lags by half a step.
      const double shift = alpha * (2 * alpha / k + pi * megahertz * 1e6 * dt);
      CHECK(std::abs(phase_error) < (slack * std::abs(dispersion) + shift) * distance);
    }
  }
}

TEST_CASE("the second harmonic grows as Fubini's solution says") {
  constexpr double amplitude = 5e6;
  constexpr double b_on_a = 6;
  constexpr double shock_distance =
      kDensity * kSpeed * kSpeed * kSpeed / ((1 + b_on_a / 2) * 2 * pi * 1e6 * amplitude);
  Channel channel(300, 5e-9, 3400);
  channel.solver.set("BonA", b_on_a);
  channel.drive("p", 5, 1e6, amplitude);
  const auto second = channel.tone_at(155, 275, 2e6, 400);
  for (const int i : {0, 1}) {
    const double sigma = (i == 0 ? 150 : 270) * kSpacing / shock_distance;
    // The source's own nonlinearity adds a harmonic of the order of the Mach number, 2e-3, to one of 0.13 or
    // more.
    CHECK(std::abs(second[i]) / amplitude ==
          doctest::Approx(std::cyl_bessel_j(2, 2 * sigma) / sigma).epsilon(0.02).scale(0));
  }
}

TEST_CASE("an interface reflects and transmits by its impedances") {
  constexpr double speed = 2000;
  constexpr double density = 1300;
  constexpr double reflection = (density * speed - kDensity * kSpeed) / (density * speed + kDensity * kSpeed);
  Channel channel(400, 0.2 * kSpacing / speed, 1100);
  channel.set_field("c0", [](int x) { return x < 200 ? kSpeed : speed; });
  channel.set_field("rho0", [](int x) { return x < 200 ? kDensity : density; });
  channel.set_field("p0_source_input", [](int x) { return 2 * pulse((x - 100) / 3.0); });
  const std::vector<float> p = channel.solver.run().read("p_final");
  // A step between two points is sharp to second order in the spacing over the pulse's width of 12 points.
  CHECK(*std::max_element(p.begin() + 60, p.begin() + 200) ==
        doctest::Approx(reflection).epsilon(0.01).scale(0));
  CHECK(*std::max_element(p.begin() + 200, p.begin() + 400) ==
        doctest::Approx(1 + reflection).epsilon(0.01).scale(0));
}

TEST_CASE("an axisymmetric ball of pressure spreads as the spherical solution says") {
  constexpr int nx = 90;
  constexpr int ny = 45;
  constexpr double travelled = 30;
  const auto radius = [](int i) { return std::hypot(i % nx - 44, std::div(i, nx).quot) + 1e-6; };
  std::vector<double> ball;
  std::vector<double> expected;
  for (int i = 0; i < nx * ny; ++i) {
    const double r = radius(i);
    ball.push_back(pulse(r));
    expected.push_back(((r - travelled) * pulse(r - travelled) + (r + travelled) * pulse(r + travelled)) /
                       (2 * r));
  }
  const Context context(config());
  Solver solver = ultrasound(context);
  solver.set("geometry", "axisymmetric")
      .set("Nx", nx)
      .set("Ny", ny)
      .set("dx", kSpacing)
      .set("c0", kSpeed)
      .set("rho0", kDensity);
  solver.set("dt", 0.1 * kSpacing / kSpeed)
      .set("duration", travelled * kSpacing / kSpeed)
      .lend("p0_source_input", ball, {ny, nx})
      .run();
  // The k-space correction is not exact for the term in 1 / r, which leaves an error of second order in the
  // step.
  CHECK(relative_error(solver.read("p_final"), expected) < 1e-3);
}

TEST_CASE("the default layer leaves little of a 3D pulse behind") {
  constexpr int n = 28;
  std::vector<float> ball;
  for (int i = 0; i < n * n * n; ++i) {
    const auto [z, in_plane] = std::div(i, n * n);
    const auto [y, x] = std::div(in_plane, n);
    ball.push_back(static_cast<float>(pulse(2 * std::hypot(x - 13, y - 14, z - 12))));
  }
  const Context context(config());
  Solver solver = ultrasound(context);
  solver.set("Nx", n)
      .set("Ny", n)
      .set("Nz", n)
      .set("dx", kSpacing)
      .set("Nt", 200)
      .set("record_start", 130)
      .set("c0", kSpeed)
      .set("rho0", kDensity);
  solver.lend("p0_source_input", ball, {n, n, n}).request("p_max_all").run();
  // In three dimensions a pulse has no wake, so whatever remains came back from the layer.
  CHECK(peak(solver.read("p_max_all")) < 1e-4);
  CHECK(peak(solver.set("pml_x_size", 0).run().read("p_max_all")) > 1e-2);
}

}  // namespace test
