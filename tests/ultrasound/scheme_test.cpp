// The solver against the float64 reference, on random problems.
#include "ultrasound/scenarios.hpp"

namespace test {
namespace {

/// Float32 rounding gives about 2e-6 over these few steps; leaving out any term gives more than 1e-3.
constexpr double kTolerance = 2e-5;

void check_against_reference(const Scenario& scenario, unsigned seed) {
  CAPTURE(seed);
  INFO("grid ", scenario.n[0], " x ", scenario.n[1], " x ", scenario.n[2]);
  const std::map<std::string, Field> expected = simulate(scenario);
  const Context context(config(seed + 1));
  Solver solver = configured(context, scenario);
  for (const auto& output : expected) solver.request(output.first);
  solver.run();
  for (const auto& output : expected) {
    const std::string& name = output.first;
    CAPTURE(name);
    // The errors of a transform follow the largest value in the field, wherever that is.
    const std::string variable = name[0] == 'p' ? "p" : "ux";
    const double scale = std::max({peak(expected.at(variable + "_max_all")),
                                   peak(expected.at(variable + "_min_all")), peak(output.second)});
    CHECK(largest_difference(solver.read(name), output.second) <= kTolerance * scale);
  }
}

}  // namespace

TEST_CASE("random problems agree with the float64 reference") {
  const auto count = static_cast<unsigned>(std::atoi(setting("KEEL_TEST_PROBLEMS", "30")));
  for (unsigned seed = 0; seed < count; ++seed) check_against_reference(random_scenario(seed), seed);
}

TEST_CASE("long, thin and degenerate grids agree with the float64 reference") {
  unsigned seed = 100;
  for (const std::array<int, 3> grid :
       {std::array{1, 40, 1}, {12, 1, 9}, {429, 6, 1}, {5, 514, 1}, {4, 448, 4}}) {
    check_against_reference(random_scenario(seed, grid), seed);
    seed += 3;
  }
}

}  // namespace test
