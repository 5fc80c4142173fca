// Sums over all parts that stay on the device, and so let an iteration run without the host.
//
// A *work* has `Index items`, `kChunk` (the items that are worth a CPU thread's while) and `Sums<N>
// operator()(Index)`.
#pragma once

#include "algebra/kernels.hpp"

namespace fem {

template <int N>
struct Sums {
  double of[N] = {};

  KEEL_INLINE Sums& operator+=(const Sums& other) {
    for (int i = 0; i < N; ++i) of[i] += other.of[i];
    return *this;
  }
};

/// How a GPU adds up its threads' terms. Only the butterfly's order is fixed. A CPU always adds in a fixed
/// order.
enum class SumPolicy { atomic, atomic_block, butterfly };

template <int N, class Term>
struct EachElement {
  static constexpr int kSums = N;
  static constexpr Index kChunk = 8192;
  Index items;
  Term term;

  FEM_DEVICE Sums<N> operator()(Index i) const { return term(i); }
};

template <int N, class Term>
EachElement<N, Term> each_element(Index count, const Term& term) {
  return {count, term};
}

/// On a GPU, a pass that runs against the one before begins with what that one has left in the cache.
template <class Work>
struct Directed : Work {
  bool backwards;
  /// The work's own items. `items` is a whole number of warps, which then start on whole lines either way.
  Index count;

  FEM_DEVICE Sums<Work::kSums> operator()(Index i) const {
#ifdef __CUDACC__
    if (backwards) i = this->items - 1 - i;
    if (i >= count) return {};
#endif
    return Work::operator()(i);
  }
};

template <class Work>
Directed<Work> directed(bool backwards, const Work& work) {
  Directed<Work> result{work, backwards, work.items};
#ifdef __CUDACC__
  result.items = keel::round_up<Index>(work.items, 32);
#endif
  return result;
}

inline constexpr Index kMostCells = 4096;

/// The memory of a sum. `cells` holds a partial sum for each block or chunk.
struct SumSpace {
  double* cells;
  double* shared_total;
  unsigned* finished_blocks;
};

#ifdef __CUDACC__

inline constexpr int kSumThreads = 256;
/// Blocks on a multiprocessor, which leaves a thread the registers for a batch of loads.
inline constexpr int kLeastResident = 4;

template <class Work>
Timed timed_sum(const Part& part, const Work& work, unsigned blocks) {
  const Index threads = Index{blocks} * kSumThreads;
  return Timed::launch<Work>(part, smaller(work.items, threads), threads, KEEL_STREAM_COMPUTE);
}

/// As many blocks as run at once: a block's sum costs too much to repeat for a second wave.
template <class Kernel>
unsigned resident_blocks(const Part& part, Kernel kernel, Index items) {
  int resident = 0;
  keel::check_cuda(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, kSumThreads, 0),
                   "plan a kernel");
  return std::clamp<Index>(keel::divide_up<Index>(items, kSumThreads), 1,
                           smaller(kMostCells, resident * multiprocessors(part)));
}

/// Thread 0 gets the block's total.
template <int N>
__device__ Sums<N> butterfly(Sums<N> sums) {
  __shared__ double of_warp[kSumThreads / 32][N];
  for (int i = 0; i < N; ++i) {
    for (int distance = 16; distance > 0; distance /= 2)
      sums.of[i] += __shfl_xor_sync(~0U, sums.of[i], distance);
    if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32][i] = sums.of[i];
  }
  __syncthreads();
  for (int i = 0; i < N && threadIdx.x < 32; ++i) {
    sums.of[i] = of_warp[threadIdx.x % (kSumThreads / 32)][i];
    for (int distance = kSumThreads / 64; distance > 0; distance /= 2)
      sums.of[i] += __shfl_xor_sync(~0U, sums.of[i], distance);
  }
  return sums;
}

