// What --watch costs: `keel ultrasound` alone, and with a client that fetches all that the page does.
// Usage: keel-bench-watch DEVICES [CASE [STEPS]], with a case of `keel bench ultrasound`.
#include "bench/ultrasound_case.hpp"
#include "session.hpp"
#include "watched.hpp"

#include <fmt/format.h>

namespace {

using namespace test;

/// Makes a call ten times a second while the run lasts, and gives the calls made in each second.
double keep_calling(const Watched& command, const std::string& call, const std::atomic<bool>& ended) {
  const tools::Stopwatch clock;
  double calls = 0;
  for (auto due = std::chrono::steady_clock::now(); !ended; ++calls) {
    command.post(call, {{"view", 0}});
    std::this_thread::sleep_until(due += std::chrono::milliseconds(100));
  }
  return calls / clock.seconds();
}

/// The file has the seconds to two decimals, which is closer than the command prints a step.
double simulation_seconds(const Background& command, const std::string& output) {
  if (command.status() != 0) throw std::runtime_error(command.log());
  return std::stod(tools::hdf5::File::open(output).attribute("simulation_phase_execution_time").value());
}

int compare(const Words& arguments) {
  if (arguments.empty()) throw std::runtime_error("usage: keel-bench-watch DEVICES [CASE [STEPS]]");
  const char* const usual = arguments[0].starts_with("cuda") ? "256x256x256" : "64x64x64";
  const tools::bench::UltrasoundCase problem(arguments.size() > 1 ? arguments[1] : usual);
  const int64_t steps = arguments.size() > 2 ? std::stoll(arguments[2]) : 2000;
  const tools::ScratchDirectory folder;
  problem.write(folder / "in.h5", steps);
  Words words{"ultrasound", "-i", folder / "in.h5", "-o", folder / "out.h5", "--devices", arguments[0]};
  for (const std::string& flag : problem.output_flags()) words.push_back("--" + flag);

  fmt::print("{:>10} {:>10} {:>7} {:>9}\n", "alone s", "watched s", "cost", "frames/s");
  for (int round = 0; round < 3; ++round) {
    const double alone =
        simulation_seconds(Background(joined({KEEL_TEST_BIN "/keel"}, words)), folder / "out.h5");
    const Watched command(words);
    std::atomic<bool> ended = false;
    command.run_at_full_speed();
    const auto follow = [&](const char* call) {
      return std::async(std::launch::async, [&, call] { return keep_calling(command, call, ended); });
    };
    std::future frames = follow("frame");
    std::future traces = follow("trace");
    for (; !ended; std::this_thread::sleep_for(std::chrono::milliseconds(100)))
      ended = command.call("state").at("phase") != "running";
    const double rate = std::min(frames.get(), traces.get());
    command.finish();
    const double watched = simulation_seconds(command, folder / "out.h5");
    fmt::print("{:>10.2f} {:>10.2f} {:>6.1f}% {:>9.1f}\n", alone, watched, 100 * (watched / alone - 1), rate);
    std::fflush(stdout);
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return tools::exit_status_of([&] { return compare({argv + 1, argv + argc}); });
}
