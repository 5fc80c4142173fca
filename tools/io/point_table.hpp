// The text forms of a point set; see `PointFile`.
#pragma once

#include <string>
#include <vector>

namespace tools {

struct PointTable {
  /// Point by point, and all finite.
  std::vector<double> values;
  int axes;
};

/// `path` is for messages.
PointTable read_point_table(const std::string& path, std::string_view text);

}  // namespace tools
