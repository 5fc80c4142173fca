// A place in a file of text and binary numbers. Its failures name the file and the line.
#pragma once

#include <keel/error.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <cstring>

namespace tools {

/// Takes a leading plus, and Fortran's D for E. False unless all of `word` is one finite number.
/// One that is too small to hold is 0.
template <class T>
bool parse_number(std::string_view word, T& value) {
  if (word.size() > 1 && word[0] == '+' && word[1] != '-') word.remove_prefix(1);
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if constexpr (std::is_floating_point_v<T>) {
    if (end != word.data() + word.size() && (*end == 'D' || *end == 'd') && word.size() < 64) {
      std::string plain(word);
      plain[end - word.data()] = 'e';
      return plain.find_first_of("Dd") == std::string::npos && parse_number(plain, value);
    }
    if (error == std::errc::result_out_of_range && end == word.data() + word.size()) {
      value = static_cast<T>(std::strtod(std::string(word).c_str(), nullptr));
      return std::isfinite(value);
    }
    if (error == std::errc() && !std::isfinite(value)) return false;
  }
  return error == std::errc() && end == word.data() + word.size();
}

/// Enough of a file's text to show in a message.
inline std::string excerpt(std::string_view text) {
  std::string shown(text.substr(0, 40));
  std::ranges::replace_if(
      shown, [](char letter) { return letter >= 0 && letter < ' '; }, '?');
  return "`" + shown + (text.size() > shown.size() ? "...`" : "`");
}

class Scanner {
 public:
  Scanner(std::string path, std::string_view text)
      : path_(std::move(path)),
        text_(text),
        at_(text.starts_with("\xef\xbb\xbf") ? 3 : 0),
        end_(text.size()) {
    if (text.find('\n') == std::string_view::npos && text.find('\r') != std::string_view::npos)
      fail_file("its lines end in a carriage return alone; expected LF or CRLF");
  }

  /// The same file, from `begin` to `end`.
  Scanner part(size_t begin, size_t end) const {
    Scanner scanner = *this;
    scanner.at_ = begin;
    scanner.end_ = end;
    return scanner;
  }

  size_t position() const { return at_; }
  std::string_view rest() const { return text_.substr(at_, end_ - at_); }
  bool at_end_of_file() const { return at_ == text_.size(); }
  void skip(size_t bytes) { at_ += bytes; }
  /// What to say if the file ends too soon.
  void on_end(std::string problem) { truncation_ = std::move(problem); }

  [[noreturn]] void fail_file(const std::string& problem) const {
    keel::refuse("cannot read " + path_ + ": " + problem);
  }
  [[noreturn]] void fail_truncated() const { fail_file("it is truncated: " + truncation_); }
  [[noreturn]] void fail(const std::string& problem) const {
    fail_file(fmt::format("line {}: {}", 1 + std::count(text_.begin(), text_.begin() + at_, '\n'), problem));
  }

  /// Skips white space, and tells whether anything follows.
  bool more() {
    while (at_ < end_ && is_space(text_[at_])) ++at_;
    return at_ < end_;
  }

  /// The same within the line.
  bool more_on_line() {
    while (at_ < end_ && text_[at_] != '\n' && is_space(text_[at_])) ++at_;
    return at_ < end_ && text_[at_] != '\n';
  }

  /// Or else the next line would fill in for a missing number, and the fault would show far away.
  void require_on_line(const char* problem) {
    if (at_ + 1 < end_ && text_[at_] == ' ' && text_[at_ + 1] > ' ') [[likely]] {
      ++at_;
    } else if (!more_on_line()) {
      at_end_of_file() ? fail_truncated() : fail(problem);
    }
  }

  std::string_view word() {
    if (!more()) fail_truncated();
    const size_t first = at_;
    while (at_ < end_ && !is_space(text_[at_])) ++at_;
    return {text_.data() + first, at_ - first};
  }

  /// What is left of the line, whose end is passed over.
  std::string_view line() {
    const std::string_view found = rest().substr(0, rest().find('\n'));
    at_ = std::min(end_, at_ + found.size() + 1);
    return found;
  }

  template <class T>
  T number() {
    T value{};
    // Nearly every number is plain, and needs only this one pass.
    more();
    const auto [end, error] = std::from_chars(text_.data() + at_, text_.data() + end_, value);
    if (error == std::errc() && end < text_.data() + end_ && is_space(*end) && std::isfinite(value)) {
      at_ = end - text_.data();
      return value;
    }
    const std::string_view text = word();
    if (parse_number(text, value)) return value;
    const bool cut = at_end_of_file() && parse_number(std::string(text) + '0', value);
    fail(fmt::format("expected a {}, and found {}{}",
                     std::is_floating_point_v<T> ? "finite number"
                     : std::is_signed_v<T>       ? "whole number"
                                                 : "count",
                     excerpt(text), cut ? "; the file may be truncated there" : ""));
  }

  template <class T>
  T binary() {
    if (end_ - at_ < sizeof(T)) fail_truncated();
    T value;
    std::memcpy(&value, text_.data() + at_, sizeof value);
    at_ += sizeof value;
    return value;
  }

 private:
  static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

  std::string path_;
  std::string_view text_;
  size_t at_;
  size_t end_;
  std::string truncation_ = "it ends too soon";
};

}  // namespace tools
