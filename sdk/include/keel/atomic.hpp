// Relaxed atomic operations on 32- and 64-bit integers, for kernels on either back end.
// Each returns the value that was there before.
#pragma once

#include <keel/kernel.hpp>

#include <type_traits>

namespace keel {

/// The type of the same width and sign that CUDA's atomic functions take.
template <class T>
using AtomicWord = std::conditional_t<sizeof(T) == 4, T,
                                      std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>;

template <class T>
KEEL_INLINE T atomic_load(const T* place) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(place);
#else
  return __atomic_load_n(place, __ATOMIC_RELAXED);
#endif
}

template <class T>
KEEL_INLINE void atomic_store(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  *static_cast<volatile T*>(place) = value;
#else
  __atomic_store_n(place, value, __ATOMIC_RELAXED);
#endif
}

/// Stores `value` if `expected` is there.
template <class T>
KEEL_INLINE T atomic_replace(T* place, std::type_identity_t<T> expected, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = std::make_unsigned_t<AtomicWord<T>>;
  return atomicCAS(reinterpret_cast<Word*>(place), static_cast<Word>(expected), static_cast<Word>(value));
#else
  __atomic_compare_exchange_n(place, &expected, value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return expected;
#endif
}

template <class T>
KEEL_INLINE T atomic_add(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  using Word = std::make_unsigned_t<AtomicWord<T>>;
  return atomicAdd(reinterpret_cast<Word*>(place), static_cast<Word>(value));
#else
  return __atomic_fetch_add(place, value, __ATOMIC_RELAXED);
#endif
}

template <class T>
KEEL_INLINE T atomic_min(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMin(reinterpret_cast<AtomicWord<T>*>(place), static_cast<AtomicWord<T>>(value));
#else
  T seen = atomic_load(place);
  while (value < seen &&
         !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return seen;
#endif
}

template <class T>
KEEL_INLINE T atomic_max(T* place, std::type_identity_t<T> value) {
#ifdef __CUDA_ARCH__
  return atomicMax(reinterpret_cast<AtomicWord<T>*>(place), static_cast<AtomicWord<T>>(value));
#else
  T seen = atomic_load(place);
  while (value > seen &&
         !__atomic_compare_exchange_n(place, &seen, value, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
  }
  return seen;
#endif
}

}  // namespace keel
