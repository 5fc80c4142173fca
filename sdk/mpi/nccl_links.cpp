// The NCCL module.
#include "mpi/gpu_links.hpp"

#include <nccl.h>

#include <numeric>
#include <utility>

namespace keel {
namespace {

void check_nccl(ncclResult_t result) {
  if (result != ncclSuccess)
    throw Error(KEEL_ERROR_SOLVER, std::string("NCCL failed: ") + ncclGetErrorString(result));
}

/// NCCL runs the calls of a group together, so that their order cannot deadlock.
template <class Calls>
void in_group(Calls calls) {
  check_nccl(ncclGroupStart());
  try {
    calls();
  } catch (...) {
    ncclGroupEnd();
    throw;
  }
  check_nccl(ncclGroupEnd());
}

class NcclLinks final : public GpuLinks {
 public:
  explicit NcclLinks(const std::vector<Device*>& devices)
      : devices_(devices), communicators_(devices.size()) {}

  ~NcclLinks() override {
    for (int local = 0; local < std::ssize(devices_); ++local) NcclLinks::abort(local);
  }

  void connect(const std::string& token, int parts, int first) {
    ncclUniqueId id{};
    token.copy(id.internal, sizeof id.internal);
    in_group([&] {
      for (int local = 0; local < std::ssize(devices_); ++local) {
        const DeviceScope scope = devices_[local]->enter();
        check_nccl(ncclCommInitRank(&communicators_[local], parts, id, first + local));
      }
    });
    greet(parts, first);
  }

  void start(int local, Stream& stream, std::span<const RemoteBlock> sends,
             std::span<const RemoteBlock> receives) override {
    auto* const queue = static_cast<cudaStream_t>(stream.native());
    const auto by_rows = [&](std::span<const RemoteBlock> blocks, auto call) {
      for (const auto& [peer, block] : blocks) {
        for (size_t row = 0; row < block.rows; ++row) {
          check_nccl(call(block.data + row * block.pitch, block.row_bytes, ncclChar, peer,
                          communicators_[local], queue));
        }
      }
    };
    in_group([&] {
      by_rows(sends, ncclSend);
      by_rows(receives, ncclRecv);
    });
  }

  void check(int local) override {
    ncclResult_t state = ncclSuccess;
    check_nccl(ncclCommGetAsyncError(communicators_[local], &state));
    check_nccl(state);
  }

  void abort(int local) override {
    if (communicators_[local] == nullptr) return;
    const DeviceScope scope = devices_[local]->enter();
    ncclCommAbort(std::exchange(communicators_[local], nullptr));
  }

 private:
  /// Every part sends its number to every other. That also makes the connections, which would otherwise be
  /// made in the first transfer, by a call that blocks until its peer makes it too.
  void greet(int parts, int first) {
    struct Greeter {
      std::unique_ptr<Stream> stream;
      std::shared_ptr<int> numbers;
    };
    std::vector<Greeter> greeters;
    const size_t bytes = parts * sizeof(int);
    for (Device* device : devices_) {
      const int self = first + static_cast<int>(greeters.size());
      auto* const numbers = static_cast<int*>(device->allocate(2 * bytes));
      if (numbers == nullptr) throw Error(KEEL_ERROR_MEMORY, "no room to test NCCL");
      Greeter& greeter = greeters.emplace_back(
          Greeter{device->make_stream(), {numbers, [device](int* memory) { device->release(memory); }}});
      std::vector<int> values(2 * static_cast<size_t>(parts), -1);
      values[parts] = self;
      greeter.stream->copy(Block::flat(numbers, 2 * bytes), Block::flat(values.data(), 2 * bytes));
      greeter.stream->synchronize();
    }
    in_group([&] {
      for (int local = 0; local < std::ssize(devices_); ++local) {
        int* const numbers = greeters[local].numbers.get();
        for (int peer = 0; peer < parts; ++peer) {
          const RemoteBlock send{peer, Block::flat(numbers + parts, sizeof(int))};
          const RemoteBlock receive{peer, Block::flat(numbers + peer, sizeof(int))};
          start(local, *greeters[local].stream, {&send, 1}, {&receive, 1});
        }
      }
    });
    std::vector<int> expected(parts);
    std::iota(expected.begin(), expected.end(), 0);
    for (const Greeter& greeter : greeters) {
      std::vector<int> arrived(parts);
      greeter.stream->copy(Block::flat(arrived.data(), bytes), Block::flat(greeter.numbers.get(), bytes));
      greeter.stream->synchronize();
      if (arrived != expected)
        throw Error(KEEL_ERROR_UNAVAILABLE, "NCCL does not carry data between these GPUs");
    }
  }

  std::vector<Device*> devices_;
  std::vector<ncclComm_t> communicators_;
};

std::string make_token() {
  ncclUniqueId id{};
  check_nccl(ncclGetUniqueId(&id));
  return {id.internal, sizeof id.internal};
}

std::unique_ptr<GpuLinks> open_links(const std::string& token, int parts, int first,
                                     const std::vector<Device*>& devices) {
  auto links = std::make_unique<NcclLinks>(devices);
  links->connect(token, parts, first);
  return links;
}

}  // namespace
}  // namespace keel

extern "C" KEEL_EXPORT const keel::GpuLinksModule keel_nccl_links{keel::make_token, keel::open_links};
