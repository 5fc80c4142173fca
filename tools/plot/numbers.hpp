// Numbers as people like to read them.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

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
inline std::string with_prefix(double value, std::string_view unit, int digits = 3) {
  const Prefix prefix = prefix_for(value);
  return fmt::format("{:.{}g} {}{}", value / prefix.factor, digits, prefix.symbol, unit);
}

inline std::string percent(double share) {
  return fmt::format("{:.{}f}%", 100 * share, share < 0.0995 ? 1 : 0);
}

/// Decibels for a factor of ten: 10 for a power, and 20 for an amplitude.
inline double decibels_per_decade(std::string_view unit) { return unit.starts_with("W/") ? 10 : 20; }

inline bool takes_prefix(std::string_view unit) {
  return unit == "m" || unit == "s" || unit == "Pa" || unit == "m/s" || unit.starts_with("W/");
}

/// A value in any unit, or in none.
inline std::string quantity(double value, std::string_view unit, int digits = 4) {
  if (takes_prefix(unit)) return with_prefix(value + 0.0, unit, digits);
  return fmt::format("{:.{}g}{}{}", value + 0.0,
                     std::abs(value) < 1e9 && value == std::floor(value) ? 9 : digits,
                     unit.empty() ? "" : " ", unit);
}

/// Such as "from 1 mm to 2 mm", with enough digits to tell the two apart.
inline std::string from_to(double low, double high, std::string_view unit) {
  int digits = 4;
  while (digits < 17 && high > low && high - low < std::abs(low) * std::pow(10, 2 - digits)) ++digits;
  return fmt::format("from {} to {}", quantity(low, unit, digits), quantity(high, unit, digits));
}

/// Such as "a, b or c".
inline std::string listed(const std::vector<std::string>& words, std::string_view last_joint) {
  constexpr size_t most = 100;
  std::string text;
  for (size_t i = 0; i < std::min(words.size(), most); ++i)
    text += (i == 0 ? "" : i + 1 < words.size() ? ", " : fmt::format(" {} ", last_joint)) + words[i];
  return words.size() > most ? fmt::format("{} and {} more", text, words.size() - most) : text;
}

}  // namespace tools::plot
