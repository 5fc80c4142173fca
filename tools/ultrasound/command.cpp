// `keel ultrasound`, which is also all that `keel-kspace` does.
#include "commands.hpp"
#include "job/job.hpp"
#include "job/json_file.hpp"
#include "kwave/task.hpp"
#include "long_run.hpp"
#include "ultrasound/result_file.hpp"
#include "watch/ultrasound_scene.hpp"

#include <fmt/format.h>

#include <fstream>

namespace tools {
namespace {

/// Names the items that were steered, in a result that has any.
constexpr const char* kSteeredAttribute = "keel_steered";

class Run {
 public:
  Run(const Flags& flags, const Session& session) : flags_(flags), session_(session) {}

  void prepare() {
    session_.together([&] {
      solver_.emplace(session_.context(), "ultrasound");
      task_ = flags_.job.empty() ? kwave::open_input(flags_, *solver_) : job::open_job(flags_, *solver_);
    });
    solver_->set("record_memory", kBlockValues * sizeof(float)).check_problem();
    session_.together([&] {
      if (session_.leads()) open_files();
      task_->read_arrays();
    });
    run_.emplace(session_, *solver_, "ultrasound", flags_.output, task_->inputs());
    timings_[0] = clock_.lap();
    solver_->prepare();
    fingerprint_ = solver_->fingerprint();
    task_->arrays().release();
    // An output that this problem lacks is refused now, and not after the run.
    for (const std::string& name : task_->outputs()) {
      solver_->shape(name);
      if (name == "points_per_wavelength") points_per_wavelength_ = solver_->read(name)[0];
    }
    if (!flags_.checkpoint_file.empty()) resume();
    lead([&] { task_->describe(result_->file()); });
    if (flags_.placement.oversight.watch) set_scene();
    timings_[1] = clock_.lap();
    lead([&] { announce(); });
  }

  void simulate() {
    const keel::Interval steps = solver_->steps_left();
    const int64_t start = solver_->integer("record_start");
    std::map<std::string, Destination> destinations;
    for (const std::string& name : task_->outputs()) {
      if (!is_series(*solver_, name)) continue;
      destinations[name] = add(name, {steps.end - start, solver_->shape(name)[1]});
      if (recorded() > 0) lead([&] { result_->copy_earlier(destinations[name], recorded()); });
    }
    std::optional<SeriesWriter> series;
    const auto write_from_here = [&] {
      if (series) series->finish();
      series.emplace(session_, *solver_, recorded());
      for (const auto& [name, destination] : destinations) series->add(name, destination);
    };
    write_from_here();

    Course course{.last_step = steps.begin + flags_.checkpoint_steps.value_or(steps.end),
                  .holds = flags_.checkpoint_file.empty(),
                  .quiet_seconds = 0,
                  .percent = flags_.progress_percent};
    if (flags_.checkpoint_seconds) course.seconds = static_cast<double>(*flags_.checkpoint_seconds);
    // As far as the solver keeps the rows.
    course.reach = [&](int64_t done) {
      return std::max(done, start) + solver_->integer("record_history") - done;
    };
    course.collect = [&] { steps_done() == 0 ? write_from_here() : series->drain(); };
    run_->to_end(course);
    clock_.lap();
    series->finish();
    timings_[2] = run_->seconds() + clock_.lap();
    steps_taken_ = steps_done() - steps.begin;
  }

  void finish() {
    const bool ended = solver_->steps_left().size() == 0;
    for (const std::string& name : task_->outputs()) {
      const auto convert = ended ? nullptr : task_->unfinished(name);
      if (is_series(*solver_, name) || (!ended && !convert)) continue;
      const Destination destination = add(name, solver_->shape(name));
      if (ended || recorded() > 0)
        write_output(session_, *solver_, name, destination,
                     [&](float value) { return convert ? convert(value, recorded()) : value; });
    }
    if (!ended) save_checkpoint();
    timings_[3] = clock_.lap();
    // The output goes first. If the program dies between the two, the earlier checkpoint still suits it.
    lead([&] {
      task_->conclude(result_->file(), steps_done());
      if (!run_->steered().empty()) result_->file().set_attribute(kSteeredAttribute, run_->steered());
      result_->commit(timings_, fingerprint_, session_, checkpoint_.has_value());
      if (!ended) checkpoint_->commit(true);
      if (ended && checkpoint_) std::filesystem::remove(flags_.checkpoint_file);
      fmt::print("Wrote {}: {:.3g} ms a step\n", flags_.output,
                 1e3 * timings_[2] / static_cast<double>(std::max<int64_t>(steps_taken_, 1)));
      if (!ended)
        fmt::print("Stopped after step {}; repeat the command to go on from {}\n", steps_done(),
                   flags_.checkpoint_file);
    });
    run_->report();
  }

