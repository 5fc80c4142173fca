// FFTs of any length on the CPU. Adjacent complex numbers belong to different lines, so that one SIMD vector
// carries several lines through the same arithmetic.
#pragma once

#include <keel/fft/butterfly.hpp>
#include <keel/simd.hpp>

namespace keel::fft {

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
  return Index{plan.radices.length()} * (8 + (plan.radices.length() != plan.length ? lines : 0));
}

/// What a thread brings to its transforms.
struct Work {
  /// See `work_size`.
  Complex* memory;
  /// Transforms drain it as they go, so that memory is busy while they compute.
  simd::PrefetchQueue& ahead;

  KEEL_INLINE Work after(Index elements) const { return {memory + elements, ahead}; }
};

namespace detail {

/// W complex numbers with their parts in separate vectors, so that butterflies need no shuffles.
template <int W>
struct Split {
  simd::Floats<W> re;
  simd::Floats<W> im;

  KEEL_INLINE friend Split operator+(Split a, Split b) { return {a.re + b.re, a.im + b.im}; }
  KEEL_INLINE friend Split operator-(Split a, Split b) { return {a.re - b.re, a.im - b.im}; }
  KEEL_INLINE friend Split operator*(Split a, float b) { return {a.re * b, a.im * b}; }
  KEEL_INLINE friend Split turned(Split a, float scale) { return {{-(a.im * scale).v}, a.re * scale}; }
};

/// The first stage of a transform reads complex numbers as they are stored, and the last writes them so.
/// Between stages they are split.
struct Stage {
  const Radices& radices;
  int index;
  int length;
  int span;
  const TwiddlePair* twiddles;
  Lines in;
  Lines out;
  /// From the first half of a vector of lines to the second, in the caller's arrays.
  Index second;
  simd::PrefetchQueue& ahead;
};

/// With a variable step, walking one pointer, which the compiler may not take apart, leaves the registers to
/// the arithmetic.
template <bool Variable, class T, class Visit>
KEEL_INLINE void walk(T* at, Index step, int count, Visit visit) {
  KEEL_UNROLL
  for (int j = 0; j < count; ++j, at += step) {
    if (Variable) asm("" : "+r"(at));
    visit(j, at);
  }
}

/// One butterfly of W lines, whose second half lies `second` further on.
template <int W, bool Inverse, int R, bool First, bool Last>
KEEL_INLINE void butterfly(const Complex* from, Index from_step, Complex* to, Index to_step, Index second,
                           const TwiddlePair* pair, Index span) {
  using Floats = simd::Floats<W>;
  Split<W> v[R];
  walk<!Last>(from, from_step, R, [&](int j, const Complex* at) KEEL_LAMBDA {
    v[j] = {Floats::load(&at->re), Floats::load(&at[First ? second : W / 2].re)};
    if (First) unzip(v[j].re, v[j].im);
  });
  dft<Inverse>(v);
  walk<true>(to, to_step, R, [&](int j, Complex* at) KEEL_LAMBDA {
    if (!Last && j > 0) {
      if (j % 2 == 0) pair += span;
      asm volatile("" : "+r"(pair));
      v[j] = times<Inverse>(v[j], pair->w[j % 2]);
    }
    if (Last) simd::zip<1>(v[j].re, v[j].im);
    v[j].re.store(&at->re);
    v[j].im.store(&at[Last ? second : W / 2].re);
  });
}

/// A stage other than the last. Each butterfly's outputs go to the places of its inputs.
template <int W, bool Inverse, int R, bool First>
static void twiddled_stage(const Stage stage) {
  const Index span = stage.span;
  for (Index block = 0; block < stage.length; block += span * R) {
    const Complex* from = stage.in[block];
    Complex* to = stage.out[block];
    for (Index m = 0; m < span; ++m, from += stage.in.stride, to += W) {
      // A small butterfly is too short to hide more than four fetches.
      stage.ahead.template issue<(R <= 8 ? 1 : divide_up(R * W, 32))>();
      butterfly<W, Inverse, R, First, false>(from, span * stage.in.stride, to, span * W, stage.second,
                                             stage.twiddles + m, span);
    }
  }
}

/// The last stage, which also puts the frequencies in order.
template <int W, bool Inverse, int R>
static void last_stage(const Stage stage) {
  const int count = stage.length / R;
  const int* const radix = stage.radices.radix;
  int spans[kMaxStages] = {};
  int digits[kMaxStages] = {};
  for (int s = stage.index - 1, span = R; s >= 0; span *= radix[s--]) spans[s] = span;
  // Frequencies count with the digits reversed: the first stage's digit runs fastest.
  const Index run_step = spans[0] * stage.in.stride;
  for (int k = 0, place = 0; k < count; k += radix[0]) {
    const Complex* from = stage.in[place];
    Complex* to = stage.out[k];
    for (int left = radix[0]; left > 0; --left, from += run_step, to += stage.out.stride) {
      stage.ahead.template issue<divide_up(R * W, 64)>();
      butterfly<W, Inverse, R, false, true>(from, W, to, count * stage.out.stride, stage.second, nullptr, 0);
    }
    for (int s = 1; s < stage.index; ++s) {
      place += spans[s];
      if (++digits[s] < radix[s]) break;
      place -= digits[s] * spans[s];
      digits[s] = 0;
    }
  }
}

template <int W, bool Inverse, int R = kLargestCpuRadix>
KEEL_INLINE void run_stage(const Stage& stage) {
  if (stage.radices.radix[stage.index] != R) {
    if constexpr (R > 1) run_stage<W, Inverse, R - 1>(stage);
  } else if (stage.index + 1 == stage.radices.count) {
    last_stage<W, Inverse, R>(stage);
  } else if (stage.index == 0) {
    twiddled_stage<W, Inverse, R, true>(stage);
  } else {
    twiddled_stage<W, Inverse, R, false>(stage);
  }
}

/// A vector of lines goes through all the stages before the next, in the same few kilobytes.
template <int W, bool Inverse>
static void smooth_transform(const Radices& radices, const TwiddlePair* table, int length, Lines in,
                             Lines out, int lines, const Work& work) {
  const Lines between{work.memory, W};
  for (int line = 0; line < lines; line += W) {
    // Lines come in whole half-vectors. If the last vector has only one, it takes that one twice.
    const Index second = line + W / 2 < lines ? W / 2 : 0;
    const TwiddlePair* twiddles = table;
    for (int s = 0, span = length; s < radices.count; ++s) {
      span /= radices.radix[s];
      run_stage<W, Inverse>(
          {radices, s, length, span, twiddles, s == 0 ? Lines{in.data + line, in.stride} : between,
           s + 1 == radices.count ? Lines{out.data + line, out.stride} : between, second, work.ahead});
      twiddles += Index{divide_up(radices.radix[s], 2)} * span;
    }
  }
}

}  // namespace detail

