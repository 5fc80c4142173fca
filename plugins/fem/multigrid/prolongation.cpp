#include "multigrid/prolongation.hpp"

namespace fem {
namespace {

/// A row with more entries than this is not smoothed, lest it fill the coarse matrix.
constexpr Index kLongestSmoothed = 1024;

FEM_DEVICE float bounded(float value) {
  return smaller(larger(value, -kMostInterpolationWeight), kMostInterpolationWeight);
}

struct Smoothing {
  SlicedView<float> matrix;
  const float* weight;
  const int* aggregate;
  float damping;
  float faint;

  /// Calls `take(aggregate, value)` for each entry of a row.
  template <class Take>
  FEM_DEVICE void entries(int row, const Take& take) const {
    const int own = aggregate[row];
    if (own < 0) return;
    if (damping == 0 || matrix.width(row) > kLongestSmoothed) return take(own, 1.F);
    const float step = -damping / weight[row];
    // Other parts' aggregates and faint entries count for the row's own, which keeps the row's sum.
    float rest = 0;
    float dropped = 0;
    merge_terms<float>(
        [&](const auto& add) {
          rest = 1 - damping;
          matrix.for_entries(row, [&](int column, float value) {
            const int target = column < matrix.rows ? aggregate[column] : own;
            if (target == own) {
              rest += step * value * weight[column];
            } else if (target >= 0) {
              add(target, step * value * weight[column]);
            }
          });
        },
        [&](int column, float value) {
          if (fabsf(value) < faint) {
            dropped += value;
          } else {
            take(column, bounded(value));
          }
        });
    take(own, bounded(rest + dropped));
  }
};

struct Indicators {
  const int* aggregate;

  template <class Take>
  FEM_DEVICE void entries(int row, const Take& take) const {
    if (aggregate[row] >= 0) take(aggregate[row], 1.F);
  }
};

template <class Source>
struct CountEntries {
  Source source;
  Index* lengths;
  FEM_DEVICE void operator()(Index row) const {
    Index count = 0;
    source.entries(static_cast<int>(row), [&](int, float) { ++count; });
    lengths[row] = count;
  }
};

template <class Source>
struct StoreEntries {
  Source source;
  const Index* starts;
  int first;
  int* columns;
  float* values;
  FEM_DEVICE void operator()(Index row) const {
    Index at = starts[row];
    source.entries(static_cast<int>(row), [&](int column, float value) {
      columns[at] = first + column;
      values[at++] = value;
    });
  }
};

template <class Source>
Rows<float> collect(const Part& part, const Source& source, int rows, int first, const Halo* halo) {
  Rows<float> result;
  result.starts = Buffer<Index>(part, (halo != nullptr ? halo->extent() : rows) + 1);
  for_each(part, rows, CountEntries<Source>{source, result.starts.data()});
  if (halo != nullptr) halo->refresh(result.starts.data());
  result.lay_out(part);
  for_each(
      part, rows,
      StoreEntries<Source>{source, result.starts.data(), first, result.columns.data(), result.values.data()});
  if (halo != nullptr) halo->refresh_rows(result);
  return result;
}

}  // namespace

Rows<float> smoothed_prolongation(const Matrix& matrix, const Aggregates& aggregates, int first,
                                  float damping, float faint) {
  const Smoothing smoothing{matrix.off_diagonal.view<float>(), matrix.weight.data(), aggregates.of_row.data(),
                            damping, faint};
  return collect(matrix.part(), smoothing, matrix.rows(), first, &matrix.halo);
}

Rows<float> plain_prolongation(const Part& part, const Aggregates& aggregates, int rows) {
  return collect(part, Indicators{aggregates.of_row.data()}, rows, 0, nullptr);
}

Rows<float> transposed(const Part& part, const RowsView<float>& rows, int columns) {
  Buffer<uint32_t> groups(part, rows.entries);
  Buffer<uint32_t> items(part, rows.entries);
  uint32_t* const group = groups.data();
  uint32_t* const item = items.data();
  for_each(part, rows.rows, [=] KEEL_KERNEL(Index row) {
    for (Index entry = rows.begin[row]; entry < rows.end[row]; ++entry) {
      group[entry] = rows.column(entry);
      item[entry] = static_cast<uint32_t>(row);
    }
  });
  Rows<float> result;
  result.entries = rows.entries;
  result.starts = group_items(part, groups, items, columns);
  result.columns = Buffer<int>(part, rows.entries);
  result.values = Buffer<float>(part, rows.entries);
  const uint32_t* const column_of = groups.data();
  const uint32_t* const row_of = items.data();
  int* const column = result.columns.data();
  float* const value = result.values.data();
  for_each(part, rows.entries, [=] KEEL_KERNEL(Index i) {
    Index entry = rows.begin[row_of[i]];
    while (rows.column(entry) != static_cast<int>(column_of[i])) ++entry;
    column[i] = static_cast<int>(row_of[i]);
    value[i] = rows.values[entry];
  });
  return result;
}

}  // namespace fem
