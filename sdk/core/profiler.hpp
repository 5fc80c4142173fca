// Times one part's kernels and transfers, in the order of its streams and without waiting for them.
#pragma once

#include "core/seat.hpp"

#include <deque>
#include <map>

namespace keel {

/// Sums over all calls of one kernel.
struct KernelTotals {
  Index calls = 0;
  double seconds = 0;
  double bytes = 0;
  double operations = 0;
  double useful_threads = 0;
  double launched_threads = 0;
  int bits = 32;

  KernelTotals& operator+=(const KernelTotals& other) {
    return *this = {calls + other.calls,
                    seconds + other.seconds,
                    bytes + other.bytes,
                    operations + other.operations,
                    useful_threads + other.useful_threads,
                    launched_threads + other.launched_threads,
                    larger(bits, other.bits)};
  }
};

struct ProfileTotals {
  bool on_gpu = false;
  double seconds = 0;
  /// Of those, the ones in `prepare` that went to neither kernels nor transfers.
  double set_up_seconds = 0;
  double host_transfer_seconds = 0;
  double exchange_seconds = 0;
  uint64_t bytes_from_host = 0;
  uint64_t bytes_to_host = 0;
  uint64_t bytes_to_devices = 0;
  std::map<std::string, KernelTotals, std::less<>> kernels{};

  double kernel_seconds() const;
};

class Profiler {
 public:
  explicit Profiler(Seat& seat) : seat_(seat), totals_{seat.device().id().type != KEEL_DEVICE_CPU} {}

  /// See `keel_host::begin_kernel`.
  void begin(int stream, const keel_kernel& kernel);
  void end();
  /// `move` blocks.
  void copy(const View& to, const View& from, const std::function<void()>& move);
  /// `move` queues its work on `stream`.
  void exchange(int stream, size_t bytes_sent, const std::function<void()>& move);
  /// Counts a call into the plugin, whose work is done.
  void count_call(double seconds, bool set_up);
  const ProfileTotals& totals() const { return totals_; }

 private:
  /// A kernel that has begun. `inner` sums the kernels within it.
  struct Open {
    keel_kernel declared;
    KernelTotals inner{};
  };
  struct Span {
    double* seconds;
    EventPtr start;
    EventPtr stop;
  };

  void pause_kernel();
  void settle(size_t keep);

  Seat& seat_;
  ProfileTotals totals_;
  std::vector<Open> open_;
  /// The outermost open kernel's entry, its stream, and when it last started.
  KernelTotals* running_ = nullptr;
  int stream_ = 0;
  EventPtr started_;
  std::deque<Span> spans_;
  double busy_seconds_ = 0;
};

}  // namespace keel
