// Runs passes over a part's spectra, with the transposes between them where there are several parts.
#pragma once

#include "executor.hpp"
#include "mirror.hpp"

namespace ultrasound {

class Passes {
 public:
  /// `stages` and `radials` are the kinds that will be used.
  Passes(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const Model& model,
         const std::set<int>& stages, const std::set<int>& radials);

  const char* executor_name() const { return executor_->name(); }
  /// A spectrum's memory, which is large enough for a slab of a field. The spectra lie end to end.
  float* memory_of(int spectrum) const { return &spectra_.slab[spectrum]->re; }
  /// Where spectrum 0 lies after a plane pass.
  std::vector<std::span<float>> first_spectrum() const;

  void run_planes(const PlanePass& pass, const Fields& fields);
  /// `symmetry` is that of spectrum 1, and matters only in an axisymmetric problem.
  void run_columns(const Terms& terms, Symmetry symmetry = Symmetry::even);
  /// Around the passes of one step.
  void begin_step() {
    if (part_.count() == 1 && !mirror_) executor_->begin_step();
  }
  void end_step() { executor_->end_step(); }

 private:
  bool moves_own_planes() const { return mirror_ || !executor_->reads_own_planes_in_place(); }

  keel::Part part_;
  Model model_;
  keel::fft::SlabGeometry slabs_;
  Spectra spectra_{};
  std::unique_ptr<Executor> executor_;
  std::optional<Mirror> mirror_;
  /// For `Symmetry::periodic`.
  std::unique_ptr<Executor> periodic_executor_;
};

}  // namespace ultrasound
