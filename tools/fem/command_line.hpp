// The flags of the commands that use the fem plugin.
#pragma once

#include "fem/commands.hpp"
#include "placement_flags.hpp"

namespace tools {

inline void add_solver_flags(CLI::App& command, SolverOptions& options, Placement& placement) {
  command.add_option("--solver", options["method"], "amg (the default), cg or jacobi");
  command.add_option("--tol", options["tolerance"], "The relative residual to reach; 1e-10 by default");
  command.add_option("--max-iterations", options["max_iterations"], "Give up after this many");
  command.add_option("--imbalance", options["imbalance"],
                     "With no Dirichlet condition, the share by which the load may fail to balance");
  command.add_option("--omega", options["omega"], "Jacobi's damping; by default one that is safe");
  command.add_option("--sum", options["sum"], "Jacobi's sum: butterfly, atomic_block or atomic");
  command.add_option("--loop", options["loop"], "Jacobi's loop: auto, hybrid, device or grid");
  command.add_flag("--mpi", placement.mpi, "Span the ranks of mpirun");
  add_run_flags(command, placement);
}

inline void add_fem_commands(CLI::App& app, CLI::App& bench, Placement& placement) {
  const auto fem = std::make_shared<FemRequest>();
  CLI::App& poisson = *app.add_subcommand("fem", "Solve -div(k grad u) + c u = f on a Gmsh mesh");
  const auto add_groups = [&](const char* flag, GroupFlags& given, const char* form, const char* help) {
    poisson.add_option(flag, given, help)->type_name(form)->allow_extra_args(false);
  };
  poisson.add_option("mesh", fem->mesh, "A .msh file of version 2.2 or 4.1")->required();
  poisson.add_option("-o,--output", fem->output, "The .vtu file to write")->required();
  add_groups("--dirichlet", fem->dirichlet, "GROUP=U", "The value of u on a group, given by name or number");
  add_groups("--neumann", fem->neumann, "GROUP=Q", "The flux k du/dn on a group, with the outward normal");
  add_groups("--conductivity", fem->conductivity, "[GROUP=]K", "k; 1 by default");
  add_groups("--reaction", fem->reaction, "[GROUP=]C", "c; 0 by default");
  add_groups("--source", fem->source, "[GROUP=]F", "f; 0 by default");
  poisson.add_flag("--gradient", fem->gradient, "Write each element's gradient too");
  poisson.add_flag("--binary", fem->binary, "Write the arrays as raw bytes, which is faster than text");
  add_solver_flags(poisson, fem->options, placement);
  poisson.callback([fem, &placement] { fem_command(placement, *fem); });

  const auto solve = std::make_shared<SolveRequest>();
  CLI::App& sparse = *app.add_subcommand("solve", "Solve a sparse system in Matrix Market files");
  sparse.add_option("matrix", solve->matrix, "A .mtx file")->required();
  sparse.add_option("-o,--output", solve->output, "The .mtx file to write")->required();
  sparse.add_option("--rhs", solve->rhs, "Right-hand sides, as the columns of a .mtx file; ones by default");
  sparse.add_option("--guess", solve->guess, "Where to start, with as many columns; zeros by default");
  add_solver_flags(sparse, solve->options, placement);
  sparse.callback([solve, &placement] { solve_command(placement, *solve); });

  const auto cases = std::make_shared<std::vector<std::string>>();
  const auto methods = std::make_shared<std::vector<std::string>>();
  const auto add_bench = [&](const char* name, const char* help) {
    CLI::App* command = bench.add_subcommand(name, help);
    command->add_option(
        "cases", *cases,
        "Nodes along a cube's edge, as 162 or 162:shuffled (or contrast, stretched, square), or a .msh file");
    add_placement(*command, placement);
    return command;
  };
  add_bench("jacobi", "Time the nine Jacobi variants beside cuSPARSE and a sequential sweep")
      ->callback([cases, &placement] { bench_jacobi(placement, *cases); });
  CLI::App* timed = add_bench("fem", "Time assembly, and each method's set-up and solve");
  timed->add_option("--solver", *methods, "Only this method")->allow_extra_args(false);
  timed->callback([cases, methods, &placement] { bench_fem(placement, *cases, *methods); });
}

}  // namespace tools
