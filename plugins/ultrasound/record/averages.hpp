// Fields that are averages over the last part of a run: harmonics, intensity and heat.
#pragma once

#include "catalogue.hpp"
#include "schedule.hpp"

namespace ultrasound {

class Averages {
 public:
  /// `fields` need be filled in only by the first step.
  Averages(const keel::Part& part, keel::Workspace& memory, const Problem& problem, const Fields& fields,
           Catalogue& catalogue);

  void describe(Extras& extras) const;
  void reset();
  /// Whether `record` needs the whole pressure after this step.
  bool needs_pressure(Index step) const { return !sums_.empty() && step + 1 >= first_step_; }
  void record(Index step, Schedule& schedule) const;

 private:
  /// Returns whether it is a whole number of cycles.
  bool choose_window(bool needs_cycles);
  const float* heat() const;
  void add_harmonics(keel::Workspace& memory, Catalogue& catalogue);
  void add_energy(keel::Workspace& memory, Catalogue& catalogue);
  float* add_sum(keel::Workspace& memory, Catalogue& catalogue, const std::string& name);
  template <class Make>
  void publish(Catalogue& catalogue, const std::string& name, Make make, Index layers = 0);

  keel::Part part_;
  const Problem& problem_;
  const Fields& fields_;
  Index size_;
  /// The window's length in steps. It need not be whole, and then its first step counts in part.
  double window_ = 1;
  Index first_step_ = 0;
  /// Makes up for what the mean of two steps' pressures loses of a tone.
  float flux_gain_ = 1;

  std::vector<float*> sums_;
  /// The real and the imaginary part of each harmonic.
  std::vector<std::array<float*, 2>> harmonics_;
  bool wants_intensity_ = false;
  bool wants_heat_ = false;
  std::array<float*, 3> intensity_{};
  std::array<float*, 2> moments_{};
  /// The pressure one step earlier.
  float* previous_ = nullptr;
  float* scratch_ = nullptr;
};

}  // namespace ultrasound