 private:
  int64_t steps_done() const { return solver_->steps_left().begin; }
  int64_t recorded() const { return std::max<int64_t>(0, steps_done() - solver_->integer("record_start")); }

  /// Work for the leading rank, whose failure ends all.
  void lead(const std::function<void()>& work) const {
    session_.together([&] {
      if (session_.leads()) work();
    });
  }

  Destination add(const std::string& name, const hdf5::Shape& shape) {
    Destination destination;
    lead([&] { destination = task_->add(result_->file(), name, shape); });
    return destination;
  }

  void open_files() {
    result_.emplace(flags_.output, task_->inputs());
    if (flags_.checkpoint_file.empty()) return;
    const auto place = [](const std::string& path) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    if (place(flags_.checkpoint_file) == place(flags_.output))
      keel::refuse("the checkpoint and the output must be different files");
    checkpoint_.emplace(flags_.checkpoint_file, task_->inputs());
  }

  void resume() {
    if (!session_.leader_says(std::filesystem::exists(flags_.checkpoint_file))) return;
    bool steered = false;
    // An output that cannot be read is reported below, after any fault of the checkpoint's.
    if (session_.leads()) {
      keel::status_of(
          [](const char*) {},
          [&] { steered = hdf5::File::open(flags_.output).attribute(kSteeredAttribute).has_value(); });
    }
    try {
      run_->resume(session_.leader_says(steered), [&] {
        std::ifstream saved(flags_.checkpoint_file, std::ios::binary);
        solver_->restore(saved);
      });
    } catch (const keel::Error& error) {
      keel::refuse("cannot resume from checkpoint " + flags_.checkpoint_file + ": " + error.what());
    }
    lead([&] { result_->continue_earlier(fingerprint_, steps_done()); });
  }

  void set_scene() {
    const job::Json given = flags_.job.empty() ? job::Json::object() : job::read_json(flags_.job);
    for (const keel_item* item : solver_->items()) {
      const auto value = given.find(item->name);
      if (item->role != KEEL_ROLE_INPUT || value == given.end() || value->is_string()) continue;
      const job::Numbers numbers = job::read_numbers(*value, item->name);
      if (std::ssize(numbers.values) <= watch::Scene::kMostKnobs)
        run_->scene().knobs[item->name] = {numbers.values, numbers.shape};
    }
    watch::add_ultrasound_views(run_->scene(), *solver_, task_->outputs());
  }

  void save_checkpoint() {
    std::ofstream saved;
    if (checkpoint_) saved.open(checkpoint_->path(), std::ios::binary);
    const keel_status status = keel::status_of([](const char*) {}, [&] { solver_->save(saved); });
    if (status != KEEL_ERROR_IO) keel::api::check(status);
    lead([&] {
      saved.close();
      if (!saved)
        throw std::runtime_error("cannot write checkpoint " + flags_.checkpoint_file + ": " +
                                 std::generic_category().message(errno));
    });
  }

  void announce() const {
    fmt::print("Keel {}: {} x {} x {} points, {} steps of {:.4g} s, on {}, executor {}\n", keel_version(),
               solver_->integer("Nx"), solver_->integer("Ny"), solver_->integer("Nz"),
               solver_->steps_left().end, solver_->real("dt"), session_.device_summary(),
               solver_->text("executor"));
    if (points_per_wavelength_ > 0) fmt::print("{:.3g} points per wavelength\n", points_per_wavelength_);
    if (steps_done() > 0) fmt::print("Resuming after step {}\n", steps_done());
  }

  const Flags& flags_;
  const Session& session_;
  Stopwatch clock_;
  Timings timings_{};
  std::optional<keel::api::Solver> solver_;
  std::unique_ptr<Task> task_;
  std::optional<ResultFile> result_;
  std::optional<StagedFile> checkpoint_;
  std::optional<LongRun> run_;
  /// Of the problem as it was given, before any steering.
  uint64_t fingerprint_ = 0;
  float points_per_wavelength_ = 0;
  int64_t steps_taken_ = 0;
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
