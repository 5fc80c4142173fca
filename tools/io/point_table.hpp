// The text forms of a point set; see `PointFile`.
#pragma once

#include <cstdint>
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

/// Which line of a table names its columns: as in a point set, or the first with any text.
enum class TableHeader : uint8_t { names_axes, first_line };

/// None if there is no header. A point set's coordinates are x, y and z, however it spells them.
std::vector<std::string> column_names(const std::string& path, TableHeader header);
/// The numbers in `columns`, row by row. They need not be finite, and an empty cell is NaN.
std::vector<double> read_columns(const std::string& path, TableHeader header,
                                 const std::vector<size_t>& columns);

}  // namespace tools
