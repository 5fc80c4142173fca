// A thread for each of a context's devices but the first, which is served by the caller.
#pragma once

#include "core/stopwatch.hpp"

#include <atomic>
#include <functional>
#include <thread>
#include <vector>

namespace keel {

class Crew {
 public:
  Crew() = default;
  Crew(const Crew&) = delete;
  Crew& operator=(const Crew&) = delete;
  ~Crew() { begin(nullptr); }

  /// Before the first `run`.
  void hire(int members) {
    for (int index = 1; index < members; ++index) threads_.emplace_back([this, index] { serve(index); });
  }

  /// Calls `job(index)` for all members at once. It must not throw.
  void run(const std::function<void(int)>& job) {
    if (threads_.empty()) return job(0);
    begin(&job);
    job(0);
    for (int left = busy_; left > 0; left = busy_) wait_while(busy_, left);
  }

 private:
  void begin(const std::function<void(int)>* job) {
    job_ = job;
    busy_ = static_cast<int>(threads_.size());
    round_ = 1 - round_;
    round_.notify_all();
  }

  void serve(int index) {
    for (int round = 0;; round = 1 - round) {
      wait_while(round_, round);
      if (job_ == nullptr) return;
      (*job_)(index);
      if (--busy_ == 0) busy_.notify_one();
    }
  }

  /// Waking from sleep takes many times as long as a small call, and calls come in runs.
  static void wait_while(const std::atomic<int>& value, int old) {
    constexpr double spin_seconds = 30e-6;
    constexpr double selfish_seconds = 2e-6;
    for (const Stopwatch clock; value == old && clock.seconds() < spin_seconds;) {
      if (clock.seconds() > selfish_seconds) std::this_thread::yield();
    }
    value.wait(old);
  }

  const std::function<void(int)>* job_ = nullptr;
  std::atomic<int> round_ = 0;
  std::atomic<int> busy_ = 0;
  std::vector<std::jthread> threads_;
};

}  // namespace keel
