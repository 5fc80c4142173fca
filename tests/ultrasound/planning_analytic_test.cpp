// Media by tissue, the default time step, and the planning outputs, against plane-wave theory.
#include "ultrasound/channel.hpp"

#include <map>

namespace test {
namespace {

constexpr double kAmplitude = 2e5;

/// One element across the whole channel, at point 5.25, playing a steady 1 MHz.
void radiate(Solver& solver, double pressure) {
  static const std::vector<double> position{5.25 * kSpacing, 1.5 * kSpacing};
  solver.lend("element_position", position)
      .set("element_width", kAcross * kSpacing)
      .set("frequency", 1e6)
      .set("element_pressure", pressure);
}

}  // namespace

TEST_CASE("an absorbed plane wave has the amplitude, phase, intensity and heat of theory") {
  const double alpha = 3 * 100 / (20 * std::numbers::log10e);
  // The second step does not divide a cycle.
  for (const auto& law : {std::pair{"stokes", 1e-8}, {"no_dispersion", 0.9876e-8}}) {
    INFO(std::string(law.first));
    Channel channel(160, law.second, 1600);
    Solver& solver = channel.solver.set("alpha_coeff", 3)
                         .set("absorption", law.first)
                         .set("alpha_power", law.first[0] == 's' ? 2 : 1);
    radiate(solver, kAmplitude);
    for (const char* name : {"p_amplitude", "p_phase", "intensity", "intensity_x", "intensity_y", "heat",
                             "peak_negative_pressure", "mechanical_index"})
      solver.request(name);
    // At 30 points per wavelength the default layer is thinner than a wave, and reflects a little of it.
    solver.set("pml_x_size", 60).set("record_start", 1400).prepare();
    expect_error(KEEL_ERROR_STATE, {"heat", "ended"}, [&] { solver.read("heat"); });
    solver.run();
    for (const int x : {40, 140}) {
      const double distance = (x - 5.25) * kSpacing;
      const double amplitude = kAmplitude * std::exp(-alpha * distance);
      const double intensity = amplitude * amplitude / (2 * kDensity * kSpeed);
      // Theory is to first order in alpha / k, which is 0.8% here.
      const auto close_to = [](double value) { return doctest::Approx(value).epsilon(0.008).scale(0); };
      CHECK(solver.read("p_amplitude")[x] == close_to(amplitude));
      CHECK(std::abs(std::remainder(solver.read("p_phase")[x] + pi / 2 + 2 * pi * 1e6 / kSpeed * distance,
                                    2 * pi)) < 0.03);
      CHECK(solver.read("intensity")[x] == close_to(intensity));
      CHECK(solver.read("intensity_x")[x] == close_to(intensity));
      CHECK(std::abs(solver.read("intensity_y")[x]) < 1e-4 * intensity);
      const double simulated = solver.read("p_amplitude")[x];
      CHECK(solver.read("heat")[x] ==
            doctest::Approx(alpha * simulated * simulated / (kDensity * kSpeed)).epsilon(1e-3));
      CHECK(solver.read("peak_negative_pressure")[x] == close_to(amplitude));
      CHECK(solver.read("mechanical_index")[x] == close_to(amplitude / 1e6));
    }
    CHECK(solver.read("points_per_wavelength")[0] == doctest::Approx(30));
  }
}

TEST_CASE("heat accounts for the intensity that is lost, in harmonics and in a burst too") {
  for (const bool burst : {false, true}) {
    CAPTURE(burst);
    Channel channel(300, 5e-9, 3400);
    Solver& solver =
        channel.solver.set("alpha_coeff", 3).set("alpha_power", 1.5).set("absorption", "no_dispersion");
    radiate(burst ? solver.set("cycles", 4) : solver.set("BonA", 6), 1e7);
    const std::vector<float> heat = solver.request("heat").request("intensity_x").run().read("heat");
    const std::vector<float> intensity = solver.read("intensity_x");
    double absorbed = 0;
    for (int x = 60; x < 240; ++x) absorbed += (heat[x] + heat[x + 1]) / 2 * kSpacing;
    // Lumping frequencies errs by about 1% here; counting the fundamental alone would miss over a quarter.
    CHECK(absorbed == doctest::Approx(intensity[60] - intensity[240]).epsilon(0.03));
  }
}

TEST_CASE("harmonic amplitudes follow Fubini's solution") {
  constexpr double amplitude = 5e6;
  constexpr double sigma =
      270 * kSpacing * 4 * 2 * pi * 1e6 * amplitude / (kDensity * kSpeed * kSpeed * kSpeed);
  Channel channel(300, 5e-9, 3400);
  radiate(channel.solver.set("BonA", 6).set("harmonics", 3).request("harmonic_amplitude"), amplitude);
  const std::vector<float> found = channel.solver.run().read("harmonic_amplitude");
  CHECK(channel.solver.shape("harmonic_amplitude") == Shape{kAcross, 300, 3});
  for (int n = 1; n <= 3; ++n) {
    // As in the test of the second harmonic; the third has only 10 points to a wavelength.
    CHECK(found[275 * 3 + n - 1] / amplitude ==
          doctest::Approx(2 * std::cyl_bessel_j(n, n * sigma) / (n * sigma)).epsilon(0.01 * n).scale(0));
  }
}

TEST_CASE("labels with a table give the bits of the same maps, and bone is stable by default") {
  const std::vector<int> names{7, 300, 2};
  const std::map<std::string, std::vector<float>> tables{{"c0", {1500, 2800, 2300}},
                                                         {"rho0", {1000, 1850, 1700}},
                                                         {"alpha_coeff", {0, 16, 32}},
                                                         {"BonA", {5, 6, 7}}};
  const Shape shape{12, 10, 22};
  std::vector<uint16_t> labels;
  std::vector<float> start;
  std::map<std::string, std::vector<float>> maps;
  for (int i = 0; i < 12 * 10 * 22; ++i) {
    const int tissue = i % 22 < 8 ? 0 : 1 + i * i / 7 % 2;
    labels.push_back(names[tissue]);
    start.push_back(i % 22 == 3 ? 1 : 0);
    for (const auto& [name, table] : tables) maps[name].push_back(table[tissue]);
  }
  const Context context(config());
  Solver solver = ultrasound(context);
  solver.set("Nx", 22)
      .set("Ny", 10)
      .set("Nz", 12)
      .set("dx", 2.5e-4)
      .set("Nt", 300)
      .set("absorption", "stokes")
      .lend("p0_source_input", start, shape);
  for (const char* name : {"pml_x_size", "pml_y_size", "pml_z_size"}) solver.set(name, 3);
  for (const auto& [name, map] : maps) solver.lend(name, map, shape);
  const std::vector<float> by_maps = solver.run().read("p_final");
  CHECK(peak(by_maps) < 1);
  for (const auto& [name, table] : tables) solver.lend(name, table);
  CHECK(solver.lend("labels", labels, shape).lend("tissue_label", names).run().read("p_final") == by_maps);

  // The usual rule, which ignores absorption, is not stable here.
  expect_error(KEEL_ERROR_SOLVER, {"unstable"}, [&] { solver.set("dt", 0.3 * 2.5e-4 / 2800).run(); });
  labels[2600] = 8;
  expect_refusal({"`labels` holds label 8", "missing"}, [&] { solver.prepare(); });
  expect_refusal({"`c0` has 2 values", "3"},
                 [&] { solver.lend("c0", keel::api::tensor_of(tables.at("c0").data(), {2})).prepare(); });
}

}  // namespace test
