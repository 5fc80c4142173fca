// The pointwise physics, written once for every executor.
//
// A stage runs between an inverse and a forward transform. It is called on vectors `V` of adjacent points of
// a row, with the values that the inverse transforms gave in `in`, and leaves those to be transformed in
// `out`. Each stage does its loads before its stores, so that they are in flight together.
#pragma once

#include "step/model.hpp"

namespace ultrasound {

inline constexpr int kMaxStageInputs = 3;
inline constexpr int kMaxStageOutputs = 2;

/// A stage runs `copies` times over the grid. Copy c reads spectra from c on, and writes them from c on.
struct StageShape {
  int copies;
  int inputs;
  int outputs;
};

template <class V>
KEEL_INLINE V value_of(const Map& map, bool varying, const Point& point) {
  return varying ? V::load(map.values + point.at) : V::all(map.uniform);
}

template <class V>
KEEL_INLINE V pml_factor(const float* table, int axis, const Point& point) {
  return axis == 0 ? V::load_table(table + point.x) : V::all(table[point.along(axis)]);
}

template <class V>
class Injector {
 public:
  KEEL_INLINE Injector(bool exists, const Injection& source, const Point& point)
      : active_(exists && source.field != nullptr && (source.rows == nullptr || source.rows[point.row] != 0)),
        keep_(source.keep) {
    if (active_)
      value_ = V::load(source.field + point.at) *
               (source.gain * (source.amplitude != nullptr ? *source.amplitude : 1));
  }

  /// `target` stands for `copies` values, each of which receives the source.
  KEEL_INLINE V applied_to(V target, float copies = 1) const {
    return active_ ? unless_nan(target * keep_ + value_ * copies, target) : target;
  }

 private:
  bool active_;
  float keep_;
  V value_{};
};

template <class V>
class EnvelopeUpdate {
 public:
  KEEL_INLINE EnvelopeUpdate(bool exists, const Envelope& envelope, const Point& point)
      : maximum_(exists && envelope.maximum != nullptr ? envelope.maximum + point.at : nullptr),
        minimum_(exists && envelope.minimum != nullptr ? envelope.minimum + point.at : nullptr) {
    if (maximum_ != nullptr) high_ = V::load(maximum_);
    if (minimum_ != nullptr) low_ = V::load(minimum_);
  }

  /// Most points keep their extremes in most steps, and then cost no write.
  KEEL_INLINE void include(V value) const {
    if (maximum_ != nullptr && !all_at_most(value, high_)) greatest(high_, value).store(maximum_);
    if (minimum_ != nullptr && !all_at_most(low_, value)) least(low_, value).store(minimum_);
  }

 private:
  float* maximum_;
  float* minimum_;
  V high_{};
  V low_{};
};

/// The split density at a point.
template <class V>
struct Density {
  V rest;
  V split[3] = {};

  V sum;

  KEEL_INLINE Density(const Fields& f, const Point& point) : rest(V::load(f.rho + point.at)) {
    KEEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (point.split[c]) split[c] = V::load(f.rho_in_layer[c] + point.in_layer[c]);
    }
    add_up();
  }

  KEEL_INLINE void add_up() { sum = rest + (split[0] + split[1] + split[2]); }
};

/// The equation of state at a point, and what becomes of the pressure.
template <class V>
struct State {
  V c0{};
  V nonlinearity{};
  V tau{};
  bool stored = false;
  EnvelopeUpdate<V> envelope;

  KEEL_INLINE State(bool wanted, const Model& m, const Fields& f, const Point& point)
      : envelope(wanted && m.pressure_statistics != 0, f.p_envelope, point) {
    if (!wanted) return;
    c0 = value_of<V>(f.c0, m.varying_speed, point);
    if (m.nonlinear != 0) nonlinearity = value_of<V>(f.nonlinearity, m.varying_nonlinearity, point);
    if (m.absorption != kLossless) tau = value_of<V>(f.tau, m.varying_absorption, point);
    stored = f.stored_rows == nullptr || f.stored_rows[point.row] != 0;
  }

