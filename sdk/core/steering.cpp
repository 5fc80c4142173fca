#include "core/steering.hpp"

#include <keel/error.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

namespace keel {
namespace {

Index checked_step(Index step) {
  if (step < -1) refuse("step is " + std::to_string(step) + "; expected at least 0, or KEEL_NEXT_STEP");
  return step;
}

}  // namespace

Change Change::to_value(const keel_item& item, const Value& value, Index step) {
  const Value checked = checked_value(item, value);
  return {checked_step(step), &item, checked, {}, value_text(checked)};
}

Change Change::to_array(const keel_item& item, const View& view, bool fortran_order, Index step) {
  const std::string title = std::string("input `") + item.name + "`";
  if (!same(view.device, kHost)) refuse(title + " is on a GPU; a steered array must be in host memory");
  if (view.data == nullptr && view.size() > 0) refuse(title + " has a shape but no data");
  require_element_type(item, view);

  Change change{checked_step(step), &item, std::nullopt, {view.packed(), nullptr, {}}};
  const Index element = view.element_bytes();
  const auto storage = std::make_shared<std::vector<char>>(view.size() * element);
  const bool packed = std::ranges::equal(view.strides, change.array.view.strides);
  const Index run = packed ? view.size() : 1;
  for (Index i = 0; i < view.size(); i += run)
    std::memcpy(&(*storage)[i * element], view.at(i), run * element);
  change.array.view.data = storage->data();
  change.array.storage = storage;
  change.listed = change.array.view;
  if (fortran_order) std::reverse(change.listed.shape, change.listed.shape + view.rank);
  return change;
}

const keel_item& Steering::live_item(const std::string& name, std::initializer_list<int> roles) const {
  const keel_item& item = schema_.find(name, roles);
  if ((item.flags & KEEL_ITEM_LIVE) != 0) return item;
  std::string live;
  for (const keel_item* other : schema_.items()) {
    if ((other->flags & KEEL_ITEM_LIVE) != 0) live += (live.empty() ? "" : ", ") + std::string(other->name);
  }
  refuse("`" + name + "` cannot change during a run; " +
         (live.empty() ? "nothing of solver `" + schema_.solver() + "` can" : "these can: " + live));
}

void Steering::allow(Index steps) {
  if (steps < 0) refuse("steps is " + std::to_string(steps) + "; expected at least 0");
  const std::lock_guard lock(mutex_);
  // Steps that were asked for and are still to be taken add up.
  const bool adds = steps > 0 && allowance_ != kUnlimited;
  allowance_ = adds ? allowance_ + smaller(steps, kUnlimited - allowance_) : steps;
  news_.notify_all();
}

void Steering::cancel() {
  const std::lock_guard lock(mutex_);
  cancelled_ = true;
  news_.notify_all();
}

void Steering::queue(Change change) {
  const std::lock_guard lock(mutex_);
  (change.step < 0 ? immediate_ : scheduled_).push_back(std::move(change));
  news_.notify_all();
}

void Steering::close() {
  const std::lock_guard lock(mutex_);
  immediate_.clear();
  scheduled_.clear();
  allowance_ = kUnlimited;
  cancelled_ = cancelled_ && state_.advancing;
  closed_ = true;
  news_.notify_all();
}

bool Steering::closed() const {
  const std::lock_guard lock(mutex_);
  return closed_;
}

bool Steering::cancelled() const {
  const std::lock_guard lock(mutex_);
  return cancelled_;
}

Steering::State Steering::state() const {
  const std::lock_guard lock(mutex_);
  State state = state_;
  state.queued = std::ssize(immediate_) + std::ssize(scheduled_) + (applying_ ? 1 : 0);
  state.logged = std::ssize(log_);
  state.paused = allowance_ == 0 && !stepping_;
  return state;
}

const Change& Steering::logged(Index index) const {
  const std::lock_guard lock(mutex_);
  if (index >= 0 && index < std::ssize(log_)) return log_[index];
  refuse("index is " + std::to_string(index) + "; expected at least 0 and below " +
         std::to_string(log_.size()));
}

void Steering::visit(const std::function<void(Solver&)>& work) {
  Visit visit{work};
  std::unique_lock lock(mutex_);
  visits_.push_back(&visit);
  news_.notify_all();
  while (!visit.served) {
    // While a visit is being served, the advancing thread has the turn.
    if (const std::unique_lock turn(*turn_, std::try_to_lock); turn) {
      visits_.remove(&visit);
      lock.unlock();
      if (solver_ == nullptr) throw Error(KEEL_ERROR_STATE, "the solver has been destroyed");
      return work(*solver_);
    }
    // Nothing announces the end of the context's other calls.
    news_.wait_for(lock, std::chrono::milliseconds(1));
  }
  if (visit.thrown) std::rethrow_exception(visit.thrown);
}

void Steering::report(Index done, Index total, bool advancing) {
  const std::lock_guard lock(mutex_);
  state_.done = done;
  state_.total = total;
  state_.advancing = advancing;
  stepping_ = false;
}

Steering::Order Steering::next_order(Index wanted) {
  std::unique_lock lock(mutex_);
  while (true) {
    // Those who come meanwhile wait for the next round, so that visitors cannot hold the run up.
    for (Visit* visit : std::exchange(visits_, {})) {
      lock.unlock();
      try {
        visit->work(*solver_);
      } catch (...) {
        visit->thrown = std::current_exception();
      }
      lock.lock();
      visit->served = true;
      news_.notify_all();
    }
    if (std::exchange(cancelled_, false)) return {};

    const Index until_scheduled = scheduled_.empty() ? kUnlimited : scheduled_.front().step - state_.done;
    if (until_scheduled <= 0 || !immediate_.empty()) {
      std::deque<Change>& due = until_scheduled <= 0 ? scheduled_ : immediate_;
      applying_ = std::move(due.front());
      due.pop_front();
      return {&*applying_};
    }
    if (wanted == 0 || allowance_ > 0) {
      const Index steps = std::min({wanted, allowance_, until_scheduled});
      if (allowance_ != kUnlimited) allowance_ -= steps;
      stepping_ = steps > 0;
      return {nullptr, steps};
    }
    if (visits_.empty()) news_.wait(lock);
  }
}

void Steering::record(Index step, std::string refusal) {
  const std::lock_guard lock(mutex_);
  Change& change = log_.emplace_back(*std::exchange(applying_, std::nullopt));
  change.step = step;
  change.refusal = std::move(refusal);
}

}  // namespace keel
