// A hash table in which a team of threads adds up one sparse row. On a GPU a team is a block; on a CPU, one
// thread. The sums are fixed-point integers, so they do not depend on the order of the terms.
#pragma once

#include "algebra/kernels.hpp"

#include <algorithm>

namespace fem {

inline constexpr int kFreeSlot = -1;

#ifdef __CUDACC__
struct Team {
  /// The loads that a member has under way at once.
  static constexpr int kBatch = 4;
  static FEM_DEVICE int member() { return static_cast<int>(threadIdx.x); }
  static FEM_DEVICE int size() { return static_cast<int>(blockDim.x); }
  static FEM_DEVICE void meet() { __syncthreads(); }
  /// Puts `key` in a slot if that is free, and then lists the slot. Gives whether the slot has the key.
  static FEM_DEVICE bool claim(int* keys, int slot, int key, int* list, int* count) {
    int held = keel::atomic_load(keys + slot);
    if (held == kFreeSlot) held = keel::atomic_replace(keys + slot, kFreeSlot, key);
    if (held == kFreeSlot) list[keel::atomic_add(count, 1)] = slot;
    return held == kFreeSlot || held == key;
  }
  /// Shared memory has no 64-bit atomic addition, but for a loop that retries. Every other 16 slots have
  /// their halves swapped, so that each half's additions use all banks.
  static FEM_DEVICE void add(Index* sums, int slot, Index term) {
    auto* const halves = reinterpret_cast<uint32_t*>(sums + slot);
    const int swapped = slot >> 4 & 1;
    const auto low = static_cast<uint32_t>(term);
    const uint32_t carry = keel::atomic_add(halves + swapped, low) > ~low ? 1 : 0;
    keel::atomic_add(halves + (swapped ^ 1), static_cast<uint32_t>(term >> 32) + carry);
  }
  static FEM_DEVICE Index sum(const Index* sums, int slot) {
    const auto bits = static_cast<uint64_t>(sums[slot]);
    return static_cast<Index>((slot >> 4 & 1) != 0 ? bits << 32 | bits >> 32 : bits);
  }
  static FEM_DEVICE void raise(uint32_t* place, uint32_t value) { keel::atomic_max(place, value); }
};
#else
struct Team {
  static constexpr int kBatch = 1;
  static int member() { return 0; }
  static int size() { return 1; }
  static void meet() {}
  /// Whether a key is new cannot be predicted, so that is not a branch.
  static bool claim(int* keys, int slot, int key, int* list, int* count) {
    const int held = keys[slot];
    if (smaller<uint32_t>(held ^ kFreeSlot, held ^ key) != 0) return false;
    const int listed = *count;
    keys[slot] = key;
    list[listed] = slot;
    *count = listed + (held == kFreeSlot ? 1 : 0);
    return true;
  }
  /// It may wrap round in a table that has overflowed.
  static void add(Index* sums, int slot, Index term) {
    __builtin_add_overflow(sums[slot], term, sums + slot);
  }
  static Index sum(const Index* sums, int slot) { return sums[slot]; }
  static void raise(uint32_t* place, uint32_t value) { *place = larger(*place, value); }
};
#endif

class RowTable {
 public:
  /// The memory of a table with 2^bits slots, in 8-byte words.
  static KEEL_INLINE constexpr Index words(int bits) { return (Index{2} << bits) + 3; }

  /// The team must meet before it adds.
  FEM_DEVICE RowTable(Index* memory, int bits)
      : state_(reinterpret_cast<State*>(memory)),
        sums_(memory + 2),
        keys_(reinterpret_cast<int*>(sums_ + (Index{1} << bits))),
        used_(keys_ + (Index{1} << bits)),
        bits_(bits) {
    for (Index slot = Team::member(); slot < Index{1} << bits; slot += Team::size()) release(slot);
    if (Team::member() == 0) *state_ = {};
  }

