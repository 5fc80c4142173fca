#include "fem/solving.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools {
namespace {

/// The iterations that the run will take, if the residual goes on falling as it did in the later half so far.
int64_t expected_iterations(const keel::api::Solver& solver, int64_t done, int64_t limit) {
  double before = 0;
  double now = 0;
  const int64_t half = done / 2;
  solver.read_rows("history", {half, half + 1}, &before);
  solver.read_rows("history", {done, done + 1}, &now);
  const double left =
      static_cast<double>(done - half) * std::log(now / solver.real("tolerance")) / std::log(before / now);
  return left >= 0 && left < static_cast<double>(limit - done) ? done + std::llround(left) : limit;
}

}  // namespace

bool is_small(const std::vector<std::string>& paths, const SolverOptions& options) {
  const auto method = options.find("method");
  if (method != options.end() && method->second == "jacobi") return false;
  return std::ranges::all_of(
      paths, [](const std::string& path) { return path.empty() || file_bytes(path) < 1 << 20; });
}

keel::api::Solver make_solver(const Session& session, const std::string& name, const SolverOptions& options) {
  keel::api::Solver solver(session.context(), name);
  for (const auto& [option, value] : options) {
    if (!value.empty()) solver.set(option, value);
  }
  return solver;
}

void show_solution(watch::Scene& scene, watch::View view) {
  scene.views = {std::move(view)};
  scene.trace = {"history", {"iteration"}, true};
  // The answer to a new load is what one waits for.
  scene.paced = false;
}

void run_and_report(const Session& session, const keel::api::Solver& solver, LongRun& run, bool last) {
  run.to_end({.holds = last, .expected = [&](int64_t done, int64_t limit) {
                return expected_iterations(solver, done, limit);
              }});
  const double residual = solver.read<double>("residual")[0];
  if (!session.leads()) return;
  fmt::print("{}: {} iterations in {:.3g} s, relative residual {:.3g}{}\n", solver.text("method"),
             solver.steps_left().begin, run.seconds(), residual,
             residual > solver.real("tolerance") ? ", which is as low as rounding allows" : "");
}

}  // namespace tools
