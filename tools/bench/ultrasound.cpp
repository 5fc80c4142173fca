// `keel bench ultrasound`: the step through the C API, and with a peer the whole command beside it.
#include "bench/step_time.hpp"
#include "bench/timing.hpp"

#include <fmt/format.h>

#include <cmath>

namespace tools {
namespace {

using bench::UltrasoundCase;

struct CommandTime {
  double step_milliseconds;
  double seconds;
  std::vector<float> pressure;
};

CommandTime time_command(std::vector<std::string> words, int64_t steps, const ScratchDirectory& scratch) {
  const std::string output = scratch / "output.h5";
  std::filesystem::remove(output);
  words.insert(words.end(), {"-o", output, "--benchmark", std::to_string(steps)});
  const double seconds = seconds_of_program(words, scratch / "log");
  const hdf5::File file = hdf5::File::open(output);
  const double simulating = std::stod(file.attribute("simulation_phase_execution_time").value());
  return {1e3 * simulating / static_cast<double>(steps), seconds, file.dataset("p").read_all<float>()};
}

double difference(const std::vector<float>& values, const std::vector<float>& reference) {
  float error = 0;
  float largest = 0;
  for (size_t i = 0; i < reference.size(); ++i) {
    error = std::max(error, std::abs(values.at(i) - reference[i]));
    largest = std::max(largest, std::abs(reference[i]));
  }
  return error / largest;
}

void compare_commands(const Session& session, const Placement& placement, const UltrasoundBench& bench,
                      const UltrasoundCase& problem, int64_t steps, const ScratchDirectory& scratch) {
  const keel_device_info device = session.context().devices()[0];
  std::vector<std::string> peer{bench.peer, "-i", scratch / "input.h5"};
  if (device.device.type == KEEL_DEVICE_CPU) peer.insert(peer.end(), {"-t", std::to_string(device.threads)});
  for (const std::string& flag : problem.output_flags()) peer.push_back("--" + flag);
  std::vector<std::string> own = peer;
  own[0] = this_program().parent_path() / "keel-kspace";
  own.insert(own.end(), {"--devices", placement.devices, "--executor", bench.executor, "--transport",
                         placement.transport});
  const CommandTime ours = time_command(own, steps, scratch);
  const CommandTime theirs = time_command(peer, steps, scratch);
  fmt::print(" {:>6} {:>9.4g} {:>9.4g} {:>6.2f} {:>8.2f} {:>8.2f} {:>10.1e}", steps, ours.step_milliseconds,
             theirs.step_milliseconds, theirs.step_milliseconds / ours.step_milliseconds, ours.seconds,
             theirs.seconds, difference(ours.pressure, theirs.pressure));
}

}  // namespace

void bench_ultrasound(const Placement& placement, const UltrasoundBench& bench) {
  Session::run(placement, [&](const Session& session) {
    std::vector<std::string> cases = bench.cases;
    if (cases.empty() && !session.on_gpu()) {
      cases = {"128x128x128", "128x128x128:plain", "64x64x64", "160x108x90", "512x512"};
    } else if (cases.empty()) {
      cases = {"256x256x256", "256x256x256:plain", "128x128x128", "512x512x512", "320x216x180",
               "250x196x154", "226x202x134",       "64x64x64",    "512x512",     "2048x2048"};
    }
    const std::vector<UltrasoundCase> problems(cases.begin(), cases.end());
    fmt::print("{}\n{:<22} {:<9} {:>9} {:>8}", session.device_summary(), "case", "executor", "ms/step",
               "B/point");
    if (!bench.peer.empty())
      fmt::print(" {:>6} {:>9} {:>9} {:>6} {:>8} {:>8} {:>10}", "steps", "command", "peer", "ratio",
                 "whole s", "peer s", "difference");
    fmt::print("\n");
    const ScratchDirectory scratch;
    for (size_t i = 0; i < cases.size(); ++i) {
      const bench::StepTime step = bench::time_step(session, problems[i], scratch / "input.h5", bench);
      fmt::print("{:<22} {:<9} {:>9.4g} {:>8.1f}", cases[i], step.executor, step.milliseconds,
                 step.bytes_per_point);
      if (!bench.peer.empty()) compare_commands(session, placement, bench, problems[i], step.steps, scratch);
      fmt::print("\n");
      std::fflush(stdout);
    }
  });
}

}  // namespace tools
