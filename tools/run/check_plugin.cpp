// `keel check-plugin`. Each check has a process of its own, and this one never loads the plugin.
#include "run/trial.hpp"

#include <keel/detail/tables.hpp>

#include <sstream>

namespace tools {
namespace {

/// A check's exit status. A plugin that calls `exit` is unlikely to choose one of these.
enum Verdict : uint8_t { kPassed = 90, kFailed, kUnchecked, kMisused };

class Report {
 public:
  explicit Report(double seconds) : seconds_(seconds) {}

  /// Runs `body` in a process of its own, and gives the verdict and its reason.
  std::pair<Verdict, std::string> judge(const std::function<std::string(Apart&)>& body) const {
    Apart process(seconds_);
    const Apart::Ending ending = process.run([&] {
      Verdict verdict = kFailed;
      const auto blame = [&](const char* fault) { process.tell(after(process.told(), fault)); };
      keel::status_of(blame, [&] {
        try {
          process.tell(body(process));
          verdict = kPassed;
        } catch (const Unchecked& reason) {
          process.tell(reason.what());
          verdict = kUnchecked;
        } catch (const Misuse& reason) {
          process.tell(reason.what());
          verdict = kMisused;
        }
      });
      return verdict;
    });
    if (ending.status == kMisused) keel::refuse(process.told());
    if (ending.status >= kPassed && ending.status <= kUnchecked)
      return {Verdict(ending.status), process.told()};
    return {kFailed, after(process.told(), "it " + ending.manner)};
  }

  /// Returns whether it passed.
  bool add(const std::string& name, const std::pair<Verdict, std::string>& finding) {
    const auto& [verdict, reason] = finding;
    ++counts_.at(verdict - kPassed);
    fmt::print("  {:12}{:20}{}\n", std::array{"passed", "FAILED", "not checked"}.at(verdict - kPassed), name,
               reason);
    std::fflush(stdout);
    return verdict == kPassed;
  }

  void close(const std::string& file) const {
    fmt::print("{} passed, {} failed, {} not checked\n", counts_[0], counts_[1], counts_[2]);
    std::fflush(stdout);
    require(counts_[1] == 0, file + " does not conform");
  }

 private:
  static std::string after(const std::string& stage, const std::string& fault) {
    return stage.empty() ? fault : stage + ": " + fault;
  }

  double seconds_;
  std::array<int, 3> counts_{};
};

/// The names of the module's solvers, one a line. Keel's own loader is the judge of its tables.
std::string load(const std::string& module, Apart& process) {
  process.tell("loading it");
  std::vector<std::string> warnings;
  keel_context_config config = keel::api::Context::on("cpu");
  config.plugin_path = module.c_str();
  config.log_data = &warnings;
  config.log = [](void* list, int32_t level, const char* message) {
    if (level == KEEL_LOG_WARNING) static_cast<std::vector<std::string>*>(list)->emplace_back(message);
  };
  const keel::api::Context context(config);
  std::string names;
  for (const keel_solver_info& solver : context.solvers()) {
    if (solver.path == module) names += std::string(solver.name) + "\n";
  }
  process.tell("");
  for (const std::string& warning : warnings) require(warning.find(module) == std::string::npos, warning);
  require(!names.empty(), "it offers no solver");
  return names;
}

/// Needs no GPU.
std::string compare_twins(const std::string& module) {
  const std::string twin = keel::detail::cuda_path(module);
  if (!std::filesystem::exists(twin)) throw Unchecked("there is none, so it runs only on CPUs");
  const auto solvers_in = [](const std::string& path) {
    return keel::detail::checked_solvers(const_cast<void*>(load_symbol(path, "keel_plugin_entry")), path);
  };
  const auto on_gpu = solvers_in(twin);
  for (const keel_solver_class* solver : solvers_in(module)) keel::detail::twin_of(*solver, on_gpu, twin);
  return twin + " has the same schemas";
}

/// The devices to check on. By default that is the GPU, if the plugin can use it.
std::string devices_for(const Placement& placement, const std::string& module) {
  if (placement.devices.empty() && !std::filesystem::exists(keel::detail::cuda_path(module))) return "cpu";
  try {
    const keel::api::Context context(placement.devices.c_str());
    return placement.devices.empty() ? context.devices()[0].name : placement.devices;
  } catch (const keel::Error& error) {
    throw Misuse(error.what());
  }
}

void check_solver(Report& report, const Placement& placement, const CheckTask& task) {
  fmt::print("Solver `{}`\n", task.solver);
  const auto make = [&](const Check& check) {
    return report.add(check.name, report.judge([&](Apart& process) {
      Trial trial(placement, task, process);
      return check.run(trial);
    }));
  };
  make({"schema", check_schema});
  const bool runs = make({"plain-run", check_plain_run});
  for (const Check& check : further_checks()) {
    if (!task.only.empty() && std::ranges::count(task.only, check.name) == 0) continue;
    runs ? make(check) : report.add(check.name, {kUnchecked, "it needs a plain run"});
  }
}

}  // namespace

std::vector<std::string> check_names() {
  std::vector<std::string> names;
  for (const Check& check : further_checks()) names.emplace_back(check.name);
  return names;
}

void check_plugin(Placement placement, CheckTask task) {
  const std::string module = placement.plugin_path = plugin_path_entry(task.file);
  if (std::filesystem::is_directory(module))
    keel::refuse(task.file + " is a folder; expected a plugin's NAME.cpu.so");
  Report report(task.seconds);
  fmt::print("Plugin {}\n", module);
  const auto [loaded, lines] = report.judge([&](Apart& process) { return load(module, process); });
  std::vector<std::string> solvers;
  std::istringstream names(loaded == kPassed ? lines : "");
  for (std::string name; std::getline(names, name);) solvers.push_back(name);
  const std::string offer = fmt::format("{}", fmt::join(solvers, ", "));
  if (!report.add("ABI", {loaded, loaded == kPassed ? "it loads, and offers " + offer : lines}))
    return report.close(task.file);

  if (!task.solver.empty() && std::ranges::count(solvers, task.solver) == 0)
    keel::refuse("--solver is " + task.solver + "; expected one of: " + offer);
  if (!task.solver.empty()) solvers = {task.solver};
  if (solvers.size() > 1 && !(task.settings.empty() && task.outputs.empty()))
    keel::refuse("--set and --out are for one solver; add --solver with one of: " + offer);

  const bool has_twin =
      report.add("CUDA module", report.judge([&](Apart&) { return compare_twins(module); }));
  const auto [opened, devices] = report.judge([&](Apart&) { return devices_for(placement, module); });
  require(opened == kPassed, devices);
  if (has_twin && devices.find("cuda") == std::string::npos)
    report.add("GPU", {kUnchecked, "these checks run on " + devices + ", so its kernels for GPUs do not"});
  placement.devices = devices;
  for (const std::string& solver : solvers) {
    task.solver = solver;
    check_solver(report, placement, task);
  }
  report.close(task.file);
}

}  // namespace tools
