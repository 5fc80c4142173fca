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

Rows<double> gathered_rows(const Peers& peers, const Division& division, const Rows<double>& own) {
  const Part& part = peers.part();
  const Timed timed(part, {"gather the rows"});
  const Division entries(peers, own.entries);
  const auto gather = [&]<class T>(const Buffer<T>& values, const Division& shares) {
    Buffer<T> all(part, peers.index() == 0 ? shares.total() : 0);
    part.exchange(keel::plan_gather(peers.index(), 0, values.data(), all.data(), shares.counts()));
    return all;
  };
  Rows<double> all{gather(own.starts, division), gather(own.ends, division), gather(own.columns, entries),
                   gather(own.values, entries)};
  all.entries = all.values.size();
  for (int peer = 1; peer < peers.count() && peers.index() == 0; ++peer) {
    Index* const begin = all.starts.data() + division[peer].begin;
    Index* const end = all.ends.data() + division[peer].begin;
    const Index before = entries[peer].begin;
    for_each(part, division[peer].size(), [=] KEEL_KERNEL(Index row) {
      begin[row] += before;
      end[row] += before;
    });
  }
  return all;
}

Buffer<uint32_t> sequence(const Part& part, Index count) {
  Buffer<uint32_t> numbers(part, count);
  uint32_t* const number = numbers.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { number[i] = static_cast<uint32_t>(i); });
  return numbers;
}

}  // namespace fem
