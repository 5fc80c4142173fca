// Thrust's TBB system would run outside the device's arena and queues, so these go through `Part::launch`.
#include "timed_pass.hpp"

#include <keel/algorithms.hpp>

namespace keel {
namespace {

constexpr Index kLeastChunk = Index{1} << 15;
constexpr int kMostDigitBits = 11;

/// A range cut into a few chunks for each thread.
struct Chunks {
  Chunks(const Part& part, Index items)
      : length(items), count(std::clamp<Index>(items / kLeastChunk, 1, Index{4} * part.info().workers)) {}

  /// Queues `work(chunk, items)`.
  template <class Work>
  void run(const Part& part, Work work) const {
    part.launch(count, [*this, work](Index begin, Index end, int) {
      for (Index chunk = begin; chunk < end; ++chunk)
        work(chunk, Interval{length * chunk / count, length * (chunk + 1) / count});
    });
  }

  Index length;
  Index count;
};

}  // namespace

template <class T>
void exclusive_scan(const Part& part, T* data, Index count) {
  const Timed timed = timed_pass(part, "scan", count, sizeof(T));
  const Chunks chunks(part, count);
  const Buffer<T> totals(part, chunks.count);
  T* const sums = totals.data();
  chunks.run(part, [=](Index chunk, Interval items) {
    sums[chunk] = std::accumulate(data + items.begin, data + items.end, T{0});
  });
  chunks.run(part, [=](Index chunk, Interval items) {
    T sum = std::accumulate(sums, sums + chunk, T{0});
    for (Index i = items.begin; i < items.end; ++i) sum += std::exchange(data[i], sum);
  });
}

template <class Key>
void sort_pairs(const Part& part, Buffer<Key>& keys, Buffer<uint32_t>& values, int bits) {
  if (keys.size() < 2 || bits == 0) return;
  const Timed timed = timed_pass(part, "sort", keys.size(), sizeof(Key) + sizeof(uint32_t));
  const Chunks chunks(part, keys.size());
  const int digit_bits = divide_up(bits, divide_up(bits, kMostDigitBits));
  Buffer<Key> other_keys(part, keys.size());
  Buffer<uint32_t> other_values(part, keys.size());
  const Buffer<Index> table(part, chunks.count << digit_bits);
  for (int shift = 0; shift < bits; shift += digit_bits) {
    const Index digits = Index{1} << smaller(digit_bits, bits - shift);
    const auto digit = [=](Key key) { return static_cast<Index>(key >> shift) & (digits - 1); };
    const Key* const key = keys.data();
    const uint32_t* const value = values.data();
    Index* const places = table.data();
    chunks.run(part, [=](Index chunk, Interval items) {
      Index counts[1 << kMostDigitBits] = {};
      for (Index i = items.begin; i < items.end; ++i) ++counts[digit(key[i])];
      for (Index d = 0; d < digits; ++d) places[d * chunks.count + chunk] = counts[d];
    });
    exclusive_scan(part, places, digits * chunks.count);
    chunks.run(part,
               [=, to_key = other_keys.data(), to_value = other_values.data()](Index chunk, Interval items) {
                 Index next[1 << kMostDigitBits];
                 for (Index d = 0; d < digits; ++d) next[d] = places[d * chunks.count + chunk];
                 for (Index i = items.begin; i < items.end; ++i) {
                   const Index place = next[digit(key[i])]++;
                   to_key[place] = key[i];
                   to_value[place] = value[i];
                 }
               });
    keys.swap(other_keys);
    values.swap(other_values);
  }
}

template void exclusive_scan(const Part&, int*, Index);
template void exclusive_scan(const Part&, Index*, Index);
template void sort_pairs(const Part&, Buffer<uint32_t>&, Buffer<uint32_t>&, int);
template void sort_pairs(const Part&, Buffer<uint64_t>&, Buffer<uint32_t>&, int);

}  // namespace keel
