// Small DFTs held in registers, for any back end. They work on `Complex`, or on any type with the same
// operations, such as a SIMD vector of complex numbers. NVRTC can read this file.
#pragma once

#include <keel/kernel.hpp>

namespace keel::fft {

struct alignas(8) Complex {
  float re;
  float im;
};

KEEL_INLINE Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
KEEL_INLINE Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
KEEL_INLINE Complex operator*(Complex a, float b) { return {a.re * b, a.im * b}; }
KEEL_INLINE Complex conjugate(Complex a) { return {a.re, -a.im}; }
/// `a` times i times `scale`.
KEEL_INLINE Complex turned(Complex a, float scale) { return {-scale * a.im, scale * a.re}; }

/// `a` times `w`, or times its conjugate.
template <bool Conjugate = false, class C>
KEEL_INLINE C times(C a, Complex w) {
  return Conjugate ? a * w.re - turned(a, w.im) : a * w.re + turned(a, w.im);
}

/// exp(-2 pi i j / N), at compile time.
template <int N>
struct Roots {
  Complex root[N];

  KEEL_INLINE constexpr Roots() : root{} {
    for (int j = 0; j < N; ++j) {
      const double angle = -6.283185307179586 * (2 * j > N ? j - N : j) / N;
      double sums[2] = {};
      double term = 1;
      for (int power = 0; power < 30; ++power) {
        sums[power % 2] += power % 4 < 2 ? term : -term;
        term *= angle / (power + 1);
      }
      root[j] = {static_cast<float>(sums[0]), static_cast<float>(sums[1])};
    }
  }
};

/// The first factor into which `dft` splits `n`: one coprime to the rest if possible, or 1 for a prime.
KEEL_INLINE constexpr int first_factor(int n) {
  int prime = 2;
  while (n % prime != 0 && prime < n) ++prime;
  int power = prime;
  while (n % (power * prime) == 0) power *= prime;
  if (power < n) return power;
  return prime >= n ? 1 : n > 4 && prime == 2 ? 4 : prime;
}

/// The unnormalised DFT of `v`, in place and in natural order.
template <bool Inverse, int N, class C>
KEEL_INLINE void dft(C (&v)[N]) {
  constexpr int A = first_factor(N);
  constexpr int B = N / A;
  constexpr float sign = Inverse ? -1 : 1;
  if constexpr (N == 2) {
    const C first = v[0];
    v[0] = first + v[1];
    v[1] = first - v[1];
  } else if constexpr (A == 1 && N > 2) {
    // An odd prime. Elements j and N - j meet the same cosines and opposite sines.
    constexpr Roots<N> roots;
    constexpr int half = N / 2;
    const C first = v[0];
    C sums[half];
    C differences[half];
    KEEL_UNROLL
    for (int j = 0; j < half; ++j) {
      sums[j] = v[j + 1] + v[N - 1 - j];
      differences[j] = v[j + 1] - v[N - 1 - j];
      v[0] = v[0] + sums[j];
    }
    KEEL_UNROLL
    for (int k = 1; k <= half; ++k) {
      C even = first + sums[0] * roots.root[k].re;
      C odd = differences[0] * roots.root[k].im;
      KEEL_UNROLL
      for (int j = 1; j < half; ++j) {
        even = even + sums[j] * roots.root[(j + 1) * k % N].re;
        odd = odd + differences[j] * roots.root[(j + 1) * k % N].im;
      }
      v[k] = even + turned(odd, sign);
      v[N - k] = even - turned(odd, sign);
    }
  } else if constexpr (A > 1) {
    // Coprime factors need no twiddles (Good and Thomas); others do (Cooley and Tukey).
    constexpr bool coprime = A % B != 0 && B % A != 0;
    constexpr Roots<N> roots;
    C grid[A][B];
    KEEL_UNROLL
    for (int b = 0; b < B; ++b) {
      C column[A];
      KEEL_UNROLL
      for (int a = 0; a < A; ++a) column[a] = v[(a * B + (coprime ? b * A : b)) % N];
      dft<Inverse>(column);
      KEEL_UNROLL
      for (int a = 0; a < A; ++a) {
        grid[a][b] = coprime || a * b == 0 ? column[a]
                     : 4 * a * b == N      ? turned(column[a], -sign)
                                           : times<Inverse>(column[a], roots.root[a * b]);
      }
    }
    KEEL_UNROLL
    for (int a = 0; a < A; ++a) dft<Inverse>(grid[a]);
    KEEL_UNROLL
    for (int k = 0; k < N; ++k) v[k] = grid[k % A][coprime ? k % B : k / A];
  }
}

/// Complex numbers in a row of a half spectrum, and floats in a real row. Rows are padded to whole vectors.
KEEL_INLINE constexpr int spectrum_pitch(int length) { return round_up(length / 2 + 1, 4); }
KEEL_INLINE constexpr int real_pitch(int length) { return round_up(length, 8); }

inline constexpr int kMaxStages = 10;
inline constexpr int kLargestCpuRadix = 16;

/// A length as a product of radices, one for each stage of a decimation-in-frequency FFT.
/// Stage s combines elements `span(s)` apart.
struct Radices {
  int count;
  int radix[kMaxStages];

  KEEL_INLINE constexpr int span(int stage) const {
    int product = 1;
    for (int s = stage + 1; s < count; ++s) product *= radix[s];
    return product;
  }
  KEEL_INLINE constexpr int length() const { return span(-1); }

  /// The `TwiddlePair` at which a stage's twiddles start. The last stage has none, so its offset is the size
  /// of the table.
  KEEL_INLINE constexpr int twiddle_offset(int stage) const {
    int offset = 0;
    for (int s = 0; s < stage; ++s) offset += divide_up(radix[s], 2) * span(s);
    return offset;
  }
};

/// Twiddles come in pairs, so that a GPU thread loads two at once, next to those of its neighbours.
struct alignas(16) TwiddlePair {
  Complex w[2];
};

/// The tables for transforms of one length. The last two are null if that is the length of `radices`; see
/// `Chirp`.
struct LinePlan {
  int length;
  Radices radices;
  const TwiddlePair* twiddles;
  const Complex* chirp;
  const Complex* response;
};

/// Multiplies v[j] by the twiddle of output j of butterfly `m` in a stage of span `span`.
template <bool Inverse, int R, class C>
KEEL_INLINE void twiddle(C (&v)[R], const TwiddlePair* stage, int span, int m) {
  KEEL_UNROLL
  for (int j = 0; j < R; j += 2) {
    const TwiddlePair pair = stage[j / 2 * span + m];
    if (j > 0) v[j] = times<Inverse>(v[j], pair.w[0]);
    if (j + 1 < R) v[j + 1] = times<Inverse>(v[j + 1], pair.w[1]);
  }
}

}  // namespace keel::fft
