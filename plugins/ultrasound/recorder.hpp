// Everything that a run keeps besides its state: series and statistics at the sensors, and envelopes.
#pragma once

#include "schedule.hpp"
#include "sensors.hpp"

#include <map>

namespace ultrasound {

/// What is kept of one variable at a part's sensors. Any of it may be null.
struct Trace {
  /// A ring of rows.
  float* series;
  double* squares;
  float* maximum;
  float* minimum;

  KEEL_INLINE bool any() const {
    return series != nullptr || squares != nullptr || maximum != nullptr || minimum != nullptr;
  }
};

class Recorder {
 public:
  Recorder(const keel::Part& part, keel::Workspace& memory, const Problem& problem);

  void describe(Model& model, Extras& extras) const;
  void load() { sensors_.load(); }
  void reset();
  /// Says which rows of the pressure `step` must store, and which envelopes it extends.
  void prepare_step(Index step, Fields& fields) const;
  void record(Index step, Schedule& schedule, const Fields& fields) const;

  /// After `steps` steps.
  std::vector<Index> shape(const std::string& name, Index steps) const;
  keel::Piece read(const std::string& name, Interval rows, Index steps, const Fields& fields) const;

 private:
  enum class Kind { series, rms, maximum, minimum, maximum_everywhere, minimum_everywhere, latest };
  /// The three velocity components, the pressure, and the unstaggered components.
  static constexpr int kVariables = 7;
  static constexpr int kPressureVariable = 3;

  struct Output {
    int variable;
    Kind kind;
    bool at_sensors() const { return kind <= Kind::minimum; }
  };

  static std::map<std::string, Output> requested_outputs(const keel::Part& part, const Grid& grid);
  const Output& output(const std::string& name) const;
  keel::Piece read_series(const std::string& name, const Trace& trace, Interval rows, Index recorded) const;

  keel::Part part_;
  const Grid& grid_;
  std::map<std::string, Output> outputs_;
  Index first_step_;
  Index history_;
  Sensors sensors_;
  std::array<Trace, kVariables> traces_{};
  std::array<Envelope, kPressureVariable + 1> envelopes_{};
  float* unstaggered_ = nullptr;
  float* rms_ = nullptr;
};

}  // namespace ultrasound
