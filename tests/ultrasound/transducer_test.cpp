// Arrays, transmits and receives.
#include "support/backend.hpp"

#include <keel/steering.hpp>

#include <future>
#include <numbers>
#include <sstream>

namespace test {
namespace {

using keel::api::Steering;
using std::numbers::pi;
constexpr double kProbeSpacing = 2e-4;

/// 16 elements along y, in 60 x 48 points of water.
struct Probe {
  Probe() {
    solver.set("Nx", 60)
        .set("Ny", 48)
        .set("dx", kProbeSpacing)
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

void queue(Steering& steering, const std::string& name, const std::vector<double>& values, int64_t step) {
  steering.set(name, keel::api::tensor_of(values.data(), {std::ssize(values)}), step);
}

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
    for (int x = 0; x < 60; ++x) start.push_back(wave(x * kProbeSpacing - 1e-3, y * kProbeSpacing));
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
  solver.end_stream("p_elements").run();
  CHECK(listener.heard == whole);
}

TEST_CASE_FIXTURE(Probe, "a focus moved in mid-run settles to the field of a run that always had it") {
  const std::vector<double> other{8e-3, 3e-3};
  const auto at = [](const std::vector<float>& field, int y) { return field[size_t{60} * y + 40]; };
  solver.set("Nt", 800).set("element_pressure", 1e4).request("p_amplitude");
  const std::vector<float> stayed = solver.lend("focus", focus).run().read("p_amplitude");
  const std::vector<float> always = solver.lend("focus", other).reset().run().read("p_amplitude");
  Steering steering(solver.lend("focus", focus).reset());
  queue(steering, "focus", other, 300);
  const std::vector<float> moved = solver.run().read("p_amplitude");
  CHECK(at(stayed, 30) > 3 * at(stayed, 15));
  CHECK(at(moved, 15) > 3 * at(moved, 30));
  // Sound has had twice the time to cross the grid. In 2D a faint wake of the change remains.
  CHECK(relative_error(moved, always) < 2e-3);
}

TEST_CASE_FIXTURE(Probe, "a change of amplitude acts from its step on, and scales the field") {
  solver.set("Nt", 90).set("element_pressure", 1e4).lend("focus", focus);
  Steering steering(solver);
  const auto field_with = [&](const std::string& name, double usual, double value) {
    steering.set(name, value, 40);
    std::vector<float> field = solver.prepare().run().read("p_final");
    solver.set(name, usual);
    return field;
  };
  const std::vector<float> whole = solver.run().read("p_final");
  const std::vector<float> before = field_with("element_pressure", 1e4, 0);
  REQUIRE(relative_error(before, whole) > 0.5);
  std::vector<double> expected;
  for (size_t i = 0; i < whole.size(); ++i) expected.push_back(before[i] - 3.0 * (whole[i] - before[i]));
  // The medium is linear, so only rounding is left.
  CHECK(relative_error(field_with("element_pressure", 1e4, -3e4), expected) < 1e-5);
  CHECK(relative_error(field_with("element_apodisation", 1, -3), expected) < 1e-5);
  CHECK(relative_error(field_with("source_gain", 1, -3), expected) < 1e-5);
}

TEST_CASE("a gain from some step on is the same as a signal scaled from that sample on") {
  const Context context(config());
  const std::vector<int> points{100, 101, 150};
  for (const std::string name : {"p_source_input", "ux_source_input"}) {
    for (const char* mode : {"additive", "additive_no_correction", "dirichlet"}) {
      for (const int64_t columns : {1, 3}) {
        INFO(name, " ", std::string(mode), " ", columns);
        std::vector<double> signal(20 * columns);
        for (size_t i = 0; i < signal.size(); ++i) signal[i] = std::sin(0.3 * static_cast<double>(i));
        Solver solver = ultrasound(context);
        solver.set("Nx", 16)
            .set("Ny", 12)
            .set("dx", kProbeSpacing)
            .set("Nt", 24)
            .set("c0", 1500)
            .set("rho0", 1000);
        solver.lend(name.substr(0, 1) + "_source_index", points)
            .set(name.substr(0, 1) + "_source_mode", mode);
        Steering steering(solver.lend(name, signal, {20, columns}));
        // So large a gain would count as an instability, if the check did not follow it.
        steering.set("source_gain", 1e6, 9);
        const std::vector<float> steered = solver.run().read("p_final");
        for (size_t i = 9 * columns; i < signal.size(); ++i) signal[i] *= 1e6;
        CHECK(relative_error(steered, solver.set("source_gain", 1).run().read("p_final")) < 1e-5);
      }
    }
  }
}

TEST_CASE_FIXTURE(Probe, "a steered run replays to the same bits however it is advanced") {
  Probe second;
  for (Probe* probe : {static_cast<Probe*>(this), &second})
    probe->solver.set("Nt", 60).set("element_pressure", 1e4).request("p_elements").prepare();
  Steering steering(solver);
  solver.advance(7);
  queue(steering, "focus", focus, KEEL_NEXT_STEP);
  solver.advance(12);
  queue(steering, "element_apodisation", {1, 2, 3, 4, 5, 6, 7, 8, 8, 7, 6, 5, 4, 3, 2, 1}, KEEL_NEXT_STEP);
  steering.set("source_gain", 0.5, 33);
  steering.set("element_delay", 1e-7, 41);
  while (solver.steps_left().size() > 0) solver.advance(1);
  REQUIRE(steering.log().size() == 4);
  for (const keel_change& change : steering.log()) CHECK(change.refusal == nullptr);

  Steering replay(second.solver);
  replay.replay(steering.log());
  const std::vector<float> field = solver.read("p_final");
  CHECK(second.solver.run().read("p_final") == field);
  CHECK(second.solver.read("p_elements") == solver.read("p_elements"));
}

TEST_CASE_FIXTURE(Probe, "a snapshot of a running solver is a part of the field at its step") {
  solver.set("Nt", 40).set("element_pressure", 1e4).lend("focus", focus).request("p_elements");
  const std::vector<float> field = solver.prepare().advance(25).read("p_final");
  Steering steering(solver.reset());
  steering.step(25);
  std::future<void> run = std::async(std::launch::async, [&] { solver.run(); });
  while (steering.state().steps_done < 25 &&
         run.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout) {
  }
  const auto whole = steering.snapshot("p_final", {{0, 0}, {1, 1}, {48, 60}});
  const auto sample = steering.snapshot("p_final", {{1, 2}, {5, 3}, {10, 4}});
  steering.resume();
  run.get();
  CHECK(whole.step == 25);
  CHECK(whole.values == field);
  REQUIRE(peak(sample.values) > 0);
  for (size_t i = 0; i < 40; ++i) CHECK(sample.values[i] == field[(1 + i / 4 * 5) * 60 + 2 + i % 4 * 3]);
}

TEST_CASE_FIXTURE(Probe, "a refused change leaves the run as it was") {
  std::vector<double> signal(80);
  std::vector<double> shrill(80);
  for (int i = 0; i < 80; ++i) {
    signal[i] = std::sin(pi * i / 20);
    shrill[i] = i % 2 == 0 ? 1 : -1;
  }
  const std::vector<double> direction{1, 0.2};
  solver.unset("frequency").set("Nt", 50).lend("element_signal", signal).set("signal_rate", 4e7);
  const std::vector<float> untouched = solver.lend("steering", direction).run().read("p_final");
  Steering steering(solver.reset());
  queue(steering, "element_signal", shrill, 5);
  queue(steering, "steering", {0, 0}, 10);
  queue(steering, "steering", {1, 0, 0}, 10);
  queue(steering, "focus", focus, 15);
  queue(steering, "element_delay", {1e-7, 2e-7}, 20);
  queue(steering, "element_apodisation", {1, 2, 3}, 20);
  CHECK(solver.run().read("p_final") == untouched);
  REQUIRE(steering.log().size() == 6);
  for (const keel_change& change : steering.log())
    CHECK(std::string(change.refusal != nullptr ? change.refusal : "").find(change.name) !=
          std::string::npos);
  expect_refusal({"element_signal", "cannot carry"}, [&] { solver.lend("element_signal", shrill); });
  CHECK(solver.reset().run().read("p_final") == untouched);

  queue(steering, "focus", focus, 3);
  solver.unset("element_signal").unset("steering").run();
  REQUIRE(steering.log().back().refusal != nullptr);
  CHECK(std::string(steering.log().back().refusal).find("do not transmit") != std::string::npos);
}

TEST_CASE_FIXTURE(Probe, "a run that was steered to silence goes on from its saved state") {
  Steering steering(solver.set("Nt", 60).set("element_pressure", 1e4).prepare());
  steering.set("source_gain", 0.0, 30);
  std::stringstream saved;
  solver.advance(40).save(saved);
  const std::vector<float> field = solver.run().read("p_final");
  REQUIRE(peak(field) > 100);
  CHECK(solver.prepare().restore(saved).run().read("p_final") == field);
}

TEST_CASE_FIXTURE(Probe, "a lone element gives the field of an array in which the others are silent") {
  std::vector<double> gains(16);
  gains[0] = 2;
  solver.set("Nt", 60).set("element_pressure", 1e4).set("element_delay", 1e-7);
  const std::vector<float> among = solver.lend("element_apodisation", gains).run().read("p_final");
  centre[1] = 0.95e-3;
  solver.set("array_elements", 1).set("element_apodisation", 2);
  CHECK(relative_error(solver.run().read("p_final"), among) < 1e-5);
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
