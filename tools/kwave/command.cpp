// `keel ultrasound` on a k-Wave file, which is also all that `keel-kspace` does.
#include "commands.hpp"
#include "kwave/output_file.hpp"
#include "progress.hpp"

#include <fmt/format.h>

namespace tools {
namespace {

using namespace kwave;

class Run {
 public:
  Run(const Flags& flags, const Session& session) : flags_(flags), session_(session) {
    session.together([&] { solver_.emplace(session.context(), "ultrasound"); });
  }

  void prepare() {
    session_.together([&] { input_.emplace(flags_, *solver_); });
    names_ = output_names(flags_, input_->dimensions());
    solver_->set("record_history", 1).check_problem();
    int64_t sensors = 0;
    for (const Shape& group : sensor_groups(*input_)) sensors += keel::api::element_count(group);
    block_ = SeriesWriter::block_rows(sensors * std::count_if(names_.begin(), names_.end(), is_series));
    solver_->set("record_history", block_);
    session_.together([&] {
      if (session_.leads()) output_.emplace(flags_, *input_);
      input_->read_arrays();
    });
    timings_.loading = clock_.lap();
    solver_->prepare();
    input_->release_arrays();
    timings_.preparing = clock_.lap();
    const Shape& grid = input_->grid();
    say(fmt::format("Keel {}: {} x {} x {} points, {} steps, on {}, executor {}", keel_version(), grid[2],
                    grid[1], grid[0], input_->steps(), session_.device_summary(), solver_->text("executor")));
  }

  void simulate() {
    SeriesWriter series(session_, *solver_, 0);
    for (const std::string& name : names_) {
      if (is_series(name)) series.add(name, destination(name));
    }
    ProgressReport progress(0, flags_.progress_percent);
    solver_->on_progress([&](int64_t done, int64_t total) {
      if (session_.leads()) progress.show(done, total);
      return true;
    });
    solver_->advance(flags_.first_recorded - 1);
    while (solver_->steps_left().size() > 0) {
      solver_->advance(block_);
      series.drain();
    }
    series.finish();
    timings_.simulating = clock_.lap();
  }

  void finish() {
    for (const std::string& name : names_) {
      if (!is_series(name)) write_output(session_, *solver_, name, destination(name));
    }
    timings_.finishing = clock_.lap();
    session_.together([&] {
      if (output_) output_->commit(timings_, solver_->steps_left().begin, session_);
    });
    say(fmt::format("Wrote {}: {:.3g} ms a step", flags_.output,
                    1e3 * timings_.simulating / static_cast<double>(input_->steps())));
  }

 private:
  Destination destination(const std::string& name) {
    Destination datasets;
    session_.together([&] {
      if (output_) datasets = output_->add(name);
    });
    return datasets;
  }

  void say(const std::string& line) const {
    if (session_.leads()) fmt::print("{}\n", line);
  }

  const Flags& flags_;
  const Session& session_;
  Stopwatch clock_;
  Timings timings_;
  std::optional<keel::api::Solver> solver_;
  std::optional<InputFile> input_;
  std::optional<OutputFile> output_;
  std::vector<std::string> names_;
  /// The rows of the series that the solver keeps, and so the most steps between two writes.
  int64_t block_ = 1;
};

}  // namespace

int ultrasound_command(int argc, char** argv) {
  const std::optional<Flags> flags = parse_flags(argc, argv);
  if (!flags) return 0;
  Session::run(flags->placement, [&](const Session& session) {
    Run run(*flags, session);
    run.prepare();
    run.simulate();
    run.finish();
  });
  return 0;
}

}  // namespace tools
