// What the solvers of this plugin all use: the maps' names, and arithmetic that rounds alike on every back
// end.
#pragma once

#include <keel/domains/cell.hpp>

namespace domains {

using namespace keel::domains;
using keel::divide_up;
using keel::Index;
using keel::Interval;
using keel::larger;
using keel::smaller;

/// Never fused with an addition. The host's compiler is told so by a flag.
template <class Real>
KEEL_INLINE Real rounded_product(Real a, Real b) {
#ifdef __CUDA_ARCH__
  if constexpr (sizeof(Real) == 4) return __fmul_rn(a, b);
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

KEEL_INLINE float square_root(float value) { return __builtin_sqrtf(value); }
KEEL_INLINE double square_root(double value) { return __builtin_sqrt(value); }

}  // namespace domains
