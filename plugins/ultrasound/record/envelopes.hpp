// Extremes over the whole grid, which the stages extend, and the safety figures that follow from them.
#pragma once

#include "record/recorder.hpp"

namespace ultrasound {

class Envelopes {
 public:
  Envelopes(const keel::Part& part, keel::Workspace& memory, const Problem& problem, Index first_step,
            Catalogue& catalogue);

  void describe(Model& model) const;
  void reset();
  void prepare_step(Index step, Fields& fields) const;

 private:
  keel::Part part_;
  const Grid& grid_;
  Index first_step_;
  /// The velocity components, and then the pressure.
  std::array<Envelope, 4> envelopes_{};
  std::array<bool, 4> kept_{};
};

}  // namespace ultrasound
