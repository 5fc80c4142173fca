#include "core/registry.hpp"

#include "core/os.hpp"
#include "core/settings.hpp"
#include "core/text.hpp"

#include <keel/detail/tables.hpp>

namespace keel {
namespace {

namespace fs = std::filesystem;

detail::SolverClasses load(const std::string& path) {
  return detail::checked_solvers(os::load_symbol(path, "keel_plugin_entry"), path);
}

void require_valid_defaults(const keel_solver_class& solver, const std::string& path) try {
  for (const keel_item* item : detail::items_of(solver)) {
    if (item->role == KEEL_ROLE_OPTION) Settings().option(*item);
  }
} catch (const Error& error) {
  throw Error(KEEL_ERROR_UNAVAILABLE,
              path + ": solver `" + solver.name + "` has a malformed schema: the default of " + error.what());
}

/// The plugins in a directory, or the one that `place` names.
std::set<fs::path> modules_at(const std::string& place) {
  if (!place.starts_with('/')) refuse("plugin path `" + place + "` is ignored because it is not absolute");
  if (place.ends_with(".cuda.so"))
    refuse("plugin path `" + place + "` is ignored; name the .cpu.so beside it");
  std::error_code absent;
  if (!fs::is_directory(place, absent) && (place.ends_with(".so") || fs::exists(place, absent)))
    return {place};
  std::set<fs::path> modules;
  for (const auto& file : fs::directory_iterator(place, absent)) {
    if (file.path().string().ends_with(detail::kCpuSuffix)) modules.insert(file.path());
  }
  return modules;
}

}  // namespace

bool SolverEntry::has_cuda() const { return fs::exists(detail::cuda_path(path)); }

const keel_solver_class& SolverEntry::for_device(keel_device device) const {
  if (device.type == KEEL_DEVICE_CPU) return *cpu;
  const std::string twin = detail::cuda_path(path);
  if (has_cuda()) return detail::twin_of(*cpu, load(twin), twin);
  throw Error(KEEL_ERROR_UNAVAILABLE, std::string("solver `") + cpu->name + "` has no CUDA build beside " +
                                          path + "; use device `cpu`");
}

Registry::Registry(const std::string& host_path, const std::function<void(const std::string&)>& warn) {
  std::vector<std::string> places = split(host_path + ":" + os::environment("KEEL_PLUGIN_PATH"), ':');
  places.push_back(os::module_directory() / "plugins");
  const auto note = [&](const std::string& problem) {
    problems_ += "; " + problem;
    warn(problem);
  };
  std::set<fs::path> tried;
  for (const std::string& place : places) {
    std::set<fs::path> modules;
    if (!place.empty()) status_of(note, [&] { modules = modules_at(place); });
    for (const fs::path& module : modules) {
      if (tried.insert(module).second) status_of(note, [&] { add(module); });
    }
  }
}

void Registry::add(const fs::path& module) {
  const detail::SolverClasses offered = load(module);
  for (const keel_solver_class* solver : offered) require_valid_defaults(*solver, module);
  for (const keel_solver_class* solver : offered) {
    const auto same_name = [&](const SolverEntry& entry) {
      return std::string_view(entry.cpu->name) == solver->name;
    };
    if (std::none_of(solvers_.begin(), solvers_.end(), same_name))
      solvers_.push_back({solver, module, offered.refuse_cleanly});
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
