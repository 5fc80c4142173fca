// Answers the page's calls on the server's threads, and carries out its orders on the solver's.
#include "watch/page.hpp"

#include "watch/description.hpp"
#include "watch/frames.hpp"
#include "watch/server.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>

namespace tools::watch {
namespace {

using Clock = std::chrono::steady_clock;
using Lock = std::unique_lock<std::mutex>;

constexpr int64_t kUnlimited = INT64_MAX;
constexpr std::chrono::duration<double> kTick(0.05);
constexpr ptrdiff_t kChangesShown = 50;

/// While it lives, the first Ctrl-C is only noted. A second does what it did before.
class Interruption {
 public:
  Interruption() {
    seen_ = false;
    former_ = std::signal(SIGINT, note);
    if (former_ == SIG_IGN) std::signal(SIGINT, SIG_IGN);
  }
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption() { std::signal(SIGINT, former_); }

  static bool seen() { return seen_; }

 private:
  static void note(int /*signal*/) {
    seen_ = true;
    std::signal(SIGINT, former_);
  }

  inline static std::atomic<bool> seen_;
  inline static std::atomic<void (*)(int)> former_;
};

/// Steps a second at which a run lasts long enough to be seen; 0 if it needs no limit.
int64_t pace_for(int64_t steps) {
  constexpr int64_t seconds = 12;
  for (const int64_t pace : {10, 30, 100, 300, 1000, 3000}) {
    if (steps > 1 && steps <= pace * seconds) return pace;
  }
  return 0;
}

std::string text_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

/// A header's length in four bytes, the header, and from a multiple of four bytes the values.
std::string packed(const Frame& frame) {
  std::string header = text_of(frame.header);
  header.resize(divide_up<size_t>(header.size(), 4) * 4, ' ');
  const auto length = static_cast<uint32_t>(header.size());
  return std::string(reinterpret_cast<const char*>(&length), sizeof length)
      .append(header)
      .append(reinterpret_cast<const char*>(frame.values.data()), frame.values.size() * sizeof(float));
}

Json parsed(const std::string& body) {
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) {
    if (depth > KEEL_MAX_RANK + 1) keel::refuse("the request is nested deeper than any array");
    return true;
  };
  return Json::parse(body, shallow);
}

class ServedPage final : public Page {
 public:
  ServedPage(const Session& session, const keel::api::Solver& solver, const Scene& scene, Changes& changes)
      : solver_(solver),
        scene_(scene),
        changes_(changes),
        steering_(changes.steering()),
        description_(describe(scene, solver)),
        pace_(scene.paced ? pace_for(solver.steps_left().end) : 0) {
    description_["devices"] = session.device_summary();
    if (scene.trace) trace_.emplace(*scene.trace);
    gather();
    const auto* module =
        static_cast<const ServerModule*>(load_symbol(module_path("command-watch.so"), "keel_command_watch"));
    server_ = module->serve(
        session.oversight().port,
        [this](const std::string& call, const std::string& body) { return answer(call, parsed(body)); });
  }

  void follow(const Reins& reins) override {
    std::optional<Interruption> interruption;
    if (!finishing_) interruption.emplace();
    Lock lock(mutex_);
    if (!std::exchange(announced_, true)) {
      fmt::print(
          "Open {} to start the run.\nFinish there, or Ctrl-C here, completes it and writes the result.\n",
          server_->address());
      std::fflush(stdout);
    }
    holds_ = reins.holds;
    ended_ = closed_ = false;
    while (true) {
      notice_interruption();
      const bool may_step = !ended_ && !restart_ && (finishing_ || (allowance_ > 0 && Clock::now() >= due_));
      // Some changes act only when the run starts, so those that wait go first.
      if (restart_ && (!changed_ || broken_)) {
        restart_ = ended_ = broken_ = false;
        unlocked(lock, [&] { restart(reins); });
        failure_ = nullptr;
        ++version_;
      } else if (may_step || changed_) {
        const int64_t steps = may_step ? stretch() : 0;
        if (steps > 0 && pace_ > 0 && allowance_ == kUnlimited && !finishing_)
          due_ = Clock::now() + std::chrono::nanoseconds(std::nano::den * steps / pace_);
        advance(lock, reins, steps);
      } else if (ended_ && (finishing_ || !holds_)) {
        break;
      } else {
        const auto tick = Clock::now() + std::chrono::duration_cast<Clock::duration>(kTick);
        news_.wait_until(lock, due_ > Clock::now() ? std::min(due_, tick) : tick);
      }
    }
    closed_ = true;
    if (failure_) std::rethrow_exception(failure_);
  }

  bool progress(int64_t total, double seconds) override {
    const Lock lock(mutex_);
    expected_ = total;
    seconds_ = seconds;
    read_options();
    notice_interruption();
    // A call that is cut short does not tell whether the run has ended, so another must follow.
    changed_ |= reordered_;
    return !reordered_;
  }