/// out[n] = in[n] * factors[n], or its conjugate, along each line.
template <int W, bool Conjugate = false>
static void scale_lines(Lines in, Lines out, int lines, const Complex* factors, int length) {
  for (int n = 0; n < length; ++n) {
    const Complex factor = factors[n];
    for (int line = 0; line < lines; line += W / 2) {
      times<Conjugate>(Complexes<W>::load(in[n] + line), factor).store(out[n] + line);
    }
  }
}

/// The unnormalised DFT of `lines` lines, a multiple of W / 2. `in` and `out` may be the same.
template <int W, bool Inverse>
static void transform(const LinePlan& plan, Lines in, Lines out, int lines, const Work& work) {
  if (plan.chirp == nullptr)
    return detail::smooth_transform<W, Inverse>(plan.radices, plan.twiddles, plan.length, in, out, lines,
                                                work);
  const int padded = plan.radices.length();
  const Lines wide{work.memory + Index{padded} * W, lines};
  scale_lines<W, Inverse>(in, wide, lines, plan.chirp, plan.length);
  __builtin_memset(wide[plan.length], 0, sizeof(Complex) * (padded - plan.length) * lines);
  detail::smooth_transform<W, false>(plan.radices, plan.twiddles, padded, wide, wide, lines, work);
  scale_lines<W, Inverse>(wide, wide, lines, plan.response, padded);
  detail::smooth_transform<W, true>(plan.radices, plan.twiddles, padded, wide, wide, lines, work);
  scale_lines<W, Inverse>(wide, out, lines, plan.chirp, plan.length);
}

}  // namespace keel::fft
