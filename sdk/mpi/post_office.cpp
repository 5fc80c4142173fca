#include "mpi/post_office.hpp"

#include "exchange/network.hpp"

#include <thread>

namespace keel {
namespace {

constexpr int kAlarmTag = PostOffice::kTags;
/// MPI counts with an int.
constexpr size_t kLargestMessage = size_t{1} << 30;

}  // namespace

void check_mpi(int result) {
  if (result == MPI_SUCCESS) return;
  std::string text(MPI_MAX_ERROR_STRING, '\0');
  int length = 0;
  MPI_Error_string(result, text.data(), &length);
  throw Error(KEEL_ERROR_DEVICE_LOST, "MPI failed: " + text.substr(0, length));
}

Communicator::Communicator(MPI_Comm original) {
  check_mpi(MPI_Comm_dup(original, &handle));
  MPI_Comm_set_errhandler(handle, MPI_ERRORS_RETURN);
  MPI_Comm_rank(handle, &rank);
  MPI_Comm_size(handle, &size);
}

Communicator::~Communicator() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  if (finalized == 0) MPI_Comm_free(&handle);
}

void PostOffice::deliver(const std::vector<Parcel>& sends, const std::vector<Parcel>& receives) {
  std::vector<MPI_Request> requests;
  std::vector<int> sources;
  const auto post = [&](const Parcel& parcel, std::vector<long>& counts, auto call) {
    const std::lock_guard lock(mutex_);
    for (size_t at = 0; at < parcel.bytes; at += kLargestMessage) {
      const auto bytes = static_cast<int>(smaller(kLargestMessage, parcel.bytes - at));
      check_mpi(call(parcel.data + at, bytes, MPI_BYTE, parcel.rank, parcel.tag, ranks_.handle,
                     &requests.emplace_back(MPI_REQUEST_NULL)));
      ++counts[parcel.rank];
    }
  };
  try {
    for (const Parcel& parcel : receives) {
      post(parcel, expected_, MPI_Irecv);
      sources.resize(requests.size(), parcel.rank);
    }
    for (const Parcel& parcel : sends) post(parcel, sent_, MPI_Isend);
    for (int done = 0; done == 0; std::this_thread::yield()) {
      heed_alarm();
      const std::lock_guard lock(mutex_);
      check_mpi(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE));
    }
  } catch (...) {
    const std::lock_guard lock(mutex_);
    for (size_t i = 0; i < requests.size(); ++i) {
      if (requests[i] == MPI_REQUEST_NULL) continue;
      if (i < sources.size()) {
        loose_receives_.emplace_back(sources[i], requests[i]);
      } else {
        loose_sends_.push_back(requests[i]);
      }
    }
    throw;
  }
}

void PostOffice::raise_alarm() {
  if (alarm_.exchange(true)) return;
  const std::lock_guard lock(mutex_);
  for (int rank = 0; rank < ranks_.size; ++rank) {
    if (rank == ranks_.rank) continue;
    MPI_Isend(nullptr, 0, MPI_BYTE, rank, kAlarmTag, ranks_.handle,
              &loose_sends_.emplace_back(MPI_REQUEST_NULL));
    ++sent_[rank];
  }
}

void PostOffice::heed_alarm() {
  const std::lock_guard lock(mutex_);
  int raised = 0;
  check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, kAlarmTag, ranks_.handle, &raised, MPI_STATUS_IGNORE));
  if (raised != 0 || alarm_) throw Abandoned();
}

void PostOffice::recover() {
  for (auto& [source, request] : loose_receives_) {
    MPI_Status status;
    int cancelled = 0;
    MPI_Cancel(&request);
    MPI_Wait(&request, &status);
    MPI_Test_cancelled(&status, &cancelled);
    expected_[source] -= cancelled;
  }
  std::vector<long> coming(ranks_.size);
  check_mpi(MPI_Alltoall(sent_.data(), 1, MPI_LONG, coming.data(), 1, MPI_LONG, ranks_.handle));
  for (int source = 0; source < ranks_.size; ++source) {
    for (; expected_[source] < coming[source]; ++expected_[source]) {
      MPI_Status status;
      int bytes = 0;
      check_mpi(MPI_Probe(source, MPI_ANY_TAG, ranks_.handle, &status));
      MPI_Get_count(&status, MPI_BYTE, &bytes);
      std::vector<char> unwanted(bytes);
      check_mpi(MPI_Recv(unwanted.data(), bytes, MPI_BYTE, source, status.MPI_TAG, ranks_.handle,
                         MPI_STATUS_IGNORE));
    }
  }
  MPI_Waitall(static_cast<int>(loose_sends_.size()), loose_sends_.data(), MPI_STATUSES_IGNORE);
  loose_sends_.clear();
  loose_receives_.clear();
  alarm_ = false;
}

}  // namespace keel
