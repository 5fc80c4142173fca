// What the passes of a step know about the problem. Like everything in this folder, NVRTC can read it.
//
// A field is stored as planes of rows. A 3D grid has Nz planes of Ny rows; a 2D grid has Ny planes of one
// row. So "axis" 0 runs along a row, axis 1 across the rows of a plane, and axis 2 across planes, which is
// the axis that devices divide. "Components" are the physical directions: the y component of a 2D problem is
// on axis 2.
#pragma once

#include <keel/fft/butterfly.hpp>

namespace ultrasound {

using keel::Index;
using keel::Interval;
using keel::fft::Complex;

enum Absorption { kLossless, kStokes, kNoDispersion, kPowerLaw };

/// The two ends of an axis, [0, low) and from `high` on, outside which its PML factor is exactly 1.
struct Layer {
  int low;
  int high;

  KEEL_INLINE constexpr bool contains(int i) const { return i < low || i >= high; }
  /// The number of the layer's points below i.
  KEEL_INLINE constexpr int below(int i) const { return keel::smaller(i, low) + keel::larger(0, i - high); }
};

/// Everything that shapes the code of a pass. The fused kernels are compiled with it as a constant.
/// Every member is an int, so that it can be written out as a list of numbers.
struct Model {
  int dimensions;
  /// Of the transforms, which in axisymmetry are twice as long as axis 2.
  int length[3];
  Layer layer[3];
  /// How often the largest theta = c_ref |k| dt / 2 must be halved to come below 1.
  int halvings;
  int nonlinear;
  int absorption;
  /// Which coefficients vary from point to point.
  int varying_speed;
  int varying_density;
  int varying_nonlinearity;
  int varying_absorption;
  /// Which sources and whole-grid statistics exist at all.
  int pressure_source;
  int velocity_source;
  int pressure_statistics;
  int velocity_statistics;
  int axisymmetric;

  KEEL_INLINE constexpr int pitch() const { return keel::fft::real_pitch(length[0]); }
  KEEL_INLINE constexpr int spectrum_pitch() const { return keel::fft::spectrum_pitch(length[0]); }
  KEEL_INLINE constexpr int axis_of(int component) const {
    return component == 1 && dimensions == 2 ? 2 : component;
  }
  /// How many fractional Laplacians the pressure needs.
  KEEL_INLINE constexpr int absorption_terms() const {
    return absorption == kPowerLaw ? 2 : absorption == kNoDispersion ? 1 : 0;
  }
};

/// Several threads may store at once, and one of them wins.
KEEL_INLINE void store_from_any_thread(int* flag, int value) {
#ifdef __CUDA_ARCH__
  *flag = value;
#else
  __atomic_store_n(flag, value, __ATOMIC_RELAXED);
#endif
}

/// A coefficient: a field, or one value if the model says that it does not vary.
struct Map {
  const float* values;
  float uniform;
};

/// What a source does to its target in this step: target = keep * target + gain * amplitude * field,
/// wherever `field` is not NaN.
struct Injection {
  const float* field;         ///< Null while the source is silent.
  const unsigned char* rows;  ///< Nonzero for the rows that hold a source point; null if all may.
  const float* amplitude;     ///< Null for 1.
  float gain;
  float keep;
};

/// Running extremes over the whole grid. Null if not wanted, or not yet.
struct Envelope {
  float* maximum;
  float* minimum;
};

/// A part's slab of every field, and the values that change from step to step.
struct Fields {
  float* u[3];
  /// The PML splits the density by direction. Where a direction's factor is 1 the split changes nothing, so
  /// a direction has storage of its own only within its layer, and `rho` holds the sum of the others.
  float* rho;
  float* rho_in_layer[3];
  /// Up to date only in the rows that `stored_rows` marks, or in all if that is null.
  float* p;
  const unsigned char* stored_rows;

  Map c0;
  Map rho0;
  Map mobility[3];   ///< dt / staggered density
  Map nonlinearity;  ///< BonA / (2 rho0)
  Map tau;
  float dispersion;  ///< -eta / (tau c0)
  const float* pml[3];
  const float* staggered_pml[3];
  float dt;
  /// 1, or -1/2 to go back half a step from an initial pressure.
  float velocity_steps;

  Injection velocity_source[3];
  Injection pressure_source;
  Envelope u_envelope[3];
  Envelope p_envelope;
  /// Set to 1 once a pressure is beyond `pressure_limit`, or NaN.
  int* unstable;
  float pressure_limit;

  /// The field that a `Load` or `Store` stage moves.
  float* operand;
  int first_plane;
};

/// A point of the slab, or the first of several along a row.
struct Point {
  Index at;  ///< Its place in a field.
  int row;   ///< Within the slab.
  int x;
  int y;  ///< Its row within the plane.
  int z;  ///< Its plane within the grid.
  /// By component: whether it lies in that layer, and if so its place in the array that holds only the layer.
  bool split[3];
  Index in_layer[3];

  KEEL_INLINE static Point of(const Model& m, int first_plane, int row, int x) {
    const auto plane = static_cast<int>(static_cast<unsigned>(row) / static_cast<unsigned>(m.length[1]));
    const int y = row - plane * m.length[1];
    const int z = first_plane + plane;
    const Index along_rows = Index{row} * m.layer[0].below(m.pitch()) + m.layer[0].below(x);
    const Index across_rows =
        Index{plane * m.layer[1].below(m.length[1]) + m.layer[1].below(y)} * m.pitch() + x;
    const Index across_planes =
        Index{(m.layer[2].below(z) - m.layer[2].below(first_plane)) * m.length[1] + y} * m.pitch() + x;
    const bool flat = m.dimensions == 2;
    return {Index{row} * m.pitch() + x,
            row,
            x,
            y,
            z,
            {m.layer[0].contains(x), flat ? m.layer[2].contains(z) : m.layer[1].contains(y),
             !flat && m.layer[2].contains(z)},
            {along_rows, flat ? across_planes : across_rows, across_planes}};
  }

  /// Moves along the row, without entering or leaving its layer.
  KEEL_INLINE void advance(int points) {
    at += points;
    x += points;
    KEEL_UNROLL
    for (Index& place : in_layer) place += points;
  }

  KEEL_INLINE int along(int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }
};

}  // namespace ultrasound
