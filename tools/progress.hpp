// Progress on standard output: a bar with the time left on a terminal, and otherwise plain lines.
#pragma once

#include "io/system.hpp"

#include <cstdint>

namespace tools {

class ProgressReport {
 public:
  /// Off a terminal, a line is printed each time another `percent` is done.
  ProgressReport(int64_t first_step, int percent) : first_step_(first_step), percent_(percent) {}
  ProgressReport(const ProgressReport&) = delete;
  ProgressReport& operator=(const ProgressReport&) = delete;
  ~ProgressReport();

  void show(int64_t done, int64_t total);

 private:
  Stopwatch clock_;
  int64_t first_step_;
  int percent_;
  int64_t reported_ = 0;
  bool bar_shown_ = false;
};

}  // namespace tools