  FEM_DEVICE int count() const { return state_->count; }
  /// If so, terms have been lost.
  FEM_DEVICE bool overflowed() const { return keel::atomic_load(&state_->overflowed) != 0; }
  FEM_DEVICE int key(int i) const { return keys_[used_[i]]; }
  FEM_DEVICE double sum(int i) const { return static_cast<double>(Team::sum(sums_, used_[i])); }

  /// The whole team calls this. Gives the power of two by which to multiply terms so that `count` of them fit
  /// in a sum, if none is above the greatest of the members' `magnitude`s.
  FEM_DEVICE double unit_for(double magnitude, Index count) const {
    Team::raise(&state_->exponent, static_cast<uint32_t>(same_bits<uint64_t>(magnitude) >> 52));
    Team::meet();
    const int count_exponent =
        static_cast<int>(same_bits<uint32_t>(static_cast<float>(count + 1)) >> 23) - 126;
    const int exponent = static_cast<int>(state_->exponent) - 1022 + count_exponent;
    return same_bits<double>(static_cast<uint64_t>(1023 + smaller(larger(62 - exponent, -1000), 1000)) << 52);
  }

  /// `term` has been multiplied by the unit.
  FEM_DEVICE void add(int key, double term) const {
    const uint32_t mask = (1U << bits_) - 1;
    uint32_t slot = static_cast<uint32_t>(key) * 0x9e3779b1 >> (32 - bits_);
#ifdef __CUDACC__
#pragma unroll 1
#endif
    for (int probe = 0; !Team::claim(keys_, static_cast<int>(slot), key, used_, &state_->count);
         slot = (slot + ++probe) & mask) {
      if (probe < kFewProbes) continue;
      if (probe == kMostProbes) keel::atomic_store(&state_->overflowed, 1);
      if (overflowed()) break;
    }
    // Once terms are lost, any slot in use will do. With this one way out, a warp meets again before it adds.
    Team::add(sums_, static_cast<int>(slot), static_cast<Index>(term));
  }

  /// The whole team calls this, and `take(rank, i)` is called once for each entry, with its rank among the
  /// keys.
  template <class Take>
  FEM_DEVICE void for_ranked(const Take& take) const {
    const int entries = count();
    // Counting is faster than sorting, but for the rare long row.
    if (entries > kMostCounted) {
      sort_used(entries);
      for (int i = Team::member(); i < entries; i += Team::size()) take(i, i);
      return;
    }
#ifndef __CUDACC__
    int keys[kMostCounted];
    for (int i = 0; i < entries; ++i) keys[i] = this->key(i);
    const auto key = [&](int i) { return keys[i]; };
#endif
    for (int i = Team::member(); i < entries; i += Team::size()) {
      const int own = key(i);
      int rank = 0;
      for (int other = 0; other < entries; ++other) rank += key(other) < own ? 1 : 0;
      take(rank, i);
    }
  }

  /// The whole team calls this, once it has met.
  FEM_DEVICE void clear() const {
    for (int i = Team::member(); i < count(); i += Team::size()) release(used_[i]);
    Team::meet();
    if (Team::member() == 0) *state_ = {};
  }

 private:
  static constexpr int kFewProbes = 4;
  static constexpr int kMostProbes = 48;
  static constexpr int kMostCounted = 256;

  struct State {
    int count;
    int overflowed;
    uint32_t exponent;
  };

  /// A bitonic network in which every comparison ascends, so that it takes any number of entries.
  FEM_DEVICE void sort_used(int entries) const {
    for (int half = 1; half < entries; half *= 2) {
      for (int gap = half; gap > 0; gap /= 2) {
        for (int i = Team::member(); i < entries; i += Team::size()) {
          const int other = i ^ (gap == half ? 2 * half - 1 : gap);
          if (other < i || other >= entries || key(i) < key(other)) continue;
          const int slot = used_[i];
          used_[i] = used_[other];
          used_[other] = slot;
        }
        Team::meet();
      }
    }
  }

  FEM_DEVICE void release(Index slot) const {
    keys_[slot] = kFreeSlot;
    sums_[slot] = 0;
  }

  State* state_;
  Index* sums_;
  int* keys_;
  int* used_;
  int bits_;
};

}  // namespace fem
