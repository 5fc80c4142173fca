// The changes to a command's runs: queued from the page or from a log, and saved as one. See docs/watch.md.
#pragma once

#include "io/system.hpp"
#include "job/json_file.hpp"
#include "watch/scene.hpp"

#include <keel/steering.hpp>

#include <fmt/format.h>

#include <cstring>
#include <deque>
#include <fstream>
#include <mutex>

namespace tools::watch {

using job::Json;

struct Change {
  int64_t step;
  /// Empty for a return to step 0.
  std::string name;
  /// Text, a number, or nested lists of numbers.
  Json value;
  std::string refusal{};
};

inline Json nested(std::span<const double> values, std::span<const int64_t> shape) {
  if (shape.empty()) return values[0];
  Json list = Json::array();
  const size_t length = values.size() / std::max<int64_t>(1, shape[0]);
  for (int64_t i = 0; i < shape[0]; ++i)
    list.push_back(nested(values.subspan(i * length, length), shape.subspan(1)));
  return list;
}

/// Any thread may call the members down to `names`. The rest are for the solver's.
class Changes {
 public:
  Changes(keel::api::Solver& solver, const Scene& scene)
      : solver_(solver), scene_(scene), items_(solver.items()), steering_(solver) {}

  keel::api::Steering& steering() { return steering_; }

  /// Throws if the name or the value is wrong on its face. The solver may still refuse it later.
  void queue(const std::string& name, const Json& value, int64_t step = KEEL_NEXT_STEP) {
    if (value.is_string()) return steering_.set(name, value.get<std::string>(), step);
    job::Numbers numbers = job::read_numbers(value, "`" + name + "`");
    if (const Knobs* knobs = spread_of(name)) {
      if (numbers.shape != knobs->shape) {
        keel::refuse(fmt::format("`{}` has shape ({}); expected ({})", name, fmt::join(numbers.shape, ", "),
                                 fmt::join(knobs->shape, ", ")));
      }
      std::vector<double> spread;
      spread.reserve(knobs->spread.size());
      for (const int knob : knobs->spread) spread.push_back(knob < 0 ? 0 : numbers.values[knob]);
      numbers = {std::move(spread), knobs->spread_shape};
    }
    if (numbers.shape.empty()) return steering_.set(name, numbers.values[0], step);
    const keel_item* item = find(name);
    const auto is_whole = [](double number) {
      return number == std::trunc(number) && std::abs(number) <= 0x1p53;
    };
    if (item == nullptr || item->type != KEEL_TYPE_INT || !std::ranges::all_of(numbers.values, is_whole))
      return steering_.set(name, keel::api::tensor_of(numbers.values.data(), numbers.shape), step);
    const std::vector<int64_t> whole(numbers.values.begin(), numbers.values.end());
    steering_.set(name, keel::api::tensor_of(whole.data(), numbers.shape), step);
  }

  /// The present run's changes so far, those refused among them.
  std::vector<Change> made() {
    const std::lock_guard lock(mutex_);
    return update();
  }

  /// The latest value of each item that has been changed.
  Json values() {
    const std::lock_guard lock(mutex_);
    return update(), values_;
  }

  /// How often the solver has gone back to step 0.
  int64_t restarts() {
    const std::lock_guard lock(mutex_);
    return update(), restarts_;
  }

  /// The items that any run has changed.
  std::string names() {
    const Json changed = values();
    std::string text;
    for (const auto& entry : changed.items()) text += (text.empty() ? "" : ", ") + entry.key();
    return text;
  }

  /// The live inputs that had to be given before the solver was prepared, and were not. Only the solver
  /// knows, and it tells when it refuses a shape. No change may be waiting.
  std::set<std::string> absent_inputs() {
    constexpr uint32_t freedom = KEEL_ITEM_LIVE | KEEL_ITEM_RESIZABLE | KEEL_ITEM_STEERABLE;
    const int64_t none = 0;
    const size_t before = made().size();
    for (const keel_item* item : items_) {
      if (item->role == KEEL_ROLE_INPUT && (item->flags & freedom) == KEEL_ITEM_LIVE)
        steering_.set(item->name, keel::api::tensor_of(&none, {0, 0, 0}));
    }
    solver_.advance(0);
    const std::lock_guard lock(mutex_);
    std::set<std::string> absent;
    for (update(); made_.size() > before; made_.pop_back()) {
      if (made_.back().refusal.find("only if it was given") != std::string::npos)
        absent.insert(made_.back().name);
    }
    return absent;
  }

