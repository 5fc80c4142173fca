// Rows are merged into groups, those into larger ones, and so on, and then numbered group by group. Unlike a
// breadth-first order, this takes a few wide steps whatever the graph's diameter.
//
// Each group points to the one with the lowest hash among itself and its neighbours, and those whose pointers
// lead to the same end merge. The matrix's own pattern tells which groups touch, so no coarse graph is built.
#include "algebra/ordering.hpp"

#include "algebra/halo.hpp"
#include "algebra/summation.hpp"

#include <keel/algorithms.hpp>

namespace fem {
namespace {

constexpr Index kSampledRows = 16384;
/// Rows are sorted by length within windows of this many, so that slices need little padding.
constexpr uint32_t kWindow = 256;
/// Longer rows keep their entries in the order given.
constexpr int kLongestSorted = 48;

/// A longer row's further entries merge no groups.
constexpr Index kLongestSearched = 256;
/// Groups that merge are ordered by so many bits of their pointers' hashes.
constexpr int kPointerBits = 8;
constexpr uint64_t kNowhere = UINT64_MAX;
#ifdef __CUDACC__
constexpr int kThreadsForRow = 16;
#else
constexpr int kThreadsForRow = 1;
#endif

Buffer<uint32_t> inverse_of(const Part& part, const uint32_t* order, Index count) {
  Buffer<uint32_t> ranks(part, count);
  uint32_t* const rank = ranks.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { rank[order[i]] = static_cast<uint32_t>(i); });
  return ranks;
}

/// For each of `count` groups, the hash and the number of the one that it points to, or kNowhere if it has no
/// neighbour. `group_of` gives -1 for rows that touch no other group, and `bordering` gets the same anew.
Buffer<uint64_t> find_pointers(const Part& part, const RowsView<double>& matrix, Places group_of, int count,
                               int* bordering) {
  Buffer<uint64_t> pointers = filled(part, count, kNowhere);
  uint64_t* const pointer = pointers.data();
  for_each(part, matrix.rows, [=] KEEL_KERNEL(Index row) {
    const auto hashed = [](int group) {
      return uint64_t{scrambled(group)} << 32 | static_cast<uint32_t>(group);
    };
    const int own = bordering[row] = group_of(static_cast<int>(row));
    if (own < 0) return;
    uint64_t lowest = kNowhere;
    const Index end = smaller(matrix.end[row], matrix.begin[row] + kLongestSearched);
    for (Index entry = matrix.begin[row]; entry < end; ++entry) {
      const int other = group_of(matrix.column(entry));
      lowest = smaller(lowest, hashed(other) | -static_cast<uint64_t>((other < 0) | (other == own)));
    }
    if (lowest == kNowhere) {
      bordering[row] = -1;
    } else if (lowest = smaller(lowest, hashed(own)); lowest < keel::atomic_load(pointer + own)) {
      keel::atomic_min(pointer + own, lowest);
    }
  });
  return pointers;
}

/// One round of merging.
struct Merger {
  /// For each group, the one that it becomes part of, or `count` if none; and below that, kPointerBits.
  Buffer<uint64_t> keys;
  int count;
};

Merger follow_pointers(const Part& part, const Buffer<uint64_t>& pointers) {
  const Index groups = pointers.size();
  const uint64_t* const pointer = pointers.data();
  const Buffer<int> numbers(part, groups + 1);
  int* const number = numbers.data();
  for_each(part, groups + 1,
           [=] KEEL_KERNEL(Index i) { number[i] = i < groups && item_of(pointer[i]) == i ? 1 : 0; });
  keel::exclusive_scan(part, number, groups + 1);
  Buffer<uint64_t> keys(part, groups);
  uint64_t* const key = keys.data();
  for_each(part, groups, [=] KEEL_KERNEL(Index i) {
    auto end = static_cast<int>(i);
    while (end >= 0 && item_of(pointer[end]) != end) end = item_of(pointer[end]);
    key[i] = static_cast<uint64_t>(number[end >= 0 ? end : groups]) << kPointerBits |
             (pointer[i] >> 32) % (1 << kPointerBits);
  });
  return {std::move(keys), numbers.at(groups)};
}

std::vector<Merger> merge_groups(const Part& part, const RowsView<double>& matrix) {
  std::vector<Merger> mergers;
  const Buffer<int> lists[] = {Buffer<int>(part, matrix.rows), Buffer<int>(part, matrix.rows)};
  int* const bordering = lists[0].data();
  int* const group_of = lists[1].data();
  for (int groups = matrix.rows;;) {
    const Places known{mergers.empty() ? nullptr : group_of};
    mergers.push_back(follow_pointers(part, find_pointers(part, matrix, known, groups, bordering)));
    const int count = mergers.back().count;
    // A pattern that is not symmetric may stall.
    if (count <= 1 || count > groups - groups / 16 - 1) return mergers;
    groups = count;
    for_each(part, matrix.rows, [=, key = mergers.back().keys.data()] KEEL_KERNEL(Index row) {
      const int group = bordering[row] >= 0 ? static_cast<int>(key[bordering[row]] >> kPointerBits) : count;
      group_of[row] = group < count ? group : -1;
    });
  }
}

Buffer<uint32_t> order_by_groups(const Part& part, std::vector<Merger> mergers) {
  Buffer<uint32_t> order = sequence(part, mergers.back().count);
  for (; !mergers.empty(); mergers.pop_back()) {
    Buffer<uint64_t>& keys = mergers.back().keys;
    const Index count = order.size();
    const Buffer<uint32_t> ranks = inverse_of(part, order.data(), count);
    for_each(part, keys.size(), [=, key = keys.data(), rank = ranks.data()] KEEL_KERNEL(Index i) {
      const auto group = static_cast<Index>(key[i] >> kPointerBits);
      if (group < count) key[i] = uint64_t{rank[group]} << kPointerBits | key[i] % (1 << kPointerBits);
    });
    order = sequence(part, keys.size());
    keel::sort_pairs(part, keys, order, bits_for(count) + kPointerBits);
  }
  return order;
}

}  // namespace

