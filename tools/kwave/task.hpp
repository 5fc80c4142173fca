// A k-Wave input file as a task, with results in k-Wave's output format.
#pragma once

#include "ultrasound/task.hpp"

namespace tools::kwave {

std::unique_ptr<Task> open_input(const Flags& flags, keel::api::Solver& solver);

}  // namespace tools::kwave
