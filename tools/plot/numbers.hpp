// Numbers as people like to read them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace tools::plot {

struct Prefix {
  double factor = 1;
  const char* symbol = "";
};

/// The SI prefix that leaves `magnitude` from 1 to below 1000, as far as there is one.
inline Prefix prefix_for(double magnitude) {
  constexpr std::array symbols{"f", "p", "n", "µ", "m", "", "k", "M", "G", "T", "P"};
  if (!std::isnormal(magnitude)) return {};
  // What rounds up to 1000 in three digits takes the next prefix.
  const double thousands = std::clamp(std::floor(std::log10(std::abs(magnitude) / 0.9995) / 3), -5.0, 5.0);
  return {std::pow(1000, thousands), symbols[static_cast<size_t>(thousands + 5)]};
}

/// Such as "1.25 MPa".
inline std::string with_prefix(double value, std::string_view unit) {
  const Prefix prefix = prefix_for(value);
  return fmt::format("{:.3g} {}{}", value / prefix.factor, prefix.symbol, unit);
}

}  // namespace tools::plot
