// The GPU's two executors.
#pragma once

#include "executor.hpp"

namespace ultrasound {

/// Null if the model does not fit the fused kernels on this GPU.
std::unique_ptr<Executor> make_fused_executor(const keel::Part& part, keel::Workspace& memory,
                                              const Workload& work);

std::unique_ptr<Executor> make_cufft_executor(const keel::Part& part, keel::Workspace& memory,
                                              const Workload& work);

}  // namespace ultrasound
