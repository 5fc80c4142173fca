// Real FFTs along contiguous rows on the CPU, W rows at a time. Two real rows travel as the real and the
// imaginary part of one complex line.
#pragma once

#include <keel/fft/cpu_lines.hpp>

namespace keel::fft {

KEEL_INLINE Index row_work_size(const LinePlan& plan) {
  return Index{real_pitch(plan.length)} * 4 + work_size(plan, 4);
}

/// From the half spectra of `rows` rows (at most W) to W real rows, padded with zeros. Unnormalised.
template <int W>
void inverse_rows(const LinePlan& plan, Lines spectra, int rows, float* reals, Complex* work) {
  using C = Complexes<W>;
  constexpr int pairs = W / 2;
  const int n = plan.length;
  const Index length = real_pitch(n);
  const Lines lines{work, pairs};
  for (int k = 0; k <= n / 2; k += pairs) {
    simd::Floats<W> sums[pairs];
    simd::Floats<W> mirrored[pairs];
    KEEL_UNROLL
    for (int pair = 0; pair < pairs; ++pair) {
      const C a = 2 * pair < rows ? C::load(spectra[2 * pair] + k) : C{};
      const C b = 2 * pair + 1 < rows ? C::load(spectra[2 * pair + 1] + k) : C{};
      sums[pair] = (a + turned(b, 1)).f;
      mirrored[pair] = conjugate(a - turned(b, 1)).f;
    }
    transpose(sums);
    transpose(mirrored);
    KEEL_UNROLL
    for (int j = 0; j < pairs; ++j) {
      if (2 * (k + j) <= n) C{sums[j]}.store(lines[k + j]);
      if (2 * (k + j) < n && k + j > 0) C{mirrored[j]}.store(lines[n - k - j]);
    }
  }
  transform<W, true>(plan, lines, lines, pairs, lines[length]);
  for (Index x = n; x < length; ++x) C{}.store(lines[x]);
  for (Index x = 0; x < length; x += W) {
    simd::Floats<W> square[W];
    KEEL_UNROLL
    for (int j = 0; j < W; ++j) square[j] = C::load(lines[x + j]).f;
    transpose(square);
    KEEL_UNROLL
    for (int row = 0; row < W; ++row) square[row].store(reals + row * length + x);
  }
}

/// From W real rows, all of them finite, to the half spectra of the first `rows`, padded with zeros.
template <int W>
void forward_rows(const LinePlan& plan, const float* reals, int rows, Lines spectra, Complex* work) {
  using C = Complexes<W>;
  constexpr int pairs = W / 2;
  const int n = plan.length;
  const Index pitch = spectrum_pitch(n);
  const Index length = real_pitch(n);
  const Lines lines{work, pairs};
  for (Index x = 0; x < length; x += W) {
    simd::Floats<W> square[W];
    KEEL_UNROLL
    for (int row = 0; row < W; ++row) square[row] = simd::Floats<W>::load(reals + row * length + x);
    transpose(square);
    KEEL_UNROLL
    for (int j = 0; j < W; ++j) C{square[j]}.store(lines[x + j]);
  }
  transform<W, false>(plan, lines, lines, pairs, lines[length]);
  for (int k = 0; k < pitch; k += pairs) {
    simd::Floats<W> first[pairs];
    simd::Floats<W> second[pairs];
    KEEL_UNROLL
    for (int j = 0; j < pairs; ++j) {
      const bool inside = 2 * (k + j) <= n;
      const C z = inside ? C::load(lines[k + j]) : C{};
      const C mirror = inside ? conjugate(C::load(lines[k + j > 0 ? n - k - j : 0])) : C{};
      first[j] = ((z + mirror) * 0.5F).f;
      second[j] = turned(z - mirror, -0.5F).f;
    }
    transpose(first);
    transpose(second);
    KEEL_UNROLL
    for (int pair = 0; pair < pairs; ++pair) {
      if (2 * pair < rows) C{first[pair]}.store(spectra[2 * pair] + k);
      if (2 * pair + 1 < rows) C{second[pair]}.store(spectra[2 * pair + 1] + k);
    }
  }
}

}  // namespace keel::fft
