// Series and statistics at the sensors and the receivers.
#pragma once

#include "record/receivers.hpp"
#include "record/sensors.hpp"
#include "record/series.hpp"
#include "schedule.hpp"

namespace ultrasound {

/// The velocity components and the pressure, as outputs name them.
inline constexpr std::array kVariableNames{"ux", "uy", "uz", "p"};

/// Whether output `kVariableNames[variable] + suffix` is requested. Throws if it is and cannot be had.
bool is_requested(const keel::Part& part, const Grid& grid, int variable, const std::string& suffix);

/// What is kept of one variable at a part's sensors. Any of it may be null.
struct Trace {
  /// This step's row of the series.
  float* row;
  /// The sum of squares, and what its rounding has lost.
  float* squares;
  float* lost;
  float* maximum;
  float* minimum;

  KEEL_INLINE bool any() const {
    return row != nullptr || squares != nullptr || maximum != nullptr || minimum != nullptr;
  }
};

class Recorder {
 public:
  Recorder(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
           const std::vector<Element>& elements, Catalogue& catalogue);

  Index first_step() const { return recording_.first_step; }
  void describe(Extras& extras) const;
  void load();
  void reset();
  /// The rows of the pressure that a recorded step must store.
  const unsigned char* rows() const { return rows_; }
  void record(Index step, Schedule& schedule, const Fields& fields) const;

 private:
  void add_receivers(keel::Workspace& memory, const std::vector<Element>& elements);
  Index read_history(Index steps) const;
  void add_statistics(keel::Workspace& memory, int variable, Catalogue& catalogue);
  /// An array with a value for each sensor, which `make` queues and returns.
  Catalogue::Entry at_sensors(const std::function<float*()>& make) const;

  keel::Part part_;
  const Grid& grid_;
  Sensors sensors_;
  /// By the name of their output.
  std::map<std::string, Receivers> receivers_;
  Recording recording_{};
  std::map<std::string, Series> series_;
  std::array<Trace, 4> traces_{};
  unsigned char* rows_;
  float* unstaggered_ = nullptr;
};

}  // namespace ultrasound