  KEEL_INLINE V finish(const Model& m, const Fields& f, const Point& point, V rho, V loss) const {
    V excess = m.nonlinear != 0 ? rho + nonlinearity * rho * rho : rho;
    if (m.absorption != kLossless) excess = excess + tau * loss;
    const V p = c0 * c0 * excess;
    if (stored) p.store(f.p + point.at);
    envelope.include(p);
    if (!all_at_most(greatest(p, p * -1), V::all(f.pressure_limit))) store_from_any_thread(f.unstable, 1);
    return p;
  }
};

template <class Visit>
KEEL_INLINE void each_state_stream(const Model& m, const Fields& f, Visit visit) {
  if (m.varying_speed != 0) visit(f.c0.values);
  if (m.varying_nonlinearity != 0) visit(f.nonlinearity.values);
  if (m.varying_absorption != 0) visit(f.tau.values);
  if (m.pressure_statistics != 0) visit(f.p_envelope.maximum);
  if (m.pressure_statistics != 0) visit(f.p_envelope.minimum);
}

KEEL_INLINE const float* dense_field(const Injection& source) {
  return source.rows == nullptr ? source.field : nullptr;
}

/// In: one component of the pressure gradient. Out: that component of the velocity.
struct VelocityStage {
  KEEL_INLINE static constexpr StageShape shape(const Model& m) { return {m.dimensions, 1, 1}; }

  /// Names the whole fields that the stage reads, so that they can be fetched ahead. Some may be null.
  template <class Visit>
  KEEL_INLINE static void each_stream(const Model& m, const Fields& f, int c, Visit visit) {
    visit(f.u[c]);
    if (m.varying_density != 0) visit(f.mobility[c].values);
    if (m.velocity_source != 0) visit(dense_field(f.velocity_source[c]));
    if (m.velocity_statistics != 0) visit(f.u_envelope[c].maximum);
    if (m.velocity_statistics != 0) visit(f.u_envelope[c].minimum);
  }

  template <class V>
  KEEL_INLINE static void apply(const Model& m, const Fields& f, int c, const Point& point, const V* in,
                                V* out) {
    const V former = V::load(f.u[c] + point.at);
    const V mobility = value_of<V>(f.mobility[c], m.varying_density, point);
    const V pml = pml_factor<V>(f.staggered_pml[c], m.axis_of(c), point);
    const Injector<V> source(m.velocity_source, f.velocity_source[c], point);
    const EnvelopeUpdate<V> envelope(m.velocity_statistics, f.u_envelope[c], point);
    out[0] = source.applied_to(pml * (pml * former - mobility * (in[0] * f.velocity_steps)));
    out[0].store(f.u[c] + point.at);
    envelope.include(out[0]);
  }
};

/// In: the derivative of each velocity component along itself.
/// Out: the operands of the absorption terms or, if there are none, the pressure.
struct DensityStage {
  KEEL_INLINE static constexpr StageShape shape(const Model& m) {
    return {1, m.dimensions, keel::larger(1, m.absorption_terms())};
  }

  template <class Visit>
  KEEL_INLINE static void each_stream(const Model& m, const Fields& f, int /*copy*/, Visit visit) {
    visit(f.rho);
    if (m.varying_density != 0) visit(f.rho0.values);
    if (m.pressure_source != 0) visit(dense_field(f.pressure_source));
    if (m.absorption_terms() == 0) each_state_stream(m, f, visit);
  }

