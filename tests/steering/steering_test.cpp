// Steering and the efficiency report in the core, on the probe plugin. Each solver's suite steers its
// physics.
#include "support/backend.hpp"

#include <keel/steering.hpp>

#include <algorithm>
#include <future>
#include <numeric>
#include <random>
#include <thread>
#include <utility>

using namespace test;
using keel::api::Steering;
using keel::api::tensor_of;

namespace {

std::vector<double> counting(const Shape& shape) {
  std::vector<double> values(keel::api::element_count(shape));
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// Each step makes a row the sum of its two neighbours, in a ring.
struct Ring {
  explicit Ring(int64_t steps, Shape lengths = {12, 5, 7}) : shape(std::move(lengths)) {
    solver.set("operation", "ring").set("steps", steps).lend("values", values, shape).prepare();
  }

  Shape shape;
  std::vector<double> values = counting(shape);
  Context context{config()};
  Solver solver{context, "probe"};
};

std::future<keel_status> run_aside(Solver& solver) {
  return std::async(std::launch::async, keel_solver_run, solver.get());
}

template <class Condition>
keel_steering_state wait_until(const Steering& steering, Condition condition) {
  while (true) {
    if (const keel_steering_state state = steering.state(); condition(state)) return state;
    std::this_thread::yield();
  }
}

int64_t wait_for_pause(const Steering& steering) {
  return wait_until(steering, [](const auto& state) { return state.advancing && state.paused; }).steps_done;
}

TEST_CASE("a run pauses, steps and resumes from another thread, and ends as an unsteered one does") {
  Ring plain(40);
  plain.solver.run();
  Ring ring(40);
  Steering steering(ring.solver);
  steering.pause();
  auto running = run_aside(ring.solver);
  CHECK(wait_for_pause(steering) == 0);
  steering.step(3);
  steering.step(4);
  CHECK(wait_for_pause(steering) == 7);

  Ring seven(40);
  const auto snapshot = steering.snapshot<double>("values", {{0, 0, 0}, {1, 1, 1}, steering.shape("values")});
  CHECK(snapshot.step == 7);
  CHECK(snapshot.values == seven.solver.advance(7).read<double>("values"));

  steering.cancel();
  CHECK(running.get() == KEEL_CANCELLED);
  CHECK(steering.state().advancing == 0);
  running = run_aside(ring.solver);
  CHECK(wait_for_pause(steering) == 7);
  steering.resume();
  CHECK(running.get() == KEEL_OK);
  CHECK(ring.solver.read<double>("values") == plain.solver.read<double>("values"));
}

TEST_CASE("snapshots from several threads each show the step that they name") {
  constexpr int64_t steps = 300;
  Ring reference(steps);
  std::vector<double> corner;
  for (int64_t step = 0; step <= steps; ++step, reference.solver.advance(1))
    corner.push_back(reference.solver.read<double>("values").back());

  Ring ring(steps);
  Steering steering(ring.solver);
  const auto watch = [&] {
    bool right = true;
    for (int64_t step = 0; step < steps;) {
      const auto snapshot = steering.snapshot<double>("values", {{11, 4, 6}, {1, 1, 1}, {1, 1, 1}});
      step = snapshot.step;
      right = right && snapshot.values[0] == corner[step];
    }
    return right;
  };
  auto first = std::async(std::launch::async, watch);
  auto second = std::async(std::launch::async, watch);
  // The watchers also find the solver idle, and being read.
  while (ring.solver.steps_left().size() > 0) ring.solver.advance(7).read("values");
  CHECK(first.get());
  CHECK(second.get());
}

TEST_CASE("random windows hold the elements that they name, in either order of axes") {
  std::mt19937 random(5);
  for (const int32_t order : {KEEL_ORDER_C, KEEL_ORDER_FORTRAN}) {
    Ring ring(1);
    keel_solver_set_order(ring.solver.get(), order);
    Steering steering(ring.solver);
    for (int trial = 0; trial < 60; ++trial) {
      keel::api::Window window;
      for (const int64_t length : ring.shape) {
        const auto first = window.first.emplace_back(random() % length);
        const auto stride = window.stride.emplace_back(1 + random() % 6);
        window.shape.push_back(1 + static_cast<int64_t>(random() % ((length - 1 - first) / stride + 1)));
      }
      std::vector<float> expected;
      for (int64_t i = 0; i < keel::api::element_count(window.shape); ++i) {
        const auto along = [&](int axis, int64_t at) {
          return window.first[axis] + at * window.stride[axis];
        };
        const int64_t row = i / window.shape[2];
        expected.push_back(static_cast<float>(35 * along(0, row / window.shape[1]) +
                                              7 * along(1, row % window.shape[1]) +
                                              along(2, i % window.shape[2])));
      }
      if (order == KEEL_ORDER_FORTRAN) {
        for (Shape* list : {&window.first, &window.stride, &window.shape}) std::ranges::reverse(*list);
      }
      REQUIRE(steering.snapshot("values", window).values == expected);
    }
  }
}

TEST_CASE("changes are logged by step, refusals too, and a replay takes them at the same steps") {
  Ring ring(20);
  Steering steering(ring.solver);
  std::vector<double> twice = ring.values;
  for (double& value : twice) value *= 2;
  steering.set("values", tensor_of(twice.data(), ring.shape), 9);
  steering.set("values", tensor_of(twice.data(), {3}), 11);
  const std::vector<double> kept = std::exchange(twice, std::vector<double>(twice.size()));
  ring.solver.advance(4);
  steering.set("values", 0.1);
  CHECK(steering.state().queued == 3);
  const uint64_t before = ring.solver.fingerprint();
  ring.solver.run();
  CHECK(ring.solver.fingerprint() != before);

  const std::vector<keel_change> log = steering.log();
  REQUIRE(log.size() == 3);
  CHECK(log[0].step == 4);
  CHECK(std::string(log[0].text) == "0.1");
  CHECK(std::string(log[0].refusal).find("must keep its shape, (12, 5, 7)") != std::string::npos);
  CHECK(log[1].step == 9);
  CHECK(log[1].refusal == nullptr);
  CHECK(log[2].step == 11);
  CHECK(log[2].refusal != nullptr);
  // The probe takes new values at its next reset.
  CHECK(ring.solver.reset().read<double>("values") == kept);

  Ring again(20);
  Steering replay(again.solver);
  replay.replay(log);
  again.solver.run();
  CHECK(again.solver.fingerprint() == ring.solver.fingerprint());
  REQUIRE(replay.log().size() == 3);
  for (size_t i = 0; i < log.size(); ++i) CHECK(replay.log()[i].step == log[i].step);
}

TEST_CASE("wrong orders are refused, and name the cause") {
  Ring ring(5);
  Steering steering(ring.solver);
  expect_error(KEEL_ERROR_STATE, {"already"}, [&] { const Steering second(ring.solver); });
  expect_refusal({"`reach` cannot change", "values"}, [&] { steering.set("reach", 2); });
  expect_refusal({"did you mean `values`"}, [&] { steering.set("valeus", 2); });
  expect_refusal({"finite"}, [&] { steering.set("values", NAN); });
  expect_refusal({"step is -2"}, [&] { steering.set("values", 1, -2); });
  expect_refusal({"steps is -1"}, [&] { steering.step(-1); });
  expect_refusal({"as many axes"}, [&] { steering.snapshot("values", {{0}, {1}, {2}}); });
  expect_refusal({"length 12"}, [&] { steering.snapshot("values", {{2, 0, 0}, {5, 1, 1}, {3, 1, 1}}); });
  expect_refusal({"stride 0"}, [&] { steering.snapshot("values", {{0, 0, 0}, {1, 0, 1}, {1, 2, 1}}); });
  CHECK(steering.state().queued == 0);
}

TEST_CASE("the handle and its solver may end in either order") {
  auto ring = std::make_unique<Ring>(5);
  auto steering = std::make_unique<Steering>(ring->solver);
  steering->pause();
  auto running = run_aside(ring->solver);
  wait_for_pause(*steering);
  steering.reset();
  CHECK(running.get() == KEEL_OK);

  Steering late(ring->solver);
  ring.reset();
  CHECK(late.state().steps_done == 5);
  expect_error(KEEL_ERROR_STATE, {"destroyed"}, [&] { late.shape("values"); });
}

TEST_CASE("a cancel outlasts its handle only during a run") {
  Ring ring(5);
  Steering(ring.solver).cancel();
  auto steering = std::make_unique<Steering>(ring.solver.advance(1));
  ring.solver.on_progress([&](int64_t /*done*/, int64_t /*total*/) {
    if (steering) std::exchange(steering, nullptr)->cancel();
    return true;
  });
  CHECK(keel_solver_run(ring.solver.get()) == KEEL_CANCELLED);
  CHECK(ring.solver.steps_left().begin == 2);
  CHECK(ring.solver.run().steps_left().begin == 5);
}

TEST_CASE("settings can be withdrawn, and an output tells its type") {
  Ring ring(5);
  const uint64_t plain = ring.solver.fingerprint();
  CHECK(keel::same(ring.solver.type("values"), KEEL_FLOAT64));
  CHECK(ring.solver.set("reach", 2).request("gathered").prepare().fingerprint() != plain);
  CHECK(ring.solver.unset("reach").unset("gathered").prepare().fingerprint() == plain);
  expect_refusal({"`values` is required"}, [&] { ring.solver.unset("values").prepare(); });
}

TEST_CASE("the report counts a plugin's kernels and traffic, whether or not it declares them") {
  Ring ring(1500, {30, 100});
  expect_error(KEEL_ERROR_STATE, {"keel_solver_set_profiling"}, [&] { ring.solver.profile(); });
  const keel_device_info device = ring.context.devices()[0];
  const bool gpu = device.device.type == KEEL_DEVICE_CUDA;
  const bool alone = ring.context.devices().size() == 1;
  ring.solver.set_profiling(true).reset().run().read<double>("values");
  const keel::api::Profile profile = ring.solver.profile();
  CHECK(ring.context.devices()[0].peak_bytes == device.peak_bytes);

  const auto kernel = [&](const std::string& name) {
    const auto found = std::ranges::find(profile.kernels, name, &keel_kernel_profile::name);
    REQUIRE_MESSAGE(found != profile.kernels.end(), name);
    return *found;
  };
  CHECK(kernel("Smooth").calls == 1500);
  CHECK(kernel("Copy").calls == 1501);
  CHECK(kernel("Smooth").bytes == 0);
  CHECK(kernel("Smooth").roofline_share == 0);
  CHECK(kernel("fill").roofline_share ==
        doctest::Approx(kernel("fill").bytes / kernel("fill").seconds / profile.peak_bandwidth));
  CHECK(std::ranges::is_sorted(profile.kernels, std::greater(), &keel_kernel_profile::seconds));
  CHECK(std::min({profile.kernel_seconds, profile.peak_operations_32, profile.peak_operations_64}) > 0);
  CHECK(std::string(profile.limit).find("% of the time") != std::string::npos);
  // A row goes to each neighbour at each step.
  CHECK(profile.bytes_to_devices == (alone ? 0 : sizeof(double) * 1500 * 2 * 100));
  if (alone) {
    CHECK(kernel("fill").bytes == sizeof(double) * 32 * 100);
    CHECK(kernel("Smooth").useful_share == (gpu ? 3000.0 / 3072 : 1));
    CHECK(profile.bytes_to_host == (gpu ? sizeof(double) * 3000 : 0));
  }
  const double seconds = ring.solver.profile().seconds;
  CHECK(ring.solver.set_profiling(false).reset().run().profile().seconds == seconds);
  CHECK(ring.solver.set_profiling(true).profile().kernels.empty());
}

}  // namespace
