#include "progress.hpp"

#include <fmt/format.h>

namespace tools {

ProgressReport::~ProgressReport() {
  if (bar_shown_) std::fputs("\r\033[K", stdout);
  std::fflush(stdout);
}

void ProgressReport::show(int64_t done, int64_t total) {
  constexpr int64_t bar_width = 30;
  if (done <= first_step_) return;
  const int64_t percent = 100 * done / total;
  const auto left = static_cast<int64_t>(clock_.seconds() * static_cast<double>(total - done) /
                                         static_cast<double>(done - first_step_));
  const std::string text = fmt::format("{:3}%  step {} of {}, {}:{:02}:{:02} left", percent, done, total,
                                       left / 3600, left / 60 % 60, left % 60);
  if (output_is_terminal()) {
    fmt::print("\r[{:<{}}] {}\033[K", std::string(bar_width * done / total, '#'), bar_width, text);
    bar_shown_ = true;
  } else if (percent / percent_ > reported_) {
    fmt::print("{}\n", text);
    reported_ = percent / percent_;
  }
  std::fflush(stdout);
}

}  // namespace tools
