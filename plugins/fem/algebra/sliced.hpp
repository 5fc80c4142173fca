// The one storage that matrix products read: slices of a few rows, with their entries interleaved.
//
// A slice of H rows is read by kLanes lanes in steps of kLanes adjacent entries, and lane l always meets row
// l mod H. H = kLanes is sliced ELL, and H = 1 is CSR with all lanes on one row. Short rows are padded with
// zeros. A column is 16 bits above its slice's lowest; only slices that span more than that store one or two
// bytes more.
#pragma once

#include "algebra/rows.hpp"
#include "algebra/summation.hpp"

namespace fem {

#ifdef __CUDACC__
inline constexpr int kLaneBits = 5;
#else
inline constexpr int kLaneBits = 3;
#endif
inline constexpr int kLanes = 1 << kLaneBits;

/// Positions count steps of kLanes entries.
struct alignas(16) Slice {
  uint32_t start;
  uint32_t steps : 30;
  /// The columns' further bytes are all the third ones, and then all the fourth.
  uint32_t upper_bytes : 2;
  uint32_t upper_start;
  int lowest_column;

  KEEL_INLINE Index entries() const { return Index{steps} * kLanes; }
};

/// Reads what a product passes over once, so that it does not push the vectors out of the caches.
template <class T>
FEM_DEVICE T streamed(const T* place) {
#ifdef __CUDACC__
  return __ldcs(place);
#else
  return *place;
#endif
}

FEM_DEVICE void set_streamed(double* place, double value) {
#ifdef __CUDACC__
  __stcs(place, value);
#else
  *place = value;
#endif
}

/// Sends for what will be read soon.
FEM_DEVICE void prefetch(const void* place) {
#ifdef __CUDACC__
  asm volatile("prefetch.global.L2 [%0];" : : "l"(place));
#else
  __builtin_prefetch(place);
#endif
}

template <class Value>
struct SlicedView {
  const Slice* slices;
  const uint16_t* lower;
  const uint8_t* upper;
  const Value* values;
  int rows;
  /// H is 2 to this power.
  int height_bits;

  KEEL_INLINE int height() const { return 1 << height_bits; }
  KEEL_INLINE Index slice_count() const { return keel::divide_up<Index>(rows, height()); }
  /// The entries that a row has room for.
  FEM_DEVICE Index width(int row) const {
    return Index{slices[row >> height_bits].steps} << (kLaneBits - height_bits);
  }

  /// What a column's further bytes add to it. `at` counts from the slice's start.
  FEM_DEVICE int upper_part(const Slice& slice, Index at) const {
    const uint8_t* const third = upper + Index{slice.upper_start} * kLanes + at;
    return *third << 16 | (slice.upper_bytes > 1 ? third[slice.entries()] << 24 : 0);
  }

  /// Calls `visit(column, value)` for each entry of a row that is not zero, or for every `stride`-th from
  /// `first`. They are loaded `Batch` at a time.
  template <int Batch = 1, bool WithZeros = false, class Visit>
  FEM_DEVICE void for_entries(int row, const Visit& visit, int first = 0, int stride = 1) const {
    const Slice slice = slices[row >> height_bits];
    const Value* const value = values + Index{slice.start} * kLanes;
    const uint16_t* const offset = lower + Index{slice.start} * kLanes;
    const Index step = stride << height_bits;
    const Index end = slice.entries();
    for (Index at = (row & (height() - 1)) + (first << height_bits); at < end; at += Batch * step) {
      int columns[Batch];
      Value loaded[Batch];
      for (int k = 0; k < Batch; ++k) {
        const bool inside = k == 0 || at + k * step < end;
        const Index place = inside ? at + k * step : at;
        columns[k] = offset[place] + (slice.upper_bytes > 0 ? upper_part(slice, place) : 0);
        loaded[k] = inside ? value[place] : 0;
      }
      KEEL_UNROLL
      for (int k = 0; k < Batch; ++k) {
        if (WithZeros || loaded[k] != 0) visit(slice.lowest_column + columns[k], loaded[k]);
      }
    }
  }
};

enum Precisions { kExact = 1, kRough = 2 };

/// Either precision may be absent.
struct Sliced {
  Buffer<Slice> slices;
  Buffer<uint16_t> lower;
  Buffer<uint8_t> upper;
  Buffer<double> exact;
  Buffer<float> rough;
  int rows = 0;
  int height_bits = 0;
  Index entries = 0;

