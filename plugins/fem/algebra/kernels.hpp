// Small tools for the plugin's kernels.
#pragma once

#include "algebra/peers.hpp"

#include <keel/atomic.hpp>
#include <keel/for_each.hpp>

#include <bit>
#include <cmath>
#include <cstring>

/// A function that only kernels call.
#define FEM_DEVICE KEEL_KERNEL inline __attribute__((always_inline))

namespace fem {

using keel::filled;
using keel::find_first;
using keel::for_each;

/// Declares a kernel by its bytes and its double-precision operations for each of `count` items.
inline Timed timed_each(const Part& part, const char* name, Index count, double bytes,
                        double operations = 0) {
  const auto items = static_cast<double>(count);
  return {part, {name, items * bytes, items * operations, 64}};
}

template <class To, class From>
FEM_DEVICE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

/// Shuffles the numbers below 2^31 among themselves.
FEM_DEVICE uint32_t scrambled(uint32_t number) {
  constexpr uint32_t mask = 0x7fffffff;
  number = (number + 0x3c6ef372) * 0x2c1b3c6d & mask;
  number = (number ^ number >> 15) * 0x297a2d39 & mask;
  number = (number ^ number >> 13) * 0x5bd1e995 & mask;
  return number ^ number >> 16;
}

/// A fixed value for each number, spread evenly over [-1, 1].
FEM_DEVICE float noise(uint32_t number) { return static_cast<float>(scrambled(number)) * 0x1p-30F - 1; }

/// Orders by `weight`, which is not negative, and then by `item`.
FEM_DEVICE uint64_t weighted(float weight, int item) {
  return uint64_t{same_bits<uint32_t>(weight)} << 32 | static_cast<uint32_t>(item);
}
KEEL_INLINE int item_of(uint64_t ranked) { return static_cast<int>(ranked & 0xffffffff); }

inline int bits_for(Index greatest) {
  return static_cast<int>(std::bit_width(static_cast<uint64_t>(greatest)));
}

#ifdef __CUDACC__
inline Index multiprocessors(const Part& part) {
  int count = 0;
  keel::check_cuda(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, part.device().id),
                   "describe the GPU");
  return count;
}
#endif

}  // namespace fem
