// Progress for runs that are usually over at once.
#pragma once

#include "progress.hpp"

#include <keel/keel.hpp>

namespace tools {

/// Runs a prepared solver to its end, and shows its progress once that has taken a second.
inline void run_with_progress(keel::api::Solver& solver) {
  const Stopwatch clock;
  ProgressReport progress(0, 10);
  solver.on_progress([&](int64_t done, int64_t total) {
    if (clock.seconds() > 1) progress.show(done, total);
    return true;
  });
  solver.run().on_progress({});
}

}  // namespace tools
