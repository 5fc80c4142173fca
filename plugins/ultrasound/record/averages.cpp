#include "record/averages.hpp"

#include "run_kernel.hpp"

#include <numbers>

namespace ultrasound {
namespace {

constexpr int kMostHarmonics = 32;

struct AddHarmonic {
  const float* p;
  Complex weight;
  float* re;
  float* im;

  KEEL_INLINE void operator()(Index i) const {
    re[i] += weight.re * p[i];
    im[i] += weight.im * p[i];
  }
};

struct Polar {
  const float* re;
  const float* im;
  bool phase;
  float* result;
  KEEL_INLINE void operator()(Index i) const {
    result[i] = phase ? atan2f(im[i], re[i]) : hypotf(re[i], im[i]);
  }
};

/// The velocity belongs half-way between the two pressures.
struct AddFlux {
  const float* velocity;
  const float* p;
  const float* previous;
  float weight;
  float* intensity;
  KEEL_INLINE void operator()(Index i) const {
    intensity[i] += weight * velocity[i] * (p[i] + previous[i]) / 2;
  }
};

struct Magnitude {
  const float* components[3];
  float gain;
  float* result;
  KEEL_INLINE void operator()(Index i) const {
    result[i] = gain * hypotf(hypotf(components[0][i], components[1][i]),
                              components[2] != nullptr ? components[2][i] : 0);
  }
};

/// The mean squares of the pressure and of its change in a step: the moments 0 and 2 of its spectrum.
struct AddMoments {
  const float* p;
  const float* previous;
  float weight;
  float* square;
  float* change;

  KEEL_INLINE void operator()(Index i) const {
    square[i] += weight * p[i] * p[i];
    change[i] += weight * (p[i] - previous[i]) * (p[i] - previous[i]);
  }
};

/// Heat is the sum over frequencies of 2 alpha <p^2> / (rho0 c0). The analysed harmonics count at their own
/// frequencies, and all the rest at its root-mean-square frequency, which the moments give.
struct Heat {
  const float* square;
  const float* change;
  int harmonics;
  const float* parts[kMostHarmonics][2];
  /// The fundamental's phase in one step.
  float turn;
  float exponent;
  float dt;
  Map c0;
  Map rho0;
  Map tau;
  float* result;

  KEEL_INLINE void operator()(Index i) const {
    const auto at = [i](Map map) { return map.values != nullptr ? map.values[i] : map.uniform; };
    float rest = square[i];
    float rest_change = change[i];
    float sum = 0;
    for (int h = 0; h < harmonics; ++h) {
      const float power = (parts[h][0][i] * parts[h][0][i] + parts[h][1][i] * parts[h][1][i]) / 2;
      const float angle = turn * static_cast<float>(h + 1);
      const float chord = 2 * sinf(angle / 2);
      sum += power * powf(angle, exponent);
      rest -= power;
      rest_change -= power * chord * chord;
    }
    if (rest > 0 && rest_change > 0)
      sum += rest * powf(2 * asinf(fminf(1, sqrtf(rest_change / rest) / 2)), exponent);
    result[i] = -at(tau) * sum / (at(rho0) * powf(at(c0) * dt, exponent));
  }
};

struct Scale {
  const float* from;
  float gain;
  float* to;
  KEEL_INLINE void operator()(Index i) const { to[i] = gain * from[i]; }
};

}  // namespace

Averages::Averages(const keel::Part& part, keel::Workspace& memory, const Problem& problem,
                   const Fields& fields, Catalogue& catalogue)
    : part_(part), problem_(problem), fields_(fields), size_(problem.grid.slab_size()) {
  const auto any = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(), [&](const char* name) { return part.requested(name); });
  };
  if (problem.grid.dimensions == 2 && part.requested("intensity_z"))
    keel::refuse("output `intensity_z` needs a 3D grid, and `Nz` is 1");
  const bool wants_layers = any({"harmonic_amplitude", "harmonic_phase"});
  const bool wants_tones = wants_layers || any({"p_amplitude", "p_phase"});
  wants_intensity_ = any({"intensity", "intensity_x", "intensity_y", "intensity_z"});
  wants_heat_ = any({"heat"});
  if (!wants_tones && !wants_intensity_ && !wants_heat_) return;
  const bool periodic = choose_window(wants_tones);
  harmonics_.resize(wants_layers || (wants_heat_ && periodic) ? part.integer("harmonics")
                    : wants_tones                             ? 1
                                                              : 0);
  scratch_ = memory.take<float>(size_ * (wants_layers ? std::ssize(harmonics_) : 1));
  add_harmonics(memory, catalogue);
  add_energy(memory, catalogue);
}

bool Averages::choose_window(bool needs_cycles) {
  const bool steady_tone = part_.input("element_pressure") && !part_.is_set("cycles");
  window_ = static_cast<double>(problem_.steps - part_.integer("record_start"));
  const bool periodic = part_.is_set("steady_cycles") || steady_tone || needs_cycles;
  if (periodic) {
    const double cycles = steady_tone ? steady_cycles(part_) : part_.real("steady_cycles");
    window_ = cycles / part_.real("frequency") / problem_.dt;
    flux_gain_ = static_cast<float>(1 / std::cos(std::numbers::pi * problem_.frequency * problem_.dt));
  }
  if (std::isnan(problem_.dt)) return periodic;
  if (std::abs(window_ - std::round(window_)) < 1e-6) window_ = std::round(window_);
  if (window_ > static_cast<double>(problem_.steps)) {
    keel::refuse("the run has " + std::to_string(problem_.steps) +
                 " steps, fewer than the cycles of `steady_cycles` take; lengthen `duration` or `Nt`");
  }
  first_step_ = problem_.steps - static_cast<Index>(std::ceil(window_));
  return periodic;
}

