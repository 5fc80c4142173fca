// Builds the sliced form of a matrix.
//
// A *source* has `int rows`, `Index entries` (a guess will do), and on the device `length(row)`,
// `column(row, k)` and `value(row, k, column)`.
#pragma once

#include "algebra/sliced.hpp"

#include <keel/algorithms.hpp>

namespace fem {

/// Calls `visit(slice, lane, row, first, stride)`: a lane has entries `first`, `first + stride` and so on of
/// its row.
template <class Visit>
struct EachLane {
  int height_bits;
  Visit visit;
  FEM_DEVICE void operator()(Index item) const {
    const int lane = static_cast<int>(item) & (kLanes - 1);
    const Index slice = item >> kLaneBits;
    visit(slice, lane, slice << height_bits | (lane & ((1 << height_bits) - 1)), lane >> height_bits,
          kLanes >> height_bits);
  }
};

template <class Visit>
void for_each_lane(const Part& part, const Sliced& matrix, const Visit& visit) {
  for_each(part, matrix.view<float>().slice_count() * kLanes, EachLane<Visit>{matrix.height_bits, visit});
}

/// The steps of each slice, as starts, for the height in `matrix`. Gives their total.
template <class Source>
Index count_steps(const Part& part, const Source& source, const Sliced& matrix, Buffer<Index>& starts) {
  const int bits = matrix.height_bits;
  starts = Buffer<Index>(part, matrix.view<float>().slice_count() + 1);
  Index* const steps = starts.data();
  for_each(part, starts.size() - 1, [=] KEEL_KERNEL(Index slice) {
    Index longest = 0;
    for (Index row = slice << bits; row < smaller<Index>(source.rows, (slice + 1) << bits); ++row)
      longest = larger(longest, source.length(row));
    steps[slice] = keel::divide_up<Index>(longest, kLanes >> bits);
  });
  return starts_from_lengths(part, starts);
}

/// Takes the tallest slices that keep the device busy, unless a few long rows would then pad the rest too
/// much.
template <class Source>
Index choose_height(const Part& part, const Source& source, Sliced& matrix, Buffer<Index>& starts) {
  matrix.height_bits = kLaneBits;
#ifdef __CUDACC__
  const Index busy = 1024 * multiprocessors(part);
  const auto lanes = [&] { return Index{source.rows} << (kLaneBits - matrix.height_bits); };
  while (matrix.height_bits > 0 && source.entries > lanes() * (lanes() < busy ? 4 : 32)) --matrix.height_bits;
#endif
  Index steps = count_steps(part, source, matrix, starts);
  while (matrix.height_bits > 0 &&
         steps * kLanes >
             2 * source.entries + (Index{source.rows + 32} << (kLaneBits - matrix.height_bits))) {
    --matrix.height_bits;
    steps = count_steps(part, source, matrix, starts);
  }
  if (steps > INT32_MAX)
    keel::refuse("the matrix has too many entries for one device; the limit is 2^31 times " +
                 std::to_string(kLanes));
  return steps;
}

FEM_DEVICE uint32_t upper_bytes_for(int span) { return span >> 24 > 0 ? 2 : span >> 16 > 0 ? 1 : 0; }

/// Fills in the slices, and gives the steps that their upper bytes take.
template <class Source>
Index describe_slices(const Part& part, const Source& source, const Sliced& matrix, const Index* starts) {
  const Index count = matrix.slices.size();
  const Buffer<int> lows = filled(part, count, INT_MAX);
  const Buffer<int> highs = filled(part, count, 0);
  int* const low = lows.data();
  int* const high = highs.data();
  for_each_lane(part, matrix, [=] KEEL_KERNEL(Index slice, int /*lane*/, Index row, int first, int stride) {
    int lowest = INT_MAX;
    int highest = 0;
    const Index length = row < source.rows ? source.length(row) : 0;
    for (Index k = first; k < length; k += stride) {
      lowest = smaller(lowest, source.column(row, k));
      highest = larger(highest, source.column(row, k));
    }
#ifdef __CUDACC__
    for (int distance = 1; distance < kLanes; distance *= 2) {
      lowest = smaller(lowest, __shfl_xor_sync(~0U, lowest, distance));
      highest = larger(highest, __shfl_xor_sync(~0U, highest, distance));
    }
#endif
    // A slice's lanes are one warp, or follow each other on one thread.
    low[slice] = smaller(low[slice], lowest);
    high[slice] = larger(high[slice], highest);
  });
  const Buffer<Index> upper_starts(part, count + 1);
  Index* const upper = upper_starts.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) {
    upper[i] = upper_bytes_for(high[i] - low[i]) * (starts[i + 1] - starts[i]);
  });
  const Index wide_steps = starts_from_lengths(part, upper_starts);
  Slice* const slices = matrix.slices.data();
  for_each(part, count, [=] KEEL_KERNEL(Index i) {
    slices[i] = {static_cast<uint32_t>(starts[i]), static_cast<uint32_t>(starts[i + 1] - starts[i]),
                 upper_bytes_for(high[i] - low[i]), static_cast<uint32_t>(upper[i]), low[i]};
  });
  return wide_steps;
}

