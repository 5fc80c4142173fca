// Queues that run their tasks as late as they may, in shuffled order. Code that forgets to order two streams
// gets wrong results from them, as it sometimes would on a GPU.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <vector>

namespace keel {

class LateQueues {
 public:
  struct Queue;

  /// The point at which `queue` has finished `tasks` tasks.
  struct Mark {
    std::shared_ptr<Queue> queue;
    size_t tasks = 0;
  };

  explicit LateQueues(unsigned seed) : random_(seed) {}

  std::shared_ptr<Queue> add_queue();
  /// `work` runs after the queue's earlier tasks, and after `after` if that has a queue.
  void push(Queue& queue, std::function<void()> work, Mark after);
  Mark mark(const std::shared_ptr<Queue>& queue);
  /// Runs tasks, from any queue, until `mark` is reached.
  void run_until(const Mark& mark);

 private:
  std::mutex mutex_;
  std::mt19937 random_;
  std::vector<std::weak_ptr<Queue>> queues_;
};

}  // namespace keel
