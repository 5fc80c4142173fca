#include "core/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <utility>

namespace keel {
namespace {

size_t edit_distance(const std::string& a, const std::string& b) {
  const auto fold = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t replace = diagonal + (fold(letter) == fold(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

thread_local std::array<char, 4096> message_buffer{};

}  // namespace

std::string byte_text(double bytes) {
  static constexpr std::array units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 2, units[unit]);
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find(separator, start), text.size());
    std::string_view piece = text.substr(start, end - start);
    piece.remove_prefix(std::min(piece.find_first_not_of(' '), piece.size()));
    pieces.emplace_back(piece.substr(0, piece.find_last_not_of(' ') + 1));
    start = end + 1;
  }
  return pieces;
}

std::string suggest(const std::string& name, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none";
  const std::string start = name.substr(0, 100);
  const auto nearest = std::min_element(known.begin(), known.end(), [&](const auto& a, const auto& b) {
    return edit_distance(start, a) < edit_distance(start, b);
  });
  if (edit_distance(start, *nearest) <= 1 + start.size() / 3)
    return fmt::format("did you mean `{}`?", *nearest);
  return fmt::format("expected one of: {}", fmt::join(known, ", "));
}

void set_last_error(const char* message) noexcept {
  const size_t length = strnlen(message, message_buffer.size() - 1);
  std::memmove(message_buffer.data(), message, length);
  message_buffer[length] = '\0';
}

const char* last_error() noexcept { return message_buffer.data(); }

}  // namespace keel
