// The commands that work on any plugin, from its schema alone.
#pragma once

#include "session.hpp"

#include <optional>

namespace tools {

/// A problem as the command line gives it.
struct RunTask {
  std::string solver;
  /// Each NAME=VALUE.
  std::vector<std::string> settings;
  /// Each NAME=FILE, or NAME.
  std::vector<std::string> outputs;
  std::optional<int64_t> steps;
};

void run_solver(const Placement& placement, const RunTask& task);

/// With no solver, each of the file's is checked.
struct CheckTask : RunTask {
  std::string file;
  double tolerance = 1e-4;
  double seconds = 60;
  /// Empty for every check.
  std::vector<std::string> only;
};

/// Prints a report, and throws if any check fails.
void check_plugin(Placement placement, CheckTask task);
std::vector<std::string> check_names();

/// A folder or a module, as an entry of a context's `plugin_path`.
std::string plugin_path_entry(const std::string& path);

}  // namespace tools
