// Where a command runs: its devices and, under mpirun, its ranks.
#pragma once

#include <keel/keel.hpp>

#include <functional>
#include <string>

namespace tools {

/// How a solver's run is watched, replayed and profiled; see `LongRun`.
struct Oversight {
  bool watch = false;
  /// 0 takes a free one.
  int port = 0;
  /// A log of changes, or empty.
  std::string replay{};
  bool profile = false;
  std::string profile_stem{};
};

struct Placement {
  std::string devices;
  std::string transport = "auto";
  /// 0 takes OMP_NUM_THREADS, or else every processor.
  int threads = 0;
  bool mpi = false;
  int verbosity = 0;
  std::string plugin_path{};
  Oversight oversight{};

  int wanted_threads() const;
  /// On the CPU if no device was asked for and the job is `small`: a CPU then finishes before CUDA has
  /// started.
  Placement quickest(bool small) const;
};

/// What the optional module command-mpi.so exports, as `keel_command_mpi`.
struct MpiModule {
  /// Starts MPI, and returns this rank's number and a pointer to the world's communicator.
  std::pair<int, const void*> (*start)();
  /// Every rank gives a message, empty for success, and gets the first that is not empty.
  std::string (*first_failure)(const std::string& message);
  void (*stop)();
};

class Session {
 public:
  /// Runs `body` in a session. Under MPI a failure ends all ranks, and only the first reports it.
  static void run(const Placement& placement, const std::function<void(Session&)>& body);

  const keel::api::Context& context() const { return *context_; }
  const Oversight& oversight() const { return oversight_; }
  /// Whether this process is the one that prints and writes.
  bool leads() const { return rank_ == 0; }
  bool on_gpu() const { return context().devices()[0].device.type == KEEL_DEVICE_CUDA; }
  /// Runs work that makes no collective call. If it fails on any rank, it throws on all.
  void together(const std::function<void()>& work) const;
  /// Collective: the leading rank's `answer`.
  bool leader_says(bool answer) const;
  /// Such as "cuda:0 (NVIDIA H100)".
  std::string device_summary() const;

 private:
  void open_context(const Placement& placement, const void* communicator);

  const MpiModule* mpi_ = nullptr;
  Oversight oversight_;
  int rank_ = 0;
  int verbosity_ = 0;
  std::unique_ptr<keel::api::Context> context_;
};

/// Runs a command. A failure becomes a line on standard error and status 1.
int exit_status_of(const std::function<int()>& command);

}  // namespace tools
