// Turns a device list, such as "cuda:0,cpu", into open devices.
#pragma once

#include "core/seat.hpp"

namespace keel {

struct DeviceList {
  Seats seats;
  /// Those written in the list; empty if it gives none.
  std::vector<double> shares;
  std::string reason;
};

/// An empty list takes a GPU if there is one, else the CPU. Plain `cuda` is GPU number `turn`, modulo their
/// count, so that ranks on one machine spread out. The CPU devices share `threads`.
DeviceList open_devices(const std::string& list, int threads, int turn, unsigned check_seed,
                        const PoolSettings& pool);

}  // namespace keel
