// Saving a run and going on from it.
#include "ultrasound/scenarios.hpp"

#include <fstream>
#include <sstream>

namespace test {
namespace {

const std::vector<std::string> kOutputs{"p",        "p_rms", "ux_min",    "uy_non_staggered", "p_max_all",
                                        "p_points", "heat",  "intensity", "p_amplitude",      "p_final"};

/// A problem with a state of every kind. Its numbers are exact, so that its fingerprint is the same anywhere.
Solver every_kind(const Context& context) {
  static const std::vector<int> sensors{70, 5, 33, 70};
  static const std::vector<double> position{0.25, 0.5};
  static const std::vector<float> speed = [] {
    std::vector<float> values(120);
    for (size_t i = 0; i < values.size(); ++i) values[i] = 1500 + static_cast<float>(i % 7 * 10);
    return values;
  }();
  Solver solver = ultrasound(context);
  solver.set("Nx", 12)
      .set("Ny", 10)
      .set("dx", 0.125)
      .set("dt", 0x1p-16)
      .set("Nt", 60)
      .set("pml_x_size", 4)
      .set("pml_y_size", 3)
      .set("record_start", 2);
  solver.lend("c0", speed, {10, 12})
      .set("rho0", 1000)
      .set("BonA", 6)
      .set("alpha_coeff", 8)
      .set("alpha_power", 1.5)
      .lend("sensor_mask_index", sensors);
  solver.set("frequency", 2048)
      .set("element_pressure", 1e6)
      .set("steady_cycles", 1)
      .lend("element_position", position)
      .lend("sensor_position", position);
  for (const std::string& name : kOutputs) solver.request(name);
  return solver;
}

std::string saved(const Solver& solver) {
  std::ostringstream out;
  solver.save(out);
  return out.str();
}

Solver& restored(Solver& solver, const std::string& state) {
  std::istringstream in(state);
  return solver.restore(in);
}

void check_close(const Solver& solver, const Solver& reference) {
  for (const std::string& name : kOutputs) {
    INFO(name);
    // Float32 rounding, which differs between back ends.
    CHECK(relative_error(solver.read(name), reference.read(name)) < 2e-5);
  }
}

}  // namespace

TEST_CASE("a restored run gives the bits of one that never stopped") {
  const Context context(config());
  Solver whole = std::move(every_kind(context).run());
  for (const int steps : {0, 1, 17, 41, 60}) {
    const std::string state = saved(every_kind(context).prepare().advance(steps));
    Solver resumed = std::move(every_kind(context).prepare().advance(9));
    CHECK(restored(resumed, state).steps_left().begin == steps);
    resumed.run();
    for (const std::string& name : kOutputs) CHECK_MESSAGE(resumed.read(name) == whole.read(name), name);
  }
  for (const unsigned seed : {11, 13, 26, 93}) {
    const Scenario scenario = random_scenario(seed);
    Solver solver = configured(context, scenario);
    const std::string state = saved(solver.prepare().advance(5));
    const std::vector<float> expected = solver.run().read("p_final");
    CHECK(restored(solver, state).run().read("p_final") == expected);
  }
}

TEST_CASE("a state moves between devices, and between lengths of history") {
  const Context context(config());
  const Solver whole = std::move(every_kind(context).run());
  Solver elsewhere = std::move(every_kind(Context("cpu,cpu")).set("executor", "auto").prepare());
  check_close(restored(elsewhere, saved(every_kind(context).prepare().advance(40))).run(), whole);

  Solver longer = std::move(every_kind(context).prepare());
  restored(longer, saved(every_kind(context).set("record_history", 7).prepare().advance(40))).run();
  std::vector<float> rows(size_t{27} * 4);
  longer.read_rows("p", {31, 58}, rows.data());
  const std::vector<float> all = whole.read("p");
  CHECK(std::equal(rows.begin(), rows.end(), all.end() - std::ssize(rows)));
  expect_refusal({"row 30", "gone"}, [&] { longer.read_rows("p", {30, 31}, rows.data()); });
}

TEST_CASE("a state of format version 1 still opens") {
  const Context context(config());
  Solver solver = std::move(every_kind(context).prepare());
  std::ifstream file(KEEL_TEST_SOURCE "/tests/ultrasound/state-v1.bin");
  CHECK(solver.restore(file).steps_left().begin == 40);
  check_close(solver.run(), every_kind(context).run());
}

TEST_CASE("another problem's state changes nothing, and a damaged one is never used") {
  const Context context(config());
  const std::string state = saved(every_kind(context).prepare().advance(20));
  const auto refused = [&](Solver& other) {
    const std::vector<float> before = other.prepare().advance(5).read("p_final");
    expect_refusal({"another problem"}, [&] { restored(other, state); });
    CHECK(other.read("p_final") == before);
  };
  const std::vector<int> swapped{5, 70, 33, 70};
  refused(every_kind(context).set("rho0", 1000.001));
  refused(every_kind(context).set("pml_y_alpha", 2.5));
  refused(every_kind(context).lend("sensor_mask_index", swapped));
  refused(every_kind(context).request("p_min"));

  Solver solver = std::move(every_kind(context).prepare());
  expect_refusal({"not a state"}, [&] { restored(solver, std::string(100, 'x')); });
  std::string damaged = state;
  damaged[8] = 2;
  expect_refusal({"version 2"}, [&] { restored(solver, damaged); });
  expect_error(KEEL_ERROR_SOLVER, {"ends early"},
               [&] { restored(solver, state.substr(0, state.size() - 1)); });
  for (size_t at = 50; at < state.size(); at += 397) {
    damaged = state;
    damaged[at] ^= 4;
    expect_error(KEEL_ERROR_SOLVER, {"damaged"}, [&] { restored(solver, damaged); });
    expect_error(KEEL_ERROR_STATE, {"failed"}, [&] { solver.advance(1); });
  }
  CHECK(restored(solver, state).steps_left().begin == 20);
}

}  // namespace test
