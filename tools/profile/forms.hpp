// The efficiency report as a table, as JSON and as a picture.
#pragma once

#include "plot/canvas.hpp"

#include <keel/keel.hpp>

namespace tools {

/// One device's report, with its own copies of the strings.
struct DeviceReport {
  struct Kernel {
    std::string name;
    keel_kernel_profile figures;
  };

  std::string name;
  std::string description;
  std::string limit;
  keel_profile figures;
  /// The slowest first.
  std::vector<Kernel> kernels;

  /// Of the time in kernels.
  double share_of(const Kernel& kernel) const {
    return figures.kernel_seconds > 0 ? kernel.figures.seconds / figures.kernel_seconds : 0;
  }
};

std::string profile_table(const DeviceReport& report);
std::string profile_json(const std::vector<DeviceReport>& reports);
/// The devices' rooflines, one above another.
plot::Canvas profile_picture(const std::vector<DeviceReport>& reports);

}  // namespace tools
