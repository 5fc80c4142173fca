#include "multigrid/galerkin.hpp"

#include "multigrid/prolongation.hpp"
#include "multigrid/row_table.hpp"

namespace fem {
namespace {

struct Tally {
  Index entries;
  /// Rows that need larger tables.
  int deferred;
};

/// One pass over some coarse rows, with tables of one size.
struct Pass {
  RowsView<float> restriction;
  SlicedView<double> exact;
  SlicedView<float> rough;
  const float* weight;
  RowsView<float> prolongation;

  /// Null for all rows.
  const int* rows;
  int count;
  int fine_bits;
  int coarse_bits;
  Index most_entries;

  Tally* tally;
  int* deferred;
  Index room;
  Index* begin;
  Index* end;
  int* columns;
  double* values;

  KEEL_INLINE Index words() const { return RowTable::words(fine_bits) + RowTable::words(coarse_bits) + 1; }
  FEM_DEVICE double weight_of(int row) const { return weight != nullptr ? weight[row] : 1; }

  /// Adds up a row of R A, and gives the unit of its sums.
  FEM_DEVICE double multiply_by_matrix(int row, const RowTable& fine) const {
    const Interval entries{restriction.begin[row] + Team::member(), restriction.end[row]};
    double greatest = 0;
    for (Index entry = entries.begin; entry < entries.end; entry += Team::size())
      greatest = larger(greatest, fabs(restriction.values[entry] * weight_of(restriction.columns[entry])));
    const double unit = fine.unit_for(greatest, restriction.length(row));
    for (Index entry = entries.begin; entry < entries.end; entry += Team::size()) {
      const int own = restriction.columns[entry];
      const double factor = restriction.values[entry] * weight_of(own) * unit;
      const auto add = [&](int column, double value) { fine.add(column, factor * value); };
      add(own, 1);
      exact.values != nullptr ? exact.for_entries(own, add) : rough.for_entries(own, add);
    }
    Team::meet();
    return unit;
  }

  /// Multiplies that row by P.
  FEM_DEVICE double multiply_by_prolongation(const RowTable& fine, const RowTable& coarse) const {
    const int entries = fine.overflowed() ? 0 : fine.count();
    double greatest = 0;
    for (int i = Team::member(); i < entries; i += Team::size()) {
      greatest = larger(greatest, fabs(fine.sum(i) * weight_of(fine.key(i))));
      prefetch(prolongation.columns + prolongation.begin[fine.key(i)]);
      prefetch(prolongation.values + prolongation.begin[fine.key(i)]);
    }
    const double unit = coarse.unit_for(greatest * kMostInterpolationWeight, entries);
    for (int i = Team::member(); i < entries; i += Team::size()) {
      const int row = fine.key(i);
      const double factor = fine.sum(i) * weight_of(row) * unit;
      const Index last = prolongation.end[row];
      for (Index entry = prolongation.begin[row]; entry < last; ++entry)
        coarse.add(prolongation.columns[entry], factor * prolongation.values[entry]);
    }
    Team::meet();
    return unit;
  }

