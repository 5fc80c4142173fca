// Annotations for code that runs on every back end. Includes nothing, so that NVRTC can read it.
#pragma once

#if defined(__CUDACC_RTC__)
#define KEEL_INLINE __device__ __forceinline__
#define KEEL_LAMBDA
#elif defined(__CUDACC__)
#define KEEL_INLINE __host__ __device__ __forceinline__
#define KEEL_LAMBDA
#else
#define KEEL_INLINE inline __attribute__((always_inline))
#define KEEL_LAMBDA __attribute__((always_inline))
#endif

/// Marks a lambda that is given to `for_each`: `[=] KEEL_KERNEL (Index i) { ... }`. nvcc wants it written in
/// a function that is not private, not a constructor, and whose return type is spelled out.
#if defined(__CUDACC__)
#define KEEL_KERNEL __device__
#else
#define KEEL_KERNEL
#endif

#if defined(__CUDA_ARCH__)
#define KEEL_UNROLL _Pragma("unroll")
#elif defined(__CUDACC__) || defined(__clang__) || defined(__SANITIZE_ADDRESS__)
#define KEEL_UNROLL
#else
#define KEEL_UNROLL _Pragma("GCC unroll 32")
#endif

namespace keel {

using Index = long;
static_assert(sizeof(Index) == 8);

template <class T>
KEEL_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
KEEL_INLINE constexpr T larger(T a, T b) {
  return b > a ? b : a;
}

template <class T>
KEEL_INLINE constexpr T divide_up(T count, T unit) {
  return (count + unit - 1) / unit;
}

template <class T>
KEEL_INLINE constexpr T round_up(T count, T unit) {
  return divide_up(count, unit) * unit;
}

/// The integers from `begin` up to, but not including, `end`.
struct Interval {
  Index begin = 0;
  Index end = 0;

  KEEL_INLINE constexpr Index size() const { return end - begin; }
  KEEL_INLINE constexpr bool contains(Index i) const { return i >= begin && i < end; }
  KEEL_INLINE constexpr Interval overlap(Interval other) const {
    const Index first = larger(begin, other.begin);
    return {first, larger(first, smaller(end, other.end))};
  }
};

}  // namespace keel
