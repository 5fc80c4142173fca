// The physics and the time axis that the options and inputs ask for, checked, with defaults filled in.
#pragma once

#include "grid.hpp"

namespace ultrasound {

/// An estimate may lack the inputs' values. Then `dt` and `c_ref` are NaN, and a duration counts as one step.
struct Problem {
  explicit Problem(const keel::Part& part);

  Grid grid;
  Model model{};
  Index steps = 1;
  double dt;
  double c_ref;
  double alpha_power = 0;
  /// 0 if not given.
  double frequency = 0;
  keel::Input c0;
  keel::Input rho0;

  /// theta = c_ref |k| dt / 2 for a wavenumber.
  double theta(double wavenumber) const { return c_ref * wavenumber * dt / 2; }
  /// In Np / (m (rad/s)^y), for an `alpha_coeff` of 1.
  double nepers() const;
  /// The one with two points per wavelength, in the slowest medium along the coarsest axis.
  double highest_frequency() const;
  double points_per_wavelength() const { return 2 * highest_frequency() / frequency; }
  /// How many cells the fastest sound crosses in two steps, and at least 1.
  double cells_per_step() const { return std::max(1.0, 2 * c0.maximum * dt / grid.smallest_spacing()); }
  std::string summary() const;
  /// The error for a field that has grown without bound by the end of `step`.
  keel::Error instability(Index step) const;

 private:
  void read_physics(const keel::Part& part);
  void check_frequency(const keel::Part& part) const;
  /// The share by which dispersion changes the square of the sound speed at wavenumber `k`.
  double dispersion(double alpha_coeff, double c, double k) const;
  void check_dispersion(const keel::Part& part) const;
  double stable_time_step(const keel::Part& part) const;
  void choose_time_step(const keel::Part& part);
  void count_steps(const keel::Part& part);
};

/// How many cycles at the end of a run with a steady tone are averaged.
inline double steady_cycles(const keel::Part& part) {
  return part.is_set("steady_cycles") ? part.real("steady_cycles") : 2;
}

/// Whether a medium's input is a table by tissue.
inline bool is_tissue_table(const keel::Part& part, const keel::View& input) {
  return input.rank == 1 && part.input("labels");
}

}  // namespace ultrasound
