// Arithmetic at one core's full rate, with the widest vectors that it has.
#pragma once

#include <keel/simd.hpp>

namespace keel {
namespace burn {

/// Enough independent chains to hide the latency of two units, and few enough for 16 registers.
constexpr int kChains = 12;
constexpr int kRounds = 20000;

template <class Real, int Bytes>
KEEL_INLINE void chains() {
  using Vector __attribute__((vector_size(Bytes))) = Real;
  volatile Real opaque = 0.5;
  const Vector factor = Real{opaque} - Vector{};
  Vector values[kChains];
  for (Vector& value : values) value = Real{opaque} - Vector{};
  for (int round = 0; round < kRounds; ++round) {
    KEEL_UNROLL
    for (Vector& value : values) value = value * factor + factor;
  }
  Vector sum{};
  for (const Vector& value : values) sum += value;
  for (size_t lane = 0; lane < Bytes / sizeof(Real); ++lane) opaque = sum[lane];
}

template <int Bytes>
KEEL_INLINE void of_width(int bits) {
  bits == 64 ? chains<double, Bytes>() : chains<float, Bytes>();
}

#ifdef __x86_64__
__attribute__((target("avx512f"))) inline void with_avx512(int bits) { of_width<64>(bits); }
__attribute__((target("avx2,fma"))) inline void with_avx2(int bits) { of_width<32>(bits); }
#endif
inline void portably(int bits) { of_width<16>(bits); }

}  // namespace burn

struct Burner {
  void (*run)(int bits);
  int vector_bytes;

  double operations(int bits) const { return 2.0 * burn::kChains * burn::kRounds * vector_bytes * 8 / bits; }
};

inline Burner best_burner() {
#ifdef __x86_64__
  const simd::Isa best = simd::with_best_isa([]<simd::Isa Set>() { return Set; });
  if (best == simd::kAvx512) return {burn::with_avx512, 64};
  if (best == simd::kAvx2) return {burn::with_avx2, 32};
#endif
  return {burn::portably, 16};
}

}  // namespace keel
