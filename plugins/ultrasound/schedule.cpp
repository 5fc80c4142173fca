#include "schedule.hpp"

#include "step/stages.hpp"

#include <keel/fft/plan.hpp>

namespace ultrasound {
namespace {

Term plain(int spectrum) { return {spectrum, spectrum, nullptr, 0, kFlat, 0, 1}; }

std::set<int> stages_of(const Model& model, Extras extras) {
  std::set<int> stages{kVelocity, kDensity, kLoad};
  if (model.absorption_terms() > 0) stages.insert(kPressure);
  if (extras.source_correction || extras.unstaggering) stages.insert(kStore);
  return stages;
}

std::set<int> radials_of(const Model& model, Extras extras) {
  std::set<int> radials{kSinc};
  if (model.absorption_terms() > 0) radials.insert(kPower);
  if (extras.source_correction) radials.insert(kCosine);
  if (extras.unstaggering) radials.insert(kFlat);
  return radials;
}

/// exp(i k d / 2), times i k if it is a `derivative`, for a shift by half a cell `forwards` or back.
const Complex* half_cell(keel::Workspace& memory, const Axis& axis, bool forwards, bool derivative) {
  return memory.keep(axis.table([&](double k) {
    const std::complex<double> shift = std::polar(1.0, (forwards ? k : -k) * axis.spacing / 2);
    // A shifted Nyquist wave is imaginary, and only the real part is kept.
    return keel::fft::rounded(derivative                      ? shift * std::complex(0.0, k)
                              : std::abs(shift.real()) < 1e-9 ? 0
                                                              : shift);
  }));
}

}  // namespace

Schedule::Schedule(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                   const Model& model, Extras extras)
    : model_(model),
      passes_(part, memory, problem, model, stages_of(model, extras), radials_of(model, extras)),
      normalisation_(static_cast<float>(1.0 / model.length[0] / model.length[1] / model.length[2])),
      ones_(memory.keep(std::vector<float>(std::max({model.pitch(), model.length[1], model.length[2]}), 1))) {
  make_terms(memory, problem);
}

void Schedule::make_terms(keel::Workspace& memory, const Problem& problem) {
  const auto corrected = [&](int from, int to, const Complex* factor, int axis) {
    return Term{from, to, factor, axis, kSinc, 0, normalisation_};
  };
  std::array<const Complex*, 3> onto{};
  for (int c = 0; c < model_.dimensions; ++c) {
    const Axis& along = problem.grid.along(c);
    onto[c] = half_cell(memory, along, true, true);
    divergence_.term[divergence_.count++] =
        corrected(c, c, half_cell(memory, along, false, true), model_.axis_of(c));
    unstaggering_[c] = {
        1, 1, half_cell(memory, along, false, false), model_.axis_of(c), kFlat, 0, normalisation_};
  }
  if (model_.dimensions == 2) {
    gradient_ = {2, {corrected(0, 1, onto[1], 2), corrected(0, 0, onto[0], 0)}};
  } else {
    // The derivatives along x and y share one transform across the planes, and part ways within them.
    gradient_ = {2, {corrected(0, 2, onto[2], 2), corrected(0, 0, nullptr, 0)}};
    gradient_in_plane_ = {3, {{0, 1, onto[1], 1, kFlat, 0, 1}, {0, 0, onto[0], 0, kFlat, 0, 1}, plain(2)}};
  }
  for (int i = 0; i < model_.absorption_terms(); ++i) {
    const double exponent = problem.alpha_power - 2 + i;
    const auto scale = static_cast<float>(normalisation_ * std::pow(problem.theta(1), -exponent));
    absorption_.term[absorption_.count++] = {i,    i, nullptr, 0, kPower, static_cast<float>(exponent / 2),
                                             scale};
  }
  if (model_.axisymmetric == 0) return;
  // The radial divergence has a second term: the velocity over the radius, moved onto the grid.
  divergence_.term[divergence_.count++] = corrected(2, 2, unstaggering_[1].factor, 2);
  Axis periodic = problem.grid.axes[2];
  periodic.radial = false;
  periodic_unstaggering_ = {1, 1, half_cell(memory, periodic, false, false), 2, kFlat, 0, 2 * normalisation_};
}

void Schedule::step(const Fields& fields) {
  passes_.begin_step();
  update_velocity(fields);
  passes_.run_columns(divergence_, Symmetry::divergence);
  run_stage(kDensity, 0, fields);
  if (absorption_.count > 0) {
    passes_.run_columns(absorption_);
    run_stage(kPressure, 0, fields);
  }
  passes_.end_step();
}

void Schedule::start(Fields fields) {
  fields.velocity_steps = -0.5;
  for (int c = 0; c < 3; ++c) {
    fields.staggered_pml[c] = ones_;
    fields.velocity_source[c] = {};
  }
  set_pressure(fields.p);
  update_velocity(fields);
  set_pressure(fields.p);
}

void Schedule::update_velocity(const Fields& fields) {
  passes_.run_columns(gradient_);
  passes_.run_planes({gradient_in_plane_, kVelocity, 0}, fields);
}

void Schedule::correct_source(float* field, bool radial) {
  filter(field, {1, 1, nullptr, 0, kCosine, 0, normalisation_}, radial ? Symmetry::odd : Symmetry::even,
         field, nullptr);
}

void Schedule::unstagger(int component, float* velocity, float* result, const unsigned char* rows,
                         bool periodic) {
  const bool radial = model_.axisymmetric != 0 && component == 1;
  if (radial && periodic) return filter(velocity, periodic_unstaggering_, Symmetry::periodic, result, rows);
  filter(velocity, unstaggering_[component], radial ? Symmetry::odd : Symmetry::even, result, rows);
}

void Schedule::load(float* field, int spectrum) {
  Fields fields{};
  fields.operand = field;
  run_stage(kLoad, spectrum, fields);
}

void Schedule::filter(float* from, const Term& term, Symmetry symmetry, float* to,
                      const unsigned char* rows) {
  load(from, 1);
  passes_.run_columns({1, {term}}, symmetry);
  Fields fields{};
  fields.operand = to;
  fields.stored_rows = rows;
  run_stage(kStore, 1, fields);
}

void Schedule::run_stage(int stage, int first_spectrum, const Fields& fields) {
  PlanePass pass{{}, stage, first_spectrum};
  const int inputs = model_.dimensions == 3 ? shape_of(stage, model_).inputs : 0;
  for (int i = 0; i < inputs; ++i) pass.inverse.term[pass.inverse.count++] = plain(first_spectrum + i);
  passes_.run_planes(pass, fields);
}

}  // namespace ultrasound
