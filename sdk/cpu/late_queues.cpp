#include "cpu/late_queues.hpp"

#include <algorithm>
#include <exception>

namespace keel {

struct LateQueues::Queue {
  struct Task {
    std::function<void()> work;
    Mark after;
  };
  std::deque<Task> tasks;
  size_t finished = 0;

  bool can_run() const {
    if (tasks.empty()) return false;
    const Mark& after = tasks.front().after;
    return !after.queue || after.queue->finished >= after.tasks;
  }
};

std::shared_ptr<LateQueues::Queue> LateQueues::add_queue() {
  const std::lock_guard lock(mutex_);
  auto queue = std::make_shared<Queue>();
  queues_.push_back(queue);
  return queue;
}

void LateQueues::push(Queue& queue, std::function<void()> work, Mark after) {
  const std::lock_guard lock(mutex_);
  queue.tasks.push_back({std::move(work), std::move(after)});
}

LateQueues::Mark LateQueues::mark(const std::shared_ptr<Queue>& queue) {
  const std::lock_guard lock(mutex_);
  return {queue, queue->finished + queue->tasks.size()};
}

void LateQueues::run_until(const Mark& mark) {
  const std::lock_guard lock(mutex_);
  std::exception_ptr thrown;
  while (mark.queue->finished < mark.tasks) {
    // Each chosen queue runs as far as it can, which takes it furthest ahead of the others.
    const auto queue = queues_[random_() % queues_.size()].lock();
    while (queue && queue->can_run()) {
      try {
        if (queue->tasks.front().work) queue->tasks.front().work();
      } catch (...) {
        // The rest must not wait until their memory has been released.
        if (!thrown) thrown = std::current_exception();
      }
      queue->tasks.pop_front();
      ++queue->finished;
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

}  // namespace keel
