// Runs a functor over a range, on whichever back end this file is being compiled for.
#pragma once

#include <keel/atomic.hpp>
#include <keel/buffer.hpp>

#ifdef __CUDACC__
#include <keel/cuda.hpp>
#endif

namespace keel {

#ifdef __CUDACC__

inline cudaStream_t cuda_stream(const Part& part, int stream = KEEL_STREAM_COMPUTE) {
  return static_cast<cudaStream_t>(part.info().streams[stream]);
}

template <class Functor>
__global__ void for_each_kernel(Index count, const __grid_constant__ Functor functor) {
  const Index i = blockIdx.x * Index{blockDim.x} + threadIdx.x;
  if (i < count) functor(i);
}

#endif

/// Queues `functor(i)` for every i in [0, count), in no particular order.
template <class Functor>
void for_each(const Part& part, Index count, const Functor& functor, int stream = KEEL_STREAM_COMPUTE) {
  if (count == 0) return;
#ifdef __CUDACC__
  constexpr Index threads = 256;
  const Timed timed = Timed::launch<Functor>(part, count, round_up(count, threads), stream);
  for_each_kernel<<<divide_up(count, threads), threads, 0, cuda_stream(part, stream)>>>(count, functor);
  check_cuda(cudaGetLastError(), "launch a kernel");
#else
  constexpr Index batch = 4096;  // Less than this is not worth waking a thread for.
  const auto task = [count, functor](Index begin, Index end, int) {
    for (Index i = begin * batch; i < smaller(count, end * batch); ++i) functor(i);
  };
  const Timed timed = Timed::launch<Functor>(part, count, count, stream);
  part.launch(divide_up(count, batch), task, stream);
#endif
}

template <class T>
struct Fill {
  T* data;
  T value;
  KEEL_INLINE void operator()(Index i) const { data[i] = value; }
};

/// Does nothing to a null array.
template <class T>
void fill(const Part& part, T* data, Index count, T value) {
  if (data == nullptr) return;
  const Timed timed(part, {"fill", static_cast<double>(count) * sizeof(T)});
  for_each(part, count, Fill<T>{data, value});
}

template <class T>
Buffer<T> filled(const Part& part, Index count, T value) {
  Buffer<T> buffer(part, count);
  fill(part, buffer.data(), count, value);
  return buffer;
}

template <class Test>
struct NoteFirst {
  Test test;
  Index* first;
  KEEL_KERNEL void operator()(Index i) const {
    if (test(i) && i < atomic_load(first)) atomic_min(first, i);
  }
};

/// The lowest i below `count` that passes, else `count`. Tests them all, and blocks.
template <class Test>
Index find_first(const Part& part, Index count, const Test& test) {
  const Buffer<Index> first = filled(part, 1, count);
  for_each(part, count, NoteFirst<Test>{test, first.data()});
  return first.at(0);
}

}  // namespace keel
