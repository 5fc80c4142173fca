// A problem described in JSON: the solver's own option and input names, and a few lists. See docs/jobs.md.
#pragma once

#include "ultrasound/task.hpp"

namespace tools::job {

std::unique_ptr<Task> open_job(const Flags& flags, keel::api::Solver& solver);

}  // namespace tools::job
