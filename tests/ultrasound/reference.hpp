// The k-space scheme as its papers state it, in float64, with direct DFTs and a separate density for each
// direction. It shares no code with the plugin.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace test {

using Field = std::vector<double>;

struct Signal {
  /// (samples, columns), already scaled; empty for no source.
  Field values;
  int64_t columns = 1;
};

/// Arrays are indexed x, y, z. A map of one element is uniform, and an empty one is absent.
struct Scenario {
  std::array<int, 3> n{1, 1, 1};
  std::array<double, 3> spacing{};
  std::array<int, 3> pml{};
  double pml_alpha = 2;
  double dt = 0;
  double c_ref = 0;
  int steps = 0;
  int record_start = 0;

  Field c0, rho0, b_on_a, alpha_coeff, p0;
  std::array<Field, 3> rho0_staggered;
  std::string absorption = "power_law";
  double alpha_power = 1.5;

  std::vector<int64_t> p_points, u_points, delays, sensors;
  Signal p_signal;
  std::array<Signal, 3> u_signal;
  std::string p_mode = "additive";
  std::string u_mode = "additive";
  Field transducer;
  int transducer_steps = 0;

  int dimensions() const { return n[2] > 1 ? 3 : 2; }
  int points() const { return n[0] * n[1] * n[2]; }
};

/// Every output of the solver, by its name.
std::map<std::string, Field> simulate(const Scenario& scenario);

}  // namespace test
