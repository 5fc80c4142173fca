#include "ultrasound/scenarios.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace test {
namespace {

constexpr std::array kModes{"additive", "dirichlet", "additive_no_correction"};

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  int whole(int least, int most) { return least + static_cast<int>(engine_() % (most - least + 1)); }
  bool coin() { return whole(0, 1) == 1; }
  /// Values that float32 holds exactly, so that both solvers get the same problem.
  double real(double least, double most) {
    return static_cast<float>(least + (most - least) * whole(0, 1 << 20) / (1 << 20));
  }

  Field field(int64_t count, double least, double most) {
    Field values(count);
    for (double& value : values) value = real(least, most);
    return values;
  }

  std::vector<int64_t> distinct(int count, int limit) {
    std::vector<int64_t> all(limit);
    std::iota(all.begin(), all.end(), 0);
    for (int i = 0; i < count; ++i) std::swap(all[i], all[whole(i, limit - 1)]);
    all.resize(count);
    return all;
  }

  Signal signal(int steps, size_t points, double amplitude) {
    const auto columns = static_cast<int64_t>(coin() ? points : 1);
    return {field(whole(3, steps + 3) * columns, -amplitude, amplitude), columns};
  }

 private:
  std::mt19937 engine_;
};

void add_medium(Scenario& s, Dice& dice, unsigned seed) {
  const auto map = [&](double least, double most) {
    return dice.field(dice.coin() ? s.points() : 1, least, most);
  };
  s.c0 = map(1400, 1600);
  s.rho0 = map(950, 1100);
  for (Field& staggered : s.rho0_staggered) staggered = dice.field(std::ssize(s.rho0), 950, 1100);
  if (dice.coin()) s.b_on_a = map(5, 10);
  if (seed / 2 % 4 == 0) return;
  s.absorption = std::array{"stokes", "power_law", "no_dispersion"}[seed / 2 % 4 - 1];
  s.alpha_power = s.absorption == "stokes"          ? 2
                  : s.absorption == "no_dispersion" ? 1
                                                    : std::array{0.9, 1.3, 2.0}[dice.whole(0, 2)];
  s.alpha_coeff = map(1, 3);
}

void add_sources(Scenario& s, Dice& dice, unsigned seed) {
  if (seed % 5 < 2) s.p0 = dice.field(s.points(), -2e6, 2e6);
  if (seed % 5 == 0) return;
  s.p_mode = kModes[seed % 3];
  s.p_points = dice.distinct(dice.whole(1, 9), s.points());
  s.p_signal = dice.signal(s.steps, s.p_points.size(), 0.5);
  if (seed % 5 == 1) return;
  s.u_mode = kModes[seed / 3 % 3];
  s.u_points = dice.distinct(dice.whole(2, 9), s.points());
  for (int a = 0; a < s.dimensions(); ++a) {
    if (a == 0 || dice.coin()) s.u_signal[a] = dice.signal(s.steps, s.u_points.size(), 1);
  }
  if (seed % 5 == 2) return;
  s.transducer_steps = dice.whole(2, s.steps);
  s.transducer = dice.field(s.transducer_steps + 6, -1, 1);
  for (size_t i = 0; i < s.u_points.size(); ++i) s.delays.push_back(dice.whole(0, 6));
}

}  // namespace

Scenario random_scenario(unsigned seed, std::array<int, 3> grid) {
  Dice dice(seed);
  Scenario s;
  s.n = grid[0] > 0     ? grid
        : seed % 2 == 0 ? std::array{dice.whole(4, 70), dice.whole(4, 60), 1}
                        : std::array{dice.whole(3, 26), dice.whole(2, 19), dice.whole(4, 18)};
  for (int a = 0; a < s.dimensions(); ++a) {
    s.spacing[a] = dice.real(0.9e-4, 1.3e-4);
    s.pml[a] = dice.whole(0, std::min(9, s.n[a] / 2));
  }
  s.c_ref = 1600;
  s.dt = dice.real(0.2, 0.45) * 0.9e-4 / s.c_ref;
  s.steps = 14;
  s.record_start = dice.whole(0, 2);
  add_medium(s, dice, seed);
  add_sources(s, dice, seed);
  for (int i = 0; i < 40; ++i) s.sensors.push_back(dice.whole(0, s.points() - 1));
  // Small grids aside, the wave reaches few random points in so few steps.
  s.sensors.insert(s.sensors.end(), s.p_points.begin(), s.p_points.end());
  return s;
}

Solver configured(const Context& context, const Scenario& s) {
  Solver solver = ultrasound(context);
  const auto map = [&](const std::string& name, const Field& values) {
    if (!values.empty())
      solver.lend(name, values, values.size() == 1 ? Shape{} : Shape{s.n[2], s.n[1], s.n[0]});
  };
  const auto signal = [&](const std::string& name, const Signal& given) {
    if (!given.values.empty())
      solver.lend(name, given.values, {std::ssize(given.values) / given.columns, given.columns});
  };
  solver.set("Nt", s.steps)
      .set("dt", s.dt)
      .set("c_ref", s.c_ref)
      .set("pml", "inside")
      .set("source_units", "scaled");
  solver.set("absorption", s.absorption)
      .set("alpha_power", s.alpha_power)
      .set("record_start", s.record_start);
  solver.set("p_source_mode", s.p_mode).set("u_source_mode", s.u_mode).lend("sensor_mask_index", s.sensors);
  for (int a = 0; a < s.dimensions(); ++a) {
    const std::string axis(1, "xyz"[a]);
    solver.set("N" + axis, s.n[a])
        .set("d" + axis, s.spacing[a])
        .set("pml_" + axis + "_size", s.pml[a])
        .set("pml_" + axis + "_alpha", s.pml_alpha);
    map("rho0_sg" + axis, s.rho0_staggered[a]);
    signal("u" + axis + "_source_input", s.u_signal[a]);
  }
  map("c0", s.c0);
  map("rho0", s.rho0);
  map("BonA", s.b_on_a);
  map("alpha_coeff", s.alpha_coeff);
  map("p0_source_input", s.p0);
  signal("p_source_input", s.p_signal);
  if (!s.p_points.empty()) solver.lend("p_source_index", s.p_points);
  if (!s.u_points.empty()) solver.lend("u_source_index", s.u_points);
  if (!s.delays.empty())
    solver.lend("delay_mask", s.delays)
        .lend("transducer_source_input", s.transducer)
        .set("transducer_steps", s.transducer_steps);
  return solver;
}

}  // namespace test
