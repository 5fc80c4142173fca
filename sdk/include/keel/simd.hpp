// Vectors of floats for the CPU. `keel_add_simd_sources` compiles a file once for each instruction set, and
// `with_best_isa` picks one at run time. Such a file may call only code that is always inlined or has
// internal linkage: the linker could otherwise take its copy of a shared function for every processor.
#pragma once

#include <keel/kernel.hpp>

namespace keel::simd {

/// AVX-512 is used for its 32 registers, which hold a whole butterfly; its vectors stay 8 wide.
enum Isa { kPortable, kAvx2, kAvx512 };

/// Those of the file being compiled.
#if defined(__AVX512VL__)
constexpr Isa kIsa = kAvx512;
#elif defined(__AVX2__)
constexpr Isa kIsa = kAvx2;
#else
constexpr Isa kIsa = kPortable;
#endif
constexpr int kWidth = kIsa == kPortable ? 4 : 8;

/// Calls `use.template operator()<Isa>()` with the best instruction set that this processor has.
template <class Use>
auto with_best_isa(Use use) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
    return use.template operator()<kAvx512>();
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
    return use.template operator()<kAvx2>();
#endif
  return use.template operator()<kPortable>();
}

template <int W>
struct Vectors;

template <>
struct Vectors<4> {
  using Native = float __attribute__((vector_size(16)));
  using Bits = int __attribute__((vector_size(16)));
};

template <>
struct Vectors<8> {
  using Native = float __attribute__((vector_size(32)));
  using Bits = int __attribute__((vector_size(32)));
};

template <int W>
struct Floats {
  using Native = typename Vectors<W>::Native;
  using Bits = typename Vectors<W>::Bits;
  Native v;

  KEEL_INLINE static Floats all(float value) { return {value - Native{}}; }
  KEEL_INLINE static Floats load(const float* from) {
    Native value;
    __builtin_memcpy(&value, from, sizeof value);
    return {value};
  }
  /// Two floats, over and over.
  KEEL_INLINE static Floats pairs(const float* from) {
    Native value{};
    KEEL_UNROLL
    for (int lane = 0; lane < W; ++lane) value[lane] = from[lane % 2];
    return {value};
  }
  KEEL_INLINE static Floats load_table(const float* from) { return load(from); }
  KEEL_INLINE void store(float* to) const {
    const Native value = v;
    __builtin_memcpy(to, &value, sizeof value);
  }

  KEEL_INLINE friend Floats operator+(Floats a, Floats b) { return {a.v + b.v}; }
  KEEL_INLINE friend Floats operator-(Floats a, Floats b) { return {a.v - b.v}; }
  KEEL_INLINE friend Floats operator*(Floats a, Floats b) { return {a.v * b.v}; }
  KEEL_INLINE friend Floats operator+(Floats a, float b) { return {a.v + b}; }
  KEEL_INLINE friend Floats operator*(Floats a, float b) { return {a.v * b}; }
  KEEL_INLINE friend Floats greatest(Floats a, Floats b) { return {b.v > a.v ? b.v : a.v}; }
  KEEL_INLINE friend Floats least(Floats a, Floats b) { return {b.v < a.v ? b.v : a.v}; }
  /// `otherwise` in the lanes where `value` is NaN.
  KEEL_INLINE friend Floats unless_nan(Floats value, Floats otherwise) {
    return {value.v == value.v ? value.v : otherwise.v};  // NOLINT(misc-redundant-expression)
  }

  /// False if any lane is NaN.
  KEEL_INLINE friend bool all_at_most(Floats a, Floats b) {
    const Bits holds = a.v <= b.v;
#ifdef __AVX2__
    if constexpr (W == 8) return __builtin_ia32_movmskps256(reinterpret_cast<Native>(holds)) == 0xff;
#endif
    int every = -1;
    for (int lane = 0; lane < W; ++lane) every &= holds[lane];
    return every != 0;
  }

  /// For a positive, normal `base`; within 3e-7 relative, plus rounding of the exponent's product.
  KEEL_INLINE friend Floats power(Floats base, float exponent) {
    // base = 2^e m, with m within a factor of sqrt(2) of 1; log m = 2 artanh(z).
    const Bits e = (reinterpret_cast<Bits>(base.v) - 0x3f3504f3) >> 23;
    const auto m = reinterpret_cast<Native>(reinterpret_cast<Bits>(base.v) - e * (1 << 23));
    const Native z = (m - 1) / (m + 1);
    const Native zz = z * z;
    const Native log = z * (2.885390082F + zz * (0.961796694F + zz * (0.577078016F + zz * 0.412198583F)));
    const Native y = (log + __builtin_convertvector(e, Native)) * exponent;
    const Bits whole = __builtin_convertvector(y + 256.5F, Bits) - 256;
    const Native t = (y - __builtin_convertvector(whole, Native)) * 0.693147181F;
    const Native exp =
        1 + t * (1 + t * (1 / 2.F + t * (1 / 6.F + t * (1 / 24.F + t * (1 / 120.F + t * (1 / 720.F))))));
    return {reinterpret_cast<Native>(reinterpret_cast<Bits>(exp) + whole * (1 << 23))};
  }

  /// `zero` in the lanes where `test` is 0.
  KEEL_INLINE friend Floats unless_zero(Floats test, Floats value, float zero) {
    return {test.v == 0 ? all(zero).v : value.v};
  }
};

/// Swaps each even lane with the next.
template <int W>
KEEL_INLINE Floats<W> swap_pairs(Floats<W> a) {
  if constexpr (W == 4) return {__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2)};
  if constexpr (W == 8) return {__builtin_shufflevector(a.v, a.v, 1, 0, 3, 2, 5, 4, 7, 6)};
}

