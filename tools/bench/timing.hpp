// How the benchmarks take their times.
#pragma once

#include "io/system.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <sstream>

namespace tools {

inline double median(std::vector<double> times) {
  std::ranges::sort(times);
  return times[(times.size() - 1) / 2];
}

/// The median of three runs of `work`: fewer if they are long, and more if they are short. `setup` is not
/// timed.
inline double median_milliseconds(
    const std::function<void()>& work, const std::function<void()>& setup = [] {}) {
  std::vector<double> times;
  for (const Stopwatch all; times.size() < 31 && all.seconds() < (times.size() < 3 ? 1 : 0.1);) {
    setup();
    const Stopwatch clock;
    work();
    times.push_back(1e3 * clock.seconds());
  }
  return median(times);
}

inline std::string text_of(const std::string& log) {
  return (std::ostringstream() << std::ifstream(log).rdbuf()).str();
}

/// Throws, with what the program wrote to `log`, if it fails.
inline double seconds_of_program(const std::vector<std::string>& words, const std::string& log) {
  const Stopwatch clock;
  if (run_program(words, log) == 0) return clock.seconds();
  throw std::runtime_error(words[0] + " failed:\n" + text_of(log));
}

}  // namespace tools
