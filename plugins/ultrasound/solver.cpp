// The ultrasound solver's life cycle, and the plugin's entry point.
#include "medium.hpp"
#include "record/averages.hpp"
#include "record/envelopes.hpp"
#include "record/recorder.hpp"
#include "schema.hpp"
#include "source/sources.hpp"
#include "wave.hpp"

#include <keel/for_each.hpp>

namespace ultrasound {
namespace {

class Solver {
 public:
  static constexpr const char* name = "ultrasound";
  static constexpr const char* help =
      "Time-domain acoustics in 2D, 3D and axisymmetry, by the k-space pseudo-spectral method.";
  static std::span<const keel::Item> schema() { return ultrasound::schema(); }
  static Interval local_planes(const keel::Part& part) { return Grid(part).local_input_planes; }

  Solver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        problem_(part),
        elements_(read_elements(part, problem_.grid)),
        catalogue_(part, problem_.grid, step_),
        wave_(part, memory, problem_),
        medium_(part, memory, problem_),
        sources_(part, memory, problem_, elements_, catalogue_),
        recorder_(part, memory, problem_, elements_, catalogue_),
        envelopes_(part, memory, problem_, recorder_.first_step(), catalogue_),
        averages_(part, memory, problem_, fields_, catalogue_),
        schedule_(make_schedule(memory)),
        unstable_(memory.take<int>(1)) {}

  void load() {
    medium_.load(schedule_.scratch());
    wave_.load_initial_pressure();
    wave_.describe(fields_);
    medium_.describe(fields_);
    fields_.unstable = unstable_;
    sources_.load(schedule_, fields_.c0);
    recorder_.load();
    wave_.publish(catalogue_, schedule_.spare());
    publish_set_up();
    if (pressure_limit() == 0)
      part_.log(KEEL_LOG_WARNING, "there is no source, or it is zero: every result will be zero");
    part_.resolve("executor", schedule_.executor_name());
    part_.log(KEEL_LOG_INFO, problem_.summary() + ", executor " + schedule_.executor_name());
  }

  void reset() {
    for (const auto& arrays : {wave_.state(), schedule_.state()}) {
      for (const std::span<float> array : arrays) keel::fill(part_, array.data(), std::ssize(array), 0.F);
    }
    keel::fill(part_, unstable_, 1, 0);
    recorder_.reset();
    envelopes_.reset();
    averages_.reset();
    fields_.pressure_limit = pressure_limit();
    catalogue_.forget();
    step_ = 0;
  }

  void update(const std::string& item) {
    if (item == "p0_source_input") wave_.load_initial_pressure();
    sources_.update(fields_.c0, item);
    fields_.pressure_limit =
        step_ == 0 ? pressure_limit() : std::max(fields_.pressure_limit, pressure_limit());
  }

  Index steps() const { return problem_.steps; }

  Index advance(Index steps) {
    catalogue_.forget();
    for (const Index end = step_ + steps; step_ < end; ++step_) {
      Fields fields = fields_;
      // The host may look at the whole pressure between calls.
      if (step_ + 1 < end && !averages_.needs_pressure(step_)) fields.stored_rows = recorder_.rows();
      envelopes_.prepare_step(step_, fields);
      if (step_ == 0 && wave_.has_initial_pressure()) {
        wave_.start(fields);
        schedule_.start(fields);
      } else {
        sources_.prepare_step(step_, schedule_, fields);
        schedule_.step(fields);
      }
      recorder_.record(step_, schedule_, fields);
      averages_.record(step_, schedule_);
    }
    if (part_.download<int>(keel::View::of(unstable_, part_.device(), {1}))[0] != 0)
      throw problem_.instability(step_);
    return steps;
  }

  std::vector<Index> shape(const std::string& output) const { return catalogue_.at(output).shape(); }
  keel::Piece read(const std::string& output, Interval rows) const {
    return catalogue_.at(output).read(rows);
  }

  const std::vector<std::string>& state_names() const { return catalogue_.state_names(); }

  void restore(const std::string& array, const keel::SavedRows& rows, Index steps) {
    step_ = steps;
    catalogue_.at(array).restore(rows);
    if (array == "state/p")
      admit_pressures(
          {reinterpret_cast<const float*>(rows.view.data), static_cast<size_t>(rows.view.size())});
  }

  void resume(Index steps) {
    step_ = steps;
    schedule_.set_pressure(fields_.p);
  }

 private:
  Schedule make_schedule(keel::Workspace& memory) const {
    Model model = problem_.model;
    Extras extras;
    sources_.describe(model, extras);
    recorder_.describe(extras);
    envelopes_.describe(model);
    averages_.describe(extras);
    return {part_, memory, problem_, model, extras};
  }

  void publish_set_up() {
    if (problem_.frequency > 0)
      catalogue_.add_table("points_per_wavelength", {1},
                           [this] { return std::vector{problem_.points_per_wavelength()}; });
    if (elements_.empty()) return;
    catalogue_.add_table("element_positions", {std::ssize(elements_), problem_.grid.dimensions}, [this] {
      std::vector<double> table;
      for (const Element& element : elements_)
        table.insert(table.end(), element.position.at.begin(),
                     element.position.at.begin() + problem_.grid.dimensions);
      return table;
    });
  }

  /// Even if all the energy that the sources can give met at one point of the stiffest material, the pressure
  /// would stay well below this. So a run that passes it is unstable, long before it overflows.
  float pressure_limit() const { return limit_for(wave_.pressure_bound() + sources_.pressure_bound()); }

  /// A saved run may have been steered to weaker sources than those that made its field.
  void admit_pressures(std::span<const float> saved) {
    for (const float p : saved) {
      if (std::abs(p) > fields_.pressure_limit)
        fields_.pressure_limit = limit_for(std::abs(p) * std::sqrt(problem_.grid.given_points()));
    }
  }

  float limit_for(double bound) const {
    const double contrast =
        problem_.c0.maximum / problem_.c0.minimum * std::sqrt(problem_.rho0.maximum / problem_.rho0.minimum);
    // In axisymmetry a point stands for a ring, and the outermost is this much larger than the innermost.
    const double rings = problem_.grid.axes[2].radial ? 8 * problem_.grid.axes[2].length : 1;
    return static_cast<float>(std::min<double>(10 * contrast * std::sqrt(rings) * bound, FLT_MAX));
  }

  keel::Part part_;
  Index step_ = 0;
  Fields fields_{};
  Problem problem_;
  std::vector<Element> elements_;
  Catalogue catalogue_;
  Wave wave_;
  Medium medium_;
  Sources sources_;
  Recorder recorder_;
  Envelopes envelopes_;
  Averages averages_;
  Schedule schedule_;
  int* unstable_;
};

}  // namespace
}  // namespace ultrasound

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<ultrasound::Solver>(); }
