// `keel pairs`: a histogram of pair distances.
#include "domains/commands.hpp"
#include "io/points.hpp"
#include "long_run.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <fstream>

namespace tools {

void count_pairs(const Placement& placement, const PairsTask& task) {
  if (!(task.max > 0)) keel::refuse(fmt::format("--max is {}; expected a distance above 0", task.max));
  StagedFile file(task.output, {task.points});
  Session::run(placement, [&](const Session& session) {
    keel::api::Solver solver(session.context(), "pair_counts");
    solver.set("bins", task.bins).set("max_distance", task.max).set("precision", task.precision);
    const PointFile points(task.points);
    const Stopwatch clock;
    run_with_progress(solver.lend("points", points.view().tensor()).prepare());
    const std::vector<int64_t> counts = solver.read<int64_t>("counts");
    const std::vector<double> edges = solver.read<double>("edges");
    const double seconds = clock.seconds();

    std::string table = "low,high,count\n";
    int64_t counted = 0;
    for (size_t bin = 0; bin < counts.size(); ++bin) {
      table += fmt::format("{},{},{}\n", edges[bin], edges[bin + 1], counts[bin]);
      counted += counts[bin];
    }
    if (!(std::ofstream(file.path()) << table << std::flush))
      throw std::runtime_error("cannot write " + task.output + ": " + std::strerror(errno));
    file.commit();
    const int64_t count = points.view().shape[0];
    fmt::print("{} of the {} pairs of {} points are closer than {}; {} took {:.3f} s on {}\nWrote {}\n",
               counted, count * (count - 1) / 2, count, task.max, solver.text("precision"), seconds,
               session.device_summary(), task.output);
  });
}

}  // namespace tools
