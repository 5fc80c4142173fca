#include "source/point_drive.hpp"

#include "run_kernel.hpp"

namespace ultrasound {
namespace {

struct Scatter {
  const Index* places;
  const int* offsets;
  /// This step's samples; null for 1.
  const float* samples;
  /// A sample is multiplied by gain * speed^speed_power.
  Map speed;
  float gain;
  int speed_power;
  float* field;
  bool add;

  KEEL_INLINE void operator()(Index i) const {
    const Index at = places[i];
    float value = gain * (samples != nullptr ? samples[offsets[i]] : 1);
    if (speed_power != 0) {
      const float c = speed.values != nullptr ? speed.values[at] : speed.uniform;
      value = speed_power == 1 ? value * c : speed_power == -1 ? value / c : value / (c * c);
    }
    field[at] = add ? field[at] + value : value;
  }
};

}  // namespace

PointDrive::PointDrive(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                       const std::string& signal, const std::string& index, int target, Mode mode,
                       bool transducer)
    : part_(part),
      problem_(problem),
      name_(signal),
      target_(target),
      mode_(mode),
      physical_(part.choice("source_units") == "physical") {
  const Points all = Points::listed(part, problem.grid, index);
  all.require_distinct(index);
  point_count_ = all.size();
  points_ = all.in(problem.grid, problem.grid.slab);

  const keel::View view = part.input(signal)->view;
  samples_ = view.rank > 0 ? view.shape[0] : 1;
  if (view.rank == 2) given_columns_ = view.shape[1];
  if (view.rank > 2 || view.size() == 0 ||
      (given_columns_ != 1 && (transducer || given_columns_ != point_count_))) {
    keel::refuse("input `" + signal + "` has shape " + view.shape_text() + "; expected (samples)" +
                 (transducer ? ""
                             : ", or (samples, " + std::to_string(point_count_) + ") for the points of `" +
                                   index + "`"));
  }
  steps_ = samples_;
  std::vector<int> offsets(points_.numbers.size());
  if (transducer) {
    read_delays(offsets);
  } else if (given_columns_ == 1) {
    common_ = true;
  } else if (!offsets.empty()) {
    columns_ = {points_.numbers.front(), points_.numbers.back() + 1};
    for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = points_.numbers[i] - points_.numbers.front();
  }
  places_ = memory.keep(points_.places);
  offsets_ = memory.keep(offsets);
  signal_ = memory.take<float>(samples_ * columns_.size());
}

void PointDrive::read_delays(std::vector<int>& offsets) {
  const bool timed = part_.is_set("transducer_steps");
  steps_ = timed ? part_.integer("transducer_steps") : 1;
  if (steps_ > samples_) {
    keel::refuse("input `" + name_ + "` has " + std::to_string(samples_) + " samples, fewer than the " +
                 std::to_string(steps_) + " steps for which the transducer is driven");
  }
  const std::vector<Index> delays = read_indices(part_, "delay_mask", samples_ - steps_ + 1);
  if (std::ssize(delays) != point_count_) {
    keel::refuse("input `delay_mask` has " + std::to_string(delays.size()) +
                 " entries; expected one for each of the " + std::to_string(point_count_) +
                 " points of `u_source_index`");
  }
  if (!timed && !delays.empty()) steps_ = samples_ - *std::max_element(delays.begin(), delays.end());
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = static_cast<int>(delays[points_.numbers[i]]);
}

void PointDrive::load(Map /*speed*/, const std::string& changed) {
  if (!changed.empty() && changed != name_) return;
  const keel::View whole = keel::View::of(signal_, part_.device(), {samples_, given_columns_});
  part_.copy(keel::View::of(signal_, part_.device(), {samples_, columns_.size()}),
             part_.input(name_)->view.shaped_like(whole).slice(1, columns_));
}

void PointDrive::scatter(std::optional<Index> step, Map speed, float* field, bool add) const {
  const Grid& grid = problem_.grid;
  const bool pressure = target_ == kPressureTarget;
  double gain = 1;
  int speed_power = 0;
  if (physical_) {
    const bool set = mode_ == Mode::dirichlet;
    gain = (set ? 1 : 2 * problem_.dt / grid.along(pressure ? 0 : target_).spacing) /
           (pressure ? grid.dimensions : 1);
    speed_power = (pressure ? -2 : 0) + (set ? 0 : 1);
  }
  const float* samples = step ? signal_ + *step * columns_.size() : nullptr;
  run_kernel(part_, "source points", std::ssize(points_.places), {20, 3},
             Scatter{places_, offsets_, samples, speed, static_cast<float>(gain), speed_power, field, add});
}

double PointDrive::pressure_bound() const {
  const keel::Input signal = *part_.input(name_);
  const double c = problem_.c0.maximum;
  const double pascals = target_ != kPressureTarget ? problem_.rho0.maximum * c
                         : physical_                ? 1
                                                    : problem_.grid.dimensions * c * c;
  const double per_step = physical_ ? problem_.cells_per_step() : 1;
  return std::max(signal.maximum, -signal.minimum) * pascals * per_step * static_cast<double>(steps_) *
         std::sqrt(static_cast<double>(point_count_));
}

}  // namespace ultrasound
