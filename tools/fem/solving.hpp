// What `keel fem` and `keel solve` have in common.
#pragma once

#include "fem/commands.hpp"

namespace tools {

keel::api::Solver make_solver(const Session& session, const std::string& name, const SolverOptions& options);

/// Runs a prepared solver to its end, and reports how it went. Throws unless it converges.
void run_and_report(const Session& session, keel::api::Solver& solver);

}  // namespace tools
