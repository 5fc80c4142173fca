// The sample plugins, against closed forms.
#include "support/backend.hpp"

#include <keel/steering.hpp>

#include <numbers>

namespace {

using namespace test;

/// cos(1 x) cos(3 y) + cos(3 x) cos(1 y), in half waves. It is symmetric in all three edges, and so an
/// eigenvector of the five-point step.
struct Mode {
  int side;

  double wave(int number, double x) const { return std::cos(std::numbers::pi * number * x / side); }
  double decay(double rate) const { return 1 - rate * (4 - 2 * wave(1, 1) - 2 * wave(3, 1)); }

  std::vector<double> times(double amplitude) const {
    std::vector<double> values;
    for (int y = 0; y < side; ++y) {
      for (int x = 0; x <= y; ++x)
        values.push_back(1 + amplitude *
                                 (wave(1, x + 0.5) * wave(3, y + 0.5) + wave(3, x + 0.5) * wave(1, y + 0.5)));
    }
    return values;
  }
};

/// Each of 40 steps rounds values below 3 in single precision, by about 2e-7.
constexpr double kTolerance = 1e-5;

}  // namespace

TEST_CASE("a mode of the plate decays at its exact rate") {
  const Context context(config());
  // From fewer cells than devices, through halos wider than a part, to several tiles for each.
  for (const int side : {1, 2, 3, 7, 40, 301}) {
    CAPTURE(side);
    const Mode mode{side};
    const std::vector<double> start = mode.times(1);
    Solver plate(context, "plate");
    plate.set("side", side).set("steps", 40).set("rate", 0.25).lend("start", start);
    const uint64_t before = context.devices()[0].used_bytes;
    const uint64_t estimate = plate.estimate();
    plate.prepare();
    CHECK(context.devices()[0].used_bytes - before == estimate);
    CHECK(largest_difference(plate.run().read("temperature"), mode.times(std::pow(mode.decay(0.25), 40))) <
          kTolerance);
    CHECK(largest_difference(plate.reset().read("temperature"), start) < kTolerance);
  }
}

TEST_CASE("the plate's rate can be steered, and its kernel declares its cost") {
  const Context context(config());
  const Mode mode{30};
  const std::vector<double> start = mode.times(1);
  Solver plate(context, "plate");
  plate.set("side", 30).set("steps", 40).lend("start", start).prepare().set_profiling(true);
  keel::api::Steering steering(plate);
  steering.set("rate", 0.05, 10);
  const double amplitude = std::pow(mode.decay(0.2), 10) * std::pow(mode.decay(0.05), 30);
  CHECK(largest_difference(plate.run().read("temperature"), mode.times(amplitude)) < kTolerance);

  double bytes = 0;
  for (int device = 0; device < std::ssize(context.devices()); ++device) {
    for (const keel_kernel_profile& kernel : plate.profile(device).kernels)
      bytes += std::string_view(kernel.name) == "conduct" ? kernel.bytes : 0;
  }
  CHECK(bytes == start.size() * 40 * 8);
}

TEST_CASE("the plate has a start of its own, and refuses one of another size") {
  const Context context(config());
  Solver plate(context, "plate");
  CHECK(plate.set("side", 4).prepare().read("temperature") ==
        std::vector<float>{1, 1, 1, 0, 0, 0, 0, 0, 0, 0});
  const std::vector<float> square(16);
  expect_refusal({"`start`", "(16)", "(10)"}, [&] { plate.lend("start", square).prepare(); });
}

TEST_CASE("the logistic map finds its fixed points" *
          doctest::skip(devices().find("cuda") != std::string::npos)) {
  const Context context(config());
  Solver map(context, "logistic");
  map.set("count", 8).set("steps", 200).run();
  // 1 - 1 / r attracts for r between 1 and 3, and 0 below. With r = 4, the start lands on 3 / 4 exactly.
  const std::vector<double> x = map.read<double>("x");
  CHECK(largest_difference(std::vector{x[0], x[2], x[3], x[4], x[7]},
                           std::vector{0., 1. / 3, 0.5, 0.6, 0.75}) < 1e-14);
  std::vector<double> middle(3);
  map.read_rows("x", {3, 6}, middle.data());
  CHECK(middle == std::vector(x.begin() + 3, x.begin() + 6));
}
