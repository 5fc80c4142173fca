// The mailbox between the thread that advances a solver and the threads that steer it.
#pragma once

#include "core/settings.hpp"

#include <condition_variable>
#include <deque>
#include <list>

namespace keel {

class Solver;

struct Change {
  Index step;
  const keel_item* item;
  /// One of these two.
  std::optional<Value> value;
  InputArray array{};
  /// As the log shows them.
  std::string text{};
  View listed{};
  std::string refusal{};

  static Change to_value(const keel_item& item, const Value& value, Index step);
  /// Copies the array.
  static Change to_array(const keel_item& item, const View& view, bool fortran_order, Index step);
};

class Steering {
 public:
  /// `turn` is held by whichever thread is using the solver's context.
  Steering(Solver& solver, Schema schema, std::shared_ptr<std::recursive_mutex> turn)
      : solver_(&solver), schema_(std::move(schema)), turn_(std::move(turn)) {}

  // For any thread.

  /// Throws unless there is such an item and it may change during a run.
  const keel_item& live_item(const std::string& name, std::initializer_list<int> roles) const;
  /// How many more steps may be taken; `kUnlimited` to run on.
  void allow(Index steps);
  static constexpr Index kUnlimited = INT64_MAX;
  void cancel();
  void queue(Change change);
  /// Drops the queue, and lets the run go on for good.
  void close();

  struct State {
    Index done = 0;
    Index total = 0;
    Index queued = 0;
    Index logged = 0;
    bool advancing = false;
    bool paused = false;
  };
  State state() const;
  /// An entry never moves or changes.
  const Change& logged(Index index) const;
  /// Runs `work` between steps: on this thread if the context is idle, and else on the one that is advancing.
  void visit(const std::function<void(Solver&)>& work);

  // For the thread whose turn it is.

  bool closed() const;
  /// Whether it was closed before the run had obeyed a cancel.
  bool cancelled() const;
  void detach() { solver_ = nullptr; }
  void report(Index done, Index total, bool advancing);

  /// Serves visitors, and returns the next thing to do: a change to apply and then `record`, steps to take,
  /// or neither, to cancel. It waits while paused, unless no steps are `wanted`.
  struct Order {
    const Change* change = nullptr;
    std::optional<Index> steps{};
  };
  Order next_order(Index wanted);
  /// Moves a change from the queue to the log.
  void record(Index step, std::string refusal);

 private:
  struct Visit {
    const std::function<void(Solver&)>& work;
    std::exception_ptr thrown{};
    bool served = false;
  };

  Solver* solver_;
  const Schema schema_;
  const std::shared_ptr<std::recursive_mutex> turn_;

  mutable std::mutex mutex_;
  std::condition_variable news_;
  State state_;
  Index allowance_ = kUnlimited;
  bool stepping_ = false;
  bool cancelled_ = false;
  bool closed_ = false;
  std::deque<Change> immediate_;
  std::deque<Change> scheduled_;
  std::optional<Change> applying_;
  std::deque<Change> log_;
  std::list<Visit*> visits_;
};

}  // namespace keel