  /// A team takes every `stride`-th row of a range.
  FEM_DEVICE void run(Index* memory, Interval range, Index stride) const {
    const RowTable fine(memory + 1, fine_bits);
    const RowTable coarse(memory + 1 + RowTable::words(fine_bits), coarse_bits);
    Index& start = memory[0];
    for (Index item = range.begin; item < range.end; item += stride) {
      Team::meet();
      const int row = rows != nullptr ? rows[item] : static_cast<int>(item);
      const double fine_unit = multiply_by_matrix(row, fine);
      const double scale = 1 / fine_unit / multiply_by_prolongation(fine, coarse);
      const bool complete = !fine.overflowed() && !coarse.overflowed();
      if (Team::member() == 0) {
        if (!complete) deferred[keel::atomic_add(&tally->deferred, 1)] = row;
        start = begin[row] = keel::atomic_add(&tally->entries, complete ? coarse.count() : 0);
        end[row] = start + coarse.count();
      }
      Team::meet();
      if (start > most_entries) return;
      if (complete && start + coarse.count() <= room) {
        coarse.for_ranked([&](int rank, int i) {
          columns[start + rank] = coarse.key(i);
          values[start + rank] = coarse.sum(i) * scale;
        });
      }
      fine.clear();
      coarse.clear();
    }
  }
};

#ifdef __CUDACC__

template <bool Shared>
__global__ void __launch_bounds__(256) galerkin_kernel(const __grid_constant__ Pass pass, Index* scratch) {
  extern __shared__ Index shared[];
  pass.run(Shared ? shared : scratch + blockIdx.x * pass.words(), {blockIdx.x, pass.count}, gridDim.x);
}

void run(const Part& part, const Pass& pass) {
  constexpr Index shared_bytes = 48 << 10;
  const Index bytes = pass.words() * sizeof(Index);
  const int threads = std::clamp((1 << pass.fine_bits) / 4, 32, 256);
  const cudaStream_t stream = keel::cuda_stream(part);
  if (bytes <= shared_bytes) {
    galerkin_kernel<true>
        <<<smaller<Index>(pass.count, 128 * multiprocessors(part)), threads, bytes, stream>>>(pass, nullptr);
  } else {
    const Index blocks = std::clamp<Index>((Index{32} << 20) / bytes, 1, pass.count);
    const Buffer<Index> scratch(part, blocks * pass.words());
    galerkin_kernel<false><<<blocks, threads, 0, stream>>>(pass, scratch.data());
  }
  keel::check_cuda(cudaGetLastError(), "launch a kernel");
}

constexpr int kSpareBits = 0;

#else

void run(const Part& part, const Pass& pass) {
  const Index teams = smaller(pass.count, part.info().workers);
  const Index chunks = teams < part.info().workers ? teams : smaller<Index>(pass.count, 8 * teams);
  const Index words = keel::round_up<Index>(pass.words(), 16);
  const Buffer<Index> scratch(part, teams * words);
  part.launch(chunks, [=, memory = scratch.data()](Index begin, Index end, int worker) {
    const Pass own = pass;  // Which no store can alias.
    own.run(memory + (chunks == teams ? begin : worker) * words,
            {pass.count * begin / chunks, pass.count * end / chunks}, 1);
  });
}

/// A core's cache has room for sparser tables.
constexpr int kSpareBits = 2;

#endif

}  // namespace

std::optional<Rows<double>> galerkin_product(const Part& part, const GalerkinFactors& factors,
                                             Index most_entries) {
  const Sliced& matrix = *factors.matrix;
  const int rows = factors.restriction.rows;
  const auto mean = [](Index total, int count) { return static_cast<double>(total) / larger(count, 1); };
  // A guess at the columns in a row of R A; rows that have more come round again.
  const double reach =
      mean(factors.restriction.entries, rows) * std::sqrt(1 + mean(matrix.entries, matrix.rows));
  Rows<double> result{Buffer<Index>(part, rows), Buffer<Index>(part, rows), {}, {}};
  Buffer<int> lists[] = {Buffer<int>(part, rows), Buffer<int>(part, rows)};
  for (Index room = smaller(most_entries, matrix.entries / 2 + Index{8} * rows + 10000);;
       room = result.entries) {
    result.columns = {};
    result.values = {};
    result.columns = Buffer<int>(part, room);
    result.values = Buffer<double>(part, room);
    const Buffer<Tally> tally = filled(part, 1, Tally{});
    const int fine_bits = bits_for(std::llround(std::clamp(1.3 * reach, 32.0, 1024.0))) + kSpareBits;
    Pass pass{factors.restriction,
              matrix.view<double>(),
              matrix.view<float>(),
              factors.weight,
              factors.prolongation,
              nullptr,
              rows,
              fine_bits,
              fine_bits - 2,
              most_entries,
              tally.data(),
              lists[0].data(),
              room,
              result.starts.data(),
              result.ends.data(),
              result.columns.data(),
              result.values.data()};
    while (pass.count > 0) {
      run(part, pass);
      const Tally found = tally.at(0);
      result.entries = found.entries;
      if (result.entries > most_entries) return std::nullopt;
      keel::fill(part, &pass.tally->deferred, 1, 0);
      pass.count = found.deferred;
      pass.rows = pass.deferred;
      pass.deferred = lists[pass.rows == lists[0].data() ? 1 : 0].data();
      // 2^11 slots are the most that fit a block's memory.
      pass.fine_bits = smaller(pass.fine_bits + (pass.fine_bits == 10 ? 1 : 2), 31);
      pass.coarse_bits = smaller(pass.coarse_bits + 2, pass.fine_bits);
    }
    if (result.entries <= room) return result;
  }
}

}  // namespace fem
