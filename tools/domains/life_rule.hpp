// Rules as people write them for life-like automata.
#pragma once

#include <keel/error.hpp>

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <vector>

namespace tools {

inline constexpr int64_t kRuleColumns = 27;

/// Solver `life`'s table, from text such as B3/S23, S23/B3 or "life". Each digit is a count, unless the rule
/// has a comma or a dash anywhere: B5-7/S4,6,10.
inline std::vector<uint8_t> life_rule(const std::string& text) {
  const auto fail = [&] {
    keel::refuse("--rule is `" + text +
                 "`; expected the live neighbours for birth and for survival, such as B3/S23, or "
                 "B5-7/S4,6,10 with counts up to 26. Once a rule has a comma or a dash, adjacent digits are "
                 "one count");
  };
  const std::string_view rule = text == "life" ? "B3/S23" : text.c_str();
  const bool listed = rule.find_first_of(",-") != std::string_view::npos;
  const size_t slash = rule.find('/');
  if (slash == std::string_view::npos || slash == 0 || slash + 1 == rule.size()) fail();
  std::vector<uint8_t> table(2 * kRuleColumns);
  std::string letters;
  for (std::string_view half : {rule.substr(0, slash), rule.substr(slash + 1)}) {
    letters += static_cast<char>(half[0] | ' ');
    half.remove_prefix(1);
    const auto take_count = [&] {
      int count = -1;
      const size_t most = listed ? half.size() : std::min<size_t>(1, half.size());
      half.remove_prefix(std::from_chars(half.data(), half.data() + most, count).ptr - half.data());
      if (count < 0 || count >= kRuleColumns) fail();
      return count;
    };
    const auto take = [&](char mark) { return half.starts_with(mark) && (half.remove_prefix(1), true); };
    while (!half.empty()) {
      const int low = take_count();
      const int high = take('-') ? take_count() : low;
      uint8_t* const row = table.data() + (letters.back() == 's' ? kRuleColumns : 0);
      // Digits that do not rise, as in B10, are more likely one count that lacks its comma.
      if (high < low || (!listed && std::count(row + low, row + kRuleColumns, 1) > 0)) fail();
      std::fill(row + low, row + high + 1, 1);
      take(',');
    }
  }
  if (letters != "bs" && letters != "sb") fail();
  return table;
}

}  // namespace tools
