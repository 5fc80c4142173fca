// Something that puts values into a source field at each step.
#pragma once

#include "problem.hpp"

namespace ultrasound {

enum class Mode { dirichlet, additive, corrected };

/// What a source acts on: a velocity component, or the pressure.
inline constexpr int kPressureTarget = 3;

class Drive {
 public:
  virtual ~Drive() = default;

  virtual Mode mode() const = 0;
  virtual bool plays_at(Index step) const = 0;
  /// Takes in the inputs: all of them at first, with no `changed`, and then a live one that has been
  /// replaced. If it refuses that one, it has changed nothing.
  virtual void load(Map speed, const std::string& changed) = 0;
  /// Writes each point's value in `step` to `field`, or adds it. With no step, the signal counts as 1.
  virtual void scatter(std::optional<Index> step, Map speed, float* field, bool add) const = 0;
  /// The most pressure that this drive can give at one point.
  virtual double pressure_bound() const = 0;

  /// Its points in the slab.
  virtual const std::vector<Index>& places() const = 0;
  /// Whether every point plays the same sample in a step,
  virtual bool plays_in_unison() const = 0;
  /// and if so, where on the device that will be for the work queued next.
  virtual const float* common_sample(Index step) const = 0;
};

}  // namespace ultrasound
