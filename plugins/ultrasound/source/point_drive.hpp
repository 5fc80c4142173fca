// A time signal played at a set of grid points.
#pragma once

#include "points.hpp"
#include "source/drive.hpp"

namespace ultrasound {

class PointDrive final : public Drive {
 public:
  /// Plays input `signal` at the points of input `index`. A transducer's points read it from their delays on.
  PointDrive(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
             const std::string& signal, const std::string& index, int target, Mode mode, bool transducer);

  Mode mode() const override { return mode_; }
  bool plays_at(Index step) const override { return step < steps_; }
  void load(Map speed, const std::string& changed) override;
  void scatter(std::optional<Index> step, Map speed, float* field, bool add) const override;
  double pressure_bound() const override;
  const std::vector<Index>& places() const override { return points_.places; }
  bool plays_in_unison() const override { return common_; }
  const float* common_sample(Index step) const override { return signal_ + step; }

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
