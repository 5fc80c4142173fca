// Point-to-point MPI messages that can be given up. MPI cannot cancel a send, so every message is counted,
// and after a failure each rank takes in whatever was still coming to it.
#pragma once

#include <mpi.h>

#include <atomic>
#include <mutex>
#include <vector>

namespace keel {

void check_mpi(int result);

/// A private copy of a communicator, whose errors come back as results.
class Communicator {
 public:
  explicit Communicator(MPI_Comm original);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  MPI_Comm handle = MPI_COMM_NULL;
  int rank = 0;
  int size = 0;
};

/// Any of the parts' threads may call it, but for `recover`.
class PostOffice {
 public:
  struct Parcel {
    int rank;
    /// Below `kTags`.
    int tag;
    char* data;
    size_t bytes;
  };
  static constexpr int kTags = 4096;

  explicit PostOffice(MPI_Comm original) : ranks_(original), sent_(ranks_.size), expected_(ranks_.size) {}

  /// Blocks until all are done. If it throws, the parcels' memory must stay until `recover`.
  void deliver(const std::vector<Parcel>& sends, const std::vector<Parcel>& receives);
  void raise_alarm();
  /// Throws `Abandoned` if any rank has raised the alarm.
  void heed_alarm();
  /// Collective.
  void recover();

 private:
  Communicator ranks_;
  std::mutex mutex_;
  std::atomic<bool> alarm_ = false;
  /// By rank: the messages sent to it, and the receives posted for it.
  std::vector<long> sent_;
  std::vector<long> expected_;
  std::vector<MPI_Request> loose_sends_;
  std::vector<std::pair<int, MPI_Request>> loose_receives_;
};

}  // namespace keel
