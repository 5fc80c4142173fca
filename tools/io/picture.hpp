// Fields as pictures.
#pragma once

#include <span>
#include <string>

namespace tools {

/// Writes rows of `width` values as a PNG, dark at 0 and bright at `top`.
void write_heat_map(const std::string& path, std::span<const float> values, int width, float top);

}  // namespace tools
