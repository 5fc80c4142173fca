#include "source/element_drive.hpp"

#include "footprint.hpp"
#include "run_kernel.hpp"
#include "source/signal_checks.hpp"

namespace ultrasound {
namespace {

constexpr double kPi = 3.141592653589793;
constexpr double kRampCycles = 4;

struct Play {
  Waveform wave;
  double time;
  const double* delays;
  const double* apodisation;
  float* amplitudes;

  KEEL_INLINE double tone(double t) const {
    const double cycles = t * wave.frequency;
    if (cycles <= 0 || (wave.cycles > 0 && cycles >= wave.cycles)) return 0;
    const double window =
        sin(wave.cycles > 0 ? kPi * cycles / wave.cycles : kPi / 2 * fmin(cycles / kRampCycles, 1.0));
    return wave.pressure * window * window * sin(2 * kPi * cycles);
  }

  KEEL_INLINE double sampled(double t, Index element) const {
    const double position = t * wave.sample_rate;
    if (position <= -Sinc::kRadius || position >= static_cast<double>(wave.samples + Sinc::kRadius)) return 0;
    float taps[2 * Sinc::kRadius];
    const Index first = wave.sinc.weights(position, taps);
    float sum = 0;
    for (int j = 0; j < 2 * Sinc::kRadius; ++j) {
      if (first + j >= 0 && first + j < wave.samples)
        sum += taps[j] * wave.signal[(first + j) * wave.columns + (wave.columns > 1 ? element : 0)];
    }
    return sum;
  }

  KEEL_INLINE void operator()(Index element) const {
    const double t = time - delays[element];
    amplitudes[element] =
        static_cast<float>(apodisation[element] * (wave.signal != nullptr ? sampled(t, element) : tone(t)));
  }
};

struct Radiate {
  const Index* places;
  const Index* starts;
  const int* elements;
  const float* weights;
  const float* amplitudes;  ///< Null for 1.
  Map speed;
  float gain;
  float* field;
  bool add;

