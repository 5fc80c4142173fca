#include "multigrid/prolongation.hpp"

namespace fem {
namespace {

/// A row is not smoothed, lest it fill the coarse matrix, if it has so many times the mean number of entries,
/// brought to within these bounds.
constexpr Index kMostOverMean = 12;
constexpr Interval kLongestSmoothed{128, 1024};

FEM_DEVICE float bounded(float value) {
  return smaller(larger(value, -kMostInterpolationWeight), kMostInterpolationWeight);
}

struct Smoothing {
  SlicedView<float> matrix;
  const float* weight;
  const int* aggregate;
  float damping;
  float faint;
  Index longest;

  /// Calls `take(aggregate, value)` for each entry of a row.
  template <class Take>
  FEM_DEVICE void entries(int row, const Take& take) const {
    const int own = aggregate[row];
    if (own < 0) return;
    if (damping == 0 || matrix.width(row) > longest) return take(own, 1.F);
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

struct alignas(8) Entry {
  int column;
  float value;
};

}  // namespace

Rows<float> smoothed_prolongation(const Matrix& matrix, const Aggregates& aggregates, int first,
                                  float damping, float faint) {
  const Part& part = matrix.part();
  const Timed timed = matrix.off_diagonal.timed<float>(part, "smooth the interpolation", 24, 2);
  const Index mean = matrix.off_diagonal.entries / larger(matrix.rows(), 1);
  const Smoothing smoothing{matrix.off_diagonal.view<float>(),
                            matrix.weight.data(),
                            aggregates.of_row.data(),
                            damping,
                            faint,
                            std::clamp(kMostOverMean * mean, kLongestSmoothed.begin, kLongestSmoothed.end)};
  // Rows that fit in this are kept from the count, and only the others are worked out twice.
  const Index room = std::clamp<Index>(mean / 2 + 2, 3, 12);
  const Buffer<Entry> short_rows(part, room * matrix.rows());
  Entry* const kept = short_rows.data();
  Rows<float> result;
  result.starts = Buffer<Index>(part, matrix.halo.extent() + 1);
  Index* const start = result.starts.data();
  for_each(part, matrix.rows(), [=] KEEL_KERNEL(Index row) {
    Index count = 0;
    smoothing.entries(static_cast<int>(row), [&](int column, float value) {
      if (count < room) kept[row * room + count] = {column, value};
      ++count;
    });
    start[row] = count;
  });
  matrix.halo.refresh(start);
  result.lay_out(part);
  int* const columns = result.columns.data();
  float* const values = result.values.data();
  for_each(part, matrix.rows(), [=] KEEL_KERNEL(Index row) {
    Index at = start[row];
    const Index count = start[row + 1] - at;
    const auto store = [&](int column, float value) {
      columns[at] = first + column;
      values[at++] = value;
    };
    if (count > room) return smoothing.entries(static_cast<int>(row), store);
    for (const Entry* entry = kept + row * room; entry < kept + row * room + count; ++entry)
      store(entry->column, entry->value);
  });
  matrix.halo.refresh_rows(result);
  return result;
}

Rows<float> transposed(const Part& part, const RowsView<float>& rows, int columns) {
  const Timed timed(part, {"transpose", 2 * rows.bytes()});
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
