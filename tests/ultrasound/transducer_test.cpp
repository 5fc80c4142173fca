// Arrays, transmits and receives.
#include "support/backend.hpp"

#include <numbers>

namespace test {
namespace {

using std::numbers::pi;
constexpr double kSpacing = 2e-4;

/// 16 elements along y, in 60 x 48 points of water.
struct Probe {
  Probe() {
    solver.set("Nx", 60)
        .set("Ny", 48)
        .set("dx", kSpacing)
        .set("Nt", 300)
        .set("c0", 1500)
        .set("rho0", 1000)
        .set("frequency", 1e6);
    solver.set("array", "linear")
        .set("array_elements", 16)
        .set("array_pitch", 5e-4)
        .lend("element_position", centre);
  }

  void expect(std::initializer_list<std::string> words) {
    expect_refusal(words, [&] { solver.prepare(); });
  }

  Context context{config()};
  Solver solver = ultrasound(context);
  std::vector<double> centre{1.1e-3, 4.7e-3};
  std::vector<double> focus{8e-3, 6e-3};
};

}  // namespace

TEST_CASE_FIXTURE(Probe, "arrays put their elements where geometry says") {
  std::vector<double> places = solver.prepare().read<double>("element_positions");
  CHECK(largest_difference(std::vector{places[0], places[1], places[31]},
                           std::vector{1.1e-3, 0.95e-3, 8.45e-3}) < 1e-12);

  places =
      solver.set("array", "curved").set("array_radius", 0.01).prepare().read<double>("element_positions");
  for (int e = 0; e < 16; ++e) {
    const double angle = (e - 7.5) * 0.05;
    CHECK(std::hypot(places[size_t{2} * e] - (1.1e-3 - 0.01 + 0.01 * std::cos(angle)),
                     places[size_t{2} * e + 1] - (4.7e-3 + 0.01 * std::sin(angle))) < 1e-12);
  }

  const std::vector<double> middle{2e-3, 4.7e-3, 1e-3};
  solver.set("Nz", 12)
      .set("array", "matrix")
      .set("array_radius", 0)
      .set("array_rows", 3)
      .set("array_row_pitch", 4e-4)
      .lend("element_position", middle)
      .prepare();
  places = solver.read<double>("element_positions");
  CHECK(solver.shape("element_positions") == Shape{48, 3});
  CHECK(largest_difference(std::vector(places.end() - 3, places.end()), std::vector{2e-3, 8.45e-3, 1.4e-3}) <
        1e-12);
}

TEST_CASE_FIXTURE(Probe, "a focus makes the waves arrive together, and moves with no new plan") {
  const std::vector<double> listeners{8e-3, 6e-3, 8e-3, 3e-3};
  const std::vector<float> speed(size_t{60} * 48, 1500);
  solver.lend("c0", speed, {48, 60}).set("cycles", 3).set("element_pressure", 1e4).lend("focus", focus);
  solver.lend("sensor_position", listeners, {2, 2}).request("p_points").prepare();
  const uint64_t allocations = context.devices()[0].allocations;
  for (const int target : {0, 1}) {
    focus[1] = listeners[2 * target + 1];
    const std::vector<float> heard = solver.lend("focus", focus).reset().run().read("p_points");
    const std::vector<double> delays = solver.read<double>("element_delays");
    const std::vector<double> places = solver.read<double>("element_positions");
    const auto arrival = [&](size_t e) {
      return delays[e] + std::hypot(focus[0] - places[2 * e], focus[1] - places[2 * e + 1]) / 1500;
    };
    for (size_t e = 1; e < 16; ++e) CHECK(std::abs(arrival(e) - arrival(0)) < 1e-13);
    CHECK(*std::min_element(delays.begin(), delays.end()) == 0);
    std::array<std::vector<float>, 2> channels;
    for (size_t i = 0; i < heard.size(); ++i) channels[i % 2].push_back(heard[i]);
    CHECK(peak(channels[target]) > 2e4);
    CHECK(peak(channels[target]) > 3 * peak(channels[1 - target]));
  }
  CHECK(context.devices()[0].allocations == allocations);
  CHECK(solver.real("focus_speed") == 1500);
}

TEST_CASE_FIXTURE(
    Probe, "a sampled signal, delayed and scaled, gives the field of the same burst computed exactly") {
  std::vector<double> delays(16);
  std::vector<double> gains(16);
  std::vector<double> signals(size_t{16} * 60);
  for (int e = 0; e < 16; ++e) {
    delays[e] = e * 1e-7 * 0.37;
    gains[e] = 1 - 0.1 * e;
    for (int n = 0; n < 60; ++n) {
      const double cycles = n / 10.0 - delays[e] * 1e6;
      signals[n * 16 + e] = cycles > 0 && cycles < 4 ? gains[e] * std::pow(std::sin(pi * cycles / 4), 2) *
                                                           std::sin(2 * pi * cycles)
                                                     : 0;
    }
  }
  const std::vector<double> direction{
      1, 0.37e-7 * 1500 / 5e-4 / std::sqrt(1 - std::pow(0.37e-7 * 1500 / 5e-4, 2))};
  solver.set("cycles", 4).set("element_pressure", 1).lend("element_apodisation", gains).request("p_elements");
  const std::vector<float> exact = solver.lend("element_delay", delays).run().read("p_elements");
  CHECK(relative_error(solver.set("element_delay", 0).lend("steering", direction).run().read("p_elements"),
                       exact) < 1e-5);

  for (const char* name : {"steering", "element_pressure"})
    keel::api::check(keel_solver_set_input(solver.get(), name, nullptr));
  solver.set("element_apodisation", 1).lend("element_signal", signals, {60, 16});
  expect({"signal_rate"});
  // The interpolation is flat to 0.5%.
  CHECK(relative_error(solver.set("signal_rate", 1e7).run().read("p_elements"), exact) < 5e-3);
}

TEST_CASE_FIXTURE(Probe, "receivers interpolate a field, and average it over an element") {
  const auto wave = [](double x, double y) { return std::cos(4000 * x + 3000 * y); };
  std::vector<double> start;
  for (int y = 0; y < 48; ++y) {
    for (int x = 0; x < 60; ++x) start.push_back(wave(x * kSpacing - 1e-3, y * kSpacing));
  }
  const std::vector<double> origin{-1e-3, 0};
  const std::vector<double> points{3.33e-3, 4.05e-3, 5e-3, 2e-3};
  centre = {4.03e-3, 4.7e-3};
  solver.set("array_elements", 4)
      .set("array_pitch", 1e-3)
      .set("element_width", 8e-4)
      .lend("origin", origin)
      .lend("p0_source_input", start, {48, 60});
  solver.lend("sensor_position", points, {2, 2})
      .request("p_points")
      .request("p_elements")
      .prepare()
      .advance(1);
  std::vector<double> means(4);
  for (int e = 0; e < 4; ++e) means[e] = wave(4.03e-3, 4.7e-3 + (e - 1.5) * 1e-3) * std::sin(1.2) / 1.2;
  CHECK(largest_difference(solver.read("p_elements"), means) < 5e-3);
  CHECK(largest_difference(solver.read("p_points"), std::vector{wave(3.33e-3, 4.05e-3), wave(5e-3, 2e-3)}) <
        5e-3);
}

TEST_CASE_FIXTURE(Probe,
                  "channel data streams through a small ring, transmit after transmit, in constant memory") {
  solver.set("Nt", 23).set("element_pressure", 1).lend("focus", focus).request("p_elements");
  const std::vector<float> whole = solver.run().read("p_elements");
  struct Listener {
    std::vector<float> ring = std::vector<float>(size_t{5} * 16);
    std::vector<float> heard;
  } listener;
  const Shape shape{5, 16};
  const keel_tensor ring = keel::api::tensor_of(listener.ring.data(), shape);
  const auto arrived = [](void* data, int64_t first, int64_t count) {
    auto& self = *static_cast<Listener*>(data);
    CHECK(first * 16 == std::ssize(self.heard));
    self.heard.insert(self.heard.end(), self.ring.begin() + first % 5 * 16,
                      self.ring.begin() + (first % 5 + count) * 16);
  };
  solver.set("record_history", 5).prepare();
  keel::api::check(keel_solver_stream_output(solver.get(), "p_elements", &ring, arrived, &listener));
  CHECK((solver.run(), listener.heard == whole));

  const keel_device_info before = context.devices()[0];
  for (int transmit = 0; transmit < 1000; ++transmit) {
    listener.heard.clear();
    solver.lend("focus", focus).reset().advance(1);
  }
  CHECK((solver.run(), listener.heard == whole));
  CHECK(context.devices()[0].allocations == before.allocations);
  CHECK(context.devices()[0].used_bytes == before.used_bytes);

  solver.set("element_delay", 1e-7).reset();
  expect_error(KEEL_ERROR_STATE, {"streaming", "p_elements"}, [&] { solver.run(); });
}

TEST_CASE_FIXTURE(Probe, "settings that describe another probe are refused") {
  solver.set("element_pressure", 1).set("element_width", 2 * solver.real("array_pitch"));
  expect({"overlap"});
  solver.set("element_width", solver.real("array_pitch")).set("element_radius", 0.02);
  expect({"`element_radius`", "flat"});
  solver.set("element_shape", "arc").prepare().set("array_radius", 0.04);
  expect({"`array_radius`", "linear"});
}

TEST_CASE("a signal that the grid cannot carry is refused without `frequency`") {
  const Context context(config());
  Solver solver = ultrasound(context);
  const std::vector<double> centre{4e-3, 4e-3};
  std::vector<float> tone(200);
  for (int i = 0; i < 200; ++i) tone[i] = std::sin(static_cast<float>(i) * std::numbers::pi_v<float> / 4);
  solver.set("Nx", 16).set("Ny", 16).set("dx", 5e-4).set("Nt", 9).set("c0", 1500).set("rho0", 1000);
  solver.lend("element_position", centre).lend("element_signal", tone).set("signal_rate", 8e6).prepare();
  expect_refusal({"`element_signal`", "1.5e+06 Hz"}, [&] { solver.set("signal_rate", 4e7).prepare(); });
}

TEST_CASE_FIXTURE(Probe, "bad transducers are refused by name") {
  solver.set("element_pressure", 1).set("array_elements", 20);
  expect({"entry 1 of `element_position`", "y = ", "outside the grid"});
  solver.set("array_elements", 4).set("pml", "inside").set("pml_x_size", 10).set("pml_y_size", 10);
  expect({"`element_position`", "x = 0.0011", "PML"});
  solver.set("pml", "outside").set("frequency", 4e6);
  expect({"`frequency` is 4e+06", "cannot carry", "1.88 points"});
  solver.set("frequency", 1e6).set("harmonics", 4).request("harmonic_phase");
  expect({"4 `harmonics`", "cannot carry"});
  solver.set("harmonics", 3).set("element_shape", "arc").set("element_radius", 1e-4);
  expect({"element 1 (arc)", "element_radius"});
  solver.set("element_shape", "disc").set("element_width", 20);
  expect({"element 1 (disc)", "metres"});
  const std::vector<double> three(3, 0);
  solver.set("element_width", 4e-4).set("element_radius", 0).lend("element_delay", three);
  expect({"`element_delay`", "4 elements"});
  solver.set("element_delay", 0).lend("focus", three);
  expect({"`focus` has shape (3)", "(2)"});
  solver.lend("focus", focus).set("cycles", 3);
  expect({"steady_cycles"});
}

}  // namespace test
