// Integer arithmetic that the maps share, in forms that are quick on a GPU too.
#pragma once

#include <keel/kernel.hpp>

#include <cstdint>

namespace keel::domains {

__extension__ using Uint128 = unsigned __int128;

KEEL_INLINE int count_ones(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __popcll(bits);
#else
  return __builtin_popcountll(bits);
#endif
}

/// The place of the lowest set bit, of which there must be one.
KEEL_INLINE int lowest_one(uint64_t bits) {
#ifdef __CUDA_ARCH__
  return __ffsll(static_cast<long long>(bits)) - 1;
#else
  return __builtin_ctzll(bits);
#endif
}

/// The highest power of two in `number`, which is not 0.
KEEL_INLINE uint32_t highest_power(uint32_t number) {
#ifdef __CUDA_ARCH__
  return 0x80000000U >> __clz(number);
#else
  return 0x80000000U >> __builtin_clz(number);
#endif
}

/// The place of the set bit that has `below` others below it.
KEEL_INLINE int find_one(uint64_t bits, int below) {
  int place = 0;
  for (int width = 32; width > 0; width /= 2) {
    if (count_ones(bits << (64 - place - width)) <= below) place += width;
  }
  return place;
}

/// Divides by a number that is fixed at run time, with a multiplication.
class Divisor {
 public:
  Divisor() = default;
  KEEL_INLINE explicit Divisor(uint32_t value) : reciprocal_(~uint64_t{0} / value), value_(value) {}

  KEEL_INLINE uint32_t value() const { return value_; }

  /// Replaces `number` by its quotient, and returns the remainder.
  KEEL_INLINE uint32_t take_digit(uint64_t& number) const {
    const auto quotient = static_cast<uint64_t>(Uint128{number} * reciprocal_ >> 64);  // Or one too few.
    const uint32_t rest = static_cast<uint32_t>(number) - static_cast<uint32_t>(quotient) * value_;
    number = rest < value_ ? quotient : quotient + 1;
    return rest < value_ ? rest : rest - value_;
  }

 private:
  uint64_t reciprocal_ = ~uint64_t{0};
  /// Below 2^31.
  uint32_t value_ = 1;
};

}  // namespace keel::domains