template <class Source>
Sliced slice(const Part& part, const Source& source, int precisions) {
  // Each entry comes with a column of 4 bytes and leaves with one of 2, and its value does both.
  const Timed timed = timed_each(part, "slice a matrix", source.entries,
                                 precisions == kRough   ? 14
                                 : precisions == kExact ? 22
                                                        : 26);
  Sliced matrix;
  matrix.rows = source.rows;
  matrix.entries = source.entries;
  Buffer<Index> starts;
  const Index room = choose_height(part, source, matrix, starts) * kLanes;
  matrix.slices = Buffer<Slice>(part, starts.size() - 1);
  matrix.upper = Buffer<uint8_t>(part, describe_slices(part, source, matrix, starts.data()) * kLanes);
  matrix.lower = Buffer<uint16_t>(part, room);
  if ((precisions & kExact) != 0) matrix.exact = Buffer<double>(part, room);
  if ((precisions & kRough) != 0) matrix.rough = Buffer<float>(part, room);

  const Slice* const slices = matrix.slices.data();
  uint16_t* const lower = matrix.lower.data();
  uint8_t* const upper = matrix.upper.data();
  double* const exact = matrix.exact.data();
  float* const rough = matrix.rough.data();
  for_each_lane(part, matrix, [=] KEEL_KERNEL(Index index, int lane, Index row, int first, int stride) {
    const Slice own = slices[index];
    const Index length = row < source.rows ? source.length(row) : 0;
    for (Index step = 0, k = first; step < own.steps; ++step, k += stride) {
      const int column = k < length ? source.column(row, k) : own.lowest_column;
      const double value = k < length ? source.value(row, k, column) : 0;
      const Index at = (own.start + step) * kLanes + lane;
      lower[at] = static_cast<uint16_t>(column - own.lowest_column);
      for (int byte = 0; byte < own.upper_bytes; ++byte)
        upper[(own.upper_start + step) * kLanes + byte * own.entries() + lane] =
            static_cast<uint8_t>((column - own.lowest_column) >> (16 + 8 * byte));
      if (exact != nullptr) exact[at] = value;
      if (rough != nullptr) rough[at] = static_cast<float>(value);
    }
  });
  return matrix;
}

/// The source that takes rows as they are, but for `scale(row, column, value)`.
template <class Value, class Scale>
struct ScaledRows : RowsView<Value> {
  Scale scale;

  FEM_DEVICE int column(Index row, Index k) const { return RowsView<Value>::column(this->begin[row] + k); }
  FEM_DEVICE double value(Index row, Index k, int column) const {
    return scale(row, column, this->values[this->begin[row] + k]);
  }
};

template <class Value, class Scale>
Sliced slice_rows(const Part& part, const RowsView<Value>& rows, int precisions, const Scale& scale) {
  return slice(part, ScaledRows<Value, Scale>{rows, scale}, precisions);
}

}  // namespace fem
