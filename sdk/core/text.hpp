// Small pieces of the core's messages.
#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace keel {

/// Such as "1.50 GiB".
std::string byte_text(double bytes);

/// The pieces between separators, without surrounding blanks.
std::vector<std::string> split(std::string_view text, char separator);

/// "did you mean `x`?" if one of `known` is near `name`, else a list of them.
std::string suggest(const std::string& name, const std::vector<std::string>& known);

/// The number that is all of `text`, whatever the locale.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size() ? std::optional(value) : std::nullopt;
}

/// The calling thread's latest failure.
void set_last_error(const char* message) noexcept;
const char* last_error() noexcept;

}  // namespace keel
