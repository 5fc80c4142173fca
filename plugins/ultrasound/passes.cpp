#include "passes.hpp"

#include "step/stages.hpp"

namespace ultrasound {

Passes::Passes(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const Model& model,
               const std::set<int>& stages, const std::set<int>& radials)
    : part_(part),
      model_(model),
      slabs_(keel::fft::divide_slabs(part, problem.grid.axes[2].length,
                                     Index{model.length[1]} * model.spectrum_pitch())) {
  const bool axisymmetric = model.axisymmetric != 0;
  const Interval planes = slabs_.planes[part.index()];
  spectra_.planes = axisymmetric ? Interval{} : planes;
  spectra_.first_column = slabs_.columns[part.index()].begin;
  spectra_.slab_stride = slabs_.slab_stride;
  spectra_.column_stride = slabs_.column_stride;
  const Index slab_size = planes.size() * spectra_.slab_stride;
  auto* const slabs = memory.take<Complex>(model.dimensions * slab_size);
  for (int i = 0; i < model.dimensions; ++i)
    spectra_.slab[i] = memory.dry_run() ? nullptr : slabs + i * slab_size;
  for (int i = 0; i < (axisymmetric ? 3 : model.dimensions); ++i) {
    spectra_.columns[i] = part.count() > 1 || axisymmetric
                              ? memory.take<Complex>(model.length[2] * spectra_.column_stride)
                              : spectra_.slab[i];
  }
  for (int axis = 0; axis < 3; ++axis) {
    spectra_.theta2[axis] = memory.keep(problem.grid.axes[axis].table(
        [&](double k) { return static_cast<float>(std::pow(problem.theta(k), 2)); }));
  }
  if (memory.beyond_any_device()) return;
  executor_ =
      make_executor(part, memory, {model, spectra_, slabs_, stages, radials}, part.choice("executor"));
  if (!axisymmetric) return;

  Spectra unmirrored = spectra_;
  for (int i = 0; i < 2 && part.count() == 1; ++i) unmirrored.columns[i] = spectra_.slab[i];
  mirror_.emplace(part, memory, problem.grid.axes[2], unmirrored, spectra_);
  if (!radials.contains(kFlat)) return;
  Model periodic = model;
  periodic.axisymmetric = 0;
  periodic.length[2] /= 2;
  periodic_executor_ =
      make_executor(part, memory, {periodic, unmirrored, slabs_, {}, {kFlat}}, part.choice("executor"));
}

std::vector<std::span<float>> Passes::first_spectrum() const {
  const auto floats = [](Complex* data, Index count) { return std::span(&data->re, 2 * count); };
  std::vector arrays{floats(spectra_.slab[0], slabs_.planes[slabs_.self].size() * spectra_.slab_stride)};
  if (part_.count() > 1 && spectra_.columns[0] != nullptr)
    arrays.push_back(floats(spectra_.columns[0], model_.length[2] * spectra_.column_stride));
  return arrays;
}

void Passes::run_planes(const PlanePass& pass, const Fields& fields) {
  const StageShape shape = shape_of(pass.stage, model_);
  const Index first = slabs_.planes[slabs_.self].begin;
  keel::fft::compute_and_exchange(
      part_, slabs_.chunks,
      [&](int chunk) {
        const Interval planes = slabs_.plane_chunk(slabs_.self, chunk);
        executor_->run_planes(pass, fields, {planes.begin - first, planes.end - first});
      },
      [&](int chunk) {
        keel::ExchangePlan plan;
        for (int i = pass.first_spectrum; i < pass.first_spectrum + shape.copies * shape.outputs; ++i) {
          slabs_.add_to_columns(plan, spectra_.slab[i], spectra_.columns[i], chunk, moves_own_planes());
        }
        return plan;
      });
}

void Passes::run_columns(const Terms& terms, Symmetry symmetry) {
  keel::fft::compute_and_exchange(
      part_, slabs_.chunks,
      [&](int chunk) {
        const Interval columns = slabs_.column_chunk(slabs_.self, chunk);
        if (!mirror_) return executor_->run_columns(terms, columns);
        if (symmetry == Symmetry::periodic) return periodic_executor_->run_columns(terms, columns);
        mirror_->unfold(terms, symmetry, columns);
        executor_->run_columns(terms, columns);
        mirror_->fold(terms, columns);
      },
      [&](int chunk) {
        keel::ExchangePlan plan;
        for (int i = 0; i < terms.count; ++i) {
          const int to = terms.term[i].to;
          if (to < model_.dimensions)
            slabs_.add_to_slabs(plan, spectra_.slab[to], spectra_.columns[to], chunk, moves_own_planes());
        }
        return plan;
      });
}

}  // namespace ultrasound
