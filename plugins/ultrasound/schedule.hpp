// The k-space step as a sequence of passes, written once for every executor and any number of devices.
//
// Passes within planes and passes across them alternate. Between steps, spectrum 0 holds the pressure,
// transformed within each plane; the others are free.
#pragma once

#include "passes.hpp"

namespace ultrasound {

/// Which of the filters below a problem needs.
struct Extras {
  bool source_correction = false;
  bool unstaggering = false;
};

class Schedule {
 public:
  Schedule(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const Model& model,
           Extras extras);

  const char* executor_name() const { return passes_.executor_name(); }
  /// Room for two slabs of a field, free until a run starts.
  float* scratch() const { return passes_.memory_of(0); }
  /// Room for one, free between calls.
  float* spare() const { return passes_.memory_of(1); }
  /// The arrays that carry over from step to step. All zero is a medium at rest.
  std::vector<std::span<float>> state() const { return passes_.first_spectrum(); }

  void step(const Fields& fields);
  /// Makes `fields.p` the pressure, and gives the velocity the half step that puts it at rest now.
  void start(Fields fields);
  /// Makes a field the pressure.
  void set_pressure(float* p) { load(p, 0); }

  /// Applies the k-space source correction to a field, in place. `radial` is for a velocity along the last
  /// axis.
  void correct_source(float* field, bool radial);
  /// Moves a velocity component back onto the grid, in the rows marked. `periodic` ignores any axis of
  /// symmetry.
  void unstagger(int component, float* velocity, float* result, const unsigned char* rows, bool periodic);

 private:
  void make_terms(keel::Workspace& memory, const Problem& problem);
  void update_velocity(const Fields& fields);
  void load(float* field, int spectrum);
  void filter(float* from, const Term& term, Symmetry symmetry, float* to, const unsigned char* rows);
  /// A plane pass in which the stage's input spectra need no factors.
  void run_stage(int stage, int first_spectrum, const Fields& fields);

  Model model_;
  Passes passes_;
  /// Makes the inverse transforms normalised.
  float normalisation_;
  const float* ones_ = nullptr;
  Terms gradient_{};
  Terms gradient_in_plane_{};
  Terms divergence_{};
  Terms absorption_{};
  std::array<Term, 3> unstaggering_{};
  Term periodic_unstaggering_{};
};

}  // namespace ultrasound