  KEEL_INLINE void operator()(Index i) const {
    float sum = 0;
    for (Index entry = starts[i]; entry < starts[i + 1]; ++entry)
      sum += weights[entry] * (amplitudes != nullptr ? amplitudes[elements[entry]] : 1);
    const Index at = places[i];
    const float value = gain * sum / (speed.values != nullptr ? speed.values[at] : speed.uniform);
    field[at] = add ? field[at] + value : value;
  }
};

struct Pick {
  const float* from;
  float* to;
  KEEL_INLINE void operator()(Index /*i*/) const { *to = from != nullptr ? *from : 0; }
};

}  // namespace

ElementDrive::ElementDrive(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                           const std::vector<Element>& elements, Catalogue& catalogue)
    : part_(part),
      problem_(problem),
      elements_(elements),
      own_delays_(read_numbers(part, "element_delay", std::ssize(elements), 0)),
      aiming_delays_(aiming_delays()),
      host_delays_(elements.size()),
      delays_(memory.take<double>(std::ssize(elements))),
      apodisation_(memory.take<double>(std::ssize(elements))),
      amplitudes_(memory.take<float>(std::ssize(elements))) {
  read_numbers(part, "element_apodisation", std::ssize(elements), 1);
  read_waveform(memory);
  lay_out_weights(memory);
  catalogue.add_table("element_delays", {std::ssize(elements)}, [this] { return host_delays_; });
}

void ElementDrive::read_waveform(keel::Workspace& memory) {
  const auto signal = part_.input("element_signal");
  if (signal && part_.input("element_pressure"))
    keel::refuse("inputs `element_signal` and `element_pressure` are both set; give one of them");
  if (!signal) {
    if (part_.input("element_pressure")->view.size() != 1)
      keel::refuse("input `element_pressure` must be one value; `element_apodisation` varies it by element");
    waveform_.frequency = part_.real("frequency");
    waveform_.cycles = part_.is_set("cycles") ? part_.real("cycles") : 0;
    return;
  }
  const keel::View& view = signal->view;
  waveform_.samples = view.rank > 0 ? view.shape[0] : 1;
  waveform_.columns = view.rank == 2 ? view.shape[1] : 1;
  if (view.rank > 2 || view.size() == 0 ||
      (waveform_.columns != 1 && waveform_.columns != std::ssize(elements_))) {
    keel::refuse("input `element_signal` has shape " + view.shape_text() +
                 "; expected (samples) or (samples, " + std::to_string(elements_.size()) + ")");
  }
  waveform_.sample_rate =
      part_.is_set("signal_rate") || !part_.is_set("dt") ? part_.real("signal_rate") : 1 / problem_.dt;
  waveform_.signal = signal_ = memory.take<float>(view.size());
  waveform_.sinc.table = memory.keep(Sinc::make_table());
}

void ElementDrive::lay_out_weights(keel::Workspace& memory) {
  const Footprints footprints(part_, problem_.grid, elements_, Footprints::kTransmit, "element_position");
  struct Entry {
    Index place;
    int element;
    float weight;
  };
  std::vector<Entry> entries;
  entries.reserve(footprints.places.size());
  for (int element = 0; element < std::ssize(elements_); ++element) {
    for (Index i = footprints.starts[element]; i < footprints.starts[element + 1]; ++i)
      entries.push_back({footprints.places[i], element, footprints.weights[i]});
    elements_[element].each_node(problem_.grid, [&](Vector, double area) {
      strength_ += area / std::pow(problem_.grid.smallest_spacing(), problem_.grid.dimensions - 1);
    });
  }
  std::stable_sort(entries.begin(), entries.end(),
                   [](const Entry& a, const Entry& b) { return a.place < b.place; });
  std::vector<Index> starts;
  std::vector<int> elements;
  std::vector<float> weights;
  for (const Entry& entry : entries) {
    if (host_places_.empty() || host_places_.back() != entry.place) {
      host_places_.push_back(entry.place);
      starts.push_back(std::ssize(weights));
    }
    elements.push_back(entry.element);
    weights.push_back(entry.weight);
  }
  starts.push_back(std::ssize(weights));
  entry_count_ = std::ssize(weights);
  places_ = memory.keep(host_places_);
  starts_ = memory.keep(starts);
  entry_elements_ = memory.keep(elements);
  entry_weights_ = memory.keep(weights);
}

std::vector<double> ElementDrive::aiming_delays() const {
  const Grid& grid = problem_.grid;
  std::vector<double> delays(elements_.size());
  const bool focused = part_.input("focus").has_value();
  const bool steered = part_.input("steering").has_value();
  if (focused && steered)
    keel::refuse("inputs `focus` and `steering` are both set; a focus steers the beam by itself");
  if (!focused && !steered) return delays;
  const Vector aim = read_vectors(part_, grid, focused ? "focus" : "steering", 1)[0];
  if (steered && norm(aim) == 0) keel::refuse("input `steering` is zero; expected a direction");
  std::vector<double> leads;
  leads.reserve(elements_.size());
  for (const Element& element : elements_)
    leads.push_back(focused ? norm(aim - element.position) : -dot(aim, element.position) / norm(aim));
  const double longest = *std::max_element(leads.begin(), leads.end());
  for (size_t i = 0; i < delays.size(); ++i) delays[i] = (longest - leads[i]) / focus_speed_;
  return delays;
}

double ElementDrive::speed_at_first_element(Map speed) const {
  if (speed.values == nullptr) return speed.uniform;
  const Grid& grid = problem_.grid;
  const std::array<double, 3> at =
      grid_coordinates(grid, read_vectors(part_, grid, "origin", 1)[0], elements_[0].position);
  const auto nearest = [&](int axis) {
    return std::clamp<Index>(std::lround(at[axis]), 0, grid.axes[axis].length - 1);
  };
  const Index place =
      ((nearest(2) - grid.slab.begin) * grid.axes[1].length + nearest(1)) * grid.pitch() + nearest(0);
  keel::for_each(part_, 1,
                 Pick{grid.slab.contains(nearest(2)) ? speed.values + place : nullptr, amplitudes_});
  part_.all_reduce(amplitudes_, 1, KEEL_REDUCE_MAX);
  return part_.download<double>(keel::View::of(amplitudes_, part_.device(), {1}))[0];
}

void ElementDrive::load(Map speed, const std::string& changed) {
  const auto due = [&](const char* name) { return changed.empty() || changed == name; };
  if (changed.empty()) {
    focus_speed_ = part_.is_set("focus_speed") ? part_.real("focus_speed") : speed_at_first_element(speed);
    part_.resolve("focus_speed", focus_speed_);
  }
  if (signal_ != nullptr && due("element_signal")) {
    if (problem_.frequency == 0) check_band(part_, problem_, waveform_.sample_rate, waveform_.columns);
    part_.copy(keel::View::of(signal_, part_.device(), {waveform_.samples, waveform_.columns}),
               part_.input("element_signal")->view);
  }
  if (signal_ == nullptr) waveform_.pressure = static_cast<float>(part_.input("element_pressure")->maximum);
  if (due("element_apodisation"))
    part_.upload(apodisation_, read_numbers(part_, "element_apodisation", std::ssize(elements_), 1));
  if (due("element_delay")) own_delays_ = read_numbers(part_, "element_delay", std::ssize(elements_), 0);
  if (due("focus") || due("steering")) aiming_delays_ = aiming_delays();
  if (due("element_delay") || due("focus") || due("steering")) load_delays();
}

void ElementDrive::load_delays() {
  for (size_t i = 0; i < host_delays_.size(); ++i) host_delays_[i] = own_delays_[i] + aiming_delays_[i];
  part_.upload(delays_, host_delays_);
  const double length = signal_ != nullptr
                            ? static_cast<double>(waveform_.samples + Sinc::kRadius) / waveform_.sample_rate
                        : waveform_.cycles > 0 ? waveform_.cycles / waveform_.frequency
                                               : HUGE_VAL;
  const double last_start = *std::max_element(host_delays_.begin(), host_delays_.end());
  end_time_ = last_start + length;
  check_duration(
      part_, problem_,
      last_start + (std::isinf(length) ? (kRampCycles + steady_cycles(part_)) / waveform_.frequency : 0));
}

const float* ElementDrive::play(Index step) const {
  // What a step injects arrives between its time and the one before.
  const double time = (static_cast<double>(step) - 0.5) * problem_.dt;
  const Work each = signal_ != nullptr ? Work{20 + 8 * Sinc::kRadius, 10 * Sinc::kRadius} : Work{20, 50, 64};
  run_kernel(part_, "element signals", std::ssize(elements_), each,
             Play{waveform_, time, delays_, apodisation_, amplitudes_});
  return amplitudes_;
}

void ElementDrive::scatter(std::optional<Index> step, Map speed, float* field, bool add) const {
  const float* const amplitudes = step ? play(*step) : nullptr;
  const auto gain = static_cast<float>(2 * problem_.dt / problem_.grid.dimensions);
  const double entries = ratio(entry_count_, std::ssize(host_places_));
  run_kernel(part_, "spread elements", std::ssize(host_places_), {24 + 8 * entries, 2 + 2 * entries},
             Radiate{places_, starts_, entry_elements_, entry_weights_, amplitudes, speed, gain, field, add});
}

double ElementDrive::pressure_bound() const {
  const auto largest = [&](const char* name) {
    const auto input = part_.input(name);
    return input ? std::max(input->maximum, -input->minimum) : 1;
  };
  const double steps = std::min(static_cast<double>(problem_.steps), end_time_ / problem_.dt + 1);
  return largest("element_signal") * largest("element_pressure") * largest("element_apodisation") * steps *
         strength_ * problem_.cells_per_step();
}

}  // namespace ultrasound
