#include "bench/step_time.hpp"
#include "bench/timing.hpp"

#include "kwave/input_file.hpp"

#include <array>
#include <cmath>

namespace tools::bench {

StepTime time_step(const Session& session, const UltrasoundCase& problem, const std::string& input,
                   const UltrasoundBench& bench) {
  constexpr int64_t most_steps = 20000;
  problem.write(input, most_steps);
  Flags flags;
  flags.input = input;
  flags.executor = bench.executor;
  for (const std::string& flag : problem.output_flags()) flags.records.insert(flag);
  keel::api::Solver solver(session.context(), "ultrasound");
  kwave::InputFile file(flags, solver);
  solver.set("record_history", 64).check_problem();
  file.arrays().read();
  solver.prepare().advance(2);

  const auto timed = [&](int64_t steps) {
    const Stopwatch clock;
    solver.advance(steps);
    return clock.seconds() / static_cast<double>(steps);
  };
  const int64_t steps = std::clamp<int64_t>(std::llround(bench.seconds / 3 / timed(4)), 2, most_steps / 4);
  const double seconds = median({timed(steps), timed(steps), timed(steps)});
  double bytes = 0;
  for (const keel_device_info& device : session.context().devices())
    bytes += static_cast<double>(device.used_bytes);
  return {1e3 * seconds, 3 * steps, bytes / static_cast<double>(keel::api::element_count(problem.grid)),
          solver.text("executor")};
}

}  // namespace tools::bench
