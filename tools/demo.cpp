// `keel demo`: a phased array focuses a 1 MHz burst into tissue.
#include "commands.hpp"
#include "long_run.hpp"
#include "view/drawings.hpp"
#include "view/grid_files.hpp"
#include "watch/ultrasound_scene.hpp"

#include <fmt/format.h>

#include <cmath>
#include <numbers>

namespace tools {
namespace {

constexpr int kWidth = 760;
constexpr int kHeight = 440;
constexpr double kSpacing = 1e-4;
constexpr double kSpeed = 1540;
constexpr double kTimeStep = 0.3 * kSpacing / kSpeed;
constexpr double kFrequency = 1e6;
constexpr double kCycles = 8;
constexpr int kSteps = 2900;
/// In grid points.
constexpr int kAperture = 320;
constexpr double kFocusX = 420;
constexpr double kFocusY = 260;

/// One column for each point of the array: the burst, delayed so that all reach the focus together.
std::vector<float> focused_signals(int samples) {
  const auto travel = [](int y) { return std::hypot(kFocusX, y - kFocusY) * kSpacing / kSpeed; };
  const int first = (kHeight - kAperture) / 2;
  std::vector<float> signals;
  for (int sample = 0; sample < samples; ++sample) {
    for (int y = first; y < first + kAperture; ++y) {
      const double cycles = (sample * kTimeStep - travel(first) + travel(y)) * kFrequency;
      const double window =
          cycles > 0 && cycles < kCycles ? std::pow(std::sin(std::numbers::pi * cycles / kCycles), 2) : 0;
      signals.push_back(static_cast<float>(3e5 * window * std::sin(2 * std::numbers::pi * cycles)));
    }
  }
  return signals;
}

void draw(const std::vector<float>& peaks, const std::string& path) {
  view::Task task;
  task.title = "A 32 mm array focuses a 1 MHz burst into tissue";
  task.size = kWidth;
  view::Grid grid =
      view::grid_of("Peak pressure", keel::View::of(peaks.data(), keel::kHost, {kHeight, kWidth}));
  grid.unit = "Pa";
  for (view::Axis& axis : grid.axes) axis.unit = "m", axis.step = kSpacing;
  StagedFile file(path);
  view::draw_grid(task, grid).canvas.write_png(file.path(), path);
  file.commit();
}

}  // namespace

void demo(const Placement& placement, const std::string& picture) {
  constexpr int samples = 600;
  const std::vector<float> signals = focused_signals(samples);
  std::vector<int64_t> array(kAperture);
  for (int i = 0; i < kAperture; ++i) array[i] = int64_t{kWidth} * ((kHeight - kAperture) / 2 + i);

  Session::run(placement, [&](const Session& session) {
    keel::api::Solver solver(session.context(), "ultrasound");
    solver.set("Nx", kWidth).set("Ny", kHeight).set("dx", kSpacing).set("dt", kTimeStep).set("Nt", kSteps);
    solver.set("c0", kSpeed).set("rho0", 1050).set("BonA", 7).set("alpha_coeff", 0.5).set("alpha_power", 1.1);
    solver.lend("p_source_index", array)
        .lend("p_source_input", signals, {samples, kAperture})
        .request("p_max_all");
    fmt::print("A 32 mm array focuses a 1 MHz burst into tissue, on {}\n", session.device_summary());
    LongRun run(session, solver, "ultrasound", picture);
    watch::add_ultrasound_views(run.scene(), solver.prepare(), {"p_max_all"});
    run.to_end({.quiet_seconds = 0, .percent = 25});
    const std::vector<float> peaks = solver.read("p_max_all");
    const auto highest = std::max_element(peaks.begin(), peaks.end());
    const auto [y, x] = std::div(static_cast<int>(highest - peaks.begin()), kWidth);
    draw(peaks, picture);
    fmt::print("Peak pressure {:.2f} MPa at x = {:.1f} mm, y = {:.1f} mm; {} steps took {:.1f} s\nWrote {}\n",
               *highest / 1e6, x * kSpacing * 1e3, y * kSpacing * 1e3, kSteps, run.seconds(), picture);
    run.report();
  });
}

}  // namespace tools
