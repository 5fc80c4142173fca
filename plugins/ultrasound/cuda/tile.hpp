// FFTs of a tile of lines in shared memory, specialised for one length.
//
// Every stage works in place, so one barrier separates two stages. Decimation in frequency leaves a spectrum
// with its digits reversed, and decimation in time takes it so. Adjacent threads take the same butterfly of
// adjacent lines: they share their twiddles, and with odd strides they meet no bank conflict at any length.
#pragma once

#include "cuda/block.hpp"

namespace ultrasound::fused {

using keel::fft::LinePlan;
using keel::fft::Radices;

/// Every member is an int, as in `Model`.
struct TileShape {
  int length;
  /// At least two. If their product is not `length`, transforms go by Bluestein's method.
  Radices radices;
  /// A power of two.
  int lines;

  KEEL_INLINE constexpr bool direct() const { return radices.length() == length; }

  /// The distance in shared memory between elements whose digit `stage` differs by one.
  KEEL_INLINE constexpr int stride(int stage) const {
    int distance = 1;
    for (int s = radices.count - 1; s > stage; --s) distance = distance * radices.radix[s] | 1;
    return distance;
  }

  /// Sixteen threads reach shared memory at once. Fewer lines than that leave room for several butterflies.
  KEEL_INLINE constexpr int line_stride() const {
    const int gap = keel::divide_up(16, lines);
    return keel::round_up(stride(0) * radices.radix[0] - gap, 2 * gap) + gap;
  }
};

/// An element of a line. Its index comes in two parts: one that varies with the thread, and a constant that
/// the compiler can fold into an instruction.
struct Element {
  unsigned line;
  unsigned base;
  int offset;
  /// Where the tile keeps it.
  Complex* place;

  KEEL_INLINE int index() const { return static_cast<int>(base) + offset; }

  /// Its entry in an array whose entries are `stride` apart.
  template <class T, class Stride = int>
  KEEL_INLINE T* in(T* array, Stride stride = 1) const {
    return settled(array + keel::Index{base} * stride) + keel::Index{offset} * stride;
  }
};

/// `Shape::get()` is the `TileShape`. The tile holds `Sets` sets of its lines.
/// Transforms read through `load(element)` and write through `store(element, value)`.
template <class Shape, int Threads, int Sets = 1, class Used = Every>
struct Tile {
  static constexpr int kLast = Shape::get().radices.count - 1;
  static constexpr int kLength = Shape::get().length;
  static constexpr unsigned kLines = Shape::get().lines;
  static constexpr int kLineStride = Shape::get().line_stride();
  static constexpr bool kDirect = Shape::get().direct();

  Complex* memory;
  const LinePlan& plan;
  /// Whether a line of a set is there at all.
  Used used{};

  /// Where a line keeps point n.
  template <int Stage = 0>
  KEEL_INLINE static unsigned point_place(unsigned n) {
    constexpr unsigned span = Shape::get().radices.span(Stage);
    constexpr unsigned stride = Shape::get().stride(Stage);
    if constexpr (Stage == kLast) {
      return n;
    } else {
      return n / span * stride + point_place<Stage + 1>(n % span);
    }
  }

  /// Where `forward_in_place` leaves frequency k, and where `inverse_in_place` expects it.
  KEEL_INLINE static unsigned frequency_place(unsigned k) {
    return kDirect ? reversed_place(k) : point_place(k);
  }

  KEEL_INLINE Complex& at(unsigned line, unsigned place) const { return memory[line * kLineStride + place]; }

  /// From points to frequencies, or with `Inverse` the other way. There is no barrier at the end.
  template <bool Inverse, class Load, class Store>
  KEEL_INLINE void transform(Load load, Store store) const {
    if constexpr (kDirect) {
      descend<Inverse, 0>(load);
      stage<kLast>(
          loader(), [](auto& v, Element) { keel::fft::dft<Inverse>(v); }, store);
    } else {
      using keel::fft::times;
      convolve(
          [&](Element n) {
            return n.index() < kLength ? times<Inverse>(load(n), *n.in(plan.chirp)) : Complex{};
          },
          [&](Element k, Complex value) { return times<Inverse>(value, *k.in(plan.response)); },
          [&](Element k, Complex value) {
            if (k.index() < kLength) store(k, times<Inverse>(value, *k.in(plan.chirp)));
          });
    }
  }

  /// A forward transform, `multiply(element, value)`, and an inverse transform.
  template <class Load, class Multiply, class Store>
  KEEL_INLINE void filter(Load load, Multiply multiply, Store store) const {
    if constexpr (kDirect) {
      convolve(load, multiply, store);
    } else {
      transform<false>(load, [&](Element k, Complex value) { *k.place = multiply(k, value); });
      barrier();
      transform<true>(loader(), store);
    }
  }

