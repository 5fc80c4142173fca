// One solver and one problem under test: what the checks of `keel check-plugin` have in common.
#pragma once

#include "run/problem.hpp"
#include "run/watched_memory.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools {

/// A check could not be made. Any other exception means that it failed.
struct Unchecked : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The command line is at fault, and not the plugin.
struct Misuse : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void require(bool holds, const std::string& fault) {
  if (!holds) throw std::runtime_error(fault);
}

/// Says what is being done, which a report of a failure, a crash or a hang then starts with.
using Doing = std::function<void(const std::string& stage)>;

/// The outputs that a problem has, in the order of the schema.
struct Output {
  std::string name;
  keel::api::Shape shape;
  std::vector<double> values;
};
using Results = std::vector<Output>;

/// A context whose pool memory is watched. With a `check_seed`, that starts as NaN, and otherwise as 0.
class Rig {
 public:
  Rig(const Placement& placement, const std::string& devices, uint32_t check_seed)
      : context_(memory.serving(config_of(placement, devices, check_seed))),
        idle_bytes_(memory.held_bytes()) {}

  const keel::api::Context& context() const { return context_; }
  /// What solvers hold.
  size_t used_bytes() const { return memory.held_bytes() - idle_bytes_; }

  /// Once no solver is left.
  void require_clean() const {
    require(used_bytes() == 0, fmt::format("{} bytes of pool memory were never released", used_bytes()));
    require(memory.overrun_block() == 0,
            fmt::format("it wrote outside a pool block of {} bytes", memory.overrun_block()));
  }

  WatchedMemory memory;

 private:
  static keel_context_config config_of(const Placement& placement, const std::string& devices,
                                       uint32_t seed) {
    keel_context_config config = keel::api::Context::on(devices.c_str());
    config.plugin_path = placement.plugin_path.c_str();
    config.transport = placement.transport.c_str();
    config.threads = placement.threads;
    config.check_seed = seed;
    return config;
  }

  keel::api::Context context_;
  size_t idle_bytes_;
};

class Trial {
 public:
  using Solver = keel::api::Solver;

  Trial(const Placement& where, const CheckTask& what, Doing tell)
      : doing(std::move(tell)), placement(where), task(what), rig(where, where.devices, 1) {
    Solver solver(rig.context(), task.solver);
    items = solver.items();
    try {
      problem = Problem(solver, task);
      problem.give_to(solver);
    } catch (const std::exception& error) {
      throw Misuse(error.what());
    }
    const keel_item* steps = settable(solver, "steps");
    if (steps != nullptr && steps->role == KEEL_ROLE_OPTION && (steps->flags & KEEL_ITEM_REQUIRED) != 0)
      problem.values.emplace(
          "steps", fmt::format("{:.0f}", keel::smaller(steps->maximum, keel::larger(steps->minimum, 10.0))));
  }

  Solver posed(const Rig& on) const {
    Solver solver(on.context(), task.solver);
    problem.give_to(solver);
    return solver;
  }
  Solver posed() const { return posed(rig); }

  int64_t steps_left(const Solver& solver) const {
    const keel::Interval left = solver.steps_left();
    return std::min(left.end, task.steps.value_or(INT64_MAX)) - left.begin;
  }

  /// A run that ends short of its goal is no fault of the plugin.
  static void advance(Solver& solver, int64_t steps) {
    const keel_status status = keel_solver_advance(solver.get(), steps);
    if (status != KEEL_ERROR_CONVERGENCE) keel::api::check(status);
  }

  /// Takes the steps that are left, and reads the outputs.
  Results finish(Solver& solver) const {
    advance(solver, steps_left(solver));
    return read(solver);
  }

  /// Every output that the solver does not refuse, or the start of one that is very long.
  Results read(const Solver& solver) const {
    constexpr int64_t most_elements = 1 << 22;
    Results results;
    for (const keel_item* item : items) {
      const bool wanted = named(item->name);
      if (item->role != KEEL_ROLE_OUTPUT || ((item->flags & KEEL_ITEM_ON_REQUEST) != 0 && !wanted)) continue;
      try {
        Output output{item->name, solver.shape(item->name), {}};
        const int64_t row = keel::api::element_count({output.shape.begin() + 1, output.shape.end()});
        const int64_t rows =
            std::min(output.shape[0], keel::divide_up(most_elements, std::max<int64_t>(row, 1)));
        output.values.resize(rows * row);
        solver.read_rows(item->name, {0, rows}, output.values.data());
        results.push_back(std::move(output));
      } catch (const keel::Error& error) {
        if (error.status() != KEEL_ERROR_ARGUMENT && error.status() != KEEL_ERROR_STATE) throw;
      }
    }
    return results;
  }

  /// Gives each live input again, as it was, and returns their names.
  std::vector<std::string> renew_inputs(Solver& solver) const {
    std::vector<std::string> renewed;
    for (const keel_item* item : items) {
      if (item->role != KEEL_ROLE_INPUT || (item->flags & KEEL_ITEM_LIVE) == 0) continue;
      if (problem.arrays.contains(item->name)) {
        solver.lend(item->name, problem.arrays.at(item->name).view.tensor());
      } else if (problem.values.contains(item->name)) {
        solver.set(item->name, problem.values.at(item->name));
      } else {
        continue;
      }
      renewed.emplace_back(item->name);
    }
    return renewed;
  }

  /// Of a plain run.
  const Results& expected() {
    if (!expected_) expected_ = finish(posed().prepare());
    return *expected_;
  }

  /// Requires the bits of a plain run.
  void require_expected(const Results& found) {
    require(found.size() == expected().size(), "it gives other outputs than a plain run");
    for (size_t i = 0; i < found.size(); ++i) require_same(found[i], expected()[i]);
  }

  static void require_same(const Output& found, const Output& plain) {
    require(found.shape == plain.shape, "output `" + found.name + "` has another shape than in a plain run");
    for (size_t i = 0; i < found.values.size(); ++i) {
      const double a = found.values[i];
      const double b = plain.values[i];
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      require(false,
              fmt::format("entry {} of output `{}` is {}, and in a plain run {}", i + 1, found.name, a, b));
    }
  }

  /// Whether `--out` names it.
  bool named(const std::string& output) const { return std::ranges::count(problem.outputs, output) > 0; }

  const Doing doing;
  const Placement& placement;
  const CheckTask& task;
  Problem problem;
  std::vector<const keel_item*> items;
  Rig rig;

 private:
  std::optional<Results> expected_;
};

struct Check {
  const char* name;
  /// Returns what it found to be so.
  std::string (*run)(Trial&);
};

/// These two come first: the rest mean nothing without a problem that runs.
std::string check_schema(Trial& trial);
std::string check_plain_run(Trial& trial);
const std::vector<Check>& further_checks();

}  // namespace tools
