// Finds and loads plugins. A plugin NAME is the module NAME.cpu.so, with NAME.cuda.so beside it for GPUs.
#pragma once

#include <keel/plugin.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace keel {

struct SolverEntry {
  const keel_solver_class* cpu;
  std::string path;
  /// See `SolverClasses`.
  bool refuses_cleanly;

  bool has_cuda() const;
  /// Loads the CUDA module if `device` needs it.
  const keel_solver_class& for_device(keel_device device) const;
};

class Registry {
 public:
  /// `host_path` lists directories and modules. Loads every plugin's CPU module. One that cannot be loaded is
  /// reported to `warn` and passed over. Of two solvers with one name, the one found first is kept.
  Registry(const std::string& host_path, const std::function<void(const std::string&)>& warn);

  const std::vector<SolverEntry>& solvers() const { return solvers_; }
  const SolverEntry& find(const std::string& name) const;

 private:
  void add(const std::filesystem::path& module);

  std::vector<SolverEntry> solvers_;
  std::string problems_;
};

}  // namespace keel
