// Rows are grouped into aggregates, those into larger ones, and so on, and then numbered group by group.
// Unlike a breadth-first order, this takes a few wide steps whatever the graph's diameter.
#include "algebra/ordering.hpp"

#include "algebra/slicing.hpp"
#include "multigrid/galerkin.hpp"
#include "multigrid/prolongation.hpp"

namespace fem {
namespace {

constexpr Index kSampledRows = 16384;
/// Rows are sorted by length within windows of this many, so that slices need little padding.
constexpr uint32_t kWindow = 256;
/// Longer rows keep their entries in the order given.
constexpr int kLongestSorted = 48;

Sliced graph_of(const Part& part, const RowsView<double>& matrix) {
  return slice_rows(part, matrix, kRough, [] KEEL_KERNEL(Index row, int column, double /*value*/) {
    return row == column ? 0.0 : -1.0;
  });
}

Buffer<uint32_t> inverse_of(const Part& part, const uint32_t* order, Index count) {
  Buffer<uint32_t> ranks(part, count);
  uint32_t* const rank = ranks.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) { rank[order[i]] = static_cast<uint32_t>(i); });
  return ranks;
}

Buffer<uint32_t> order_by_groups(const Part& part, Sliced graph) {
  const int rows = graph.rows;
  const Aggregates aggregates = aggregate(part, graph.view<float>(), 1);
  const int count = aggregates.count;
  Buffer<uint32_t> group_order = sequence(part, count);
  if (count > 1 && count <= rows - rows / 8 - 1) {
    const Rows<float> members = plain_prolongation(part, aggregates, rows);
    const Rows<float> groups = transposed(part, members.view(), count);
    std::optional<Rows<double>> coarse =
        galerkin_product(part, {groups.view(), &graph, nullptr, members.view()}, graph.entries + rows);
    graph = {};
    if (coarse) graph = graph_of(part, coarse->view());
    coarse.reset();
    if (graph.rows > 0) group_order = order_by_groups(part, std::move(graph));
  }
  const Buffer<uint32_t> ranks = inverse_of(part, group_order.data(), count);
  Buffer<uint32_t> keys(part, rows);
  const uint32_t* const rank = ranks.data();
  const int* const group = aggregates.of_row.data();
  uint32_t* const key = keys.data();
  for_each(part, rows, [=] KEEL_KERNEL(Index row) { key[row] = group[row] >= 0 ? rank[group[row]] : count; });
  Buffer<uint32_t> order = sequence(part, rows);
  keel::sort_pairs(part, keys, order, bits_for(count));
  return order;
}

}  // namespace

bool well_ordered(const Part& part, const RowsView<double>& matrix) {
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
  Buffer<uint32_t> order = order_by_groups(part, graph_of(part, matrix));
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
  for_each(part, wanted.size(), [=] KEEL_KERNEL(Index i) {
    const Index from = matrix.begin[former(static_cast<int>(wanted.begin + i))];
    const Index length = start[i + 1] - start[i];
    const int sorted = length <= kLongestSorted ? static_cast<int>(length) : 0;
    int renumbered[kLongestSorted];
    for (int k = 0; k < sorted; ++k) renumbered[k] = rank(matrix.column(from + k));
    for (Index k = 0; k < length; ++k) {
      const int column = sorted > 0 ? renumbered[k] : rank(matrix.column(from + k));
      Index to = start[i] + (sorted > 0 ? 0 : k);
      for (int other = 0; other < sorted; ++other)
        to += renumbered[other] - (other < k ? 1 : 0) < column ? 1 : 0;
      columns[to] = column;
      values[to] = matrix.values[from + k];
    }
  });
  return result;
}

}  // namespace fem
