#include "problem.hpp"

#include <fmt/format.h>

#include <numbers>

namespace ultrasound {
namespace {

constexpr double kDefaultCfl = 0.3;
constexpr double kStabilityMargin = 0.9;
/// The dispersion term has a pole at y = 1. This close to it, it shifts the speed in tissue by tenths.
constexpr double kNearestToOne = 0.0099;

/// The power law is right to first order in the share by which its dispersion shifts the sound speed.
constexpr double kNotableShift = 0.03;
constexpr double kLargestShift = 0.1;
constexpr const char* kWithoutDispersion =
    "set `absorption` to no_dispersion (--no_dispersion for a k-Wave file)";

double largest_wavenumber(const Grid& grid) {
  return std::hypot(grid.axes[0].largest_wavenumber(), grid.axes[1].largest_wavenumber(),
                    grid.axes[2].largest_wavenumber());
}

bool varies(const keel::Part& part, const Grid& grid, const std::string& name) {
  const auto input = part.input(name);
  if (input && is_tissue_table(part, input->view)) {
    const auto labels = part.input("tissue_label");
    if (!labels || labels->view.size() == input->view.size()) return true;
    keel::refuse(fmt::format("input `{}` has {} values; expected one for each of the {} in `tissue_label`",
                             name, input->view.size(), labels->view.size()));
  }
  if (!input || input->view.size() == 1) return false;
  grid.input_planes(name, input->view, grid.local_input_planes);
  return true;
}

/// Rows are split on whole vectors, which only adds points whose factor is 1.
Layer layer_of(const Axis& axis, int unit) {
  const int padded = keel::round_up(axis.length, unit);
  if (axis.pml_size == 0) return {0, padded};
  const int high = (axis.length - axis.pml_size) / unit * unit;
  return {axis.radial ? 0 : std::min(keel::round_up(axis.pml_size, unit), high), high};
}

}  // namespace

Problem::Problem(const keel::Part& part)
    : grid(part),

