#include "multigrid/galerkin.hpp"

#include "multigrid/prolongation.hpp"
#include "multigrid/row_table.hpp"

namespace fem {
namespace {

/// The most slots, as powers of two, whose tables fit a block's memory.
constexpr int kFineBits = 11;
constexpr int kCoarseBits = 9;
/// A product of many rows is tried on a sample first, which tells how large its tables and its result must
/// be.
constexpr int kLeastSampled = 4096;
constexpr int kSample = 256;

struct Tally {
  Index entries;
  /// Those of R A, in a pass with no room.
  Index fine_entries;
  /// Rows that need larger tables.
  int deferred;
};

/// Where a team has members to spare, 2 to this power of them share each of so many rows of A.
KEEL_INLINE int share_bits_for(Index rows, int members) {
  int bits = 0;
  while (larger<Index>(rows, 1) << (bits + 1) <= members) ++bits;
  return bits;
}

/// One pass over some coarse rows, with tables of one size.
struct Pass {
  RowsView<float> restriction;
  SlicedView<double> matrix;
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

  /// Adds up a row of R A, and gives the unit of its sums.
  FEM_DEVICE double multiply_by_matrix(int row, const RowTable& fine) const {
    const Interval entries{restriction.begin[row] + Team::member(), restriction.end[row]};
    double greatest = 0;
    for (Index entry = entries.begin; entry < entries.end; entry += Team::size())
      greatest =
          larger(greatest, fabs(double{restriction.values[entry]} * weight[restriction.columns[entry]]));
    const double unit = fine.unit_for(greatest, restriction.length(row));
    const int share_bits = share_bits_for(restriction.length(row), Team::size());
    const int share = Team::member() & ((1 << share_bits) - 1);
    for (Index entry = restriction.begin[row] + (Team::member() >> share_bits); entry < entries.end;
         entry += Team::size() >> share_bits) {
      const int own = restriction.columns[entry];
      const double factor = double{restriction.values[entry]} * weight[own] * unit;
      const auto add = [&](int column, double value) { fine.add(column, factor * value); };
      if (share == 0) add(own, 1);
      matrix.for_entries<Team::kBatch>(own, add, share, 1 << share_bits);
    }
    Team::meet();
    return unit;
  }