/// Does this block's share of the work, and leaves its sums in the block's cell or in the shared total.
template <SumPolicy Policy, class Work>
__device__ void sum_in_block(const Work& work, const SumSpace& space) {
  constexpr int N = Work::kSums;
  Sums<N> sums;
  // The warps change places from round to round. Reordered rows are sorted by length within just so many, and
  // otherwise the same warp would always have the longest.
  unsigned place = threadIdx.x;
  for (Index first = blockIdx.x * kSumThreads; first + place < work.items; first += gridDim.x * kSumThreads) {
    sums += work(first + place);
    place = (place + 5 * 32) % kSumThreads;
  }
  double* const cell = space.cells + blockIdx.x * N;
  if constexpr (Policy == SumPolicy::butterfly) {
    sums = butterfly(sums);
    for (int i = 0; i < N && threadIdx.x == 0; ++i) cell[i] = sums.of[i];
  } else if constexpr (Policy == SumPolicy::atomic_block) {
    __shared__ double of_block[N];
    if (threadIdx.x < N) of_block[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < N; ++i) atomicAdd_block(of_block + i, sums.of[i]);
    __syncthreads();
    for (int i = 0; i < N && threadIdx.x == 0; ++i) cell[i] = of_block[i];
  } else {
    for (int i = 0; i < N; ++i) atomicAdd(space.shared_total + i, sums.of[i]);
    __syncthreads();
  }
}

/// The block that comes here last adds up the blocks' sums, and one of its threads calls `then`.
template <SumPolicy Policy, int N, class Then>
__device__ void sum_across_blocks(const SumSpace& space, const Then& then) {
  bool last = false;
  if (threadIdx.x == 0) {
    __threadfence();
    last = atomicInc(space.finished_blocks, gridDim.x - 1) == gridDim.x - 1;
    if (last) __threadfence();
  }
  if (__syncthreads_or(last) == 0) return;
  Sums<N> sums;
  if constexpr (Policy == SumPolicy::atomic) {
    for (int i = 0; i < N && threadIdx.x == 0; ++i) {
      sums.of[i] = __ldcg(space.shared_total + i);
      space.shared_total[i] = 0;
    }
  } else {
#pragma unroll 4
    for (unsigned block = threadIdx.x; block < gridDim.x; block += kSumThreads) {
      for (int i = 0; i < N; ++i) sums.of[i] += __ldcg(space.cells + block * N + i);
    }
    sums = butterfly(sums);
  }
  if (threadIdx.x == 0) then(sums);
}

template <SumPolicy Policy, class Work>
__global__ void __launch_bounds__(kSumThreads, kLeastResident)
    partial_sum_kernel(const __grid_constant__ Work work, SumSpace space) {
  sum_in_block<Policy>(work, space);
}

template <SumPolicy Policy, class Work, class Then>
__global__ void __launch_bounds__(kSumThreads, kLeastResident)
    sum_kernel(const __grid_constant__ Work work, SumSpace space, const int* gate,
               const __grid_constant__ Then then) {
  if (*gate != 0) return;
  sum_in_block<Policy>(work, space);
  sum_across_blocks<Policy, Work::kSums>(space, then);
}

#endif

template <int N>
struct StoreSums {
  double* place;
  FEM_DEVICE void operator()(const Sums<N>& sums) const {
    for (int i = 0; i < N; ++i) place[i] = sums.of[i];
  }
};

template <int N, class Then>
struct WithStoredSums {
  const double* place;
  const int* gate;
  Then then;
  FEM_DEVICE void operator()(Index /*only*/) const {
    Sums<N> sums;
    for (int i = 0; i < N; ++i) sums.of[i] = place[i];
    if (*gate == 0) then(sums);
  }
};

class Summation {
 public:
  explicit Summation(const Peers& peers)
      : peers_(peers),
        cells_(filled(part(), (kMostCells + 2) * kMostSums, 0.0)),
        flags_(filled(part(), 2, 0)) {}

  /// Collective. Queues the work, and then `then(sums)` on one thread of the device.
  /// Nothing happens if `gate`, a number on the device that is the same on all parts, is not 0.
  template <SumPolicy Policy = SumPolicy::butterfly, class Work, class Then>
  void queue(const Work& work, const Then& then, const int* gate = nullptr) const {
    constexpr int N = Work::kSums;
    if (gate == nullptr) gate = flags_.data();
    if (peers_.count() == 1) return queue_own<Policy>(work, then, gate);
    queue_own<Policy>(work, StoreSums<N>{result()}, gate);
    part().all_reduce(result(), N, KEEL_REDUCE_SUM);
    for_each(part(), 1, WithStoredSums<N, Then>{result(), gate, then});
  }

