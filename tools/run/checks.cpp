// What `keel check-plugin` asks of each solver.
#include "run/trial.hpp"

#include <keel/steering.hpp>

#include <cfenv>
#include <clocale>
#include <sstream>

namespace tools {
namespace {

using keel::api::Solver;

std::string listed(const std::vector<std::string>& names) {
  return fmt::format("`{}`", fmt::join(names, "`, `"));
}

std::string check_life_cycle(Trial& trial) {
  trial.doing("reading before the first step");
  Solver solver = trial.posed();
  Trial::advance(solver.prepare(), 0);
  trial.read(solver);
  trial.require_expected(trial.finish(solver));
  trial.doing("reading a second time");
  trial.require_expected(trial.read(solver));
  trial.doing("reading by rows");
  for (const Output& whole : trial.expected()) {
    if (whole.values.empty() || std::ssize(whole.values) < keel::api::element_count(whole.shape)) continue;
    Output pieces = whole;
    const int64_t rows = whole.shape[0];
    for (const keel::Interval some : {keel::Interval{rows / 2, rows}, {0, rows / 3}, {rows / 3, rows / 2}})
      solver.read_rows(whole.name, some,
                       pieces.values.data() + some.begin * (std::ssize(whole.values) / rows));
    Trial::require_same(pieces, whole);
  }
  trial.doing("after a second prepare");
  trial.require_expected(trial.finish(solver.prepare()));
  trial.doing("with two solvers taking turns");
  Solver other = trial.posed();
  Trial::advance(solver.prepare(), trial.steps_left(solver) / 2);
  trial.require_expected(trial.finish(other.prepare()));
  trial.require_expected(trial.finish(solver));

  trial.doing("after the host has overwritten the arrays that prepare was to copy");
  Solver lender = trial.posed();
  std::list<std::vector<char>> copies;
  for (const auto& [name, array] : trial.problem.arrays) {
    keel::View view = array.view;
    view.data = copies.emplace_back(view.data, view.data + view.size() * view.element_bytes()).data();
    lender.lend(name, view.tensor());
  }
  lender.prepare();
  for (std::vector<char>& bytes : copies) std::ranges::fill(bytes, 0);
  trial.require_expected(trial.finish(lender));
  return "the same bits by rows, when prepared again, beside another solver, and once its inputs are gone";
}

std::string check_fresh_memory(Trial& trial) {
  trial.doing("with memory that starts as 0 instead of NaN, and queues that run at once");
  const Rig plain(trial.placement, trial.placement.devices, 0);
  trial.require_expected(trial.finish(trial.posed(plain).prepare()));
  return "the same bits whatever fresh memory holds, and whenever queued work runs";
}

std::string check_reset(Trial& trial) {
  Solver solver = trial.posed();
  trial.doing("after a reset at the end");
  trial.finish(solver.prepare());
  trial.require_expected(trial.finish(solver.reset()));
  trial.doing("after two resets half way");
  solver.reset();
  Trial::advance(solver, trial.steps_left(solver) / 2);
  trial.require_expected(trial.finish(solver.reset().reset()));
  return "the same bits after a reset at the end, and half way";
}

std::string check_cancel(Trial& trial) {
  constexpr int most_stops = 64;
  Solver solver = trial.posed();
  solver.prepare().on_progress([&](int64_t, int64_t) { return trial.read(solver), false; });
  int stops = 0;
  for (; stops < most_stops && trial.steps_left(solver) > 0; ++stops) {
    trial.doing(fmt::format("cancelling after step {}", solver.steps_left().begin + 1));
    std::string message = "it went on";
    const keel_status status =
        keel::status_of([&](const char* text) { message = text; }, [&] { solver.advance(1); });
    require(status == KEEL_CANCELLED, message);
  }
  if (stops == 0) throw Unchecked("this run has no steps");
  trial.doing("after a cancel at each step");
  trial.require_expected(trial.finish(solver.on_progress({})));
  return fmt::format("the same bits when cancelled and read after each step up to {}", stops);
}

std::string check_estimate(Trial& trial) {
  Solver solver = trial.posed();
  const int64_t requests = trial.rig.memory.requests();
  uint64_t estimate = 0;
  for (int32_t i = 0; i < std::ssize(trial.rig.context().devices()); ++i) estimate += solver.estimate(i);
  require(trial.rig.memory.requests() == requests, "estimate took pool memory; expected it only to count");
  solver.prepare();
  const size_t used = trial.rig.used_bytes();
  const std::string figures = fmt::format("{} bytes, and prepare holds {}", estimate, used);
  // A guess may be out, but a host that trusts it must not be far wrong.
  require(used / 2 <= estimate, "it is " + figures + "; expected at least half of that");
  return estimate == used ? fmt::format("exactly the {} bytes that prepare holds", used) : figures;
}

std::string check_live_items(Trial& trial) {
  Solver solver = trial.posed();
  solver.prepare();
  Trial::advance(solver, trial.steps_left(solver) / 2);
  trial.doing("giving each live input and option its value again");
  std::vector<std::string> names = trial.renew_inputs(solver);
  std::vector<std::string> left_out;
  keel::api::Steering steering(solver);
  int64_t changes = 0;
  for (const keel_item* item : trial.items) {
    if ((item->flags & KEEL_ITEM_LIVE) == 0 || std::ranges::count(names, item->name) > 0) continue;
    const auto given = trial.problem.values.find(item->name);
    const char* value = given != trial.problem.values.end() ? given->second.c_str() : item->fallback;
    const bool known = item->role == KEEL_ROLE_OPTION && *value != '\0';
    (known ? names : left_out).emplace_back(item->name);
    if (known) keel::api::check(keel_steering_set_text(steering.get(), item->name, value, KEEL_NEXT_STEP));
    changes += known ? 1 : 0;
  }
  if (names.empty())
    throw Unchecked(left_out.empty() ? "it has none" : "give one of " + listed(left_out) + " with --set");
  trial.finish(solver);
  for (auto change = keel::api::sized<keel_change>(); changes-- > 0;) {
    keel::api::check(keel_steering_get_change(steering.get(), changes, &change));
    if (change.refusal != nullptr) require(false, change.refusal);
  }
  trial.require_expected(trial.finish(solver.reset()));
  return "the same bits after renewing " + listed(names) +
         (left_out.empty() ? "" : "; not set: " + listed(left_out));
}

std::string check_saved_state(Trial& trial) {
  Solver solver = trial.posed();
  solver.prepare();
  Trial::advance(solver, trial.steps_left(solver) / 2);
  std::stringstream state;
  try {
    solver.save(state);
  } catch (const keel::Error& error) {
    if (error.status() == KEEL_ERROR_UNAVAILABLE) throw Unchecked("it saves none");
    throw;
  }
  trial.doing("going on after saving");
  trial.require_expected(trial.finish(solver));
  trial.doing("going on from a restored state");
  trial.require_expected(trial.finish(trial.posed().prepare().restore(state)));
  return "the same bits from a state saved half way";
}

/// The largest difference, over the largest value.
double difference(const Output& found, const Output& plain) {
  if (found.shape != plain.shape) return INFINITY;
  double largest = 0;
  double scale = 0;
  for (size_t i = 0; i < plain.values.size(); ++i) {
    if (std::isnan(found.values[i]) != std::isnan(plain.values[i])) return INFINITY;
    largest = std::fmax(largest, std::abs(found.values[i] - plain.values[i]));
    if (std::isfinite(plain.values[i])) scale = std::fmax(scale, std::abs(plain.values[i]));
  }
  return largest == 0 ? 0 : largest / scale;
}

std::string check_devices(Trial& trial) {
  const std::string first = trial.rig.context().devices()[0].name;
  std::vector<std::string> lists{first + "," + first, first + "," + first + "," + first};
  if (first != "cpu") lists.insert(lists.end(), {"cpu", first + ",cpu"});
  if (trial.rig.context().devices().size() > 1) lists.push_back(first);
  double worst = 0;
  std::vector<std::string> unlike;
  for (const std::string& list : lists) {
    trial.doing("on " + list);
    const Rig rig(trial.placement, list, 2);
    Solver solver = trial.posed(rig);
    if (keel_solver_check(solver.get()) != KEEL_OK)
      throw Unchecked("on " + list + " it refuses the problem: " + keel_last_error());
    const Results found = trial.finish(solver.prepare());
    require(found.size() == trial.expected().size(), "it gives other outputs than a plain run");
    for (size_t i = 0; i < found.size(); ++i) {
      const std::string& name = found[i].name;
      const double apart = difference(found[i], trial.expected()[i]);
      if (apart <= trial.task.tolerance) {
        worst = std::max(worst, apart);
        continue;
      }
      // Counts of work, and residuals, rightly depend on the devices.
      require(trial.problem.outputs.empty() ? i > 0 : !trial.named(name),
              fmt::format("output `{}` differs by {:.2g} of its largest value; expected at most {}", name,
                          apart, trial.task.tolerance));
      if (std::ranges::count(unlike, name) == 0) unlike.push_back(name);
    }
  }
  return fmt::format("{} agree to {:.1g}{}", fmt::join(lists, " and "), worst,
                     unlike.empty() ? "" : ", but for " + listed(unlike) + ", which --out does not name");
}

/// Every call that may allocate.
void tour(const Trial& trial, Solver& solver) {
  trial.finish(solver.prepare());
  trial.renew_inputs(solver);
  trial.finish(solver.reset());
}

/// The bytes of heap that each `cycle` loses. Caches, the C library's among them, fill at first, so only
/// growth that never lets up counts.
size_t heap_lost_by(const std::function<void()>& cycle) {
  constexpr int cycles = 32;
  size_t least = SIZE_MAX;
  for (int i = 0; i < cycles && least > 0; ++i) {
    const size_t before = heap_bytes();
    cycle();
    least = std::min(least, std::max(heap_bytes(), before) - before);
  }
  return least;
}

void require_no_leak(const Rig& rig, const std::function<void()>& cycle) {
  const size_t lost = heap_lost_by([&] {
    cycle();
    rig.require_clean();
  });
  require(lost == 0, fmt::format("each time, at least {} bytes from malloc or new are never freed", lost));
}

std::string check_leaks(Trial& trial) {
  trial.doing("destroying a solver that has only been estimated");
  require_no_leak(trial.rig, [&] { trial.posed().estimate(); });
  trial.doing("destroying a solver that has been prepared twice");
  require_no_leak(trial.rig, [&] { trial.posed().prepare().prepare(); });
  trial.doing("destroying a solver that has run");
  require_no_leak(trial.rig, [&] {
    Solver solver = trial.posed();
    tour(trial, solver);
  });
  return "none in the pool or on the heap, and no write outside a block of the CPU's pool";
}

/// With `lasting`, memory stays short until the solver is gone. Otherwise the same solver then tries again.
void fail_allocation(Trial& trial, int64_t granted, bool lasting) {
  Solver solver = trial.posed();
  trial.rig.memory.fail(granted, lasting ? INT32_MAX : 1);
  std::string message;
  const keel_status status =
      keel::status_of([&](const char* text) { message = text; }, [&] { tour(trial, solver); });
  require(status == KEEL_OK || status == KEEL_ERROR_MEMORY,
          fmt::format("the status is {} ({}); expected KEEL_ERROR_MEMORY", status, message));
  if (lasting) return;
  trial.rig.memory.fail(0, 0);
  const keel_status reset = keel_solver_reset(solver.get());
  if (reset != KEEL_ERROR_STATE) keel::api::check(reset);
  if (keel_solver_advance(solver.get(), 0) == KEEL_ERROR_STATE) solver.prepare();
  trial.require_expected(trial.finish(solver));
}

std::string check_failed_allocations(Trial& trial) {
  const Stopwatch clock;
  trial.expected();
  const int64_t before = trial.rig.memory.requests();
  {
    Solver solver = trial.posed();
    tour(trial, solver);
  }
  const int64_t count = trial.rig.memory.requests() - before;
  if (count == 0) throw Unchecked("it takes no pool memory");
  for (int64_t n = 0; n < count; ++n) {
    if (clock.seconds() > trial.task.seconds)
      throw Unchecked(
          fmt::format("the first {} of {} passed; give more --seconds, or a smaller problem", n, count));
    trial.doing(fmt::format("when allocation {} of {} fails once", n + 1, count));
    fail_allocation(trial, n, false);
    trial.rig.require_clean();
    trial.doing(fmt::format("when allocation {} of {} and all after it fail", n + 1, count));
    require_no_leak(trial.rig, [&] { fail_allocation(trial, n, true); });
  }
  return fmt::format("each of {}, once and for good: no leak, and the same bits afterwards", count);
}

std::string check_guest(Trial& trial) {
  trial.expected();
  volatile float tiny = 1e-38F;
  require(std::fegetround() == FE_TONEAREST && tiny / 4 > 0,
          "it leaves the floating-point mode changed; expected it restored before each call returns");
  const std::string locale = std::setlocale(LC_ALL, nullptr);
  require(locale == "C", "it changes the locale to " + locale + "; expected it left alone");
  return "it leaves the locale and the floating-point mode alone";
}

}  // namespace

std::string check_schema(Trial& trial) {
  std::array<int, 3> counts{};
  for (const keel_item* item : trial.items) {
    const std::string name = item->name;
    const auto has = [&](uint32_t flags) { return (item->flags & flags) != 0; };
    const auto demand = [&](bool holds, const char* fault) { require(holds, "`" + name + "` " + fault); };
    demand(
        std::ranges::all_of(
            name, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c == '.'; }),
        "is not a name that every host can write; expected letters, digits, _, - and .");
    demand(*item->help != '\0', "has no help");
    demand(!has(KEEL_ITEM_ON_REQUEST) || item->role == KEEL_ROLE_OUTPUT, "is on request, but not an output");
    demand(!has(KEEL_ITEM_REQUIRED | KEEL_ITEM_LIVE) || item->role != KEEL_ROLE_OUTPUT,
           "is an output, which cannot be required or live");
    demand(!has(KEEL_ITEM_RESTARTS | KEEL_ITEM_RESIZABLE) || has(KEEL_ITEM_LIVE),
           "restarts the run or is resizable, but is not live");
    demand(*item->fallback == '\0' || (item->role == KEEL_ROLE_OPTION && !has(KEEL_ITEM_REQUIRED)),
           "has a default, which only an option that is not required can use");
    ++counts.at(item->role);
  }
  require(counts[KEEL_ROLE_OUTPUT] > 0, "it has no output");
  return fmt::format("options: {}, inputs: {}, outputs: {}", counts[0], counts[1], counts[2]);
}

