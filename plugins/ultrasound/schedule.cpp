#include "schedule.hpp"

#include "step/stages.hpp"

#include <keel/fft/plan.hpp>

namespace ultrasound {
namespace {

Term plain(int spectrum) { return {spectrum, spectrum, nullptr, 0, kFlat, 0, 1}; }

}  // namespace

Schedule::Schedule(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                   const Model& model, Extras extras)
    : part_(part),
      model_(model),
      slabs_(keel::fft::divide_slabs(part, model.length[2], Index{model.length[1]} * model.spectrum_pitch())),
      normalisation_(static_cast<float>(1.0 / model.length[0] / model.length[1] / model.length[2])) {
  const bool divided = part.count() > 1;
  spectra_.planes = slabs_.planes[part.index()];
  spectra_.first_column = slabs_.columns[part.index()].begin;
  spectra_.slab_stride = slabs_.slab_stride;
  spectra_.column_stride = slabs_.column_stride;
  const Index slab_size = spectra_.planes.size() * spectra_.slab_stride;
  auto* const slabs = memory.take<Complex>(model.dimensions * slab_size);
  for (int i = 0; i < model.dimensions; ++i) {
    spectra_.slab[i] = memory.dry_run() ? nullptr : slabs + i * slab_size;
    spectra_.columns[i] =
        divided ? memory.take<Complex>(model.length[2] * spectra_.column_stride) : spectra_.slab[i];
  }
  make_tables(memory, problem);
  make_terms(problem);
  if (memory.beyond_any_device()) return;

  Workload work{model, spectra_, slabs_, {kVelocity, kDensity}, {kSinc}};
  if (model.absorption_terms() > 0) {
    work.stages.insert(kPressure);
    work.radials.insert(kPower);
  }
  if (extras.initial_pressure) work.stages.insert(kLoad);
  if (extras.source_correction || extras.unstaggering) work.stages.insert({kLoad, kStore});
  if (extras.source_correction) work.radials.insert(kCosine);
  if (extras.unstaggering) work.radials.insert(kFlat);
  executor_ = make_executor(part, memory, work, part.choice("executor"));
}

void Schedule::make_tables(keel::Workspace& memory, const Problem& problem) {
  const auto table = [&](int axis, auto entry) {
    const Axis& along = problem.grid.axes[axis];
    std::vector<decltype(entry(0.0, false))> values(std::max(along.length, model_.spectrum_pitch()));
    for (int i = 0; i < along.length; ++i) values[i] = entry(along.wavenumber(i), 2 * i == along.length);
    return memory.keep(values);
  };
  for (int axis = 0; axis < 3; ++axis) {
    spectra_.theta2[axis] =
        table(axis, [&](double k, bool) { return static_cast<float>(std::pow(problem.theta(k), 2)); });
  }
  for (int c = 0; c < model_.dimensions; ++c) {
    const int axis = model_.axis_of(c);
    const auto half_cell = [&](double k) { return std::polar(1.0, k * problem.grid.axes[axis].spacing / 2); };
    const std::complex<double> i{0, 1};
    forward_derivative_[c] =
        table(axis, [&](double k, bool) { return keel::fft::rounded(i * k * half_cell(k)); });
    backward_derivative_[c] =
        table(axis, [&](double k, bool) { return keel::fft::rounded(i * k * half_cell(-k)); });
    // The shifted Nyquist wave is imaginary, and only the real part is kept.
    shift_[c] =
        table(axis, [&](double k, bool nyquist) { return keel::fft::rounded(nyquist ? 0 : half_cell(-k)); });
  }
  ones_ = memory.keep(std::vector<float>(std::max({model_.pitch(), model_.length[1], model_.length[2]}), 1));
}

void Schedule::make_terms(const Problem& problem) {
  const auto corrected = [&](int from, int to, const Complex* factor, int axis) {
    return Term{from, to, factor, axis, kSinc, 0, normalisation_};
  };
  const auto& onto = forward_derivative_;
  if (model_.dimensions == 2) {
    gradient_ = {2, {corrected(0, 1, onto[1], 2), corrected(0, 0, onto[0], 0)}};
  } else {
    // The derivatives along x and y share one transform across the planes, and part ways within them.
    gradient_ = {2, {corrected(0, 2, onto[2], 2), corrected(0, 0, nullptr, 0)}};
    gradient_in_plane_ = {3, {{0, 1, onto[1], 1, kFlat, 0, 1}, {0, 0, onto[0], 0, kFlat, 0, 1}, plain(2)}};
  }
  for (int c = 0; c < model_.dimensions; ++c)
    divergence_.term[divergence_.count++] = corrected(c, c, backward_derivative_[c], model_.axis_of(c));
  for (int i = 0; i < model_.absorption_terms(); ++i) {
    const double exponent = problem.alpha_power - 2 + i;
    const auto scale = static_cast<float>(normalisation_ * std::pow(problem.theta(1), -exponent));
    absorption_.term[absorption_.count++] = {i,    i, nullptr, 0, kPower, static_cast<float>(exponent / 2),
                                             scale};
  }
}

void Schedule::step(const Fields& fields) {
  update_velocity(fields);
  run_columns(divergence_);
  run_stage(kDensity, 0, fields);
  if (absorption_.count == 0) return;
  run_columns(absorption_);
  run_stage(kPressure, 0, fields);
}

void Schedule::start(Fields fields) {
  fields.velocity_steps = -0.5;
  for (int c = 0; c < 3; ++c) {
    fields.staggered_pml[c] = ones_;
    fields.velocity_source[c] = {};
  }
  load(fields.p, 0);
  update_velocity(fields);
  load(fields.p, 0);
}

void Schedule::update_velocity(const Fields& fields) {
  run_columns(gradient_);
  run_planes({gradient_in_plane_, kVelocity, 0}, fields);
}

void Schedule::correct_source(float* field) {
  filter(field, {1, 1, nullptr, 0, kCosine, 0, normalisation_}, field, nullptr);
}

void Schedule::unstagger(int component, float* velocity, float* result, const unsigned char* rows) {
  filter(velocity, {1, 1, shift_[component], model_.axis_of(component), kFlat, 0, normalisation_}, result,
         rows);
}

std::vector<std::span<float>> Schedule::state() const {
  const auto floats = [](Complex* data, Index count) { return std::span(&data->re, 2 * count); };
  std::vector arrays{floats(spectra_.slab[0], spectra_.planes.size() * spectra_.slab_stride)};
  if (part_.count() > 1 && spectra_.columns[0] != nullptr)
    arrays.push_back(floats(spectra_.columns[0], model_.length[2] * spectra_.column_stride));
  return arrays;
}

void Schedule::load(float* field, int spectrum) {
  Fields fields{};
  fields.operand = field;
  run_stage(kLoad, spectrum, fields);
}

void Schedule::filter(float* from, const Term& term, float* to, const unsigned char* rows) {
  load(from, term.from);
  run_columns({1, {term}});
  Fields fields{};
  fields.operand = to;
  fields.stored_rows = rows;
  run_stage(kStore, term.to, fields);
}

void Schedule::run_stage(int stage, int first_spectrum, const Fields& fields) {
  PlanePass pass{{}, stage, first_spectrum};
  const int inputs = model_.dimensions == 3 ? shape_of(stage, model_).inputs : 0;
  for (int i = 0; i < inputs; ++i) pass.inverse.term[pass.inverse.count++] = plain(first_spectrum + i);
  run_planes(pass, fields);
}

void Schedule::run_planes(const PlanePass& pass, const Fields& fields) {
  const StageShape shape = shape_of(pass.stage, model_);
  keel::fft::compute_and_exchange(
      part_, slabs_.chunks,
      [&](int chunk) {
        const Interval planes = slabs_.plane_chunk(slabs_.self, chunk);
        executor_->run_planes(pass, fields,
                              {planes.begin - spectra_.planes.begin, planes.end - spectra_.planes.begin});
      },
      [&](int chunk) {
        keel::ExchangePlan plan;
        for (int i = pass.first_spectrum; i < pass.first_spectrum + shape.copies * shape.outputs; ++i) {
          slabs_.add_to_columns(plan, spectra_.slab[i], spectra_.columns[i], chunk,
                                !executor_->reads_own_planes_in_place());
        }
        return plan;
      });
}

void Schedule::run_columns(const Terms& terms) {
  keel::fft::compute_and_exchange(
      part_, slabs_.chunks,
      [&](int chunk) { executor_->run_columns(terms, slabs_.column_chunk(slabs_.self, chunk)); },
      [&](int chunk) {
        keel::ExchangePlan plan;
        for (int i = 0; i < terms.count; ++i) {
          const int to = terms.term[i].to;
          slabs_.add_to_slabs(plan, spectra_.slab[to], spectra_.columns[to], chunk,
                              !executor_->reads_own_planes_in_place());
        }
        return plan;
      });
}

}  // namespace ultrasound
