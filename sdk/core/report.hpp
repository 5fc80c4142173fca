// Holds a profile against a device's roofline, and says what limits the run.
#pragma once

#include "core/profiler.hpp"
#include "core/speeds.hpp"

namespace keel {

struct KernelReport {
  std::string name;
  KernelTotals totals;
  /// See `keel_kernel_profile`.
  double intensity = 0;
  double roofline_share = 0;
  double useful_share = 0;
  bool bound_by_memory = true;
};

struct Report {
  ProfileTotals totals;
  Roofline roofline;
  /// The slowest first.
  std::vector<KernelReport> kernels{};
  std::string limit{};
};

Report report_of(const ProfileTotals& totals, const Roofline& roofline);

}  // namespace keel
