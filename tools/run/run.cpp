// `keel run`: any solver, from its schema, with NPY files in and out.
#include "io/npy_output.hpp"
#include "long_run.hpp"
#include "run/problem.hpp"

#include <cstring>
#include <set>

namespace tools {
namespace {

using keel::api::Solver;

/// With the fewest digits that read back to the same value: on one line, or a line for each run of the last
/// axis.
template <class T>
void print_values(const Session& session, const Solver& solver, const std::string& name) {
  const keel::api::Shape shape = solver.shape(name);
  int64_t printed = 0;
  if (session.leads()) fmt::print("{}:", name);
  each_block(solver, name, keel::dtype_of<T>(), [&](std::string_view bytes) {
    for (size_t at = 0; at < bytes.size() && session.leads(); at += sizeof(T)) {
      T value{};
      std::memcpy(&value, bytes.data() + at, sizeof value);
      fmt::print("{}{}", shape.size() > 1 && printed++ % shape.back() == 0 ? "\n" : " ", value);
    }
  });
  if (session.leads()) fmt::print("\n");
}

void print_output(const Session& session, const Solver& solver, const std::string& name) {
  const keel_dtype dtype = solver.type(name);
  (dtype.code == KEEL_DTYPE_INT    ? print_values<int64_t>
   : dtype.code == KEEL_DTYPE_UINT ? print_values<uint64_t>
   : dtype.bits == 32              ? print_values<float>
                                   : print_values<double>)(session, solver, name);
}

/// The files of a run. None replaces an earlier one until all are whole.
class OutputFiles {
 public:
  OutputFiles(const Session& session, const RunTask& task, const Problem& problem) : session_(session) {
    std::set<std::filesystem::path> places;
    for (const std::string& output : task.outputs) {
      const auto [name, path] = name_and_value(output);
      if (output.find('=') == std::string::npos) continue;
      if (!path.ends_with(".npy") && !path.ends_with(".NPY"))
        keel::refuse("--out is `" + output + "`; expected NAME=FILE.npy, or NAME alone to print the values");
      if (!places.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
        keel::refuse("two outputs go to " + path + "; expected a file for each");
      Entry& entry = entries_.emplace_back(Entry{name, path});
      on_leader([&] { entry.file = std::make_unique<NpyOutput>(entry.path, problem.files); });
    }
  }

  std::string first_or(const std::string& otherwise) const {
    return entries_.empty() ? otherwise : entries_[0].path;
  }

  void write(const Solver& solver) {
    for (Entry& entry : entries_) {
      const keel_dtype dtype = solver.type(entry.name);
      const keel::api::Shape shape = solver.shape(entry.name);
      entry.form = fmt::format("{}{} ({})", std::array{"int", "uint", "float"}.at(dtype.code), dtype.bits,
                               fmt::join(shape, ", "));
      on_leader([&] { entry.file->start(dtype, shape); });
      each_block(solver, entry.name, dtype,
                 [&](std::string_view bytes) { on_leader([&] { entry.file->append(bytes); }); });
    }
    on_leader([&] {
      for (Entry& entry : entries_) entry.file->commit();
      for (const Entry& entry : entries_)
        fmt::print("Wrote `{}` to {}: {}\n", entry.name, entry.path, entry.form);
    });
  }

 private:
  struct Entry {
    std::string name;
    std::string path;
    std::unique_ptr<NpyOutput> file{};
    std::string form{};
  };

  void on_leader(const std::function<void()>& work) const {
    session_.together([&] {
      if (session_.leads()) work();
    });
  }

  const Session& session_;
  std::vector<Entry> entries_;
};

/// A plugin with no CUDA module runs on the CPU, unless it is told otherwise.
Placement suited_to(const std::string& name, Placement placement) {
  if (!placement.devices.empty()) return placement;
  keel_context_config config = keel::api::Context::on("cpu");
  config.plugin_path = placement.plugin_path.c_str();
  const keel::api::Context context(config);
  for (const keel_solver_info& solver : context.solvers()) {
    if (name == solver.name && solver.has_cuda == 0) placement.devices = "cpu";
  }
  return placement;
}

}  // namespace

void run_solver(const Placement& placement, const RunTask& task) {
  Session::run(suited_to(task.solver, placement), [&](const Session& session) {
    Problem problem;
    Solver solver(session.context(), task.solver);
    session.together([&] {
      problem = Problem(solver, task);
      problem.give_to(solver);
    });
    OutputFiles files(session, task, problem);
    LongRun run(session, solver, task.solver, files.first_or(task.solver), problem.files);
    for (const auto& [name, text] : problem.values)
      run.scene().tell(name, std::strtod(text.c_str(), nullptr));
    for (const auto& [name, array] : problem.arrays) run.scene().tell(name, array.view.tensor());
    run.scene().keeps_inputs = true;
    solver.prepare();

    run.to_end({.last_step = task.steps.value_or(INT64_MAX)});
    const keel::Interval steps = solver.steps_left();
    if (session.leads()) {
      fmt::print("{}: {}{} step{} in {:.3g} s on {}\n", task.solver, steps.begin,
                 steps.size() > 0 ? fmt::format(" of {}", steps.end) : "", steps.end == 1 ? "" : "s",
                 run.seconds(), session.device_summary());
      if (task.outputs.empty()) fmt::print("No output was asked for; add --out NAME=FILE.npy\n");
    }
    for (const std::string& output : task.outputs) {
      if (output.find('=') == std::string::npos) print_output(session, solver, name_and_value(output).first);
    }
    files.write(solver);
    run.report();
  });
}

}  // namespace tools
