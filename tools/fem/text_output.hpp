// A large text file, written through one buffer.
#pragma once

#include "fem/threads.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <deque>
#include <fstream>
#include <future>
#include <span>
#include <vector>

namespace tools {

class TextOutput {
 public:
  /// `shown` is the name for messages.
  TextOutput(const std::string& path, std::string shown)
      : file_(path, std::ios::binary), shown_(std::move(shown)) {}

  void write(std::string_view bytes) {
    flush();
    file_.write(bytes.data(), std::ssize(bytes));
  }

  /// With the fewest digits that read back to the same value.
  template <class T>
  void number(T value, char after) {
    spell(buffer_, value, after);
    if (buffer_.size() > 1 << 20) flush();
  }

  /// The same for whole lines of numbers, on several threads.
  template <class T>
  void numbers(const std::vector<T>& values, size_t per_line) {
    const size_t piece = kLinesInPiece * per_line;
    const size_t threads = threads_for(values.size() / piece);
    std::deque<std::future<fmt::memory_buffer>> pieces;
    for (size_t first = 0; file_ && (first < values.size() || !pieces.empty());) {
      for (; first < values.size() && pieces.size() < threads; first += piece) {
        pieces.push_back(std::async(threads > 1 ? std::launch::async : std::launch::deferred, lines<T>,
                                    std::span(values).subspan(first, std::min(piece, values.size() - first)),
                                    per_line));
      }
      const fmt::memory_buffer text = pieces.front().get();
      pieces.pop_front();
      write({text.data(), text.size()});
    }
  }

  /// Throws if anything failed to be written.
  void close() {
    flush();
    file_.close();
    if (file_.fail())
      throw std::runtime_error("cannot write " + shown_ + ": " + std::generic_category().message(errno));
  }

 private:
  static constexpr size_t kLinesInPiece = 1 << 15;

  void flush() {
    file_.write(buffer_.data(), std::ssize(buffer_));
    buffer_.clear();
  }

  template <class T>
  static void spell(fmt::memory_buffer& text, T value, char after) {
    fmt::format_to(fmt::appender(text), FMT_COMPILE("{}{}"), value, after);
  }

  template <class T>
  static fmt::memory_buffer lines(std::span<const T> values, size_t per_line) {
    fmt::memory_buffer text;
    for (size_t i = 0; i < values.size(); i += per_line) {
      for (size_t k = 0; k < per_line; ++k) spell(text, +values[i + k], k + 1 < per_line ? ' ' : '\n');
    }
    return text;
  }

  std::ofstream file_;
  std::string shown_;
  fmt::memory_buffer buffer_;
};

}  // namespace tools
