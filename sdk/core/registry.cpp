#include "core/registry.hpp"

#include "core/os.hpp"
#include "core/text.hpp"

#include <keel/error.hpp>

#include <algorithm>
#include <set>
#include <span>

namespace keel {
namespace {

constexpr std::string_view kCpuSuffix = ".cpu.so";

std::string cuda_path(const std::string& cpu_path) {
  return cpu_path.substr(0, cpu_path.size() - kCpuSuffix.size()) + ".cuda.so";
}

std::span<const keel_solver_class* const> load(const std::string& path) {
  const auto entry =
      reinterpret_cast<decltype(&keel_plugin_entry)>(os::load_symbol(path, "keel_plugin_entry"));
  const keel_plugin* plugin = entry();
  if (plugin == nullptr) throw Error(KEEL_ERROR_UNAVAILABLE, path + " offers no plugin");
  if (plugin->abi != KEEL_PLUGIN_ABI) {
    throw Error(KEEL_ERROR_UNAVAILABLE, path + " has plugin ABI " + std::to_string(plugin->abi) +
                                            "; this Keel expects " + std::to_string(KEEL_PLUGIN_ABI));
  }
  const std::span solvers(plugin->solvers, plugin->solver_count);
  for (const keel_solver_class* solver : solvers) {
    if (solver == nullptr || solver->struct_size < sizeof *solver || solver->name == nullptr ||
        solver->estimate == nullptr || solver->prepare == nullptr || solver->advance == nullptr ||
        solver->reset == nullptr || solver->output_shape == nullptr || solver->read == nullptr ||
        solver->destroy == nullptr) {
      throw Error(KEEL_ERROR_UNAVAILABLE, path + " has an incomplete solver table");
    }
  }
  return solvers;
}

std::set<std::filesystem::path> modules_in(const std::filesystem::path& directory) {
  std::set<std::filesystem::path> modules;
  std::error_code absent;
  for (const auto& file : std::filesystem::directory_iterator(directory, absent)) {
    if (file.path().string().ends_with(kCpuSuffix)) modules.insert(file.path());
  }
  return modules;
}

}  // namespace

bool SolverEntry::has_cuda() const { return std::filesystem::exists(cuda_path(path)); }

const keel_solver_class& SolverEntry::for_device(keel_device device) const {
  if (device.type == KEEL_DEVICE_CPU) return *cpu;
  if (has_cuda()) {
    for (const keel_solver_class* solver : load(cuda_path(path))) {
      if (std::string_view(solver->name) == cpu->name) return *solver;
    }
  }
  throw Error(KEEL_ERROR_UNAVAILABLE, std::string("solver `") + cpu->name + "` has no CUDA build beside " +
                                          path + "; use device `cpu`");
}

Registry::Registry(const std::string& host_path, const std::function<void(const std::string&)>& warn) {
  std::vector<std::string> directories = split(host_path + ":" + os::environment("KEEL_PLUGIN_PATH"), ':');
  directories.push_back(os::module_directory() / "plugins");
  const auto note = [&](const std::string& problem) {
    problems_ += "; " + problem;
    warn(problem);
  };
  for (const std::string& directory : directories) {
    if (directory.empty()) continue;
    if (!directory.starts_with('/')) {
      note("plugin directory `" + directory + "` is ignored because it is not an absolute path");
      continue;
    }
    for (const auto& module : modules_in(directory)) status_of(note, [&] { add(module); });
  }
}

void Registry::add(const std::filesystem::path& module) {
  for (const keel_solver_class* solver : load(module)) {
    const auto same_name = [&](const SolverEntry& entry) {
      return std::string_view(entry.cpu->name) == solver->name;
    };
    if (std::none_of(solvers_.begin(), solvers_.end(), same_name)) solvers_.push_back({solver, module});
  }
}

const SolverEntry& Registry::find(const std::string& name) const {
  std::vector<std::string> known;
  for (const SolverEntry& entry : solvers_) {
    if (name == entry.cpu->name) return entry;
    known.emplace_back(entry.cpu->name);
  }
  throw Error(KEEL_ERROR_UNAVAILABLE,
              "no plugin offers solver `" + name + "`; " + suggest(name, known) + problems_);
}

}  // namespace keel
