// The passes that a schedule is made of, and the k-space operators that they apply.
#pragma once

#include "step/model.hpp"

namespace ultrasound {

/// A factor that depends on |k| alone, through theta = c_ref |k| dt / 2.
enum Radial { kFlat, kSinc, kCosine, kPower, kRadialKinds };

/// Spectrum `to` becomes spectrum `from` times scale * radial(theta) * factor[k along `axis`].
struct Term {
  int from;
  int to;
  const Complex* factor;  ///< Null for 1.
  int axis;
  int radial;
  float exponent;  ///< Of theta squared, for kPower.
  float scale;
};

/// Terms that read the same spectrum are adjacent and form a chain, which must run in order: only its last
/// term may overwrite that spectrum. Different chains are independent. All have the same radial kind, and
/// kCosine and kPower go without a `factor`.
struct Terms {
  int count;
  Term term[3];

  KEEL_INLINE bool starts_chain(int i) const { return i == 0 || term[i].from != term[i - 1].from; }
  KEEL_INLINE int chains() const {
    int found = 0;
    for (int i = 0; i < count; ++i) found += starts_chain(i) ? 1 : 0;
    return found;
  }
};

/// Within each plane: the `inverse` terms with an inverse transform along axis 1; an inverse transform along
/// the rows; a stage; and forward transforms along both axes. The stage's spectra start at `first_spectrum`.
/// The terms have no radial factor or scale, and a 2D problem has none.
struct PlanePass {
  Terms inverse;
  int stage;
  int first_spectrum;
};

/// A part's half spectra. A column is one (row, kx) position, through all planes.
struct Spectra {
  Complex* slab[3];
  Index slab_stride;
  /// Every plane of this part's own columns, from `first_column` on. With one part, these are the slabs.
  Complex* columns[3];
  Index column_stride;
  Index first_column;
  /// The planes that a column pass may take from the slab: this part's, or none.
  Interval planes;

  /// Theta squared along each axis.
  const float* theta2[3];
};

KEEL_INLINE float unless_zero(float test, float value, float zero) { return test == 0 ? zero : value; }

KEEL_INLINE float power(float base, float exponent) {
#ifdef __CUDA_ARCH__
  return __powf(base, exponent);
#else
  return __builtin_powf(base, exponent);
#endif
}

/// sin(theta) / theta and cos(theta), from theta squared: series at theta / 2^halvings, and then doublings.
template <class V>
struct SincAndCosine {
  V sinc;
  V cosine;

  KEEL_INLINE SincAndCosine(V theta2, int halvings) {
    const V q = halvings == 0 ? theta2 : theta2 * (1.F / static_cast<float>(1 << 2 * halvings));
    sinc = (((q * (1 / 362880.F) + -1 / 5040.F) * q + 1 / 120.F) * q + -1 / 6.F) * q + 1;
    cosine = ((((q * (-1 / 3628800.F) + 1 / 40320.F) * q + -1 / 720.F) * q + 1 / 24.F) * q + -0.5F) * q + 1;
    for (int i = 0; i < halvings; ++i) {
      sinc = sinc * cosine;
      cosine = cosine * cosine * 2 + -1;
    }
  }
};

/// `radial` is the term's own, passed apart so that callers can make it a constant outside their loops.
template <class V>
KEEL_INLINE V radial_factor(int radial, const Term& term, V theta2, int halvings) {
  if (radial == kSinc) return SincAndCosine<V>(theta2, halvings).sinc * term.scale;
  if (radial == kCosine) return SincAndCosine<V>(theta2, halvings).cosine * term.scale;
  // At k = 0, a power is 0 unless its exponent is 0.
  if (radial == kPower)
    return unless_zero(theta2, power(theta2, term.exponent), term.exponent == 0 ? 1 : 0) * term.scale;
  return theta2 * 0 + term.scale;
}

/// What is the same all along a column.
struct Column {
  float theta2;
  Complex factor;

  KEEL_INLINE Column(const Model& m, const Spectra& s, const Term& term, Index column) {
    const auto ky = static_cast<unsigned>(column) / static_cast<unsigned>(m.spectrum_pitch());
    const auto kx = static_cast<unsigned>(column) - ky * m.spectrum_pitch();
    theta2 = s.theta2[0][kx] + s.theta2[1][ky];
    factor = term.factor == nullptr || term.axis == 2 ? Complex{1, 0} : term.factor[term.axis == 0 ? kx : ky];
  }
};

}  // namespace ultrasound
