// The commands that use the fem plugin. They throw on failure.
#pragma once

#include "fem/groups.hpp"
#include "session.hpp"

namespace tools {

/// Options of the solver, by their names in its schema. Those that are empty keep their defaults.
using SolverOptions = std::map<std::string, std::string>;

struct FemRequest {
  std::string mesh;
  std::string output;
  GroupFlags dirichlet;
  GroupFlags neumann;
  GroupFlags conductivity;
  GroupFlags reaction;
  GroupFlags source;
  bool gradient = false;
  bool binary = false;
  SolverOptions options;
};
void fem_command(const Placement& placement, const FemRequest& request);

struct SolveRequest {
  std::string matrix;
  std::string rhs;
  std::string guess;
  std::string output;
  SolverOptions options;
};
void solve_command(const Placement& placement, const SolveRequest& request);

/// Each case is as `model_problem` takes it.
void bench_jacobi(Placement placement, std::vector<std::string> cases);
void bench_fem(Placement placement, std::vector<std::string> cases, const std::vector<std::string>& methods);

}  // namespace tools
