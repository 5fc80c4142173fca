// Sparse matrices row by row, as they are built and handed over. Products use the form in sliced.hpp.
#pragma once

#include "algebra/kernels.hpp"

#include <climits>

namespace fem {

/// Row i has entries [begin[i], end[i]), in any order.
template <class Value>
struct RowsView {
  const Index* begin;
  const Index* end;
  const int* columns;
  const Value* values;
  int rows;
  Index entries;
  /// The number that `columns` gives to the first column.
  int base = 0;

  double bytes() const { return 8.0 * rows + static_cast<double>(entries) * (sizeof(int) + sizeof(Value)); }
  FEM_DEVICE Index length(Index row) const { return end[row] - begin[row]; }
  FEM_DEVICE int column(Index entry) const { return columns[entry] - base; }
};

/// Turns the lengths of some rows, followed by one spare element, into their starts. Gives the total, and
/// blocks.
Index starts_from_lengths(const Part& part, const Buffer<Index>& lengths);

template <class Value>
struct Rows {
  /// Compressed rows have one more start than there are rows, and no `ends`.
  Buffer<Index> starts;
  Buffer<Index> ends;
  Buffer<int> columns;
  Buffer<Value> values;
  Index entries = 0;

  /// Makes compressed rows, with room for their entries, of the lengths in `starts`. Blocks.
  void lay_out(const Part& part) {
    entries = starts_from_lengths(part, starts);
    columns = Buffer<int>(part, entries);
    values = Buffer<Value>(part, entries);
  }

  RowsView<Value> view() const {
    const bool compressed = ends.size() < starts.size();
    return {starts.data(), compressed ? starts.data() + 1 : ends.data(),           columns.data(),
            values.data(), static_cast<int>(starts.size() - (compressed ? 1 : 0)), entries};
  }
};

/// Sorts `items` by `groups`, which are below `count`, keeping their order within a group. Gives the groups'
/// starts.
Buffer<Index> group_items(const Part& part, Buffer<uint32_t>& groups, Buffer<uint32_t>& items, Index count);

/// Collective: all parts' rows, in the order of the parts, on the first. They have `ends`.
Rows<double> gathered_rows(const Peers& peers, const Division& division, const Rows<double>& own);

/// 0, 1, 2 and so on.
Buffer<uint32_t> sequence(const Part& part, Index count);

/// For merging columns alone.
struct NoValue {
  FEM_DEVICE void operator+=(NoValue /*other*/) {}
};

/// `terms(add)` calls `add(column, value)` any number of times. This calls `take(column, sum)` once for each
/// column, in ascending order. It needs no memory but its own stack: `terms` runs again for each further 32
/// columns.
template <class Value, class Terms, class Take>
FEM_DEVICE void merge_terms(const Terms& terms, const Take& take) {
  constexpr int window = 32;
  int columns[window];
  Value sums[window];
  for (int done = -1;; done = columns[window - 1]) {
    int count = 0;
    terms([&](int column, Value value) {
      if (column <= done) return;
      int place = count;
      while (place > 0 && columns[place - 1] > column) --place;
      if (place > 0 && columns[place - 1] == column) {
        sums[place - 1] += value;
      } else if (place < window) {
        count = smaller(count + 1, window);
        for (int i = count - 1; i > place; --i) {
          columns[i] = columns[i - 1];
          sums[i] = sums[i - 1];
        }
        columns[place] = column;
        sums[place] = value;
      }
    });
    for (int i = 0; i < count; ++i) take(columns[i], sums[i]);
    if (count < window) return;
  }
}

}  // namespace fem
