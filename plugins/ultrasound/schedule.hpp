// The k-space step as a sequence of passes, written once for every executor and any number of devices.
//
// Passes within planes and passes across them alternate, with a transpose between them where there are
// several parts. Between steps, spectrum 0 holds the pressure, transformed within each plane; the others are
// free.
#pragma once

#include "executor.hpp"
#include "problem.hpp"

#include <keel/fft/slabs.hpp>

namespace ultrasound {

/// What a problem needs besides the plain step.
struct Extras {
  bool initial_pressure = false;
  bool source_correction = false;
  bool unstaggering = false;
};

class Schedule {
 public:
  Schedule(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const Model& model,
           Extras extras);

  const char* executor_name() const { return executor_->name(); }
  /// Room for two slabs of a field, free until a run starts.
  float* scratch() const { return &spectra_.slab[0]->re; }
  /// The arrays that carry over from step to step. All zero is a medium at rest.
  std::vector<std::span<float>> state() const;

  void step(const Fields& fields);
  /// Makes `fields.p` the pressure, and gives the velocity the half step that puts it at rest now.
  void start(Fields fields);
  /// Applies the k-space source correction to a field, in place.
  void correct_source(float* field);
  /// Moves a velocity component back onto the grid, in the rows marked.
  void unstagger(int component, float* velocity, float* result, const unsigned char* rows);

 private:
  void make_tables(keel::Workspace& memory, const Problem& problem);
  void make_terms(const Problem& problem);
  void update_velocity(const Fields& fields);
  void load(float* field, int spectrum);
  void filter(float* from, const Term& term, float* to, const unsigned char* rows);
  /// Passes in which the stage's input spectra need no factors.
  void run_stage(int stage, int first_spectrum, const Fields& fields);
  void run_planes(const PlanePass& pass, const Fields& fields);
  void run_columns(const Terms& terms);

  keel::Part part_;
  Model model_;
  keel::fft::SlabGeometry slabs_;
  Spectra spectra_{};
  /// By component: derivatives onto and off the staggered grid, and the shift off it.
  std::array<const Complex*, 3> forward_derivative_{};
  std::array<const Complex*, 3> backward_derivative_{};
  std::array<const Complex*, 3> shift_{};
  const float* ones_ = nullptr;
  /// Makes the inverse transforms normalised.
  float normalisation_;
  Terms gradient_{};
  Terms gradient_in_plane_{};
  Terms divergence_{};
  Terms absorption_{};
  std::unique_ptr<Executor> executor_;
};

}  // namespace ultrasound
