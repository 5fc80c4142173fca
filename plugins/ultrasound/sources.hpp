// Turns the drives into the fields that the stages inject.
#pragma once

#include "drive.hpp"
#include "schedule.hpp"

namespace ultrasound {

class Sources {
 public:
  Sources(const keel::Part& part, keel::Workspace& memory, const Problem& problem);

  void describe(Model& model, Extras& extras) const;
  void load(Schedule& schedule, Map speed);
  /// Takes in a replaced signal.
  void update(const std::string& input);
  double pressure_bound() const;
  /// Queues whatever makes the injections of `step`, and points `fields` at them.
  void prepare_step(Index step, Schedule& schedule, Fields& fields) const;

 private:
  /// Everything that acts on one variable. Only the first drive may be Dirichlet or corrected.
  struct Target {
    std::vector<Drive> drives;
    float* field = nullptr;
    unsigned char* rows = nullptr;

    bool corrected() const { return !drives.empty() && drives[0].mode() == Mode::corrected; }
    /// Then the corrected pattern is made once, and only its amplitude changes.
    bool has_fixed_pattern() const {
      return corrected() && drives.size() == 1 && drives[0].common_signal() != nullptr;
    }
  };

  Injection injection(const Target& target, Index step, Schedule& schedule, Map speed) const;

  keel::Part part_;
  const Grid& grid_;
  /// The velocity components, and then the pressure.
  std::array<Target, 4> targets_;
};

}  // namespace ultrasound