  /// Reads a log to replay.
  void load(const std::string& path) {
    const Json log = job::read_json(source_ = path);
    script_.clear();
    try {
      if (!log.is_object() || log.value("format", Json()) != kFormat)
        keel::refuse(fmt::format("its `format` is not \"{}\", so it is no log of --watch", kFormat));
      if (const Json version = log.value("format_version", Json()); version != 1)
        keel::refuse(fmt::format("its `format_version` is {:.60}; this Keel reads 1", version.dump()));
      job::require_keys(log, {"format", "format_version", "solver", "problem", "runs"}, "it");
      if (const Json solver = log.value("solver", Json()); solver != scene_.solver)
        keel::refuse(fmt::format("its `solver` is {:.60}; expected \"{}\"", solver.dump(), scene_.solver));
      wanted_problem_ = log.value("problem", Json());
      const Json runs = log.value("runs", Json());
      if (!runs.is_array() || !std::ranges::all_of(runs, &Json::is_array))
        keel::refuse("its `runs` must be a list with a list of changes for each run");
      for (const Json& run : runs) {
        script_.emplace_back();
        int64_t reached = 0;
        for (const Json& entry : run) {
          const Change& change = script_.back().emplace_back(read_change(entry));
          if (change.step < reached) {
            keel::refuse(fmt::format(
                "change {} of run {}, {:.100}, follows one at step {}; list them in the order of their steps",
                script_.back().size(), script_.size(), entry.dump(), reached));
          }
          reached = change.name.empty() || restarts_run(change.name) ? 0 : change.step;
        }
      }
    } catch (const keel::Error& error) {
      refuse_replay(error.what());
    }
  }

  /// A steered problem has another fingerprint. So this makes the log's changes one at a time, until
  /// `restore` accepts the checkpoint.
  void catch_up(const std::function<void()>& restore) {
    check_problem();
    if (script_.empty()) return restore();
    std::deque<Change>& left = script_.front();
    skip_to_last_restart(left);
    for (bool restored = false; !restored;) {
      try {
        restore();
        restored = true;
      } catch (const keel::Error& error) {
        if (error.status() != KEEL_ERROR_ARGUMENT || left.empty()) throw;
        make_next(left);
      }
    }
    while (!left.empty() && left.front().step < solver_.steps_left().begin) make_next(left);
  }

  void begin_run() {
    check_problem();
    scheduled_.clear();
    if (!script_.empty()) scheduled_ = std::move(script_.front()), script_.pop_front();
    skip_to_last_restart(scheduled_);
    for (const Change& change : scheduled_) queue_logged(change, change.step);
  }

  /// A change that fails half made costs the solver its plan.
  bool has_plan() const {
    return keel::status_of([](const char*) {}, [&] { solver_.fingerprint(); }) == KEEL_OK;
  }

  /// Goes back to step 0, with the changes made so far. Without a plan, the scene must keep its inputs.
  void restart() {
    const bool planned = has_plan();
    const int64_t step = planned ? solver_.steps_left().begin : made().back().step;
    planned ? solver_.reset() : solver_.prepare();
    const std::lock_guard lock(mutex_);
    update().push_back({step, "", Json()});
    ++restarts_;
  }

  /// A replay that could not be followed is an error, for its result would pass for the logged one.
  void end_run(bool complete) {
    const std::lock_guard lock(mutex_);
    std::vector<Change> changes = std::exchange(update(), {});
    ++restarts_;
    const auto pending = scheduled_.end() - steering_.state().queued;
    if (complete && pending != scheduled_.end()) {
      refuse_replay(fmt::format("the run ended at step {}, before the change to `{}` at step {}",
                                solver_.steps_left().begin, pending->name, pending->step));
    }
    for (const Change& change : changes) {
      const auto logged = [&](const Change& other) {
        return other.name == change.name && other.step == change.step;
      };
      if (!change.refusal.empty() && std::ranges::any_of(scheduled_, logged))
        refuse_replay(fmt::format("at step {}, {}", change.step, change.refusal));
    }
    std::erase_if(changes, [](const Change& change) { return !change.refusal.empty(); });
    changes.insert(changes.end(), pending, scheduled_.end());
    runs_.push_back(std::move(changes));
  }

  /// With a line for each change.
  void save(const std::string& path) const {
    std::vector<std::string> runs;
    for (const std::vector<Change>& run : runs_) {
      std::vector<std::string> lines;
      lines.reserve(run.size());
      for (const Change& change : run) {
        const std::string deed =
            change.name.empty()
                ? R"("restart": true)"
                : fmt::format(R"("name": {}, "value": {})", Json(change.name).dump(), change.value.dump());
        lines.push_back(fmt::format("\n    {{\"step\": {}, {}}}", change.step, deed));
      }
      runs.push_back(fmt::format("[{}\n  ]", fmt::join(lines, ",")));
    }
    StagedFile staged(path);
    std::ofstream file(staged.path());
    file << fmt::format(
        "{{\n  \"format\": \"{}\",\n  \"format_version\": 1,\n  \"solver\": {},\n  \"problem\": \"{}\",\n"
        "  \"runs\": [{}]\n}}\n",
        kFormat, Json(scene_.solver).dump(), problem_, fmt::join(runs, ", "));
    if (!file.flush()) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
    staged.commit(true);
  }

 private:
  static constexpr const char* kFormat = "keel_steering";

