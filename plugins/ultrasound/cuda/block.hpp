// What the fused kernels need from a thread block. The kernels are sequences of parallel loops with barriers
// between them, and keep nothing in registers across a barrier. So the host can run them too, one item at a
// time, and the tests do.
#pragma once

#include <keel/fft/butterfly.hpp>

namespace ultrasound::fused {

using keel::fft::Complex;

struct alignas(16) ComplexPair {
  Complex value[2];
};

struct Every {
  KEEL_INLINE bool operator()(unsigned /*item*/) const { return true; }
};

#ifdef __CUDACC_RTC__

KEEL_INLINE void barrier() { __syncthreads(); }

/// Calls `use(item, fetch(item))` for every item that is `wanted`. A thread fetches `Batch` items before it
/// uses any.
template <int Threads, int Count, int Batch, class Wanted, class Fetch, class Use>
KEEL_INLINE void each_fetched(Wanted wanted, Fetch fetch, Use use) {
  constexpr int rounds = keel::divide_up(Count, Threads);
  constexpr int batch = keel::divide_up(rounds, keel::divide_up(rounds, Batch));
  // Read afresh, so that the compiler recomputes addresses and twiddles, and does not spill them between
  // loops.
  unsigned thread = 0;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(thread));
  __builtin_assume(thread < Threads);
#pragma unroll(rounds <= 2 * batch ? 2 : 1)
  for (int first = 0; first < rounds; first += batch) {
    const auto item = [&](int i) { return (first + i) * Threads + thread; };
    const auto due = [&](int i) {
      return (Count % (Threads * batch) == 0 || item(i) < Count) && wanted(item(i));
    };
    if constexpr (batch == 1) {
      if (due(0)) use(item(0), fetch(item(0)));
    } else {
      decltype(fetch(0U)) held[batch] = {};
      KEEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (due(i)) held[i] = fetch(item(i));
      }
      KEEL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (due(i)) use(item(i), held[i]);
      }
    }
  }
}

/// Hides how an address in global memory was computed, so that constants added to it stay constants.
template <class T>
KEEL_INLINE T* settled(T* address) {
  asm("mov.b64 %0, %0;" : "+l"(address));
  __builtin_assume(__isGlobal(address));
  return address;
}

/// Spectra pass between blocks of one launch, so they bypass the multiprocessor's own cache.
KEEL_INLINE Complex load_shared(const Complex* from) {
  const float2 value = __ldcg(reinterpret_cast<const float2*>(from));
  return {value.x, value.y};
}

KEEL_INLINE ComplexPair load_shared(const ComplexPair* from) {
  const float4 value = __ldcg(reinterpret_cast<const float4*>(from));
  return {{{value.x, value.y}, {value.z, value.w}}};
}

/// Gives up the values in some memory, so that the L2 cache need not write them back.
template <int Threads>
KEEL_INLINE void discard(const void* begin, const void* end) {
#if __CUDA_ARCH__ >= 800
  constexpr size_t line = 128;
  for (size_t at = keel::round_up(reinterpret_cast<size_t>(begin), line) + threadIdx.x * line;
       at + line <= reinterpret_cast<size_t>(end); at += Threads * line)
    asm volatile("discard.global.L2 [%0], 128;" ::"l"(at) : "memory");
#endif
}

/// The launch may start while the one before it drains; this waits for that one's results. With `admit_next`,
/// the next may start as soon as there is room for it, and otherwise once this one's blocks have ended.
KEEL_INLINE void follow_previous_launch(bool admit_next) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  if (admit_next) asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Counts this block as finished, once its writes are visible to all.
KEEL_INLINE void announce(unsigned* finished) {
  barrier();
  if (threadIdx.x == 0) asm volatile("red.release.gpu.global.add.u32 [%0], 1;" ::"l"(finished) : "memory");
}

/// Waits for blocks with lower numbers, which the GPU starts first.
KEEL_INLINE void await(const unsigned* finished, unsigned blocks) {
  if (threadIdx.x == 0) {
    for (unsigned seen = 0;; __nanosleep(100)) {
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(seen) : "l"(finished) : "memory");
      if (seen == blocks) break;
    }
  }
  barrier();
}

#else

KEEL_INLINE void barrier() {}

template <int Threads, int Count, int Batch, class Wanted, class Fetch, class Use>
inline void each_fetched(Wanted wanted, Fetch fetch, Use use) {
  for (unsigned item = Count; item-- > 0;) {
    if (wanted(item)) use(item, fetch(item));
  }
}

template <class T>
KEEL_INLINE T* settled(T* address) {
  return address;
}

template <class T>
KEEL_INLINE T load_shared(const T* from) {
  return *from;
}

template <int Threads>
KEEL_INLINE void discard(const void* /*begin*/, const void* /*end*/) {}

KEEL_INLINE void follow_previous_launch(bool /*admit_next*/) {}
KEEL_INLINE void announce(unsigned* finished) { ++*finished; }
KEEL_INLINE void await(const unsigned* finished, unsigned blocks) {
  if (*finished != blocks) __builtin_trap();
}

#endif

template <int Threads, int Count, class Body>
KEEL_INLINE void each(Body body) {
  each_fetched<Threads, Count, 1>(
      Every{}, [](unsigned) { return 0; }, [&](unsigned item, int) { body(item); });
}

}  // namespace ultrasound::fused
