// The one way in which commands run a solver: with progress, and on request a page, a replay or a profile.
#pragma once

#include "progress.hpp"
#include "session.hpp"
#include "watch/scene.hpp"

namespace tools {

namespace watch {
class Changes;
class Page;
}  // namespace watch

/// How a run goes. Its functions may be empty, and are called on every rank.
struct Course {
  /// The run ends at this step, or after stepping for so long, if the solver has not ended it before.
  int64_t last_step = INT64_MAX;
  double seconds = INFINITY;
  /// Whether a page stays up at the end, and may start the run again.
  bool holds = true;
  /// Progress is shown after this many seconds; off a terminal, each time another `percent` is done.
  double quiet_seconds = 1;
  int percent = 10;
  /// A better total than the solver's limit.
  std::function<int64_t(int64_t done, int64_t limit)> expected{};
  /// The most steps to take from `done` before `collect` is called.
  std::function<int64_t(int64_t done)> reach{};
  /// Called after steps have been taken, and after the run has gone back to step 0.
  std::function<void()> collect{};
};

///     LongRun run(session, solver, "life", output, inputs);
///     solver.prepare();
///     run.to_end();
///     ...write the output...
///     run.report();
class LongRun {
 public:
  /// Make it before the solver is prepared. It refuses now the logs and reports that would fail later.
  LongRun(const Session& session, keel::api::Solver& solver, std::string solver_name, std::string output,
          const std::vector<std::string>& inputs = {});
  LongRun(const LongRun&) = delete;
  LongRun& operator=(const LongRun&) = delete;
  ~LongRun();

  /// Whether anything will look at the scene.
  bool steerable() const { return oversight_.watch || !oversight_.replay.empty(); }
  /// Complete it before the first `to_end`.
  watch::Scene& scene() { return scene_; }

  /// Goes on from a checkpoint of a prepared solver. If its run was `steered`, the log beside the output is
  /// followed up to the problem that `restore` accepts.
  void resume(bool steered, const std::function<void()>& restore);
  /// Runs a prepared solver. Call it once for each of the scene's `runs`.
  void to_end(const Course& course = {});

  /// The time spent stepping in the latest run, without pauses.
  double seconds() const { return seconds_; }
  /// The items that have been changed, with commas between.
  std::string steered() const;
  /// Call it once the result is written. It writes the log, says where that is, and reports the profile.
  void report() const;

 private:
  /// Takes at most `steps` steps, and tells whether there is more to do.
  bool advance(const Course& course, int64_t steps);
  bool on_progress(const Course& course, int64_t done, int64_t total);
  void restart(const Course& course);
  void save_log() const;

  const Session& session_;
  const Oversight& oversight_;
  keel::api::Solver& solver_;
  std::string log_path_;
  watch::Scene scene_;
  std::unique_ptr<watch::Changes> changes_;
  std::unique_ptr<watch::Page> page_;
  std::optional<ProgressReport> progress_;
  Stopwatch stretch_;
  double seconds_ = 0;
};

}  // namespace tools