  [[noreturn]] void refuse_replay(const std::string& reason) const {
    throw std::runtime_error("cannot replay " + source_ + ": " + reason);
  }

  static Change read_change(const Json& change) {
    job::require_keys(change, {"step", "name", "value", "restart"}, "a change");
    const Json step = change.value("step", Json());
    const Json name = change.value("name", Json());
    if (step.is_number_integer() && step.get<int64_t>() >= 0) {
      if (change.size() == 2 && change.value("restart", Json()) == true)
        return {step.get<int64_t>(), "", Json()};
      if (change.size() == 3 && name.is_string() && !name.get<std::string>().empty() &&
          change.contains("value"))
        return {step.get<int64_t>(), name.get<std::string>(), change["value"]};
    }
    keel::refuse(
        fmt::format("a change is {:.100}; expected a whole `step` from 0, with a `name` and a `value` or "
                    "with `restart` true",
                    change.dump()));
  }

  /// Makes the first of these changes at once, and logs it with its own step.
  void make_next(std::deque<Change>& left) {
    if (left.front().name.empty()) {
      restart();
    } else {
      queue_logged(left.front(), KEEL_NEXT_STEP);
      solver_.advance(0);
    }
    const std::lock_guard lock(mutex_);
    Change& made = update().back();
    made.step = left.front().step;
    if (!made.refusal.empty()) refuse_replay(fmt::format("at step {}, {}", made.step, made.refusal));
    left.pop_front();
  }

  /// The steps before a restart leave nothing behind, so they need not be taken.
  void skip_to_last_restart(std::deque<Change>& left) {
    const auto last =
        std::find_if(left.rbegin(), left.rend(), [](const Change& change) { return change.name.empty(); });
    for (ptrdiff_t count = left.rend() - last; count > 0; --count) make_next(left);
  }

  void queue_logged(const Change& change, int64_t step) {
    try {
      queue(change.name, change.value, step);
    } catch (const keel::Error& error) {
      refuse_replay(error.what());
    }
  }

  /// The first call must come before any change.
  void check_problem() {
    if (problem_.empty()) problem_ = fmt::format("{:016x}", solver_.fingerprint());
    if (const size_t runs = runs_.size() + script_.size(); !source_.empty() && runs != scene_.runs)
      refuse_replay(fmt::format("it has {} run{}; expected {}", runs, runs == 1 ? "" : "s", scene_.runs));
    if (wanted_problem_.is_null() || wanted_problem_ == problem_) return;
    refuse_replay(
        "it is the log of another problem; give the files and flags of the watched run, or take `problem` "
        "out of the log to make its changes to this one");
  }

  const keel_item* find(const std::string& name) const {
    const auto found = std::ranges::find(items_, name, &keel_item::name);
    return found != items_.end() ? *found : nullptr;
  }

  bool restarts_run(const std::string& name) const {
    const keel_item* item = find(name);
    return item != nullptr && (item->flags & KEEL_ITEM_RESTARTS) != 0;
  }

  const Knobs* spread_of(const std::string& name) const {
    const auto found = scene_.knobs.find(name);
    return found != scene_.knobs.end() && !found->second.spread.empty() ? &found->second : nullptr;
  }

  Json value_of(const keel_change& change) const {
    if (change.text != nullptr) return change.text;
    const keel::View array = keel::View::of(change.tensor);
    const Knobs* knobs = spread_of(change.name);
    std::vector<double> values = knobs != nullptr ? knobs->values : std::vector<double>(array.size());
    for (int64_t i = 0; i < array.size(); ++i) {
      const int64_t place = knobs != nullptr ? knobs->spread[i] : i;
      if (place >= 0) values[place] = number_at(array, i);
    }
    return nested(values, knobs != nullptr ? knobs->shape : Shape(array.shape, array.shape + array.rank));
  }

  /// Takes in what the solver has logged since the last call.
  std::vector<Change>& update() {
    for (const int64_t logged = steering_.state().logged; read_ < logged; ++read_) {
      auto change = keel::api::sized<keel_change>();
      keel::api::check(keel_steering_get_change(steering_.get(), read_, &change));
      const bool refused = change.refusal != nullptr;
      made_.push_back({change.step, change.name, value_of(change), refused ? change.refusal : ""});
      if (refused) continue;
      values_[change.name] = made_.back().value;
      if (restarts_run(change.name)) ++restarts_;
    }
    return made_;
  }

  keel::api::Solver& solver_;
  const Scene& scene_;
  const std::vector<const keel_item*> items_;
  keel::api::Steering steering_;
  std::string problem_;

  /// The log being replayed: its runs still to come, and the present run's changes.
  std::string source_;
  Json wanted_problem_;
  std::deque<std::deque<Change>> script_;
  std::deque<Change> scheduled_;

  std::vector<std::vector<Change>> runs_;
  std::mutex mutex_;
  std::vector<Change> made_;
  std::map<std::string, Json> values_;
  int64_t read_ = 0;
  int64_t restarts_ = 0;
};

}  // namespace tools::watch
