// A time signal played at a set of points.
#pragma once

#include "points.hpp"
#include "problem.hpp"

namespace ultrasound {

enum class Mode { dirichlet, additive, corrected };

/// What the source acts on: a velocity component, or the pressure.
inline constexpr int kPressureTarget = 3;

class Drive {
 public:
  /// Plays input `signal` at the points of input `index`. A transducer's points read it from their delays on.
  Drive(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const std::string& signal,
        const std::string& index, int target, Mode mode, bool transducer);

  const std::string& signal_name() const { return name_; }
  Mode mode() const { return mode_; }
  bool plays_at(Index step) const { return step < steps_; }
  const SlabPoints& points() const { return points_; }
  /// The signal, if every point plays the same sample in a step; else null.
  const float* common_signal() const { return common_ ? signal_ : nullptr; }

  void load_signal();
  /// Writes each point's value in `step` to `field`, or adds it. With no step, the signal counts as 1.
  void scatter(std::optional<Index> step, Map speed, float* field, bool add) const;
  /// The most pressure that this drive can give at one point.
  double pressure_bound() const;

 private:
  void read_delays(std::vector<int>& offsets);

  keel::Part part_;
  const Problem& problem_;
  std::string name_;
  int target_;
  Mode mode_;
  bool physical_;
  bool common_ = false;
  Index point_count_;
  Index samples_;
  Index steps_;
  /// The columns of the signal that this part keeps.
  Interval columns_{0, 1};
  Index given_columns_ = 1;
  SlabPoints points_;
  const Index* places_;
  const int* offsets_;
  float* signal_;
};

}  // namespace ultrasound
