// A large text file, written through one buffer.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <fstream>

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
    fmt::format_to(fmt::appender(buffer_), FMT_COMPILE("{}{}"), value, after);
    if (buffer_.size() > 1 << 20) flush();
  }

  /// Throws if anything failed to be written.
  void close() {
    flush();
    file_.close();
    if (file_.fail())
      throw std::runtime_error("cannot write " + shown_ + ": " + std::generic_category().message(errno));
  }

 private:
  void flush() {
    file_.write(buffer_.data(), std::ssize(buffer_));
    buffer_.clear();
  }

  std::ofstream file_;
  std::string shown_;
  fmt::memory_buffer buffer_;
};

}  // namespace tools
