#include "problem.hpp"

#include <fmt/format.h>

#include <numbers>

namespace ultrasound {
namespace {

constexpr double kDefaultCfl = 0.3;
/// The dispersion term has a pole at y = 1. This close to it, it shifts the speed in tissue by tenths.
constexpr double kNearestToOne = 0.0099;

bool varies(const keel::Part& part, const Grid& grid, const std::string& name) {
  const auto input = part.input(name);
  if (!input || input->view.size() == 1) return false;
  grid.input_planes(name, input->view, grid.local_input_planes);
  return true;
}

/// Rows are split on whole vectors, which only adds points whose factor is 1.
Layer layer_of(const Axis& axis, int unit) {
  const int padded = keel::round_up(axis.length, unit);
  if (axis.pml_size == 0) return {0, padded};
  const int high = (axis.length - axis.pml_size) / unit * unit;
  return {std::min(keel::round_up(axis.pml_size, unit), high), high};
}

}  // namespace

Problem::Problem(const keel::Part& part)
    : grid(part),
      steps(part.integer("Nt")),
      dt(NAN),
      c_ref(NAN),
      c0(*part.input("c0")),
      rho0(*part.input("rho0")) {
  model.dimensions = grid.dimensions;
  for (int axis = 0; axis < 3; ++axis) {
    model.length[axis] = grid.axes[axis].length;
    model.layer[axis] = layer_of(grid.axes[axis], axis == 0 ? 8 : 1);
  }
  read_physics(part);
  if (!std::isnan(c0.maximum)) choose_time_step(part);
}

void Problem::read_physics(const keel::Part& part) {
  model.varying_speed = varies(part, grid, "c0");
  model.varying_density = varies(part, grid, "rho0");
  model.nonlinear = part.input("BonA").has_value();
  model.varying_nonlinearity =
      varies(part, grid, "BonA") || (model.nonlinear != 0 && model.varying_density != 0);
  for (int c = 0; c < grid.dimensions; ++c)
    model.varying_density |= int{varies(part, grid, "rho0_sg" + grid.along(c).letter)};
  if (!part.input("alpha_coeff")) return;

  const std::string kind = part.choice("absorption");
  model.absorption = kind == "stokes" ? kStokes : kind == "no_dispersion" ? kNoDispersion : kPowerLaw;
  model.varying_absorption = varies(part, grid, "alpha_coeff") || model.varying_speed != 0;
  alpha_power = model.absorption == kStokes && !part.is_set("alpha_power") ? 2 : part.real("alpha_power");
  part.resolve("alpha_power", alpha_power);
  if (model.absorption == kPowerLaw && std::abs(alpha_power - 1) < kNearestToOne) {
    keel::refuse(fmt::format(
        "`alpha_power` is {:.6g}, where the dispersion of a power law grows without bound; move it at least "
        "0.01 from 1, or set `absorption` to no_dispersion (--no_dispersion on the command line)",
        alpha_power));
  }
}

void Problem::choose_time_step(const keel::Part& part) {
  c_ref = part.is_set("c_ref") ? part.real("c_ref") : c0.maximum;
  dt = part.is_set("dt") ? part.real("dt") : kDefaultCfl * grid.smallest_spacing() / c0.maximum;
  part.resolve("c_ref", c_ref);
  part.resolve("dt", dt);

  double k2 = 0;
  for (const Axis& axis : grid.axes) k2 += std::pow(axis.wavenumber(axis.length / 2), 2);
  const double largest = theta(std::sqrt(k2));
  if (largest > 1000) {
    keel::refuse(fmt::format(
        "the time step `dt` is {:.6g} s, in which sound at `c_ref` crosses {:.3g} cells; expected about "
        "{:.3g} s",
        dt, c_ref * dt / grid.smallest_spacing(), kDefaultCfl * grid.smallest_spacing() / c0.maximum));
  }
  while (largest > 1 << model.halvings) ++model.halvings;
  // A uniform medium is stable if (c / c_ref) sin(theta) <= 1 at every k. If even the slowest speed fails
  // that, no arrangement of speeds can be stable; other cases are left to the check during the run.
  if (c0.minimum / c_ref * std::sin(std::min(largest, std::numbers::pi / 2)) > 1 + 1e-6) {
    keel::refuse(
        fmt::format("the time step `dt` is {:.6g} s, which is unstable with `c_ref` = {:.6g} m/s; stability "
                    "needs at most {:.3g} s",
                    dt, c_ref, dt / largest * std::asin(c_ref / c0.maximum)));
  }
}

keel::Error Problem::instability(Index step) const {
  return {KEEL_ERROR_SOLVER, fmt::format("the run is unstable: by step {} the pressure has grown beyond "
                                         "anything that its sources can give. Shorten the time "
                                         "step `dt`, now {:.6g} s (CFL {:.3g} at the largest c0); strong "
                                         "absorption, contrast or nonlinearity lowers the "
                                         "stability limit",
                                         step, dt, c0.maximum * dt / grid.smallest_spacing())};
}

}  // namespace ultrasound
