// The physics that the options and inputs ask for, checked, with defaults filled in.
#pragma once

#include "grid.hpp"

namespace ultrasound {

/// In a dry run the inputs have no values, and whatever depends on those is NaN.
struct Problem {
  explicit Problem(const keel::Part& part);

  Grid grid;
  Model model{};
  Index steps;
  double dt;
  double c_ref;
  double alpha_power = 0;
  keel::Input c0;
  keel::Input rho0;

  /// theta = c_ref |k| dt / 2 for a wavenumber.
  double theta(double wavenumber) const { return c_ref * wavenumber * dt / 2; }
  /// The error for a field that has grown without bound by the end of `step`.
  keel::Error instability(Index step) const;

 private:
  void read_physics(const keel::Part& part);
  void choose_time_step(const keel::Part& part);
};

}  // namespace ultrasound
