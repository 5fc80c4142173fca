// The CPU back end.
#pragma once

#include "core/device.hpp"

namespace keel {

class LateQueues;

/// The processors that this process may use.
int usable_processors();

/// Its streams run each task at once, on the calling thread and a private arena, unless given `late` queues.
std::unique_ptr<Device> open_cpu(int threads, std::shared_ptr<LateQueues> late = nullptr);

}  // namespace keel
