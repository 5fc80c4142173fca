// The ultrasound solver's life cycle, and the plugin's entry point.
#include "medium.hpp"
#include "recorder.hpp"
#include "schema.hpp"
#include "sources.hpp"
#include "wave.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

class Solver {
 public:
  static constexpr const char* name = "ultrasound";
  static constexpr const char* help =
      "Time-domain acoustics in 2D and 3D by the k-space pseudo-spectral method.";
  static std::span<const keel::Item> schema() { return ultrasound::schema(); }
  static Interval local_planes(const keel::Part& part) { return Grid(part).local_input_planes; }

  Solver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        problem_(part),
        wave_(part, memory, problem_),
        medium_(part, memory, problem_),
        sources_(part, memory, problem_),
        recorder_(part, memory, problem_),
        schedule_(make_schedule(memory)),
        unstable_(memory.take<int>(1)) {}

  void load() {
    medium_.load(schedule_.scratch());
    wave_.load_initial_pressure();
    sources_.load(schedule_, medium_.speed());
    recorder_.load();
    wave_.describe(fields_);
    medium_.describe(fields_);
    fields_.unstable = unstable_;
    part_.resolve("executor", schedule_.executor_name());
    part_.log(KEEL_LOG_INFO, std::string("executor: ") + schedule_.executor_name());
  }

  void reset() {
    for (const auto& arrays : {wave_.state(), schedule_.state()}) {
      for (const std::span<float> array : arrays) keel::fill(part_, array.data(), std::ssize(array), 0.F);
    }
    keel::fill(part_, unstable_, 1, 0);
    recorder_.reset();
    fields_.pressure_limit = pressure_limit();
    step_ = 0;
  }

  void update(const std::string& input) {
    if (input == "p0_source_input") wave_.load_initial_pressure();
    sources_.update(input);
    fields_.pressure_limit =
        step_ == 0 ? pressure_limit() : std::max(fields_.pressure_limit, pressure_limit());
  }

  Index steps() const { return problem_.steps; }

  Index advance(Index steps) {
    for (const Index end = step_ + steps; step_ < end; ++step_) {
      Fields fields = fields_;
      recorder_.prepare_step(step_, fields);
      // The host may look at the whole pressure between calls.
      if (step_ + 1 == end) fields.stored_rows = nullptr;
      if (step_ == 0 && wave_.has_initial_pressure()) {
        wave_.start(fields);
        schedule_.start(fields);
      } else {
        sources_.prepare_step(step_, schedule_, fields);
        schedule_.step(fields);
      }
      recorder_.record(step_, schedule_, fields);
    }
    if (part_.download<int>(keel::View::of(unstable_, part_.device(), {1}))[0] != 0)
      throw problem_.instability(step_);
    return steps;
  }

  std::vector<Index> shape(const std::string& output) const { return recorder_.shape(output, step_); }
  keel::Piece read(const std::string& output, Interval rows) const {
    return recorder_.read(output, rows, step_, fields_);
  }

 private:
  Schedule make_schedule(keel::Workspace& memory) const {
    Model model = problem_.model;
    Extras extras{wave_.has_initial_pressure()};
    sources_.describe(model, extras);
    recorder_.describe(model, extras);
    return {part_, memory, problem_, model, extras};
  }

  /// Even if all the energy that the sources can give met at one point of the stiffest material, the pressure
  /// would stay well below this. So a run that passes it is unstable, long before it overflows.
  float pressure_limit() const {
    const double contrast =
        problem_.c0.maximum / problem_.c0.minimum * std::sqrt(problem_.rho0.maximum / problem_.rho0.minimum);
    return static_cast<float>(
        std::min<double>(10 * contrast * (wave_.pressure_bound() + sources_.pressure_bound()), FLT_MAX));
  }

  keel::Part part_;
  Problem problem_;
  Wave wave_;
  Medium medium_;
  Sources sources_;
  Recorder recorder_;
  Schedule schedule_;
  int* unstable_;
  Fields fields_{};
  Index step_ = 0;
};

}  // namespace
}  // namespace ultrasound

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<ultrasound::Solver>(); }
