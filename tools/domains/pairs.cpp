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
  // At most 20,000 points.
  const bool small = file_bytes(task.points) < 160000;
  Session::run(placement.quickest(small), [&](const Session& session) {
    keel::api::Solver solver(session.context(), "pair_counts");
    solver.set("bins", task.bins).set("max_distance", task.max).set("precision", task.precision);
    const PointFile points(task.points);
    LongRun run(session, solver, "pair_counts", task.output, {task.points});
    run.scene().views = {{.output = "counts", .axes = {{"distance"}}, .edges = "edges"}};
    run.scene().paced = false;
    const Stopwatch clock;
    solver.lend("points", points.view().tensor()).prepare();
    const double preparing = clock.seconds();
    run.to_end();
    const std::vector<int64_t> counts = solver.read<int64_t>("counts");
    const std::vector<double> edges = solver.read<double>("edges");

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
               counted, count * (count - 1) / 2, count, solver.real("max_distance"), solver.text("precision"),
               preparing + run.seconds(), session.device_summary(), task.output);
    run.report();
  });
}

}  // namespace tools