  template <class Value>
  SlicedView<Value> view() const {
    if constexpr (std::is_same_v<Value, double>) {
      return {slices.data(), lower.data(), upper.data(), exact.data(), rows, height_bits};
    } else {
      return {slices.data(), lower.data(), upper.data(), rough.data(), rows, height_bits};
    }
  }

  /// What a pass in one precision reads.
  template <class Value>
  double bytes() const {
    return static_cast<double>(lower.size() * (sizeof(uint16_t) + sizeof(Value)) + upper.size() +
                               slices.size() * sizeof(Slice));
  }

  /// Declares products that also move so many bytes of vectors, and take so many operations, for each row.
  /// Lanes are idle for as long as they meet padding.
  template <class Value>
  Timed timed(const Part& part, const char* name, double row_bytes, double row_operations,
              double products = 1) const {
    const auto lanes = static_cast<double>(slices.size() * kLanes) * products;
    const auto terms = static_cast<double>(entries);
    return {
        part,
        {name, products * (bytes<Value>() + rows * row_bytes), products * (2 * terms + rows * row_operations),
         8 * sizeof(Value), lanes * terms / static_cast<double>(larger<Index>(1, lower.size())), lanes}};
  }
};

struct Plus {
  template <class T>
  FEM_DEVICE T operator()(T a, const T& b) const {
    return a += b;
  }
};

struct Greatest {
  template <class T>
  FEM_DEVICE T operator()(T a, T b) const {
    return larger(a, b);
  }
};

struct EveryRow {
  FEM_DEVICE bool operator()(int /*row*/) const { return true; }
};

/// For each row that is `wanted`, combines `term(row, column, value)` over its entries, padding included,
/// starting from `Total{}`, and calls `finish(row, total)`. With N > 0, `finish` returns `Sums<N>` and this
/// is a work for `Summation`.
template <int N, class Total, class Combine, class Value, class Term, class Finish, class Wanted>
struct RowFold {
  static constexpr int kSums = N;
  static constexpr Index kChunk = 128;
  using Result = Sums<larger(N, 1)>;

  Index items;
  SlicedView<Value> matrix;
  Term term;
  Finish finish;
  Wanted wanted;

  FEM_DEVICE Result finished(int row, const Total& total) const {
    if constexpr (N > 0) {
      return finish(row, total);
    } else {
      finish(row, total);
      return {};
    }
  }

#ifdef __CUDACC__
  /// Loads go out in batches, to have many in flight.
  template <int UpperBytes>
  FEM_DEVICE Total fold_lane(const Slice& slice, int row, int lane) const {
    constexpr int batch = UpperBytes > 1 ? 2 : sizeof(Total) > 8 ? 4 : 8;
    const Value* values = matrix.values + Index{slice.start} * kLanes + lane;
    const uint16_t* lower = matrix.lower + Index{slice.start} * kLanes + lane;
    const uint8_t* upper = matrix.upper + Index{slice.upper_start} * kLanes + lane;
    Total total{};
#pragma unroll 1
    for (int left = slice.steps; left > 0; left -= batch) {
      Value value[batch];
      int offset[batch];
      for (int k = 0; k < batch; ++k) {
        offset[k] = k < left ? streamed(lower + k * kLanes) : 0;
        if (UpperBytes > 0) offset[k] |= (k < left ? streamed(upper + k * kLanes) : 0) << 16;
        if (UpperBytes > 1)
          offset[k] |= (k < left ? streamed(upper + slice.entries() + k * kLanes) : 0) << 24;
        value[k] = k < left ? streamed(values + k * kLanes) : 0;
      }
      for (int k = 0; k < batch; ++k)
        total = Combine()(total, term(row, slice.lowest_column + offset[k], value[k]));
      values += batch * kLanes;
      lower += batch * kLanes;
      upper += batch * kLanes;
    }
    return total;
  }

