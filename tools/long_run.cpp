#include "long_run.hpp"

#include "profile/report.hpp"
#include "watch/changes.hpp"
#include "watch/page.hpp"

#include <fmt/format.h>

namespace tools {
namespace {

void require_writable(const std::string& path, const std::string& output,
                      const std::vector<std::string>& inputs) {
  const auto place = [](const std::string& name) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(name));
  };
  if (place(path) == place(output)) keel::refuse("cannot write " + path + ": it is also the output");
  const StagedFile writable(path, inputs);
}

}  // namespace

LongRun::LongRun(const Session& session, keel::api::Solver& solver, std::string solver_name,
                 std::string output, const std::vector<std::string>& inputs)
    : session_(session), oversight_(session.oversight()), solver_(solver) {
  scene_.solver = std::move(solver_name);
  scene_.output = std::move(output);
  log_path_ = scene_.output + ".steering.json";
  if (steerable()) {
    require_writable(log_path_, scene_.output, inputs);
    changes_ = std::make_unique<watch::Changes>(solver_, scene_);
    if (!oversight_.replay.empty()) changes_->load(oversight_.replay);
  }
  if (oversight_.profile || !oversight_.profile_stem.empty()) solver_.set_profiling(true);
  if (oversight_.profile_stem.empty()) return;
  std::vector<std::string> kept = inputs;
  kept.insert(kept.end(), {oversight_.replay, log_path_});
  session_.together([&] {
    for (const char* ending : {".json", ".png"}) {
      if (session_.leads()) require_writable(oversight_.profile_stem + ending, scene_.output, kept);
    }
  });
}

LongRun::~LongRun() = default;

void LongRun::resume(bool steered, const std::function<void()>& restore) {
  if (steered) {
    if (!std::filesystem::exists(log_path_))
      keel::refuse("its run was steered, and the log " + log_path_ + " is missing; put that back");
    if (!changes_) changes_ = std::make_unique<watch::Changes>(solver_, scene_);
    changes_->load(log_path_);
  }
  changes_ ? changes_->catch_up(restore) : restore();
}

void LongRun::to_end(const Course& course) {
  seconds_ = 0;
  if (oversight_.watch && !page_) scene_.barred.merge(changes_->absent_inputs());
  if (changes_) changes_->begin_run();
  if (oversight_.watch && !page_) page_ = watch::open_page(session_, solver_, scene_, *changes_);
  solver_.on_progress([&](int64_t done, int64_t total) { return on_progress(course, done, total); });
  std::exception_ptr failure;
  try {
    if (page_) {
      page_->follow(
          {[&](int64_t steps) { return advance(course, steps); }, [&] { restart(course); }, course.holds});
    } else {
      while (advance(course, INT64_MAX)) continue;
    }
  } catch (const std::exception&) {
    failure = std::current_exception();
  }
  progress_.reset();
  solver_.on_progress({});
  if (failure) std::rethrow_exception(failure);
  if (!changes_) return;
  const bool complete = solver_.steps_left().size() == 0;
  changes_->end_run(complete);
  // A checkpoint is of no use without its log, so that goes first.
  if (!complete && !course.holds) save_log();
}

void LongRun::save_log() const {
  std::error_code absent;
  if (page_ || !std::filesystem::equivalent(oversight_.replay, log_path_, absent)) changes_->save(log_path_);
}

bool LongRun::advance(const Course& course, int64_t steps) {
  const int64_t before = solver_.steps_left().begin;
  const int64_t restarts = changes_ ? changes_->restarts() : 0;
  steps = std::min({steps, course.last_step - before, course.reach ? course.reach(before) : steps});
  // A page shows the progress itself, and its pauses would spoil the time left.
  if (!progress_ && session_.leads() && (!page_ || page_->finishing()))
    progress_.emplace(before, course.percent);
  stretch_ = {};
  bool cancelled = false;
  try {
    solver_.advance(steps);
  } catch (const keel::Error& error) {
    if (error.status() != KEEL_CANCELLED) throw;
    cancelled = true;
  }
  if (course.collect) course.collect();
  if (changes_ && changes_->restarts() != restarts) seconds_ = 0;
  seconds_ += stretch_.seconds();
  // A page cancels to pause. Otherwise the time is up, if only on another rank.
  if (cancelled) return page_ && seconds_ <= course.seconds;
  const keel::Interval left = solver_.steps_left();
  return left.begin < std::min(left.end, course.last_step);
}

bool LongRun::on_progress(const Course& course, int64_t done, int64_t total) {
  const double seconds = seconds_ + stretch_.seconds();
  if (done > 0 && course.expected) total = course.expected(done, total);
  if (course.holds) total = std::min(total, course.last_step);
  if (progress_ && seconds >= course.quiet_seconds) progress_->show(done, total);
  return (!page_ || page_->progress(total, seconds)) && seconds <= course.seconds;
}

void LongRun::restart(const Course& course) {
  changes_->restart();
  seconds_ = 0;
  if (course.collect) course.collect();
}

std::string LongRun::steered() const { return changes_ ? changes_->names() : ""; }

void LongRun::report() const {
  if (!session_.leads()) return;
  if (changes_) save_log();
  if (!steered().empty()) fmt::print("Steered: {}. To repeat that, use --replay {}\n", steered(), log_path_);
  if (oversight_.profile || !oversight_.profile_stem.empty())
    report_profile(solver_, session_.context(), oversight_.profile_stem);
}

}  // namespace tools
