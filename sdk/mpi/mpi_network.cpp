// The MPI module. Blocks travel packed, through host memory, unless NCCL links all the parts.
#include "mpi/gpu_links.hpp"
#include "mpi/post_office.hpp"

#include <algorithm>
#include <thread>

namespace keel {
namespace {

/// The most parts on one rank, which makes a tag of each pair.
constexpr int kPartsPerRank = 64;
static_assert(kPartsPerRank * kPartsPerRank <= PostOffice::kTags);

class MpiNetwork final : public Network {
 public:
  explicit MpiNetwork(MPI_Comm original) : ranks_(original), post_(original) {
    MPI_Comm machine = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(ranks_.handle, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    MPI_Comm_rank(machine, &machine_rank_);
    MPI_Comm_size(machine, &machine_size_);
    MPI_Comm_free(&machine);
  }

  int rank() const override { return ranks_.rank; }
  int machine_rank() const override { return machine_rank_; }
  int machine_size() const override { return machine_size_; }
  void raise_alarm() override { post_.raise_alarm(); }

  std::vector<std::string> all_gather(const std::string& bytes) override { return collect(bytes, true); }
  std::vector<std::string> gather(const std::string& bytes) override { return collect(bytes, false); }

  std::string connect(const std::vector<PartPlace>& parts, const std::vector<Device*>& devices,
                      ModuleLoader load) override {
    parts_ = parts;
    devices_ = devices;
    staging_.resize(devices.size());
    int threading = MPI_THREAD_SINGLE;
    MPI_Query_thread(&threading);
    const std::string problem = on_all_ranks([&] {
      if (devices.size() > 1 && threading < MPI_THREAD_SERIALIZED)
        refuse("several devices on one rank need MPI started with MPI_THREAD_SERIALIZED");
    });
    if (!problem.empty()) refuse(problem);
    const bool all_gpus = std::all_of(parts.begin(), parts.end(), [](const PartPlace& part) {
      return part.device.type == KEEL_DEVICE_CUDA;
    });
    if (!all_gpus || ranks_.size == 1) return "MPI";
    const std::string obstacle = link_gpus(load);
    return obstacle.empty() ? "NCCL" : "MPI, through host memory (" + obstacle + ")";
  }

  void transfer(int self, Stream& stream, std::span<const RemoteBlock> sends,
                std::span<const RemoteBlock> receives) override {
    if (links_) return transfer_directly(local_number(self), stream, sends, receives);
    char* next = staging(local_number(self), sends, receives);
    const auto wrap = [&](const RemoteBlock& remote, int from, int to) {
      next += remote.block.bytes();
      return PostOffice::Parcel{parts_[remote.peer].rank,
                                local_number(from) * kPartsPerRank + local_number(to),
                                next - remote.block.bytes(), remote.block.bytes()};
    };
    std::vector<PostOffice::Parcel> outgoing;
    std::vector<PostOffice::Parcel> incoming;
    for (const RemoteBlock& send : sends) {
      outgoing.push_back(wrap(send, self, send.peer));
      stream.copy(send.block.packed_at(outgoing.back().data), send.block);
    }
    for (const RemoteBlock& receive : receives) incoming.push_back(wrap(receive, receive.peer, self));
    stream.synchronize();
    post_.deliver(outgoing, incoming);
    for (size_t i = 0; i < incoming.size(); ++i)
      stream.copy(receives[i].block, receives[i].block.packed_at(incoming[i].data));
    stream.synchronize();
  }

  void recover() override {
    post_.recover();
    // NCCL cannot go on after an abort, so the context does without it from then on.
    const std::vector<std::string> aborts = all_gather(aborted_ ? "aborted" : "");
    if (std::count(aborts.begin(), aborts.end(), "aborted") > 0) links_.reset();
  }

 private:
  struct Staging {
    std::shared_ptr<char> memory;
    size_t bytes = 0;
  };

  std::vector<std::string> collect(const std::string& bytes, bool everywhere) const {
    const auto mine = static_cast<long>(bytes.size());
    std::vector<long> lengths(ranks_.size);
    check_mpi(MPI_Allgather(&mine, 1, MPI_LONG, lengths.data(), 1, MPI_LONG, ranks_.handle));
    std::vector<int> sizes;
    std::vector<int> starts{0};
    for (const long length : lengths) {
      if (length > INT32_MAX - starts.back()) refuse("the ranks cannot gather more than 2 GiB at once");
      sizes.push_back(static_cast<int>(length));
      starts.push_back(starts.back() + sizes.back());
    }
    const bool receiving = everywhere || ranks_.rank == 0;
    std::string all(receiving ? starts.back() : 0, '\0');
    if (starts.back() > 0 && everywhere) {
      check_mpi(MPI_Allgatherv(bytes.data(), sizes[ranks_.rank], MPI_BYTE, all.data(), sizes.data(),
                               starts.data(), MPI_BYTE, ranks_.handle));
    } else if (starts.back() > 0) {
      check_mpi(MPI_Gatherv(bytes.data(), sizes[ranks_.rank], MPI_BYTE, all.data(), sizes.data(),
                            starts.data(), MPI_BYTE, 0, ranks_.handle));
    }
    std::vector<std::string> pieces;
    for (int rank = 0; rank < ranks_.size && receiving; ++rank)
      pieces.push_back(all.substr(starts[rank], sizes[rank]));
    return pieces;
  }

  /// The first rank's failure in `work`, if any.
  template <class Work>
  std::string on_all_ranks(Work work) {
    std::string mine;
    status_of([&](const char* message) { mine = message; }, work);
    for (const std::string& failure : all_gather(mine)) {
      if (!failure.empty()) return failure;
    }
    return "";
  }

  /// What stands in NCCL's way, if anything. It refuses, for one, two parts on the same GPU.
  std::string link_gpus(ModuleLoader load) {
    const GpuLinksModule* nccl = nullptr;
    std::string token;
    std::string obstacle = on_all_ranks([&] {
      nccl = static_cast<const GpuLinksModule*>(load("network-nccl.so", "keel_nccl_links"));
      if (ranks_.rank == 0) token = nccl->make_token();
    });
    if (!obstacle.empty()) return obstacle;
    token = all_gather(token)[0];
    obstacle = on_all_ranks([&] {
      links_ = nccl->open(token, static_cast<int>(parts_.size()), first_part(ranks_.rank), devices_);
    });
    if (!obstacle.empty()) links_.reset();
    return obstacle;
  }

  void transfer_directly(int local, Stream& stream, std::span<const RemoteBlock> sends,
                         std::span<const RemoteBlock> receives) {
    try {
      links_->start(local, stream, sends, receives);
      for (; !stream.idle(); std::this_thread::yield()) {
        links_->check(local);
        post_.heed_alarm();
      }
    } catch (...) {
      aborted_ = true;
      links_->abort(local);
      throw;
    }
  }

  int first_part(int rank) const {
    return static_cast<int>(std::partition_point(parts_.begin(), parts_.end(),
                                                 [&](const PartPlace& part) { return part.rank < rank; }) -
                            parts_.begin());
  }
  int local_number(int part) const { return part - first_part(parts_[part].rank); }

  char* staging(int local, std::span<const RemoteBlock> sends, std::span<const RemoteBlock> receives) {
    size_t bytes = 0;
    for (const auto blocks : {sends, receives}) {
      for (const RemoteBlock& remote : blocks) bytes += remote.block.bytes();
    }
    if (bytes > staging_[local].bytes) staging_[local] = {devices_[local]->allocate_staging(bytes), bytes};
    return staging_[local].memory.get();
  }

  Communicator ranks_;
  PostOffice post_;
  int machine_rank_ = 0;
  int machine_size_ = 1;
  std::vector<PartPlace> parts_;
  std::vector<Device*> devices_;
  std::vector<Staging> staging_;
  std::unique_ptr<GpuLinks> links_;
  std::atomic<bool> aborted_ = false;
};

std::unique_ptr<Network> open_network(const void* comm, const int32_t* fortran_comm) {
  int started = 0;
  int finalized = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finalized);
  if (started == 0 || finalized != 0)
    throw Error(KEEL_ERROR_STATE, "a communicator is given, but MPI is not running; call MPI_Init first");
  MPI_Comm original = comm != nullptr ? *static_cast<const MPI_Comm*>(comm) : MPI_Comm_f2c(*fortran_comm);
  if (original == MPI_Comm{} || original == MPI_COMM_NULL) refuse("the communicator is null");
  return std::make_unique<MpiNetwork>(original);
}

}  // namespace
}  // namespace keel

extern "C" KEEL_EXPORT const keel::NetworkModule keel_mpi_network{keel::open_network};