  /// Collective, and blocks.
  template <class Work>
  Sums<Work::kSums> total(const Work& work) const {
    queue_own<SumPolicy::butterfly>(work, StoreSums<Work::kSums>{result()}, flags_.data());
    if (peers_.count() > 1) part().all_reduce(result(), Work::kSums, KEEL_REDUCE_SUM);
    return keel::fetch(part(), reinterpret_cast<const Sums<Work::kSums>*>(result()));
  }

  /// The same, but it is the host that adds up the blocks' sums.
  template <SumPolicy Policy, class Work>
  Sums<Work::kSums> total_by_host(const Work& work) const {
    constexpr int N = Work::kSums;
    const std::vector<double> cells = part().download<double>(queue_cells<Policy>(work, flags_.data()));
    keel::fill(part(), space().shared_total, Policy == SumPolicy::atomic ? N : 0, 0.0);
    std::vector<double> own(N);
    for (size_t i = 0; i < cells.size(); ++i) own[i % N] += cells[i];
    Sums<N> sums;
    std::ranges::copy(peers_.combine(own), sums.of);
    return sums;
  }

  SumSpace space() const {
    return {cells_.data(), result() + kMostSums, reinterpret_cast<unsigned*>(flags_.data() + 1)};
  }

 private:
  static constexpr Index kMostSums = 5;

  const Part& part() const { return peers_.part(); }
  double* result() const { return cells_.data() + kMostCells * kMostSums; }

#ifdef __CUDACC__
  template <SumPolicy Policy, class Work>
  keel::View queue_cells(const Work& work, const int* /*gate*/) const {
    const unsigned blocks = resident_blocks(part(), partial_sum_kernel<Policy, Work>, work.items);
    const Timed timed = timed_sum(part(), work, blocks);
    partial_sum_kernel<Policy><<<blocks, kSumThreads, 0, keel::cuda_stream(part())>>>(work, space());
    keel::check_cuda(cudaGetLastError(), "launch a kernel");
    if (Policy == SumPolicy::atomic)
      return keel::View::of(space().shared_total, part().device(), {Work::kSums});
    return cells_.view().slice(0, {0, blocks * Work::kSums});
  }

  template <SumPolicy Policy, class Work, class Then>
  void queue_own(const Work& work, const Then& then, const int* gate) const {
    static_assert(Work::kSums <= kMostSums);
    const unsigned blocks = resident_blocks(part(), sum_kernel<Policy, Work, Then>, work.items);
    const Timed timed = timed_sum(part(), work, blocks);
    sum_kernel<Policy><<<blocks, kSumThreads, 0, keel::cuda_stream(part())>>>(work, space(), gate, then);
    keel::check_cuda(cudaGetLastError(), "launch a kernel");
  }
#else
  /// The chunks do not depend on the number of threads, and so neither does the sum.
  template <SumPolicy, class Work>
  keel::View queue_cells(const Work& work, const int* gate) const {
    static_assert(Work::kSums <= kMostSums);
    const Index length = larger(Work::kChunk, keel::divide_up(work.items, kMostCells));
    const Index chunks = keel::divide_up(work.items, length);
    auto* const cells = reinterpret_cast<Sums<Work::kSums>*>(cells_.data());
    const Timed timed = Timed::launch<Work>(part(), work.items, work.items, KEEL_STREAM_COMPUTE);
    part().launch(chunks, [=](Index begin, Index end, int) {
      const Work own = work;  // Which no store can alias.
      for (Index chunk = begin; chunk < end && *gate == 0; ++chunk) {
        Sums<Work::kSums> sums;
        for (Index i = chunk * length; i < smaller(own.items, (chunk + 1) * length); ++i) sums += own(i);
        cells[chunk] = sums;
      }
    });
    return cells_.view().slice(0, {0, chunks * Work::kSums});
  }

  template <SumPolicy Policy, class Work, class Then>
  void queue_own(const Work& work, const Then& then, const int* gate) const {
    const Index chunks = queue_cells<Policy>(work, gate).size() / Work::kSums;
    const auto* const cells = reinterpret_cast<const Sums<Work::kSums>*>(cells_.data());
    for_each(part(), 1, [=](Index) {
      Sums<Work::kSums> sums;
      for (Index chunk = 0; chunk < chunks; ++chunk) sums += cells[chunk];
      if (*gate == 0) then(sums);
    });
  }
#endif

  Peers peers_;
  Buffer<double> cells_;
  /// A gate that is always open, and the count of finished blocks.
  Buffer<int> flags_;
};

}  // namespace fem
