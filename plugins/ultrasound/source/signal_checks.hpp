// Whether the grid and the run can carry what the elements transmit.
#pragma once

#include "problem.hpp"

namespace ultrasound {

/// Refuses an `element_signal` whose root-mean-square frequency is beyond the grid.
void check_band(const keel::Part& part, const Problem& problem, double sample_rate, Index columns);

/// Warns if the run is shorter than the `needed` seconds.
void check_duration(const keel::Part& part, const Problem& problem, double needed);

}  // namespace ultrasound