bool well_ordered(const Part& part, const RowsView<double>& matrix) {
  const Timed timed(part, {"judge the order"});
  const Index samples = smaller<Index>(kSampledRows, matrix.rows - 1);
  const Sums<2> found =
      Summation(Peers::alone(part)).total(each_element<2>(samples, [=] KEEL_KERNEL(Index sample) {
        const Index row = 1 + (samples < kSampledRows ? sample : scrambled(sample) % (matrix.rows - 1));
        const Index length = smaller<Index>(matrix.length(row), kLongestSorted);
        const Index before = smaller<Index>(matrix.length(row - 1), kLongestSorted);
        double near = 0;
        for (Index k = 0; k < smaller(length, before); ++k)
          near += abs(matrix.columns[matrix.begin[row] + k] - matrix.columns[matrix.begin[row - 1] + k]) <= 8
                      ? 1
                      : 0;
        return Sums<2>{{near, static_cast<double>(larger(length, before))}};
      }));
  return found.of[0] >= 0.7 * found.of[1];
}

Buffer<uint32_t> local_order(const Part& part, const RowsView<double>& matrix) {
  const Timed timed(part, {"order the rows", 4.0 * static_cast<double>(matrix.entries) + 12.0 * matrix.rows});
  Buffer<uint32_t> order = order_by_groups(part, merge_groups(part, matrix));
  Buffer<uint32_t> keys(part, matrix.rows);
  const uint32_t* const row = order.data();
  uint32_t* const key = keys.data();

  for_each(part, matrix.rows, [=] KEEL_KERNEL(Index i) {
    key[i] =
        static_cast<uint32_t>(i / kWindow * kWindow + smaller<Index>(matrix.length(row[i]), kWindow - 1));
  });
  keel::sort_pairs(part, keys, order, bits_for(matrix.rows + Index{kWindow}));
  return order;
}

Rows<double> reordered_rows(const Part& part, const RowsView<double>& matrix, const uint32_t* order,
                            Interval wanted) {
  const Timed timed =
      timed_each(part, "renumber the rows", wanted.size(), 2 * matrix.bytes() / larger(matrix.rows, 1));
  const Buffer<uint32_t> ranks = inverse_of(part, order, order != nullptr ? matrix.rows : 0);
  const Places rank{reinterpret_cast<const int*>(ranks.data())};
  const Places former{reinterpret_cast<const int*>(order)};
  Rows<double> result;
  result.starts = Buffer<Index>(part, wanted.size() + 1);
  Index* const start = result.starts.data();
  for_each(part, wanted.size(), [=] KEEL_KERNEL(Index i) {
    start[i] = matrix.length(former(static_cast<int>(wanted.begin + i)));
  });
  result.lay_out(part);
  int* const columns = result.columns.data();
  double* const values = result.values.data();
  const Buffer<int> unsorted(part, result.entries);
  int* const renumbered = unsorted.data();
  for_each(part, wanted.size() * kThreadsForRow, [=] KEEL_KERNEL(Index thread) {
    const Index i = thread / kThreadsForRow;
    const Index shift = matrix.begin[former(static_cast<int>(wanted.begin + i))] - start[i];
    for (Index at = start[i] + thread % kThreadsForRow; at < start[i + 1]; at += kThreadsForRow)
      renumbered[at] = rank(matrix.column(at + shift));
  });
  for_each(part, wanted.size() * kThreadsForRow, [=] KEEL_KERNEL(Index thread) {
    const Index i = thread / kThreadsForRow;
    const double* const given = matrix.values + matrix.begin[former(static_cast<int>(wanted.begin + i))];
    const Index first = start[i];
    const auto length = static_cast<int>(start[i + 1] - first);
    const int sorted = length <= kLongestSorted ? length : 0;
    const int* const own = renumbered + first;
    for (Index k = thread % kThreadsForRow; k < length; k += kThreadsForRow) {
      const int column = own[k];
      const double value = given[k];
      int place = sorted > 0 ? 0 : static_cast<int>(k);
      for (int other = 0; other < sorted; ++other)
        place += own[other] - (other < static_cast<int>(k) ? 1 : 0) < column ? 1 : 0;
      columns[first + place] = column;
      values[first + place] = value;
    }
  });
  return result;
}

}  // namespace fem
