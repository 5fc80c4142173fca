#include "source/signal_checks.hpp"

#include <fmt/format.h>

#include <numbers>

namespace ultrasound {

void check_band(const keel::Part& part, const Problem& problem, double sample_rate, Index columns) {
  const std::vector<double> signal = part.download<double>(part.input("element_signal")->view);
  double square = 0;
  double change = 0;
  for (Index i = 0; i < std::ssize(signal); ++i) {
    const double step = signal[i] - (i >= columns ? signal[i - columns] : 0);
    square += signal[i] * signal[i];
    change += step * step;
  }
  if (square == 0) return;
  const double frequency =
      sample_rate / std::numbers::pi * std::asin(std::min(1.0, std::sqrt(change / square) / 2));
  if (frequency > problem.highest_frequency()) {
    keel::refuse(
        fmt::format("input `element_signal` lies around {:.3g} Hz, which the grid cannot carry: its limit is "
                    "{:.3g} Hz. Refine the grid, or check `signal_rate`",
                    frequency, problem.highest_frequency()));
  }
}

void check_duration(const keel::Part& part, const Problem& problem, double needed) {
  const double duration = static_cast<double>(problem.steps) * problem.dt;
  if (needed <= duration) return;
  part.log(KEEL_LOG_WARNING,
           fmt::format("the run ends at {:.3g} s, but the elements need {:.3g} s for their delays and, if "
                       "steady, their ramp and `steady_cycles`; lengthen `duration` or `Nt`",
                       duration, needed));
}

}  // namespace ultrasound
