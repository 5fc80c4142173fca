// The commands that use the particles plugin.
#pragma once

#include "session.hpp"

#include <optional>

namespace tools {

struct NeighborsJob {
  std::string points;
  std::string queries;
  std::string output;
  std::optional<int64_t> k;
  std::optional<double> radius;
  bool count = false;
  /// Infinite along an open axis.
  std::vector<double> periods;
  std::string precision = "float64";
};

void find_neighbors(const Placement& placement, const NeighborsJob& job);

/// Each case is words joined by colons, such as 10M:plummer:k16.
void bench_particles(const Placement& placement, std::vector<std::string> cases);

}  // namespace tools
