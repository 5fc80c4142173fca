// Four adjacent floats: the vector type on which a GPU thread runs a stage.
#pragma once

#include <keel/kernel.hpp>

namespace ultrasound {

struct alignas(16) Quad {
  float v[4];

  template <class Lane>
  KEEL_INLINE static Quad of(Lane lane) {
    return {{lane(0), lane(1), lane(2), lane(3)}};
  }

  KEEL_INLINE static Quad all(float value) { return {{value, value, value, value}}; }
  KEEL_INLINE static Quad load_table(const float* from) { return *reinterpret_cast<const Quad*>(from); }

  // A field is touched once in a pass, so it is first to leave the cache, and the spectra stay.
#ifdef __CUDA_ARCH__
  KEEL_INLINE static Quad load(const float* from) {
    const float4 value = __ldcs(reinterpret_cast<const float4*>(from));
    return {{value.x, value.y, value.z, value.w}};
  }
  KEEL_INLINE void store(float* to) const {
    __stcs(reinterpret_cast<float4*>(to), float4{v[0], v[1], v[2], v[3]});
  }
#else
  KEEL_INLINE static Quad load(const float* from) { return load_table(from); }
  KEEL_INLINE void store(float* to) const { *reinterpret_cast<Quad*>(to) = *this; }
#endif
};

KEEL_INLINE Quad operator+(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.v[i] + b.v[i]; });
}
KEEL_INLINE Quad operator-(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.v[i] - b.v[i]; });
}
KEEL_INLINE Quad operator*(Quad a, Quad b) {
  return Quad::of([&](int i) { return a.v[i] * b.v[i]; });
}
KEEL_INLINE Quad operator*(Quad a, float b) { return a * Quad::all(b); }
KEEL_INLINE Quad greatest(Quad a, Quad b) {
  return Quad::of([&](int i) { return keel::larger(a.v[i], b.v[i]); });
}
KEEL_INLINE Quad least(Quad a, Quad b) {
  return Quad::of([&](int i) { return keel::smaller(a.v[i], b.v[i]); });
}

KEEL_INLINE Quad unless_nan(Quad value, Quad otherwise) {
  // NOLINTNEXTLINE(misc-redundant-expression)
  return Quad::of([&](int i) { return value.v[i] == value.v[i] ? value.v[i] : otherwise.v[i]; });
}

KEEL_INLINE bool all_at_most(Quad a, Quad b) {
  return a.v[0] <= b.v[0] && a.v[1] <= b.v[1] && a.v[2] <= b.v[2] && a.v[3] <= b.v[3];
}

}  // namespace ultrasound
