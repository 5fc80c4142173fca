// The page of `--watch`, as a run sees it.
#pragma once

#include "session.hpp"
#include "watch/scene.hpp"

namespace tools::watch {

class Changes;

/// What the page may do with a run.
struct Reins {
  /// Takes at most so many steps, and tells whether there is more to do.
  std::function<bool(int64_t steps)> advance;
  std::function<void()> restart;
  /// Whether to wait at the end for Finish, and to offer a restart.
  bool holds;
};

/// For the solver's thread.
class Page {
 public:
  virtual ~Page() = default;
  /// Takes the run to its end, as the user directs.
  virtual void follow(const Reins& reins) = 0;
  /// Called between steps, with the steps that the run is expected to take, and its time so far. Returns
  /// false to have `advance` return early.
  virtual bool progress(int64_t total, double seconds) = 0;
  /// Whether the user has let go of the run.
  virtual bool finishing() const = 0;
};

/// Starts serving, and prints the address. The solver must be prepared.
std::unique_ptr<Page> open_page(const Session& session, const keel::api::Solver& solver, Scene& scene,
                                Changes& changes);

}  // namespace tools::watch
