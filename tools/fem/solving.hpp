// What `keel fem` and `keel solve` have in common.
#pragma once

#include "fem/commands.hpp"
#include "long_run.hpp"

namespace tools {

keel::api::Solver make_solver(const Session& session, const std::string& name, const SolverOptions& options);

/// Whether a CPU solves the problem in these files sooner than a GPU starts. A path may be empty.
bool is_small(const std::vector<std::string>& paths, const SolverOptions& options);

/// Has the page show `view` above the residuals.
void show_solution(watch::Scene& scene, watch::View view);

/// Runs a prepared solver to its end, and reports how it went. Throws unless it converges.
/// A page waits at the end only of the `last` run.
void run_and_report(const Session& session, const keel::api::Solver& solver, LongRun& run, bool last = true);

}  // namespace tools