  /// Multiplies that row by P.
  FEM_DEVICE double multiply_by_prolongation(const RowTable& fine, const RowTable& coarse) const {
    const int entries = fine.overflowed() ? 0 : fine.count();
    double greatest = 0;
    for (int i = Team::member(); i < entries; i += Team::size()) {
      greatest = larger(greatest, fabs(fine.sum(i) * weight[fine.key(i)]));
      prefetch(prolongation.columns + prolongation.begin[fine.key(i)]);
      prefetch(prolongation.values + prolongation.begin[fine.key(i)]);
    }
    const double unit = coarse.unit_for(greatest * kMostInterpolationWeight, entries);
    for (int i = Team::member(); i < entries; i += Team::size()) {
      const int row = fine.key(i);
      const double factor = fine.sum(i) * weight[row] * unit;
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
        if (room == 0) keel::atomic_add(&tally->fine_entries, fine.count());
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
__global__ void __launch_bounds__(256, keel::resident_blocks(256, 5))
    galerkin_kernel(const __grid_constant__ Pass pass, Index* scratch) {
  extern __shared__ Index shared[];
  pass.run(Shared ? shared : scratch + blockIdx.x * pass.words(), {blockIdx.x, pass.count}, gridDim.x);
}

void run(const Part& part, const Pass& pass) {
  constexpr Index shared_bytes = 48 << 10;
  const Index bytes = pass.words() * sizeof(Index);
  const int threads = std::clamp((1 << pass.fine_bits) / 4, 32, 256);
  const cudaStream_t stream = keel::cuda_stream(part);
  const Index typical = pass.restriction.entries / pass.restriction.rows;
  const Index busy = smaller<Index>(threads, typical << share_bits_for(typical, threads));
  const Timed timed =
      Timed::launch<Pass>(part, busy * pass.count, Index{threads} * pass.count, KEEL_STREAM_COMPUTE);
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

/// A table has at least this many slots for each entry of a typical row.
constexpr Index kSlotsForEntry = 3;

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
constexpr Index kSlotsForEntry = 4;

#endif

/// Sets the pass's tables and room, by trying it on a sample.
void fit_to_sample(const Part& part, Pass& pass) {
  const Buffer<int> sample(part, kSample);
  const Buffer<Tally> tally = filled(part, 1, Tally{});
  const Index rows = pass.count;
  for_each(part, kSample, [=, row = sample.data()] KEEL_KERNEL(Index i) {
    row[i] = static_cast<int>(i * (rows / kSample) + scrambled(i) % (rows / kSample));
  });
  Pass trial = pass;
  trial.rows = sample.data();
  trial.count = kSample;
  trial.tally = tally.data();
  trial.room = 0;
  run(part, trial);
  const Tally found = tally.at(0);
  const auto bits = [](Index entries) { return bits_for(kSlotsForEntry * entries / kSample); };
  pass.fine_bits = std::clamp(bits(found.fine_entries), 6, kFineBits);
  pass.coarse_bits = std::clamp(bits(found.entries), 5, kCoarseBits);
  // With many rows too long for these tables, the sample says little of the total.
  pass.room = found.deferred > kSample / 8
                  ? pass.most_entries
                  : larger(pass.room, found.entries * rows / (kSample - found.deferred) * 9 / 8);
}

/// Runs the pass until no row is left, or the result has too many entries. Gives their number.
Index run_all(const Part& part, Pass pass, const Buffer<int> (&lists)[2]) {
  const Buffer<Tally> tally = filled(part, 1, Tally{});
  pass.tally = tally.data();
  while (true) {
    run(part, pass);
    const Tally found = tally.at(0);
    if (found.deferred == 0 || found.entries > pass.most_entries) return found.entries;
    keel::fill(part, &pass.tally->deferred, 1, 0);
    pass.count = found.deferred;
    pass.rows = pass.deferred;
    pass.deferred = lists[pass.rows == lists[0].data() ? 1 : 0].data();
    pass.fine_bits = smaller(pass.fine_bits + (pass.fine_bits == kFineBits - 1 ? 1 : 2), 31);
    pass.coarse_bits = smaller(pass.coarse_bits + 2, pass.fine_bits);
  }
}

}  // namespace

std::optional<Rows<double>> galerkin_product(const Part& part, const GalerkinFactors& factors,
                                             Index most_entries) {
  const Sliced& matrix = *factors.matrix;
  const int rows = factors.restriction.rows;
  // The size of the result, and the terms of (R A) P, are not known beforehand.
  const Timed timed(part,
                    {"Galerkin product",
                     matrix.bytes<double>() + factors.restriction.bytes() + factors.prolongation.bytes(),
                     2.0 * static_cast<double>(factors.restriction.entries) *
                         static_cast<double>(matrix.entries + matrix.rows) / larger(matrix.rows, 1),
                     64});
  Rows<double> result{Buffer<Index>(part, rows), Buffer<Index>(part, rows), {}, {}};
  if (rows == 0) return result;
  const Buffer<int> lists[] = {Buffer<int>(part, rows), Buffer<int>(part, rows)};
  Pass pass{factors.restriction,
            matrix.view<double>(),
            factors.weight,
            factors.prolongation,
            nullptr,
            rows,
            kFineBits,
            kCoarseBits,
            most_entries,
            nullptr,
            lists[0].data(),
            matrix.entries / 2 + Index{8} * rows + 10000,
            result.starts.data(),
            result.ends.data(),
            nullptr,
            nullptr};
  if (rows >= kLeastSampled) fit_to_sample(part, pass);
  for (pass.room = smaller(pass.room, most_entries);; pass.room = result.entries) {
    result.columns = {};
    result.values = {};
    result.columns = Buffer<int>(part, pass.room);
    result.values = Buffer<double>(part, pass.room);
    pass.columns = result.columns.data();
    pass.values = result.values.data();
    result.entries = run_all(part, pass, lists);
    if (result.entries > most_entries) return std::nullopt;
    if (result.entries <= pass.room) return result;
  }
}

}  // namespace fem
