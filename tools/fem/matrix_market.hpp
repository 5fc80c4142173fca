// Matrix Market files of real or integer values, in coordinate or array form.
#pragma once

#include "fem/text_output.hpp"

#include <vector>

namespace tools {

/// Counted from 1, as in the file.
struct CsrMatrix {
  std::vector<int64_t> row_starts;
  std::vector<int> columns;
  std::vector<double> values;

  int64_t rows() const { return std::ssize(row_starts) - 1; }
};

/// A square matrix, with both triangles. `path` is for messages.
CsrMatrix parse_matrix(const std::string& path, std::string_view text);
/// Columns of `rows` values, one after the other.
std::vector<double> parse_columns(const std::string& path, std::string_view text, int64_t rows);
void write_columns(TextOutput& out, const std::vector<double>& values, int64_t rows);

}  // namespace tools
