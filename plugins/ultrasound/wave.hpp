// The acoustic variables, and the initial pressure that they may start from.
#pragma once

#include "catalogue.hpp"
#include "problem.hpp"

namespace ultrasound {

class Wave {
 public:
  Wave(const keel::Part& part, keel::Workspace& memory, const Problem& problem);

  bool has_initial_pressure() const { return has_initial_; }
  void load_initial_pressure();
  /// The most that the initial pressure can give at one point.
  double pressure_bound() const;
  /// Sets the pressure and the densities from the initial pressure.
  void start(const Fields& fields) const;

  void describe(Fields& fields) const;
  /// Adds the latest fields as outputs, and the state. `spare` has room for a slab.
  void publish(Catalogue& catalogue, float* spare) const;
  /// The arrays that carry over from step to step. All zero is a medium at rest.
  const std::vector<std::span<float>>& state() const { return state_; }

 private:
  keel::Part part_;
  const Problem& problem_;
  bool has_initial_;
  float* initial_ = nullptr;
  Fields arrays_{};
  std::vector<std::span<float>> state_;
};

}  // namespace ultrasound
