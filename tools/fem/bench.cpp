// `keel bench jacobi` and `keel bench fem`. Inputs are already on the first device, and times are through the
// C API.
#include "bench/device_array.hpp"
#include "bench/timing.hpp"
#include "fem/commands.hpp"
#include "fem/model.hpp"
#include "io/system.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace tools {
namespace {

using keel::api::Context;
using keel::api::Shape;
using keel::api::Solver;

constexpr double kTolerance = 1e-8;

/// Named arrays in the memory of a context's first device.
class DeviceArrays {
 public:
  explicit DeviceArrays(const Context& context) : device_(context.devices()[0].device) {}

  template <class T>
  void add(const std::string& name, const std::vector<T>& values, const Shape& shape) {
    room<T>(name, shape).upload(values.data());
  }

  template <class T>
  void add_output(const Solver& solver, const std::string& name) {
    const keel_tensor tensor = room<T>(name, solver.shape(name)).tensor();
    solver.read(name, tensor);
  }

  keel_tensor operator[](const std::string& name) const { return arrays_.at(name).tensor(); }

  void lend_to(Solver& solver) const {
    for (const auto& [name, array] : arrays_) solver.lend(name, array.tensor());
  }

 private:
  template <class T>
  const DeviceArray& room(const std::string& name, const Shape& shape) {
    return arrays_.try_emplace(name, device_, keel::dtype_of<T>(), shape).first->second;
  }

  keel_device device_;
  std::map<std::string, DeviceArray> arrays_;
};

/// A case, assembled.
struct System {
  System(const Context& context, const std::string& name) : csr(context) {
    const ModelProblem problem = model_problem(name);
    DeviceArrays mesh(context);
    mesh.add("nodes", problem.nodes, {problem.node_count(), 3});
    mesh.add("elements", problem.elements, {problem.element_count(), problem.corners});
    mesh.add("dirichlet_nodes", problem.boundary, {std::ssize(problem.boundary)});
    mesh.add("conductivity", problem.conductivity, {std::ssize(problem.conductivity)});
    Solver poisson(context, "poisson");
    mesh.lend_to(poisson);
    // The method with the least set-up of its own.
    poisson.set("source", 1).set("method", "jacobi").set("omega", 1).set("reorder", "no").prepare();
    assembly = median_milliseconds([&] { poisson.prepare(); });
    for (const char* indices : {"row_starts", "columns"}) csr.add_output<int>(poisson, indices);
    for (const char* reals : {"values", "rhs"}) csr.add_output<double>(poisson, reals);
    rows = csr["rhs"].shape[0];
    entries = csr["values"].shape[0];
  }

  Solver solver(const Context& context, const std::string& name) const {
    Solver made(context, name);
    csr.lend_to(made);
    return made;
  }

  DeviceArrays csr;
  double assembly;
  int64_t rows;
  int64_t entries;
};

/// Milliseconds a step, of a solver that does not come to its end.
double step_time(Solver& solver) {
  solver.prepare().advance(1);
  const double rough = median_milliseconds([&] { solver.advance(1); });
  const int64_t steps = std::clamp<int64_t>(std::llround(50 / rough), 1, 256);
  return median_milliseconds([&] { solver.reset().advance(1).advance(steps); }) / static_cast<double>(steps) -
         median_milliseconds([&] { solver.reset().advance(1); }) / static_cast<double>(steps);
}

Solver jacobi(const Context& context, const System& system) {
  Solver solver = system.solver(context, "sparse");
  solver.set("method", "jacobi").set("tolerance", 0);
  return solver;
}

void time_method(const Placement& placement, const System& system, const std::string& method) {
  // A context of its own, so that the pool's peak is the solver's.
  Session::run(placement, [&](const Session& session) {
    if (method == "jacobi") {
      Solver solver = jacobi(session.context(), system);
      const double sweep = step_time(solver);
      fmt::print("  jacobi  {:.4f} ms a sweep, {:.2f} ps an entry; reordered: {}\n", sweep,
                 1e9 * sweep / static_cast<double>(system.entries), solver.text("reorder"));
      return;
    }
    Solver solver = system.solver(session.context(), "sparse");
    solver.set("method", method).set("tolerance", kTolerance);
    Stopwatch clock;
    solver.prepare().run();
    const double first = 1e3 * clock.lap();
    const double both = median_milliseconds([&] { solver.prepare().run(); });
    const double again = median_milliseconds([&] { solver.lend("rhs", system.csr["rhs"]).run(); });
    const std::vector<int64_t> levels = solver.read<int64_t>("levels");
    std::string sizes;
    for (size_t i = 2; i < levels.size(); i += 2)
      sizes += fmt::format(" {}x{}", levels[i], levels[i + 1] / levels[i]);
    fmt::print(
        "  {:6}  set-up and solve {:.4g} ms (the first time {:.4g}), a further solve {:.4g} ms, {} steps, "
        "residual {:.2g}, peak {:.2f} x CSR{}\n",
        method, both, first, again, solver.steps_left().begin, solver.read<double>("residual")[0],
        static_cast<double>(session.context().devices()[0].peak_bytes) /
            static_cast<double>(12 * system.entries + 4 * system.rows),
        sizes.empty() ? "" : "; coarse levels" + sizes);
  });
}

template <class Time>
void for_each_case(Placement& placement, std::vector<std::string> cases, Time time) {
  placement.plugin_path = module_path("bench");
  Session::run(placement, [&](const Session& session) {
    if (cases.empty()) cases = {session.on_gpu() ? "162" : "34", "66"};
    fmt::print("{}\n", session.device_summary());
    for (const std::string& name : cases) {
      const System system(session.context(), name);
      fmt::print("{}: {} rows, {} entries, assembled in {:.4g} ms\n", name, system.rows, system.entries,
                 system.assembly);
      time(session.context(), system);
      std::fflush(stdout);
    }
  });
}

}  // namespace

void bench_fem(Placement placement, std::vector<std::string> cases, const std::vector<std::string>& methods) {
  for_each_case(placement, std::move(cases), [&](const Context& /*context*/, const System& system) {
    for (const std::string& method :
         methods.empty() ? std::vector<std::string>{"jacobi", "cg", "amg"} : methods)
      time_method(placement, system, method);
  });
}

void bench_jacobi(Placement placement, std::vector<std::string> cases) {
  for_each_case(placement, std::move(cases), [&](const Context& context, const System& system) {
    const auto baseline = [&](const char* kind) {
      Solver solver = system.solver(context, "baseline_sweep");
      return step_time(solver.set("kind", kind));
    };
    const bool on_gpu = context.devices()[0].device.type == KEEL_DEVICE_CUDA;
    const double sequential = baseline("sequential");
    const auto report = [&](const std::string& name, double time) {
      fmt::print("  {:24} {:9.4f} ms {:8.1f}x\n", name, time, sequential / time);
    };
    report("sequential CPU", sequential);
    if (on_gpu) report("cuSPARSE", baseline("cusparse"));
    for (const char* sum : {"atomic", "atomic_block", "butterfly"}) {
      for (const char* loop : {"hybrid", "device", "grid"}) {
        Solver solver = jacobi(context, system);
        const double time = step_time(solver.set("sum", sum).set("loop", loop));
        report(fmt::format("{}, {}", sum, loop), time);
      }
    }
    if (!on_gpu) std::puts("  On a CPU every sum is in a fixed order, and the grid loop is the device loop.");
  });
}

}  // namespace tools