  bool finishing() const override { return finishing_; }

 private:
  static void unlocked(Lock& lock, const std::function<void()>& work) {
    lock.unlock();
    work();
    lock.lock();
  }

  void notice_interruption() {
    if (!Interruption::seen() || finishing_.exchange(true) || ended_) return;
    reordered_ = true;
    fmt::print("\nCompleting the run at full speed; Ctrl-C again abandons it\n");
    std::fflush(stdout);
  }

  int64_t stretch() const {
    if (finishing_) return kUnlimited;
    if (pace_ == 0) return allowance_;
    return std::min(allowance_,
                    std::max<int64_t>(1, std::llround(static_cast<double>(pace_) * kTick.count())));
  }

  /// The solver's failures are shown, for a change may mend them. Any other ends the command.
  void advance(Lock& lock, const Reins& reins, int64_t steps) {
    changed_ = reordered_ = ended_ = false;
    stepping_ = steps > 0;
    const int64_t before = steering_.state().steps_done;
    bool more = false;
    bool broken = false;
    std::exception_ptr failure;
    unlocked(lock, [&] {
      try {
        more = reins.advance(steps);
      } catch (const keel::Error& error) {
        if (error.status() == KEEL_ERROR_DEVICE_LOST || !(scene_.keeps_inputs || changes_.has_plan())) throw;
        failure = std::current_exception();
        broken = error.status() != KEEL_ERROR_CONVERGENCE;
      }
      // A solver that has failed has no trace to give, and that must not end the command.
      keel::status_of([](const char*) {}, [&] { gather(); });
    });
    read_options();
    const int64_t after = steering_.state().steps_done;
    if (allowance_ != kUnlimited && steps > 0)
      allowance_ = more ? std::max<int64_t>(0, allowance_ - (after < before ? after : after - before)) : 0;
    stepping_ = false;
    ended_ = !more;
    failure_ = failure;
    broken_ = broken;
    // A failed solver takes no change until it is reset.
    restart_ |= broken && changed_ && holds_;
    ++version_;
  }

  /// A change to one item may move an option that is derived from it.
  void read_options() {
    const int64_t logged = steering_.state().logged;
    if (std::exchange(options_read_at_, logged) != logged) options_.update(live_options(solver_));
  }

  void restart(const Reins& reins) {
    const Lock lock(trace_mutex_);
    reins.restart();
  }

  void gather() {
    if (!trace_) return;
    const Lock lock(trace_mutex_);
    trace_->gather(steering_, changes_.restarts());
  }

  std::string answer(const std::string& call, const Json& request) {
    if (call == "description") return text_of(description_);
    if (call == "frame") return packed(frame(request));
    if (call == "trace" && trace_) {
      gather();
      const Lock lock(trace_mutex_);
      return packed(trace_->frame());
    }
    if (call == "readouts") return packed(readouts());
    const Lock lock(mutex_);
    if (call != "state") obey(call, request);
    return text_of(state());
  }

  void obey(const std::string& order, const Json& request) {
    if (finishing_ || closed_) keel::refuse("the run is being completed, and takes no more orders");
    if (order == "change") {
      changes_.queue(request.at("name").get<std::string>(), request.at("value"));
      changed_ = true;
      restart_ |= broken_ && holds_;
    } else if (order == "restart" && holds_) {
      restart_ = true;
      allowance_ = kUnlimited;
    } else if (order == "run") {
      allowance_ = kUnlimited;
    } else if (order == "pause") {
      allowance_ = 0;
    } else if (order == "step") {
      allowance_ = allowance_ == kUnlimited ? 1 : allowance_ + 1;
    } else if (order == "pace") {
      pace_ = std::clamp<int64_t>(request.at("pace").get<int64_t>(), 0, 1000000);
    } else if (order == "finish") {
      finishing_ = true;
    } else {
      keel::refuse("this run has no order `" + order + "`");
    }
    started_ |= order != "change" && order != "pace";
    if (order != "change") reordered_ = true, due_ = {};
    news_.notify_all();
  }

  const char* phase() const {
    if (finishing_) return "finishing";
    if (ended_ && !restart_ && !changed_) return failure_ ? "failed" : "ended";
    return allowance_ > 0 || stepping_ ? "running" : started_ ? "paused" : "waiting";
  }