std::string check_plain_run(Trial& trial) {
  Solver solver = trial.posed();
  try {
    trial.doing("estimating, where the constructor runs dry and its memory is null");
    solver.estimate();
    trial.doing("");
    solver.prepare();
  } catch (const keel::Error& error) {
    if (error.status() != KEEL_ERROR_ARGUMENT) throw;
    throw Unchecked(std::string(error.what()) + "; give it a small problem with --set");
  }
  std::vector<std::string> names;
  for (const Output& output : trial.finish(solver)) names.push_back(output.name);
  for (const std::string& name : trial.problem.outputs) {
    // For the solver's own reason.
    if (std::ranges::count(names, name) == 0) solver.read<double>(name);
  }
  if (names.empty()) throw Unchecked("the problem has no output; request one with --out");
  return fmt::format("steps: {}, on {}, giving {}", solver.steps_left().begin, trial.placement.devices,
                     listed(names));
}

const std::vector<Check>& further_checks() {
  static const std::vector<Check> checks{{"life-cycle", check_life_cycle},
                                         {"fresh-memory", check_fresh_memory},
                                         {"estimate", check_estimate},
                                         {"reset", check_reset},
                                         {"cancel", check_cancel},
                                         {"live-items", check_live_items},
                                         {"saved-state", check_saved_state},
                                         {"devices", check_devices},
                                         {"leaks", check_leaks},
                                         {"failed-allocations", check_failed_allocations},
                                         {"guest", check_guest}};
  return checks;
}

}  // namespace tools
