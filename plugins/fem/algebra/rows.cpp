#include "algebra/rows.hpp"

#include <keel/algorithms.hpp>

namespace fem {

Index starts_from_lengths(const Part& part, const Buffer<Index>& lengths) {
  const Index last = lengths.size() - 1;
  keel::fill(part, lengths.data() + last, 1, Index{0});
  keel::exclusive_scan(part, lengths.data(), lengths.size());
  return lengths.at(last);
}

Buffer<Index> group_items(const Part& part, Buffer<uint32_t>& groups, Buffer<uint32_t>& items, Index count) {
  keel::sort_pairs(part, groups, items, bits_for(count));
  Buffer<Index> starts(part, count + 1);
  const uint32_t* const sorted = groups.data();
  const Index total = groups.size();
  Index* const start = starts.data();
  for_each(part, count + 1, [=] KEEL_KERNEL(Index group) {
    Interval range{0, total};
    while (range.size() > 0) {
      const Index middle = range.begin + range.size() / 2;
      range = sorted[middle] < group ? Interval{middle + 1, range.end} : Interval{range.begin, middle};
    }
    start[group] = range.begin;
  });
  return starts;
}

Buffer<uint32_t> sequence(const Part& part, Index count) {
  Buffer<uint32_t> numbers(part, count);
  uint32_t* const number = numbers.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { number[i] = static_cast<uint32_t>(i); });
  return numbers;
}

}  // namespace fem
