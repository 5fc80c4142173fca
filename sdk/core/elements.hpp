// Arithmetic on elements whose type is known only at run time, shared by the back ends.
#pragma once

#include "core/device.hpp"

#include <cmath>
#include <cstring>

namespace keel {

/// Calls `visit` with a value of the C++ type that `dtype` names.
template <class Visit>
KEEL_INLINE void visit_dtype(keel_dtype dtype, Visit visit) {
  if (dtype.code == KEEL_DTYPE_FLOAT) return dtype.bits == 32 ? visit(float{}) : visit(double{});
  const bool is_signed = dtype.code == KEEL_DTYPE_INT;
  switch (dtype.bits) {
    case 8: return is_signed ? visit(int8_t{}) : visit(uint8_t{});
    case 16: return is_signed ? visit(int16_t{}) : visit(uint16_t{});
    case 32: return is_signed ? visit(int32_t{}) : visit(uint32_t{});
    default: return is_signed ? visit(int64_t{}) : visit(uint64_t{});
  }
}

/// Converts `count` elements along the fastest axis, starting from the `position`-th in C order.
KEEL_INLINE void convert_run(const View& to, const View& from, Index position, Index count) {
  char* const target = to.at(position);
  const char* const source = from.at(position);
  const Index to_stride = to.strides[to.rank - 1];
  const Index from_stride = from.strides[from.rank - 1];
  visit_dtype(to.dtype, [&](auto to_type) {
    visit_dtype(from.dtype, [&](auto from_type) {
      using To = decltype(to_type);
      auto* out = reinterpret_cast<To*>(target);
      const auto* in = reinterpret_cast<const decltype(from_type)*>(source);
      // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8_t is a number here.
      for (Index i = 0; i < count; ++i) out[i * to_stride] = static_cast<To>(in[i * from_stride]);
    });
  });
}

/// The extremes of `count` elements along the fastest axis, starting from the `position`-th in C order.
KEEL_INLINE Extremes survey_run(const View& values, Index position, Index count) {
  Extremes result;
  const Index stride = values.strides[values.rank - 1];
  visit_dtype(values.dtype, [&](auto type) {
    const auto* in = reinterpret_cast<const decltype(type)*>(values.at(position));
    auto low = in[0];
    auto high = low;
    bool has_nan = false;
    uint64_t digest = 0;
    for (Index i = 0; i < count; ++i) {
      const auto value = in[i * stride];
      low = smaller(low, value);
      high = larger(high, value);
      const auto real = static_cast<double>(value);
      uint64_t bits = 0;
      memcpy(&bits, &real, sizeof bits);
      digest += mix(bits, position + i + 1);
      has_nan |= value != value;  // NOLINT(misc-redundant-expression)
    }
    result = has_nan ? Extremes{-HUGE_VAL, HUGE_VAL}
                     : Extremes{static_cast<double>(low), static_cast<double>(high), digest};
  });
  return result;
}

KEEL_INLINE void reduce_element(const Reduction& job, Index i) {
  visit_dtype(job.dtype, [&](auto type) {
    using T = decltype(type);
    const T* inputs = static_cast<const T*>(job.inputs) + i;
    T value = inputs[0];
    for (int operand = 1; operand < job.operands; ++operand) {
      const T next = inputs[operand * job.count];
      value = job.operation == KEEL_REDUCE_SUM   ? static_cast<T>(value + next)
              : job.operation == KEEL_REDUCE_MIN ? smaller(value, next)
                                                 : larger(value, next);
    }
    static_cast<T*>(job.result)[i] = value;
  });
}

/// At least one axis, and none of length 1 beside others, so that runs along the last axis are long.
inline View as_runs(const View& view) {
  View runs = view.squeezed();
  if (runs.rank == 0) runs.shape[runs.rank++] = 1;
  return runs;
}

}  // namespace keel
