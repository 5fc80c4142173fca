// What the MPI module needs from the optional NCCL module.
#pragma once

#include "exchange/network.hpp"

namespace keel {

/// Direct links between the GPUs of all parts. Destroying them abandons whatever is under way.
class GpuLinks {
 public:
  virtual ~GpuLinks() = default;
  /// Queues the blocks of this process's device number `local` on `stream`.
  virtual void start(int local, Stream& stream, std::span<const RemoteBlock> sends,
                     std::span<const RemoteBlock> receives) = 0;
  /// Throws if the network has failed.
  virtual void check(int local) = 0;
  /// Ends the device's transfers, which would otherwise wait for ever for a part that has failed.
  virtual void abort(int local) = 0;
};

/// What the NCCL module exports, as `keel_nccl_links`.
struct GpuLinksModule {
  /// One rank makes it, and all give it to `open`.
  std::string (*make_token)();
  /// Collective. `devices` are parts `first` onwards. Throws unless bytes arrive between every pair of parts.
  std::unique_ptr<GpuLinks> (*open)(const std::string& token, int parts, int first,
                                    const std::vector<Device*>& devices);
};

}  // namespace keel