/// Copies each even lane to the next.
template <int W>
KEEL_INLINE Floats<W> even_lanes(Floats<W> a) {
  if constexpr (W == 4) return {__builtin_shufflevector(a.v, a.v, 0, 0, 2, 2)};
  if constexpr (W == 8) return {__builtin_shufflevector(a.v, a.v, 0, 0, 2, 2, 4, 4, 6, 6)};
}

/// Takes groups of `Lanes` lanes from `a` and `b` in turn: the first half of them into `a`, the rest into
/// `b`. Smaller groups stay within their 16 bytes, as the instructions do.
template <int Lanes, int W>
KEEL_INLINE void zip(Floats<W>& a, Floats<W>& b) {
  const auto x = a.v;
  const auto y = b.v;
  if constexpr (W == 4 && Lanes == 1) {
    a.v = __builtin_shufflevector(x, y, 0, 4, 1, 5);
    b.v = __builtin_shufflevector(x, y, 2, 6, 3, 7);
  } else if constexpr (W == 4) {
    a.v = __builtin_shufflevector(x, y, 0, 1, 4, 5);
    b.v = __builtin_shufflevector(x, y, 2, 3, 6, 7);
  } else if constexpr (Lanes == 1) {
    a.v = __builtin_shufflevector(x, y, 0, 8, 1, 9, 4, 12, 5, 13);
    b.v = __builtin_shufflevector(x, y, 2, 10, 3, 11, 6, 14, 7, 15);
  } else if constexpr (Lanes == 2) {
    a.v = __builtin_shufflevector(x, y, 0, 1, 8, 9, 4, 5, 12, 13);
    b.v = __builtin_shufflevector(x, y, 2, 3, 10, 11, 6, 7, 14, 15);
  } else {
    a.v = __builtin_shufflevector(x, y, 0, 1, 2, 3, 8, 9, 10, 11);
    b.v = __builtin_shufflevector(x, y, 4, 5, 6, 7, 12, 13, 14, 15);
  }
}

/// Undoes `zip<1>`.
template <int W>
KEEL_INLINE void unzip(Floats<W>& a, Floats<W>& b) {
  const auto x = a.v;
  const auto y = b.v;
  if constexpr (W == 4) {
    a.v = __builtin_shufflevector(x, y, 0, 2, 4, 6);
    b.v = __builtin_shufflevector(x, y, 1, 3, 5, 7);
  } else {
    a.v = __builtin_shufflevector(x, y, 0, 2, 8, 10, 4, 6, 12, 14);
    b.v = __builtin_shufflevector(x, y, 1, 3, 9, 11, 5, 7, 13, 15);
  }
}

/// Transposes a square of vectors whose elements are single lanes (`Rows` = W) or pairs (`Rows` = W / 2).
template <int W, int Rows>
KEEL_INLINE void transpose(Floats<W> (&rows)[Rows]) {
  constexpr int per_half = Rows * 4 / W;  // Rows in a square of 16 bytes.
  KEEL_UNROLL
  for (int i = 0; i < Rows; i += per_half) {
    if constexpr (Rows == W) {
      zip<1>(rows[i], rows[i + 2]);
      zip<1>(rows[i + 1], rows[i + 3]);
      zip<1>(rows[i], rows[i + 1]);
      zip<1>(rows[i + 2], rows[i + 3]);
    } else {
      zip<2>(rows[i], rows[i + 1]);
    }
  }
  if constexpr (W == 8) {
    KEEL_UNROLL
    for (int i = 0; i < per_half; ++i) zip<4>(rows[i], rows[i + per_half]);
  }
}

/// Memory that will be needed soon, fetched into the cache a little at a time.
class PrefetchQueue {
 public:
  /// `rows` runs of `bytes`, `pitch` bytes apart. A full queue drops the request.
  KEEL_INLINE void add(const void* start, Index bytes, Index rows = 1, Index pitch = 0) {
    if (start != nullptr && count_ < kCapacity)
      blocks_[count_++] = {static_cast<const char*>(start), bytes, rows, pitch};
  }

  KEEL_INLINE void clear() {
    count_ = next_ = 0;
    at_ = end_;
  }

  /// Fetches the next `Groups` times four cache lines.
  template <int Groups>
  KEEL_INLINE void issue() {
    KEEL_UNROLL
    for (int group = 0; group < Groups; ++group) {
      if (at_ >= end_) {
        if (next_ == count_) return;
        Block& block = blocks_[next_];
        at_ = block.start;
        end_ = at_ + block.bytes;
        block.start += block.pitch;
        next_ += --block.rows == 0 ? 1 : 0;
      }
      KEEL_UNROLL
      for (Index line = 0; line < 4; ++line) __builtin_prefetch(at_ + 64 * line, 0, 2);
      at_ += 256;
    }
  }

 private:
  struct Block {
    const char* start;
    Index bytes;
    Index rows;
    Index pitch;
  };
  static constexpr int kCapacity = 12;

  const char* at_ = nullptr;
  const char* end_ = nullptr;
  int next_ = 0;
  int count_ = 0;
  Block blocks_[kCapacity];
};

/// Treats denormal numbers as zero while it lives. Quiet parts of a grid are full of them, and they are slow.
class FlushDenormals {
 public:
#ifdef __x86_64__
  KEEL_INLINE FlushDenormals() : former_(__builtin_ia32_stmxcsr()) { __builtin_ia32_ldmxcsr(0x9fc0); }
  KEEL_INLINE ~FlushDenormals() { __builtin_ia32_ldmxcsr(former_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
  unsigned former_;
#endif
};

}  // namespace keel::simd
