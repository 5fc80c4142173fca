// Takes the threads of one launch through several passes, each of which needs the whole of the one before.
//
// A launch for each pass would spend much of a small grid's step in waking threads, and would give each
// thread other planes every time. Here a thread keeps its share, and so finds its fields in its own cache.
// It waits for work and never for a thread, so any of them may come late, or not at all.
#pragma once

#include <keel/part.hpp>

#include <atomic>
#include <thread>

namespace ultrasound::cpu {

/// A handle, which tasks copy.
class Relay {
 public:
  static constexpr int kMostPasses = 6;

  Relay(keel::Workspace& memory, int workers)
      : workers_(workers), counters_(memory.take<Counter>(keel::Index{kMostPasses} * (workers + 1))) {}

  /// Before each launch.
  void clear(int passes) const { std::fill_n(counters_, passes * (workers_ + 1), Counter{}); }

  /// Calls `work(item)` on the worker's own share of the items, then on what is left of the others'. Returns
  /// once all are done.
  template <class Work>
  void run(int pass, keel::Index items, int worker, Work work) const {
    Counter* const taken = counters_ + keel::Index{pass} * (workers_ + 1);
    const std::atomic_ref finished(taken[workers_].value);
    const auto unfinished = [&] { return finished.load(std::memory_order_acquire) < items; };
    if (!unfinished()) return;
    keel::Index done = 0;
    for (int i = 0; i < workers_; ++i) {
      const int owner = (worker + i) % workers_;
      const keel::Interval share = keel::piece_of({0, items}, owner, workers_);
      const std::atomic_ref next(taken[owner].value);
      while (next.load(std::memory_order_relaxed) < share.size()) {
        const keel::Index item = share.begin + next.fetch_add(1, std::memory_order_relaxed);
        if (item >= share.end) break;
        work(item);
        ++done;
      }
    }
    finished.fetch_add(done, std::memory_order_release);
    while (unfinished()) std::this_thread::yield();
  }

 private:
  /// A cache line each.
  struct alignas(64) Counter {
    keel::Index value;
  };

  int workers_;
  Counter* counters_;
};

}  // namespace ultrasound::cpu
