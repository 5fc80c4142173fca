// What the 32 lanes of a warp work out together. For nvcc only; every lane must make each call.
#pragma once

#include <keel/for_each.hpp>
#include <keel/particles/layout.hpp>

#include <tuple>

namespace keel::particles::detail {

inline constexpr unsigned kAllLanes = ~0U;

__device__ inline int lane_number() { return threadIdx.x % kWidth; }
__device__ inline Index warp_number() {
  return blockIdx.x * Index{blockDim.x / kWidth} + threadIdx.x / kWidth;
}

/// Combines the values of each aligned group of `width` lanes.
template <class T, class Combine>
__device__ __forceinline__ T across_lanes(T value, int width, Combine combine) {
  KEEL_UNROLL
  for (int step = 1; step < kWidth; step *= 2) {
    if (step < width) value = combine(value, __shfl_xor_sync(kAllLanes, value, step));
  }
  return value;
}

template <class T>
__device__ __forceinline__ T warp_min(T value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (std::is_integral_v<T>) return __reduce_min_sync(kAllLanes, value);
  if constexpr (std::is_same_v<T, float>) {
    const auto ordered = [](int bits) { return bits ^ (bits >> 31 & INT_MAX); };
    return __int_as_float(ordered(__reduce_min_sync(kAllLanes, ordered(__float_as_int(value)))));
  }
#endif
  return across_lanes(value, kWidth, [](T a, T b) { return smaller(a, b); });
}

template <class T>
__device__ __forceinline__ T warp_max(T value) {
  return -warp_min(-value);
}

__device__ __forceinline__ int warp_sum(int value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(kAllLanes, value);
#else
  return across_lanes(value, kWidth, [](int a, int b) { return a + b; });
#endif
}

template <class Real>
__device__ __forceinline__ Box<Real> warp_join(Box<Real> box) {
  KEEL_UNROLL
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = warp_min(box.low[axis]);
    box.high[axis] = warp_max(box.high[axis]);
  }
  return {box.low, box.high, warp_min(box.first_id), warp_sum(box.count)};
}

template <class Real, int Count>
__device__ __forceinline__ Sums<Real, Count> warp_join(Sums<Real, Count> sums) {
  for (Real& value : sums.values) value = across_lanes(value, kWidth, [](Real a, Real b) { return a + b; });
  return sums;
}

template <class Real>
__device__ __forceinline__ Nearest<Real> warp_join(const Nearest<Real>& mine) {
  const Real distance = warp_min(mine.distance);
  return {distance, warp_min(mine.distance == distance ? mine.index : INT_MAX)};
}

/// Queues a kernel whose blocks have `Warps` warps, on at least `warps` in all. Its last argument is its
/// functor.
template <int Warps, class... Arguments>
void launch_warps(const Part& part, Index warps, void (*kernel)(Arguments...), Arguments... arguments) {
  if (warps == 0) return;
  using Functor = std::tuple_element_t<sizeof...(Arguments) - 1, std::tuple<Arguments...>>;
  const Timed timed = Timed::launch<Functor>(part, warps * kWidth, round_up<Index>(warps, Warps) * kWidth,
                                             KEEL_STREAM_COMPUTE);
  kernel<<<divide_up<Index>(warps, Warps), Warps * kWidth, 0, cuda_stream(part)>>>(arguments...);
  check_cuda(cudaGetLastError(), "launch a kernel");
}

}  // namespace keel::particles::detail