  Json state() {
    // The page renews its controls when the changes differ, so the values must be no older than those.
    const std::vector<Change> made = changes_.made();
    const keel_steering_state steps = steering_.state();
    const int64_t total = expected_ >= steps.steps_done && expected_ > 0
                              ? std::min(expected_, steps.steps_total)
                              : steps.steps_total;
    Json state{{"phase", phase()},
               {"step", steps.steps_done},
               {"total", total},
               {"seconds", seconds_},
               {"pace", pace_},
               {"holds", holds_},
               {"version", version_ + steps.logged},
               {"values", options_},
               {"refusals", Json::object()},
               {"changes", Json::array()}};
    state["values"].update(changes_.values());
    if (failure_ && ended_)
      keel::status_of([&](const char* reason) { state["failure"] = reason; },
                      [&] { std::rethrow_exception(failure_); });
    for (auto change = made.begin(); change != made.end(); ++change) {
      state["refusals"][change->name] = change->refusal;
      if (made.end() - change > kChangesShown) continue;
      state["changes"].push_back({{"step", change->step},
                                  {"name", change->name},
                                  {"value", change->value},
                                  {"refusal", change->refusal}});
    }
    return state;
  }

  Frame frame(const Json& request) {
    const size_t index = request.at("view").get<size_t>();
    if (index >= scene_.views.size())
      keel::refuse(fmt::format("the view is {}; expected a number below {}", index, scene_.views.size()));
    const View& view = scene_.views[index];
    const Cut cut{request.value("axis", -1), request.value("index", int64_t{-1})};
    try {
      return draw(view, cut);
    } catch (const keel::Error& error) {
      // As before the first step of many solvers.
      return {{{"kind", "absent"}, {"reason", error.what()}}, {}};
    }
  }

  Frame draw(const View& view, const Cut& cut) {
    if (view.mesh) {
      const Lock lock(painters_mutex_);
      return painters_.try_emplace(&view, *view.mesh).first->second.frame(steering_, view.output, cut);
    }
    // Each question waits for the end of a batch of steps, so the shape of a field is asked for only once.
    const Shape shape = view.shape.empty() ? steering_.shape(view.output) : view.shape;
    if (shape.empty() || keel::api::element_count(shape) == 0)
      keel::refuse("`" + view.output + "` is empty so far");
    if (view.points && view.points->shape[0] == shape[0])
      return points_frame(steering_, view, *view.points, shape, cut);
    const bool narrow =
        shape.size() == 1 || (shape.size() == 2 && shape[1] <= kMostCurves && view.axes.empty());
    const auto cloud =
        std::ranges::find(scene_.clouds, shape[0], [](const keel::View& points) { return points.shape[0]; });
    if (narrow && cloud != scene_.clouds.end()) return points_frame(steering_, view, *cloud, shape, cut);
    return narrow ? curve_frame(steering_, view, shape) : grid_frame(steering_, view, shape, cut);
  }

  Frame readouts() {
    Frame frame{{{"numbers", Json::array()}}, {}};
    for (const std::string& name : scene_.readouts) {
      const Shape ones(steering_.shape(name).size(), 1);
      const auto [step, values] = steering_.snapshot<double>(name, {Shape(ones.size(), 0), ones, ones});
      frame.header["step"] = step;
      frame.header["numbers"].push_back(values[0]);
    }
    return frame;
  }

  /// Only for the solver's thread.
  const keel::api::Solver& solver_;
  const Scene& scene_;
  Changes& changes_;
  Steering& steering_;
  Json description_;

  /// Guards the orders and the state, down to `version_`.
  std::mutex mutex_;
  std::condition_variable news_;
  /// The steps that may be taken before the run pauses.
  int64_t allowance_ = 0;
  /// Steps a second, or 0.
  int64_t pace_;
  /// When the pace allows the next steps.
  Clock::time_point due_;
  /// Whether `advance` must be called, if only for no steps, and whether the present call must return.
  bool changed_ = false;
  bool reordered_ = false;
  bool restart_ = false;
  std::atomic<bool> finishing_ = false;
  bool announced_ = false;
  bool started_ = false;
  bool holds_ = false;
  bool stepping_ = false;
  bool ended_ = false;
  /// Between runs, and after the last.
  bool closed_ = true;
  std::exception_ptr failure_;
  /// Whether only a reset will mend the failure.
  bool broken_ = false;
  int64_t expected_ = 0;
  double seconds_ = 0;
  /// The live options, as they were after so many changes.
  Json options_ = Json::object();
  int64_t options_read_at_ = 0;
  /// Rises whenever the outputs may have changed, other than by a step.
  int64_t version_ = 0;

  std::mutex trace_mutex_;
  std::optional<TraceRecorder> trace_;
  std::mutex painters_mutex_;
  std::map<const View*, MeshPainter> painters_;
  // Last, so that its threads end first.
  std::unique_ptr<Server> server_;
};

}  // namespace

std::unique_ptr<Page> open_page(const Session& session, const keel::api::Solver& solver, Scene& scene,
                                Changes& changes) {
  if (scene.views.empty()) add_plain_views(scene, solver);
  return std::make_unique<ServedPage>(session, solver, scene, changes);
}

}  // namespace tools::watch