  KEEL_INLINE void forward_in_place() const { transform<false>(loader(), storer()); }

  KEEL_INLINE void inverse_in_place() const {
    if constexpr (kDirect) {
      stage<kLast>(
          loader(), [](auto& v, Element) { keel::fft::dft<true>(v); }, storer());
      ascend<kLast - 1>(storer());
    } else {
      transform<true>(loader(), storer());
    }
  }

 private:
  template <int Stage = 0>
  KEEL_INLINE static unsigned reversed_place(unsigned k) {
    constexpr unsigned radix = Shape::get().radices.radix[Stage];
    constexpr unsigned stride = Shape::get().stride(Stage);
    if constexpr (Stage == kLast) {
      return k;
    } else {
      return k % radix * stride + reversed_place<Stage + 1>(k / radix);
    }
  }

  KEEL_INLINE static auto loader() {
    return [](Element element) { return *element.place; };
  }

  KEEL_INLINE static auto storer() {
    return [](Element element, Complex value) { *element.place = value; };
  }

  /// Runs `work(v, first)` on every butterfly of a stage, where `first` is its element 0. An element's index
  /// is a point in the first stage and a frequency in the last.
  template <int Stage, class Load, class Work, class Store>
  KEEL_INLINE void stage(Load load, Work work, Store store) const {
    constexpr int radix = Shape::get().radices.radix[Stage];
    constexpr unsigned span = Shape::get().radices.span(Stage);
    constexpr int stride = Shape::get().stride(Stage);
    constexpr int butterflies = Shape::get().radices.length() / radix;
    struct Butterfly {
      Complex v[radix];
    };
    const auto element = [&](unsigned item, int j) {
      const unsigned line = item % kLines + (Sets > 1 ? item / (kLines * butterflies) * kLines : 0);
      const unsigned b = Sets > 1 ? item / kLines % butterflies : item / kLines;
      const unsigned place =
          Stage == kLast ? reversed_place(b) : point_place(b / span * span * radix + b % span);
      return Element{line, b, j * butterflies, &at(line, place) + j * stride};
    };
    each_fetched<Threads, Sets * kLines * butterflies, keel::larger(1, 16 / radix)>(
        [&](unsigned item) { return used(item % kLines); },
        [&](unsigned item) {
          Butterfly held;
          KEEL_UNROLL
          for (int j = 0; j < radix; ++j) held.v[j] = load(element(item, j));
          return held;
        },
        [&](unsigned item, Butterfly held) {
          work(held.v, element(item, 0));
          KEEL_UNROLL
          for (int j = 0; j < radix; ++j) store(element(item, j), held.v[j]);
        });
  }

  template <bool Inverse, int Stage, class Values>
  KEEL_INLINE void twiddle(Values& v, unsigned butterfly) const {
    constexpr unsigned span = Shape::get().radices.span(Stage);
    constexpr int offset = Shape::get().radices.twiddle_offset(Stage);
    keel::fft::twiddle<Inverse>(v, plan.twiddles + offset, span, butterfly % span);
  }

  /// Decimation in frequency, from `Stage` up to the last but one.
  template <bool Inverse, int Stage, class Load>
  KEEL_INLINE void descend(Load load) const {
    stage<Stage>(
        load,
        [&](auto& v, Element first) {
          keel::fft::dft<Inverse>(v);
          twiddle<Inverse, Stage>(v, first.base);
        },
        storer());
    barrier();
    if constexpr (Stage + 1 < kLast) descend<Inverse, Stage + 1>(loader());
  }

  /// Inverse decimation in time, from `Stage` back to the first.
  template <int Stage, class Store>
  KEEL_INLINE void ascend(Store store) const {
    const auto work = [&](auto& v, Element first) {
      twiddle<true, Stage>(v, first.base);
      keel::fft::dft<true>(v);
    };
    barrier();
    if constexpr (Stage == 0) {
      stage<0>(loader(), work, store);
    } else {
      stage<Stage>(loader(), work, storer());
      ascend<Stage - 1>(store);
    }
  }

  /// `filter` at the length of the radices.
  template <class Load, class Multiply, class Store>
  KEEL_INLINE void convolve(Load load, Multiply multiply, Store store) const {
    constexpr int radix = Shape::get().radices.radix[kLast];
    constexpr int butterflies = Shape::get().radices.length() / radix;
    descend<false, 0>(load);
    stage<kLast>(
        loader(),
        [&](auto& v, Element first) {
          keel::fft::dft<false>(v);
          KEEL_UNROLL
          for (int j = 0; j < radix; ++j)
            v[j] = multiply(Element{first.line, first.base, j * butterflies, nullptr}, v[j]);
          keel::fft::dft<true>(v);
        },
        storer());
    ascend<kLast - 1>(store);
  }
};

}  // namespace ultrasound::fused