      dt(NAN),
      c_ref(NAN),
      c0(*part.input("c0")),
      rho0(*part.input("rho0")) {
  model.dimensions = grid.dimensions;
  for (int axis = 0; axis < 3; ++axis) {
    model.length[axis] = grid.axes[axis].transform_length();
    model.layer[axis] = layer_of(grid.axes[axis], axis == 0 ? 8 : 1);
  }
  model.axisymmetric = grid.axes[2].radial;
  frequency = part.is_set("frequency") ? part.real("frequency") : 0;
  read_physics(part);
  if (!std::isnan(stable_time_step(part))) {
    check_frequency(part);
    check_dispersion(part);
    choose_time_step(part);
  }
  count_steps(part);
}

void Problem::read_physics(const keel::Part& part) {
  if (const auto labels = part.input("labels")) {
    grid.input_planes("labels", labels->view, grid.local_input_planes);
    const auto tabled = [&](const char* name) {
      return part.input(name) && is_tissue_table(part, part.input(name)->view);
    };
    if (std::ranges::none_of(std::array{"c0", "rho0", "BonA", "alpha_coeff"}, tabled))
      keel::refuse("input `labels` is set, but no property of the medium is a table by tissue");
  }
  model.varying_speed = varies(part, grid, "c0");
  model.varying_density = varies(part, grid, "rho0");
  model.nonlinear = part.input("BonA").has_value();
  model.varying_nonlinearity =
      varies(part, grid, "BonA") || (model.nonlinear != 0 && model.varying_density != 0);
  for (int c = 0; c < grid.dimensions; ++c)
    model.varying_density |= int{varies(part, grid, "rho0_sg" + grid.along(c).letter)};
  if (!part.input("alpha_coeff")) {
    if (part.is_set("alpha_power"))
      part.log(KEEL_LOG_WARNING, "`alpha_power` is set, but not `alpha_coeff`: the medium is lossless");
    return;
  }

  const std::string kind = part.choice("absorption");
  model.absorption = kind == "stokes" ? kStokes : kind == "no_dispersion" ? kNoDispersion : kPowerLaw;
  if (model.axisymmetric != 0 && model.absorption != kStokes) {
    keel::refuse(
        "an axisymmetric problem takes only Stokes absorption; set `absorption` to stokes (`absorbing_flag` "
        "= 2 in a k-Wave file)");
  }
  model.varying_absorption = varies(part, grid, "alpha_coeff") || model.varying_speed != 0;
  alpha_power = model.absorption == kStokes && !part.is_set("alpha_power") ? 2 : part.real("alpha_power");
  part.resolve("alpha_power", alpha_power);
  if (model.absorption == kPowerLaw && std::abs(alpha_power - 1) < kNearestToOne) {
    keel::refuse(
        fmt::format("`alpha_power` is {:.6g}, where the dispersion of a power law grows without bound; {}",
                    alpha_power, kWithoutDispersion));
  }
  if (model.absorption == kStokes && alpha_power != 2) {
    keel::refuse(
        fmt::format("`alpha_power` is {0:.6g}, but Stokes absorption has the exponent 2. For the same loss "
                    "at f MHz, set it to 2 and multiply `alpha_coeff` by f^({0:.6g} - 2)",
                    alpha_power));
  }
}

double Problem::dispersion(double alpha_coeff, double c, double k) const {
  if (model.absorption != kPowerLaw) return 0;
  return -2 * alpha_coeff * nepers() * std::pow(c, alpha_power) *
         std::tan(std::numbers::pi * alpha_power / 2) * std::pow(k, alpha_power - 1);
}

void Problem::check_dispersion(const keel::Part& part) const {
  if (model.absorption != kPowerLaw) return;
  const keel::Input alpha = *part.input("alpha_coeff");
  double longest = 0;
  for (const Axis& axis : grid.axes)
    longest = std::max(longest, axis.letter.empty() ? 0 : axis.length * axis.spacing);
  for (const double k : {2 * std::numbers::pi / longest, largest_wavenumber(grid)}) {
    if (dispersion(alpha.minimum, c0.minimum, k) <= -1)
      keel::refuse(
          fmt::format("with `alpha_power` {:.6g}, dispersion makes this medium unstable at any time step; {}",
                      alpha_power, kWithoutDispersion));
  }
  // With no frequency to go by, take a wave of four points.
  const double k = frequency > 0 ? 2 * std::numbers::pi * frequency / c0.maximum
                                 : std::numbers::pi / 2 / grid.smallest_spacing();
  const double shift = std::abs(dispersion(alpha.maximum, c0.maximum, k)) / 2;
  const std::string finding = fmt::format(
      "with `alpha_power` {:.6g}, dispersion moves the sound speed by up to {:.0f}% from `c0`, and the loss "
      "with it; {}",
      alpha_power, 100 * shift, kWithoutDispersion);
  if (frequency > 0 && shift > kLargestShift) keel::refuse(finding);
  if (shift > kNotableShift) part.log(KEEL_LOG_WARNING, finding);
}

double Problem::nepers() const {
  return 100 * std::pow(1e-6 / (2 * std::numbers::pi), alpha_power) / (20 * std::numbers::log10e);
}

double Problem::highest_frequency() const {
  return c0.minimum / 2 / std::max({grid.axes[0].spacing, grid.along(1).spacing, grid.axes[2].spacing});
}

void Problem::check_frequency(const keel::Part& part) const {
  if (frequency == 0) return;
  const bool wants_harmonics = part.requested("harmonic_amplitude") || part.requested("harmonic_phase");
  const Index highest = wants_harmonics ? part.integer("harmonics") : 1;
  const double points = points_per_wavelength() / static_cast<double>(highest);
  const double cycle_steps =
      part.is_set("dt") ? 1 / (part.real("dt") * frequency * static_cast<double>(highest)) : HUGE_VAL;
  const std::string subject = fmt::format("`frequency` is {:.6g} Hz{}", frequency,
                                          highest > 1 ? fmt::format(" with {} `harmonics`", highest) : "");
  if (points < 2)
    keel::refuse(fmt::format(
        "{}, which the grid cannot carry: it has {:.3g} points per wavelength, and needs at least 2", subject,
        points));
  if (cycle_steps <= 2)
    keel::refuse(
        fmt::format("{}, which `dt` cannot carry: it has {:.3g} steps per cycle, and needs more than 2",
                    subject, cycle_steps));
  if (points < 3)
    part.log(
        KEEL_LOG_WARNING,
        fmt::format("{}: at {:.3g} points per wavelength, off-grid elements lose accuracy; use 3 or more",
                    subject, points));
}

/// A mode of wavenumber k is stable while (c k dt)^2 (1 + dispersion + 2 loss / dt) is below 4. This takes
/// the worst of everything at the largest k: a stiff point next to a light one acts as a faster medium than
/// either.
double Problem::stable_time_step(const keel::Part& part) const {
  const double c = c0.maximum;
  const double k = largest_wavenumber(grid);
  const double alpha = model.absorption != kLossless ? part.input("alpha_coeff")->maximum : 0;
  const double loss = 2 * alpha * nepers() * std::pow(c, alpha_power - 1) * std::pow(k, alpha_power - 2);
  const double stiffness = 1 + std::max(0.0, dispersion(alpha, c, k));
  const double limit = 4 * kStabilityMargin / (c * c * k * k * rho0.maximum / rho0.minimum);
  return (std::sqrt(loss * loss + stiffness * limit) - loss) / stiffness;
}

void Problem::count_steps(const keel::Part& part) {
  if (part.is_set("Nt") == part.is_set("duration")) keel::refuse("set one of options `Nt` and `duration`");
  const double count = part.is_set("Nt") ? part.real("Nt")
                       : std::isnan(dt)  ? 1
                                         : std::ceil(part.real("duration") / dt - 1e-6) + 1;
  if (count > 1e9)
    keel::refuse(
        fmt::format("option `duration` takes {:.3g} steps of {:.3g} s; expected at most 1e9", count, dt));
  steps = static_cast<Index>(count);
  part.resolve("Nt", steps);
}

std::string Problem::summary() const {
  return fmt::format(
      "{} x {} x {} points with the absorbing layer, {} steps of {:.4g} s{}", grid.axes[0].length,
      grid.along(1).length, grid.dimensions == 3 ? grid.axes[2].length : 1, steps, dt,
      frequency > 0 ? fmt::format(", {:.3g} points per wavelength", points_per_wavelength()) : "");
}

void Problem::choose_time_step(const keel::Part& part) {
  c_ref = part.is_set("c_ref") ? part.real("c_ref") : c0.maximum;
  dt = std::min(kDefaultCfl * grid.smallest_spacing() / c0.maximum, stable_time_step(part));
  // A whole number of steps in a cycle makes averages over cycles exact.
  if (frequency > 0) dt = 1 / (frequency * std::ceil(1 / (frequency * dt) - 1e-6));
  if (part.is_set("dt")) dt = part.real("dt");
  part.resolve("c_ref", c_ref);
  part.resolve("dt", dt);

  const double largest = theta(largest_wavenumber(grid));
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
  const bool uniform =
      model.varying_speed == 0 && model.varying_density == 0 && model.absorption == kLossless;
  if (!uniform && cells_per_step() > 1 && dt > stable_time_step(part)) {
    part.log(
        KEEL_LOG_WARNING,
        fmt::format(
            "the time step `dt` is {:.6g} s, which may be unstable in this medium; up to {:.3g} s is safe",
            dt, stable_time_step(part)));
  }
}

keel::Error Problem::instability(Index step) const {
  return {KEEL_ERROR_SOLVER, fmt::format("the run is unstable: by step {} the pressure has grown beyond "
                                         "anything that its sources can give. Shorten the time "
                                         "step `dt`, now {:.6g} s (CFL {:.3g} at the largest c0); strong "
                                         "absorption, contrast or nonlinearity lowers the "
                                         "stability limit{}",
                                         step, dt, c0.maximum * dt / grid.smallest_spacing(),
                                         model.absorption == kPowerLaw
                                             ? fmt::format(". If that does not help, {}", kWithoutDispersion)
                                             : "")};
}

}  // namespace ultrasound
