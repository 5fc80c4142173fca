// How the benchmarks take their times.
#pragma once

#include "io/system.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

namespace tools {

/// Throws, with what the program wrote to `log`, if it fails.
inline double seconds_of_program(const std::vector<std::string>& words, const std::string& log) {
  const Stopwatch clock;
  if (run_program(words, log) == 0) return clock.seconds();
  throw std::runtime_error(words[0] + " failed:\n" +
                           (std::ostringstream() << std::ifstream(log).rdbuf()).str());
}

}  // namespace tools
