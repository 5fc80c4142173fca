// FFTs of any length on the CPU. Adjacent complex numbers belong to different lines, so that one SIMD vector
// carries several lines through the same arithmetic.
#pragma once

#include <keel/fft/butterfly.hpp>
#include <keel/simd.hpp>

namespace keel::fft {

inline constexpr int kLargestCpuRadix = 16;

/// W / 2 complex numbers.
template <int W>
struct Complexes {
  using Floats = simd::Floats<W>;
  static constexpr int count = W / 2;
  Floats f;

  KEEL_INLINE static Complexes load(const Complex* from) { return {Floats::load(&from->re)}; }
  KEEL_INLINE void store(Complex* to) const { f.store(&to->re); }

  KEEL_INLINE friend Complexes operator+(Complexes a, Complexes b) { return {a.f + b.f}; }
  KEEL_INLINE friend Complexes operator-(Complexes a, Complexes b) { return {a.f - b.f}; }
  KEEL_INLINE friend Complexes operator*(Complexes a, float b) { return {a.f * b}; }
  KEEL_INLINE friend Complexes conjugate(Complexes a) { return {a.f * alternating(1)}; }
  KEEL_INLINE friend Complexes turned(Complexes a, float scale) {
    return {swap_pairs(a.f) * (alternating(-1) * scale)};
  }

 private:
  KEEL_INLINE static Floats alternating(float first) {
    Floats signs{};
    KEEL_UNROLL
    for (int lane = 0; lane < W; ++lane) signs.v[lane] = lane % 2 == 0 ? first : -first;
    return signs;
  }
};

/// Lines whose elements are `stride` apart, the first starting at `data`.
struct Lines {
  Complex* data;
  Index stride;

  KEEL_INLINE Complex* operator[](Index element) const { return data + element * stride; }
};

/// The room that `transform` needs for `lines` lines.
KEEL_INLINE Index work_size(const LinePlan& plan, int lines) {
  return Index{plan.radices.length()} * lines * (plan.radices.length() != plan.length ? 2 : 1);
}

namespace detail {

/// A stage other than the last. Each butterfly's outputs go to the places of its inputs.
template <int W, bool Inverse, int R>
void twiddled_stage(const LinePlan& plan, int stage, Lines in, Lines out, int lines) {
  const int span = plan.radices.span(stage);
  const int length = plan.radices.length();
  const TwiddlePair* twiddles = plan.twiddles + plan.radices.twiddle_offset(stage);
  const Index in_step = span * in.stride;
  const Index out_step = span * out.stride;
  for (int block = 0; block < length; block += span * R) {
    for (int m = 0; m < span; ++m) {
      for (int line = 0; line < lines; line += W / 2) {
        Complexes<W> v[R];
        const Complex* from = in[block + m] + line;
        KEEL_UNROLL
        for (int j = 0; j < R; ++j) v[j] = Complexes<W>::load(from + j * in_step);
        dft<Inverse>(v);
        if (m > 0) twiddle<Inverse>(v, twiddles, span, m);
        Complex* to = out[block + m] + line;
        KEEL_UNROLL
        for (int j = 0; j < R; ++j) v[j].store(to + j * out_step);
      }
    }
  }
}

/// The last stage, which also puts the frequencies in order.
template <int W, bool Inverse, int R>
void last_stage(const LinePlan& plan, int stage, Lines in, Lines out, int lines) {
  const int butterflies = plan.radices.length() / R;
  const Index out_step = butterflies * out.stride;
  int spans[kMaxStages];
  for (int s = 0; s < stage; ++s) spans[s] = plan.radices.span(s);
  int digits[kMaxStages] = {};
  int place = 0;
  for (int k = 0; k < butterflies; ++k) {
    for (int line = 0; line < lines; line += W / 2) {
      Complexes<W> v[R];
      const Complex* from = in[place] + line;
      KEEL_UNROLL
      for (int j = 0; j < R; ++j) v[j] = Complexes<W>::load(from + j * in.stride);
      dft<Inverse>(v);
      Complex* to = out[k] + line;
      KEEL_UNROLL
      for (int j = 0; j < R; ++j) v[j].store(to + j * out_step);
    }
    // Counts on with the digits reversed.
    for (int s = 0; s < stage; ++s) {
      place += spans[s];
      if (++digits[s] < plan.radices.radix[s]) break;
      place -= digits[s] * spans[s];
      digits[s] = 0;
    }
  }
}

template <int W, bool Inverse, int R = kLargestCpuRadix>
KEEL_INLINE void run_stage(const LinePlan& plan, int stage, Lines in, Lines out, int lines) {
  if (plan.radices.radix[stage] != R) {
    if constexpr (R > 1) run_stage<W, Inverse, R - 1>(plan, stage, in, out, lines);
  } else if (stage + 1 == plan.radices.count) {
    last_stage<W, Inverse, R>(plan, stage, in, out, lines);
  } else {
    twiddled_stage<W, Inverse, R>(plan, stage, in, out, lines);
  }
}

template <int W, bool Inverse>
void smooth_transform(const LinePlan& plan, Lines in, Lines out, int lines, Complex* work) {
  const int last = plan.radices.count - 1;
  for (int stage = 0; stage <= last; ++stage) {
    run_stage<W, Inverse>(plan, stage, stage == 0 ? in : Lines{work, lines},
                          stage == last ? out : Lines{work, lines}, lines);
  }
}

}  // namespace detail

/// out[n] = in[n] * factors[n], or its conjugate, along each line.
template <int W, bool Conjugate = false>
void scale_lines(Lines in, Lines out, int lines, const Complex* factors, int length) {
  for (int n = 0; n < length; ++n) {
    const Complex factor = factors[n];
    for (int line = 0; line < lines; line += W / 2) {
      times<Conjugate>(Complexes<W>::load(in[n] + line), factor).store(out[n] + line);
    }
  }
}

/// The unnormalised DFT of `lines` lines, a multiple of W / 2. `in` and `out` may be the same.
template <int W, bool Inverse>
void transform(const LinePlan& plan, Lines in, Lines out, int lines, Complex* work) {
  const int padded = plan.radices.length();
  if (padded == plan.length) return detail::smooth_transform<W, Inverse>(plan, in, out, lines, work);
  const Lines wide{work + Index{padded} * lines, lines};
  scale_lines<W, Inverse>(in, wide, lines, plan.chirp, plan.length);
  __builtin_memset(wide[plan.length], 0, sizeof(Complex) * (padded - plan.length) * lines);
  detail::smooth_transform<W, false>(plan, wide, wide, lines, work);
  scale_lines<W, Inverse>(wide, wide, lines, plan.response, padded);
  detail::smooth_transform<W, true>(plan, wide, wide, lines, work);
  scale_lines<W, Inverse>(wide, out, lines, plan.chirp, plan.length);
}

}  // namespace keel::fft
