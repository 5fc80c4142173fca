// A range of values along an axis or a colour bar, and its ticks.
#pragma once

#include "plot/numbers.hpp"

namespace tools::plot {

struct Scale {
  std::string name;
  std::string unit;
  double low = 0;
  double high = 1;
  bool logarithmic = false;
  /// Whether ticks belong on whole numbers only.
  bool whole = false;
  /// The SI prefix suits this too, so that two axes can share one.
  double magnitude = 0;

  /// 0 at `low` and 1 at `high`. Halving keeps the widest ranges finite.
  double fraction(double value) const {
    return logarithmic ? std::log(value / low) / std::log(high / low)
                       : (value / 2 - low / 2) / (high / 2 - low / 2);
  }

  /// The same, but with room around a range that is too narrow for ticks.
  Scale opened() const {
    const double size = std::max(std::abs(low), std::abs(high));
    if (high - low > 1e-13 * size && size > 1e-290) return *this;
    const double room = whole || size <= 1e-290 ? 1 : size / 100;
    return {name, unit, low - room, high + room, logarithmic, whole};
  }
};

struct Tick {
  double value;
  std::string text;
};

struct Ruling {
  /// Such as "x (mm)".
  std::string label;
  std::vector<Tick> ticks;
};

namespace detail {

inline std::string labelled(const std::string& name, const std::string& unit) {
  return unit.empty() ? name : name + " (" + unit + ")";
}

inline std::string power_of_ten(int exponent) {
  constexpr std::array digits{"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "×10";
  for (const char letter : std::to_string(exponent)) text += letter == '-' ? "⁻" : digits.at(letter - '0');
  return text;
}

inline Ruling logarithmic_ruling(const Scale& scale, int most) {
  Ruling ruling{labelled(scale.name, scale.unit), {}};
  const double decades = std::log10(scale.high / scale.low);
  const int stride = static_cast<int>(std::ceil(decades / most));
  for (auto power = static_cast<int>(std::floor(std::log10(scale.low))); power <= std::log10(scale.high);
       power += stride) {
    for (const double multiple : {1, 2, 5}) {
      const double value = multiple * std::pow(10, power);
      if (value < scale.low || value > scale.high || (multiple > 1 && 3 * decades > most)) continue;
      const Prefix prefix = value < 1000 ? Prefix{} : prefix_for(value);
      ruling.ticks.push_back({value, fmt::format("{:g}{}", value / prefix.factor, prefix.symbol)});
    }
  }
  return ruling;
}

}  // namespace detail

/// Ticks on round numbers, with at most `most` spaces between them.
inline Ruling ruling_of(const Scale& scale, int most) {
  if (scale.logarithmic) return detail::logarithmic_ruling(scale, most);
  const double size = std::max({std::abs(scale.low), std::abs(scale.high), scale.magnitude});
  double factor = 1;
  std::string unit = scale.unit;
  if (takes_prefix(unit) && size > 1e-15 && size < 1e18) {
    factor = prefix_for(size).factor;
    unit = prefix_for(size).symbol + unit;
  } else if (size < 1e-3 || size >= 1e6) {
    const auto exponent = static_cast<int>(std::floor(std::log10(size)));
    factor = std::pow(10, exponent);
    unit = detail::power_of_ten(exponent) + (unit.empty() ? "" : " " + unit);
  }
  const double low = scale.low / factor;
  const double high = scale.high / factor;
  const double least = std::max((high - low) / most, scale.whole ? 1 / factor : 0) * (1 - 1e-9);
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double step = decade * (least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step) + 1e-9)));
  Ruling ruling{detail::labelled(scale.name, unit), {}};
  for (auto i = static_cast<int64_t>(std::ceil(low / step - 1e-6));
       static_cast<double>(i) <= high / step + 1e-6; ++i) {
    const double value = static_cast<double>(i) * step;
    ruling.ticks.push_back(
        {value * factor, fmt::format("{}{:.{}f}", i < 0 ? "−" : "", std::abs(value), decimals)});
  }
  return ruling;
}

}  // namespace tools::plot