  template <class V>
  KEEL_INLINE static void apply(const Model& m, const Fields& f, int /*copy*/, const Point& point,
                                const V* in, V* out) {
    const V rho0 = value_of<V>(f.rho0, m.varying_density, point);
    const State<V> state(m.absorption_terms() == 0, m, f, point);
    const Injector<V> source(m.pressure_source, f.pressure_source, point);
    Density<V> rho(f, point);

    const V gain = (m.nonlinear != 0 ? rho0 + rho.sum * 2 : rho0) * f.dt;
    V divergence{};
    V unsplit{};
    float unsplit_count = 0;
    KEEL_UNROLL
    for (int c = 0; c < 3; ++c) {
      if (c == 2 && m.dimensions == 2) continue;
      divergence = divergence + in[c];
      if (point.split[c]) {
        const V pml = pml_factor<V>(f.pml[c], m.axis_of(c), point);
        rho.split[c] = source.applied_to(pml * (pml * rho.split[c] - gain * in[c]));
        rho.split[c].store(f.rho_in_layer[c] + point.in_layer[c]);
      } else {
        unsplit = unsplit + in[c];
        unsplit_count += 1;
      }
    }
    rho.rest = source.applied_to(rho.rest - gain * unsplit, unsplit_count);
    rho.rest.store(f.rho + point.at);
    rho.add_up();

    out[0] = rho0 * divergence;
    if (m.absorption_terms() == 0) out[0] = state.finish(m, f, point, rho.sum, out[0]);
    if (m.absorption_terms() == 2) out[1] = rho.sum;
  }
};

/// In: the absorption terms. Out: the pressure.
struct PressureStage {
  KEEL_INLINE static constexpr StageShape shape(const Model& m) { return {1, m.absorption_terms(), 1}; }

  template <class Visit>
  KEEL_INLINE static void each_stream(const Model& m, const Fields& f, int /*copy*/, Visit visit) {
    visit(f.rho);
    each_state_stream(m, f, visit);
  }

  template <class V>
  KEEL_INLINE static void apply(const Model& m, const Fields& f, int /*copy*/, const Point& point,
                                const V* in, V* out) {
    const State<V> state(true, m, f, point);
    const Density<V> rho(f, point);
    const V loss = m.absorption_terms() == 2 ? in[0] + state.c0 * f.dispersion * in[1] : in[0];
    out[0] = state.finish(m, f, point, rho.sum, loss);
  }
};

/// Out: a stored field.
struct LoadStage {
  KEEL_INLINE static constexpr StageShape shape(const Model& /*m*/) { return {1, 0, 1}; }

  template <class Visit>
  KEEL_INLINE static void each_stream(const Model& /*m*/, const Fields& f, int /*copy*/, Visit visit) {
    visit(f.operand);
  }

  template <class V>
  KEEL_INLINE static void apply(const Model& /*m*/, const Fields& f, int /*copy*/, const Point& point,
                                const V* /*in*/, V* out) {
    out[0] = V::load(f.operand + point.at);
  }
};

/// In: a field to store, in the rows that `stored_rows` marks.
struct StoreStage {
  KEEL_INLINE static constexpr StageShape shape(const Model& /*m*/) { return {1, 1, 0}; }

  template <class Visit>
  KEEL_INLINE static void each_stream(const Model& /*m*/, const Fields& /*f*/, int /*copy*/,
                                      Visit /*visit*/) {}

  template <class V>
  KEEL_INLINE static void apply(const Model& /*m*/, const Fields& f, int /*copy*/, const Point& point,
                                const V* in, V* /*out*/) {
    if (f.stored_rows == nullptr || f.stored_rows[point.row] != 0) in[0].store(f.operand + point.at);
  }
};

enum StageKind { kVelocity, kDensity, kPressure, kLoad, kStore, kStageKinds };

#ifndef __CUDACC_RTC__
template <class Visit>
inline __attribute__((always_inline)) auto visit_stage(int kind, Visit visit) {
  switch (kind) {
    case kVelocity: return visit(VelocityStage{});
    case kDensity: return visit(DensityStage{});
    case kPressure: return visit(PressureStage{});
    case kLoad: return visit(LoadStage{});
    default: return visit(StoreStage{});
  }
}

inline StageShape shape_of(int kind, const Model& model) {
  return visit_stage(kind, [&](auto stage) { return stage.shape(model); });
}
#endif

}  // namespace ultrasound
