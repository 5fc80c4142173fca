// `keel check-plugin`. The checks run in other processes, and this one never loads the plugin.
#include "run/trial.hpp"

#include <keel/detail/tables.hpp>

#include <span>
#include <sstream>

namespace tools {
namespace {

enum Verdict : char { kPassed = 'a', kFailed, kUnchecked, kMisused };

struct Finding {
  Verdict verdict;
  std::string reason;
};

struct Question {
  std::string name;
  /// Returns what it found to be so.
  std::function<std::string(const Doing&)> ask;
};

std::string after(const std::string& stage, const std::string& fault) {
  return stage.empty() ? fault : stage + ": " + fault;
}

Finding answer(const Question& question, const Doing& tell) {
  Finding finding{kFailed, ""};
  std::string stage;
  tell(stage);
  keel::status_of([&](const char* fault) { finding.reason = after(stage, fault); },
                  [&] {
                    try {
                      finding = {kPassed, question.ask([&](const std::string& next) { tell(stage = next); })};
                    } catch (const Unchecked& reason) {
                      finding = {kUnchecked, reason.what()};
                    } catch (const Misuse& reason) {
                      finding = {kMisused, reason.what()};
                    }
                  });
  return finding;
}

class Report {
 public:
  explicit Report(double seconds) : seconds_(seconds) {}

  /// Asks questions in another process, until one fails: starting CUDA takes longer than most checks do.
  /// Reports all but the last that it asks. Removes those, and returns the last one's finding.
  Finding ask_apart(std::span<const Question>& questions) {
    // A plugin that calls `exit` is unlikely to choose this.
    constexpr int answered = 93;
    Apart process(seconds_);
    // It tells the verdicts that it has printed, a colon, and then its stage or its last finding.
    const Apart::Ending ending = process.run([&] {
      for (std::string verdicts;;) {
        const Question& question = questions[verdicts.size()];
        const Finding found = answer(
            question, [&](const std::string& stage) { process.tell(fmt::format("{}:{}", verdicts, stage)); });
        if (found.verdict == kFailed || found.verdict == kMisused || &question == &questions.back()) {
          process.tell(verdicts + ":" + static_cast<char>(found.verdict) + found.reason);
          return answered;
        }
        add(question.name, found);
        verdicts += static_cast<char>(found.verdict);
      }
    });
    const std::string told = process.told().empty() ? ":" : process.told();
    const size_t printed = told.find(':');
    for (const char verdict : told.substr(0, printed)) ++counts_.at(verdict - kPassed);
    questions = questions.subspan(printed);
    if (ending.status != answered) return {kFailed, after(told.substr(printed + 1), "it " + ending.manner)};
    Finding last{static_cast<Verdict>(told.at(printed + 1)), told.substr(printed + 2)};
    if (last.verdict == kMisused) keel::refuse(last.reason);
    return last;
  }

  Finding ask_apart(const Question& question) {
    std::span<const Question> one(&question, 1);
    return ask_apart(one);
  }

  /// Reports every question, and returns whether the last passed.
  bool ask_all(const std::vector<Question>& questions) {
    bool passed = false;
    for (std::span left(questions); !left.empty(); left = left.subspan(1)) {
      const Finding finding = ask_apart(left);
      passed = add(left.front().name, finding);
    }
    return passed;
  }

  /// Returns whether it passed.
  bool add(const std::string& name, const Finding& finding) {
    ++counts_.at(finding.verdict - kPassed);
    fmt::print("  {:12}{:20}{}\n",
               std::array{"passed", "FAILED", "not checked"}.at(finding.verdict - kPassed), name,
               finding.reason);
    std::fflush(stdout);
    return finding.verdict == kPassed;
  }

  void close(const std::string& file) const {
    fmt::print("{} passed, {} failed, {} not checked\n", counts_[0], counts_[1], counts_[2]);
    std::fflush(stdout);
    require(counts_[1] == 0, file + " does not conform");
  }

 private:
  double seconds_;
  std::array<int, 3> counts_{};
};

/// The names of the module's solvers, one a line. Keel's own loader is the judge of its tables.
std::string load(const std::string& module, const Doing& doing) {
  doing("loading it");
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
  doing("");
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

/// Returns whether it ran.
bool check_solver(Report& report, const Placement& placement, const CheckTask& task) {
  fmt::print("Solver `{}`\n", task.solver);
  const auto question = [&](const Check& check) {
    return Question{check.name, [&, check](const Doing& doing) {
                      Trial trial(placement, task, doing);
                      return check.run(trial);
                    }};
  };
  std::vector<Question> further;
  for (const Check& check : further_checks()) {
    if (task.only.empty() || std::ranges::count(task.only, check.name) > 0)
      further.push_back(question(check));
  }
  if (report.ask_all({question({"schema", check_schema}), question({"plain-run", check_plain_run})})) {
    report.ask_all(further);
    return true;
  }
  for (const Question& left_out : further) report.add(left_out.name, {kUnchecked, "it needs a plain run"});
  return false;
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
  const auto [loaded, lines] = report.ask_apart({"", std::bind_front(load, module)});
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
      report.ask_all({{"CUDA module", [&](const Doing&) { return compare_twins(module); }}});
  const auto [opened, devices] =
      report.ask_apart({"", [&](const Doing&) { return devices_for(placement, module); }});
  require(opened == kPassed, devices);
  if (has_twin && devices.find("cuda") == std::string::npos)
    report.add("GPU", {kUnchecked, "these checks run on " + devices + ", so its kernels for GPUs do not"});
  placement.devices = devices;
  bool ran = false;
  for (const std::string& solver : solvers) {
    task.solver = solver;
    ran |= check_solver(report, placement, task);
  }
  report.close(task.file);
  require(ran, "no solver of " + task.file + " ran, so too little was checked");
}

}  // namespace tools