  /// An item is one lane of a slice.
  FEM_DEVICE Result operator()(Index item) const {
    const int lane = static_cast<int>(item) & (kLanes - 1);
    const auto index = static_cast<int>(item >> kLaneBits);
    const int row = index << matrix.height_bits | (lane & (matrix.height() - 1));
    const Slice slice = matrix.slices[index];
    const bool active = row < matrix.rows && wanted(row);
    Total total{};
    if (active) {
      if constexpr (requires { finish.announce(row); }) finish.announce(row);
      total = slice.upper_bytes == 0   ? fold_lane<0>(slice, row, lane)
              : slice.upper_bytes == 1 ? fold_lane<1>(slice, row, lane)
                                       : fold_lane<2>(slice, row, lane);
    }
    for (int distance = matrix.height(); distance < kLanes; distance *= 2) {
      struct Words {
        int of[sizeof(Total) / sizeof(int)];
      } words = same_bits<Words>(total);
      for (int& word : words.of) word = __shfl_xor_sync(~0U, word, distance);
      total = Combine()(total, same_bits<Total>(words));
    }
    return active && lane < matrix.height() ? finished(row, total) : Result{};
  }
#else
  template <bool Wide>
  FEM_DEVICE void fold_lanes(const Slice& slice, int first_row, Total (&totals)[kLanes]) const {
    int rows[kLanes];
    for (int lane = 0; lane < kLanes; ++lane)
      rows[lane] = smaller(matrix.rows - 1, first_row + (lane & (matrix.height() - 1)));
    for (Index step = 0; step < slice.steps; ++step) {
      const Index at = (slice.start + step) * kLanes;
      KEEL_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        int offset = matrix.lower[at + lane];
        if (Wide) offset |= matrix.upper_part(slice, step * kLanes + lane);
        totals[lane] =
            Combine()(totals[lane], term(rows[lane], slice.lowest_column + offset, matrix.values[at + lane]));
      }
    }
  }

  /// An item is a slice.
  FEM_DEVICE Result operator()(Index item) const {
    const auto first_row = static_cast<int>(item << matrix.height_bits);
    const int count = smaller(matrix.height(), matrix.rows - first_row);
    Result result;
    if constexpr (!std::is_same_v<Wanted, EveryRow>) {
      unsigned rows = 0;
      for (int i = 0; i < count; ++i) rows |= (wanted(first_row + i) ? 1U : 0) << i;
      // A few rows are quicker one by one.
      if (std::popcount(rows) < kLanes / 2) {
        for (; rows != 0; rows &= rows - 1) {
          const int row = first_row + std::countr_zero(rows);
          Total total{};
          matrix.template for_entries<1, true>(
              row, [&](int column, Value value) { total = Combine()(total, term(row, column, value)); });
          result += finished(row, total);
        }
        return result;
      }
    }
    const Slice slice = matrix.slices[item];
    Total totals[kLanes] = {};
    slice.upper_bytes == 0 ? fold_lanes<false>(slice, first_row, totals)
                           : fold_lanes<true>(slice, first_row, totals);
    for (int i = 0; i < count; ++i) {
      Total total = totals[i];
      for (int lane = i + matrix.height(); lane < kLanes; lane += matrix.height())
        total = Combine()(total, totals[lane]);
      if (wanted(first_row + i)) result += finished(first_row + i, total);
    }
    return result;
  }
#endif
};

template <int N, class Total, class Combine, class Value, class Term, class Finish, class Wanted = EveryRow>
RowFold<N, Total, Combine, Value, Term, Finish, Wanted> row_fold(const SlicedView<Value>& matrix,
                                                                 const Term& term, const Finish& finish,
                                                                 const Wanted& wanted = {}) {
#ifdef __CUDACC__
  return {matrix.slice_count() * kLanes, matrix, term, finish, wanted};
#else
  return {matrix.slice_count(), matrix, term, finish, wanted};
#endif
}

/// Queues a fold that sums nothing.
template <class Fold>
void queue_fold(const Part& part, const Fold& fold) {
#ifdef __CUDACC__
  for_each(part, fold.items, fold);
#else
  const Timed timed = Timed::launch<Fold>(part, fold.items, fold.items, KEEL_STREAM_COMPUTE);
  part.launch(keel::divide_up(fold.items, Fold::kChunk), [fold](Index begin, Index end, int) {
    const Fold own = fold;  // Which no store can alias.
    for (Index i = begin * Fold::kChunk; i < smaller(own.items, end * Fold::kChunk); ++i) own(i);
  });
#endif
}

template <class Total, class Element>
struct Times {
  const Element* x;
  template <class Value>
  FEM_DEVICE Total operator()(int /*row*/, int column, Value value) const {
    return static_cast<Total>(value) * x[column];
  }
};

/// The fold that calls `finish(row, (matrix x)[row])`.
template <int N = 0, class Value, class Element, class Finish>
RowFold<N, Value, Plus, Value, Times<Value, Element>, Finish, EveryRow> product(
    const SlicedView<Value>& matrix, const Element* x, const Finish& finish) {
  return row_fold<N, Value, Plus>(matrix, Times<Value, Element>{x}, finish);
}

}  // namespace fem
