// Turns the drives into the fields that the stages inject.
#pragma once

#include "catalogue.hpp"
#include "schedule.hpp"
#include "source/drive.hpp"
#include "transducer.hpp"

namespace ultrasound {

class Sources {
 public:
  Sources(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
          const std::vector<Element>& elements, Catalogue& catalogue);

  void describe(Model& model, Extras& extras) const;
  void load(Schedule& schedule, Map speed);
  /// Takes in a live input or option that has changed, or refuses it and changes nothing.
  void update(Map speed, const std::string& item);
  double pressure_bound() const;
  /// Queues whatever makes the injections of `step`, and points `fields` at them.
  void prepare_step(Index step, Schedule& schedule, Fields& fields) const;

 private:
  /// Everything that acts on one variable. Corrected drives come first, and a Dirichlet one is the only one
  /// at its points.
  struct Target {
    std::vector<std::unique_ptr<Drive>> drives;
    float* field = nullptr;
    unsigned char* rows = nullptr;
    bool radial = false;

    bool corrected() const { return !drives.empty() && drives[0]->mode() == Mode::corrected; }
    /// Then the corrected pattern is made once, and only its amplitude changes.
    bool has_fixed_pattern() const {
      return corrected() && drives.size() == 1 && drives[0]->plays_in_unison();
    }
  };

  void add_point_drives(keel::Workspace& memory, const Problem& problem);
  Injection injection(const Target& target, Index step, Schedule& schedule, Map speed) const;

  keel::Part part_;
  const Grid& grid_;
  float gain_ = 1;
  /// The velocity components, and then the pressure.
  std::array<Target, 4> targets_;
};

}  // namespace ultrasound
