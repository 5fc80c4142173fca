// The flags of the commands that work on any plugin.
#pragma once

#include "commands.hpp"
#include "placement_flags.hpp"
#include "run/commands.hpp"

namespace tools {

inline void add_plugin_path(CLI::App& command, Placement& placement) {
  const auto add = [&placement](const std::vector<std::string>& paths) {
    for (const std::string& path : paths) placement.plugin_path += plugin_path_entry(path) + ":";
  };
  command
      .add_option_function<std::vector<std::string>>(
          "--plugin-path", add, "A folder of plugins, or one NAME.cpu.so, to look in first. May be repeated")
      ->type_name("PATH")
      ->allow_extra_args(false);
}

inline void add_problem(CLI::App& command, RunTask& task) {
  command
      .add_option(
          "--set", task.settings,
          "An option's value, or an input's ARRAY: an NPY file, one number for all of it, a list such as "
          "0.01,0,0.02 or rows such as '0,0;1,0'")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  command
      .add_option("--steps", task.steps,
                  "Stop after this many steps. It also sets an option `steps` that --set has not")
      ->check(CLI::Range(int64_t{0}, INT64_MAX).description(""));
}

inline void add_check_command(CLI::App& app, Placement& placement) {
  const auto task = std::make_shared<CheckTask>();
  CLI::App* check = app.add_subcommand("check-plugin", "Test that a plugin keeps its side of the contract");
  check->add_option("file", task->file, "The plugin's NAME.cpu.so")->required();
  check->add_option("--solver", task->solver,
                    "The solver that --set is for; by default each, with its defaults");
  add_problem(*check, *task);
  check
      ->add_option("--out", task->outputs,
                   "An output to request, and that devices must agree on; by default the first")
      ->type_name("NAME")
      ->allow_extra_args(false);
  check
      ->add_option("--tolerance", task->tolerance,
                   "By how much of an output's largest value devices may differ")
      ->check(CLI::NonNegativeNumber.description(""))
      ->capture_default_str();
  check
      ->add_option("--seconds", task->seconds,
                   "How long to fail allocations for, and to wait for a call that hangs")
      ->check(CLI::Range(0.1, 1e6).description(""))
      ->capture_default_str();
  check->add_option("--only", task->only, "Make only these checks, after the plain run")
      ->delimiter(',')
      ->check(CLI::IsMember(check_names()))
      ->allow_extra_args(false);
  add_placement(*check, placement);
  check->callback([task, &placement] { check_plugin(placement, *task); });
}

inline void add_run_commands(CLI::App& app, Placement& placement) {
  const auto task = std::make_shared<RunTask>();
  CLI::App* plugins = app.add_subcommand("plugins", "List the solvers that plugins offer");
  add_plugin_path(*plugins, placement);
  plugins->callback([&placement] { list_plugins(placement.plugin_path); });

  CLI::App* describe = app.add_subcommand("describe", "Print a solver's options, inputs and outputs");
  describe->add_option("solver", task->solver)->required();
  add_plugin_path(*describe, placement);
  describe->callback([task, &placement] { describe_solver(placement.plugin_path, task->solver, true); });

  CLI::App* run = app.add_subcommand("run", "Run any solver, with NPY files in and out");
  // CLI11's own flag would answer before the solver is known.
  run->set_help_flag();
  const CLI::Option* help =
      run->add_flag("-h,--help")->description("Print this help, and with a solver what it takes and gives");
  run->add_option("solver", task->solver, "As listed by keel plugins");
  add_problem(*run, *task);
  run->add_option("-o,--out", task->outputs, "An output to write. With no file, its values are printed")
      ->type_name("NAME[=FILE.npy]")
      ->allow_extra_args(false);
  add_plugin_path(*run, placement);
  run->add_flag("--mpi", placement.mpi, "Span the ranks of mpirun");
  add_run_flags(*run, placement);
  run->callback([task, run, help, &placement] {
    if (help->count() == 0 && task->solver.empty()) throw CLI::RequiredError("solver");
    if (help->count() == 0) return run_solver(placement, *task);
    std::fputs(run->help("keel").c_str(), stdout);
    if (!task->solver.empty()) describe_solver(placement.plugin_path, task->solver, false);
  });
  add_check_command(app, placement);
}

}  // namespace tools
