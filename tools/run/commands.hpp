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

/// A folder or a module, as an entry of a context's `plugin_path`.
std::string plugin_path_entry(const std::string& path);

}  // namespace tools
