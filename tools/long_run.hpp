// Progress for runs that are usually over at once.
#pragma once

#include "progress.hpp"

#include <keel/keel.hpp>

namespace tools {

/// Runs a prepared solver to its end, or for `steps`, and shows its progress once that has taken a second.
/// `expected(done, limit)` may give a better total than the solver's limit. It is called on every rank.
inline void run_with_progress(keel::api::Solver& solver, bool shows = true,
                              const std::function<int64_t(int64_t, int64_t)>& expected = {},
                              int64_t steps = INT64_MAX) {
  const Stopwatch clock;
  ProgressReport progress(0, 10);
  solver.on_progress([&](int64_t done, int64_t total) {
    if (done == 0) return true;
    if (expected) total = expected(done, total);
    if (shows && clock.seconds() > 1) progress.show(done, std::min(total, steps));
    return true;
  });
  (steps < INT64_MAX ? solver.advance(steps) : solver.run()).on_progress({});
}

}  // namespace tools
