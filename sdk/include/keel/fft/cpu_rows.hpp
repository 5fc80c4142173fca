// Real FFTs along contiguous rows on the CPU, 2 W rows at a time. Two real rows travel as the real and the
// imaginary part of one complex line.
#pragma once

#include <keel/fft/cpu_lines.hpp>

namespace keel::fft {

KEEL_INLINE Index row_work_size(const LinePlan& plan) {
  return Index{real_pitch(plan.length)} * 8 + work_size(plan, 8);
}

namespace detail {

/// From the half spectra of W rows, of which `rows` exist, to the spectra of W / 2 lines.
template <int W>
KEEL_INLINE void join_rows(int n, Lines spectra, int rows, Lines lines) {
  using C = Complexes<W>;
  constexpr int pairs = W / 2;
  for (int k = 0; k <= n / 2; k += pairs) {
    simd::Floats<W> sums[pairs];
    simd::Floats<W> mirrored[pairs];
    KEEL_UNROLL
    for (Index pair = 0; pair < pairs; ++pair) {
      const C a = 2 * pair < rows ? C::load(spectra[2 * pair] + k) : C{};
      const C b = 2 * pair + 1 < rows ? C::load(spectra[2 * pair + 1] + k) : C{};
      sums[pair] = (a + turned(b, 1)).f;
      mirrored[pair] = conjugate(a - turned(b, 1)).f;
    }
    transpose(sums);
    transpose(mirrored);
    const bool all = k > 0 && 2 * (k + pairs) <= n;
    KEEL_UNROLL
    for (Index j = 0; j < pairs; ++j) {
      if (all || 2 * (k + j) <= n) C{sums[j]}.store(lines[k] + j * W);
      if (all || (2 * (k + j) < n && k + j > 0)) C{mirrored[j]}.store(lines[n - k] - j * W);
    }
  }
}

/// The reverse, which also pads the half spectra with zeros.
template <int W>
KEEL_INLINE void part_rows(int n, Lines lines, int rows, Lines spectra) {
  using C = Complexes<W>;
  constexpr int pairs = W / 2;
  for (int k = 0; k < spectrum_pitch(n); k += pairs) {
    simd::Floats<W> first[pairs];
    simd::Floats<W> second[pairs];
    const bool all = k > 0 && 2 * (k + pairs) <= n;
    KEEL_UNROLL
    for (Index j = 0; j < pairs; ++j) {
      const bool inside = all || 2 * (k + j) <= n;
      const C z = inside ? C::load(lines[k] + j * W) * 0.5F : C{};
      const C mirror = inside ? C::load(all || k + j > 0 ? lines[n - k] - j * W : lines[0]) * 0.5F : C{};
      first[j] = (z + conjugate(mirror)).f;
      second[j] = turned(z - conjugate(mirror), -1).f;
    }
    transpose(first);
    transpose(second);
    KEEL_UNROLL
    for (Index pair = 0; pair < pairs; ++pair) {
      if (2 * pair < rows) C{first[pair]}.store(spectra[2 * pair] + k);
      if (2 * pair + 1 < rows) C{second[pair]}.store(spectra[2 * pair + 1] + k);
    }
  }
}

/// Transposes `length` / W squares of W by W floats. The vectors of a square are `*_step` floats apart,
/// and the squares `*_advance`.
template <int W>
KEEL_INLINE void transpose_squares(Index length, const float* from, Index from_step, Index from_advance,
                                   float* to, Index to_step, Index to_advance) {
  for (Index x = 0; x < length; x += W, from += from_advance, to += to_advance) {
    simd::Floats<W> square[W];
    KEEL_UNROLL
    for (int j = 0; j < W; ++j) square[j] = simd::Floats<W>::load(from + j * from_step);
    transpose(square);
    KEEL_UNROLL
    for (int j = 0; j < W; ++j) square[j].store(to + j * to_step);
  }
}

}  // namespace detail

/// From the half spectra of `rows` rows (at most 2 W) to real rows, padded with zeros. Unnormalised.
template <int W>
static void inverse_rows(const LinePlan& plan, Lines spectra, int rows, float* reals, const Work& work) {
  const Index length = real_pitch(plan.length);
  const Lines lines{work.memory, W};
  for (int row = 0; row < rows; row += W) {
    const Lines half{lines.data + row / 2, W};
    if (row + W <= rows) {
      detail::join_rows<W>(plan.length, {spectra[row], spectra.stride}, W, half);
    } else {
      detail::join_rows<W>(plan.length, {spectra[row], spectra.stride}, rows - row, half);
    }
  }
  transform<W, true>(plan, lines, lines, round_up(rows, W) / 2, work.after(length * W));
  __builtin_memset(lines[plan.length], 0, sizeof(Complex) * (length - plan.length) * W);
  for (int row = 0; row < rows; row += W)
    detail::transpose_squares<W>(length, &lines.data->re + row, Index{2} * W, Index{2} * W * W,
                                 reals + row * length, length, W);
}

/// From `rows` real rows (at most 2 W) to their half spectra. `reals` has room for 2 W, and is overwritten.
template <int W>
static void forward_rows(const LinePlan& plan, float* reals, int rows, Lines spectra, const Work& work) {
  const Index length = real_pitch(plan.length);
  const Lines lines{work.memory, W};
  __builtin_memset(reals + rows * length, 0, sizeof(float) * (round_up(rows, W) - rows) * length);
  for (int row = 0; row < rows; row += W)
    detail::transpose_squares<W>(length, reals + row * length, length, W, &lines.data->re + row, 2 * W,
                                 2 * W * W);
  transform<W, false>(plan, lines, lines, round_up(rows, W) / 2, work.after(length * W));
  for (int row = 0; row < rows; row += W) {
    const Lines half{lines.data + row / 2, W};
    if (row + W <= rows) {
      detail::part_rows<W>(plan.length, half, W, {spectra[row], spectra.stride});
    } else {
      detail::part_rows<W>(plan.length, half, rows - row, {spectra[row], spectra.stride});
    }
  }
}

}  // namespace keel::fft
