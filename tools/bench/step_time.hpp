// Times the ultrasound step through the C API.
#pragma once

#include "bench/ultrasound_case.hpp"
#include "commands.hpp"
#include "io/system.hpp"

namespace tools::bench {

struct StepTime {
  double milliseconds;
  /// How many steps the time is from.
  int64_t steps;
  double bytes_per_point;
  std::string executor;
};

/// Writes the problem to `input`, and takes the median of three runs that together last about
/// `bench.seconds`.
StepTime time_step(const Session& session, const UltrasoundCase& problem, const std::string& input,
                   const UltrasoundBench& bench);

}  // namespace tools::bench