float* Averages::add_sum(keel::Workspace& memory, Catalogue& catalogue, const std::string& name) {
  catalogue.add_state_field(name, sums_.emplace_back(memory.take<float>(size_)));
  return sums_.back();
}

template <class Make>
void Averages::publish(Catalogue& catalogue, const std::string& name, Make make, Index layers) {
  const auto finished = [this, name, make, &step = catalogue.step()]() -> const float* {
    if (step < problem_.steps)
      throw keel::Error(KEEL_ERROR_STATE, "output `" + name + "` has no value until the run has ended");
    return make();
  };
  catalogue.add_field(name, finished, layers);
}

void Averages::add_harmonics(keel::Workspace& memory, Catalogue& catalogue) {
  const Index count = std::ssize(harmonics_);
  for (Index h = 0; h < count; ++h) {
    const std::string name = "harmonic_" + std::to_string(h + 1);
    harmonics_[h] = {add_sum(memory, catalogue, name + "_re"), add_sum(memory, catalogue, name + "_im")};
  }
  for (const bool phase : {false, true}) {
    const auto polar = [this, phase](Index layers) {
      return [this, phase, layers] {
        for (Index h = 0; h < layers; ++h)
          keel::for_each(part_, size_,
                         Polar{harmonics_[h][0], harmonics_[h][1], phase, scratch_ + h * size_});
        return scratch_;
      };
    };
    if (count > 0) publish(catalogue, phase ? "p_phase" : "p_amplitude", polar(1));
    if (count > 0) publish(catalogue, phase ? "harmonic_phase" : "harmonic_amplitude", polar(count), count);
  }
}

void Averages::add_energy(keel::Workspace& memory, Catalogue& catalogue) {
  if (wants_intensity_ || wants_heat_) previous_ = add_sum(memory, catalogue, "previous_p");
  if (wants_heat_) {
    moments_ = {add_sum(memory, catalogue, "p_square"), add_sum(memory, catalogue, "p_change_square")};
    publish(catalogue, "heat", [this] { return heat(); });
  }
  if (!wants_intensity_) return;
  for (int c = 0; c < problem_.grid.dimensions; ++c) {
    const std::string name = "intensity_" + problem_.grid.along(c).letter;
    publish(catalogue, name, [this, sum = intensity_[c] = add_sum(memory, catalogue, name)] {
      keel::for_each(part_, size_, Scale{sum, flux_gain_, scratch_});
      return scratch_;
    });
  }
  publish(catalogue, "intensity", [this] {
    keel::for_each(part_, size_,
                   Magnitude{{intensity_[0], intensity_[1], intensity_[2]}, flux_gain_, scratch_});
    return scratch_;
  });
}

const float* Averages::heat() const {
  const double turn = 2 * std::numbers::pi * problem_.frequency * problem_.dt;
  const auto exponent = static_cast<float>(problem_.alpha_power);
  Heat heat{moments_[0], moments_[1],  0,           {},      static_cast<float>(turn), exponent, fields_.dt,
            fields_.c0,  fields_.rho0, fields_.tau, scratch_};
  // A harmonic beyond half the sampling rate would only count a lower one again.
  for (; heat.harmonics < std::ssize(harmonics_) && (heat.harmonics + 1) * turn < 3.14; ++heat.harmonics) {
    std::copy_n(harmonics_[heat.harmonics].begin(), 2, heat.parts[heat.harmonics]);
  }
  keel::for_each(part_, size_, heat);
  return scratch_;
}

void Averages::describe(Extras& extras) const { extras.unstaggering |= wants_intensity_; }

void Averages::reset() {
  for (float* sum : sums_) keel::fill(part_, sum, size_, 0.F);
}

void Averages::record(Index step, Schedule& schedule) const {
  if (!needs_pressure(step)) return;
  if (step >= first_step_) {
    const double share = std::min(1.0, window_ - static_cast<double>(problem_.steps - 1 - step)) / window_;
    const auto weight = static_cast<float>(share);
    for (size_t h = 0; h < harmonics_.size(); ++h) {
      const double angle = 2 * std::numbers::pi * static_cast<double>(h + 1) * problem_.frequency *
                           problem_.dt * static_cast<double>(step);
      const Complex turn{static_cast<float>(2 * share * std::cos(angle)),
                         static_cast<float>(-2 * share * std::sin(angle))};
      run_kernel(part_, "add harmonic", size_, {20, 4},
                 AddHarmonic{fields_.p, turn, harmonics_[h][0], harmonics_[h][1]});
    }
    for (int c = 0; c < problem_.grid.dimensions && wants_intensity_; ++c) {
      schedule.unstagger(c, fields_.u[c], scratch_, nullptr, false);
      run_kernel(part_, "add intensity", size_, {20, 5},
                 AddFlux{scratch_, fields_.p, previous_, weight, intensity_[c]});
    }
    if (wants_heat_)
      run_kernel(part_, "add moments", size_, {24, 7},
                 AddMoments{fields_.p, previous_, weight, moments_[0], moments_[1]});
  }
  if (previous_ != nullptr) run_kernel(part_, "keep pressure", size_, {8}, Scale{fields_.p, 1, previous_});
}

}  // namespace ultrasound
