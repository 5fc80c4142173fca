// The GPU's pair and triplet kernels.
#include "cuda/device.hpp"
#include "launch.hpp"

#include <keel/atomic.hpp>
#include <keel/domains/for_each.hpp>

namespace domains {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / 32;
constexpr unsigned kAllLanes = ~0U;

/// A load that the compiler may share between cells, whatever is stored in between.
__device__ __forceinline__ float constant(const float* place) {
  float value;
  asm("ld.global.nc.f32 %0, [%1];" : "=f"(value) : "l"(place));
  return value;
}

__device__ __forceinline__ double constant(const double* place) {
  double value;
  asm("ld.global.nc.f64 %0, [%1];" : "=d"(value) : "l"(place));
  return value;
}

/// For up to three axes.
template <class Real>
struct WriteDistance {
  /// With `data` at the last point.
  Points<Real> reversed;
  /// Where the pair of rank 0 would go.
  Real* last;

  __device__ Cell<3, Real> at(int point) const {
    return {constant(reversed.axis(0) - point), constant(reversed.axis(1) - point),
            constant(reversed.axis(2) - point)};
  }
  __device__ void operator()(Cell<2, int> pair, Index rank) const {
    last[-rank] = square_root(squared_distance(at(pair[0]), at(pair[1])));
  }
};

/// For more, as a matrix product would: each of 16 x 16 threads sums `Each` x `Each` pairs along the axes.
/// The tiles, like the ranks, are counted from the last.
template <class Real, int Each>
__global__ void __launch_bounds__(kThreads)
    wide_distance_kernel(const __grid_constant__ DistanceJob<Real> job, Fold fold, Index last_tile) {
  Cell<2, uint32_t> tile;
  if (!fold.locate({blockIdx.x, blockIdx.y, 0}, tile)) return;
  const Index first_i = (last_tile - tile[1]) * 16 * Each + threadIdx.x / 16;
  const Index first_j = (last_tile - tile[0]) * 16 * Each + threadIdx.x % 16;
  const Real* rows = job.points.data + first_i;
  const Real* columns = job.points.data + first_j;
  Real sums[Each * Each] = {};
#pragma unroll(Each == 1 ? 16 : 2)
  for (int axis = 0; axis < job.points.axes;
       ++axis, rows += job.points.stride, columns += job.points.stride) {
    for (int n = 0; n < Each * Each; ++n)
      sums[n] = add_square(sums[n], constant(rows + n / Each * 16) - constant(columns + n % Each * 16));
  }
  KEEL_UNROLL
  for (int n = 0; n < Each * Each; ++n) {
    const Index i = first_i + n / Each * 16;
    const Index j = first_j + n % Each * 16;
    const Index place = i * (2 * job.points.count - i - 3) / 2 + j - 1;
    if (i < j && j < job.points.count && job.pairs.contains(place))
      job.distances[place - job.pairs.begin] = square_root(sums[n]);
  }
}

template <int Each, class Real>
void launch_wide(const keel::Part& part, const DistanceJob<Real>& job) {
  const Index last_tile = (job.points.count - 1) / (16 * Each);
  const auto tile_of = [&](Index place) {
    return static_cast<uint32_t>(last_tile - pair_at(job, place)[0] / (16 * Each));
  };
  const Fold fold{tile_of(job.pairs.end - 1), tile_of(job.pairs.begin)};
  const keel::Timed timed = keel::Timed::launch<DistanceJob<Real>>(
      part, job.pairs.size() / (Each * Each), Index{fold.grid()[0]} * fold.grid()[1] * kThreads,
      KEEL_STREAM_COMPUTE);
  wide_distance_kernel<Real, Each>
      <<<dim3(fold.grid()[0], fold.grid()[1]), kThreads, 0, keel::cuda_stream(part)>>>(job, fold, last_tile);
  keel::check_cuda(cudaGetLastError(), "find distances");
}

/// One warp's work: each lane keeps four points of the first tile, and all run through the second.
template <bool Diagonal, class Real, class Add>
__device__ void count_tiles(const CountJob<Real>& job, Index first, Index second, Add add) {
  constexpr int kept = kPairTile / 32;
  const int lane = threadIdx.x % 32;
  Cell<3, Real> own[kept];
  for (int i = 0; i < kept; ++i) own[i] = job.points.at(first * kPairTile + 32 * i + lane);
  for (int start = 0; start < kPairTile; start += 32) {
    const Cell<3, Real> mine = job.points.at(second * kPairTile + start + lane);
    unsigned near =
        __ballot_sync(kAllLanes, squared_gap<Real>({mine, mine}, job.boxes[first]) < job.bins.limit);
    for (; near != 0; near &= near - 1) {
      const int j = start + __ffs(near) - 1;
      Cell<3, Real> other;
      for (int axis = 0; axis < 3; ++axis) other[axis] = __shfl_sync(kAllLanes, mine[axis], j);
      Real squared[kept];
      int bin[kept];
      bool sure = true;
      for (int i = 0; i < kept; ++i) {
        squared[i] = squared_distance(own[i], other);
        const auto guess = job.bins.guess(squared[i]);
        const bool counted = squared[i] < job.bins.limit && (!Diagonal || 32 * i + lane < j);
        bin[i] = counted ? guess.bin : job.bins.count;
        sure &= (guess.sure != 0) | !counted;
      }
      if (!sure) {
        for (int i = 0; i < kept; ++i) {
          if (squared[i] < job.bins.limit && (!Diagonal || 32 * i + lane < j))
            bin[i] = job.bins.of(squared[i]);
        }
      }
      for (int i = 0; i < kept; ++i) add(bin[i]);
    }
  }
}

/// Each lane tests the boxes of one pair of tiles, and then the warp counts those that passed.
template <class Real, bool Shared>
__global__ void __launch_bounds__(kThreads) count_kernel(const __grid_constant__ CountJob<Real> job) {
  extern __shared__ uint32_t counts[];
  const auto add = [&](int bin) {
    if (Shared) atomicAdd(counts + bin, 1);
    if (!Shared && bin < job.bins.count) keel::atomic_add(job.counts + bin, 1);
  };
  for (int bin = threadIdx.x; Shared && bin <= job.bins.count; bin += kThreads) counts[bin] = 0;
  __syncthreads();
  const Index warps = gridDim.x * kWarps;
  for (Index start = job.tile_pairs.begin + threadIdx.x / 32 * gridDim.x + blockIdx.x;
       start < job.tile_pairs.end; start += 32 * warps) {
    const Index rank = start + threadIdx.x % 32 * warps;
    const auto tiles = cell_cast<uint32_t>(simplex_cell<2>(smaller(rank, job.tile_pairs.end - 1)));
    const bool passes =
        rank < job.tile_pairs.end && squared_gap(job.boxes[tiles[0]], job.boxes[tiles[1]]) < job.bins.limit;
    for (unsigned near = __ballot_sync(kAllLanes, passes); near != 0; near &= near - 1) {
      const uint32_t first = __shfl_sync(kAllLanes, tiles[0], __ffs(near) - 1);
      const uint32_t second = __shfl_sync(kAllLanes, tiles[1], __ffs(near) - 1);
      first == second ? count_tiles<true>(job, first, second, add)
                      : count_tiles<false>(job, first, second, add);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; Shared && bin < job.bins.count; bin += kThreads) {
    if (counts[bin] != 0) keel::atomic_add(job.counts + bin, counts[bin]);
  }
}

/// A block takes a slot. Each thread keeps two by two pairs (i, j), and runs through k.
template <class Real>
__global__ void __launch_bounds__(kThreads) triplet_kernel(const __grid_constant__ TripletJob<Real> job) {
  static_assert(kWarps == TripletJob<Real>::kSums && 4 * kThreads == kTripletTile * kTripletTile);
  constexpr int side = kTripletTile;
  __shared__ Side<Real> ik[side][side];
  __shared__ Side<Real> jk[side][side];
  const int i = threadIdx.x % 16;
  const int j = threadIdx.x / 16;
  const Index slot = job.slots.begin + blockIdx.x;
  double* const sum = job.sums + slot * job.kSums + threadIdx.x / 32;
  const Index stop = smaller(job.rounds.end * job.kSlots, job.tiles);
  for (Index rank = job.rounds.begin * job.kSlots + slot; rank < stop; rank += job.kSlots) {
    const Cell<3, int> tile = cell_cast<int>(simplex_cell<3>(rank));
    Side<Real> ij[4];
    __syncthreads();
    for (int n = 0; n < 4; ++n) {
      const int column = i + n % 2 * 16;
      const int row = j + n / 2 * 16;
      ij[n] = job.side(tile[0] * side + column, tile[1] * side + row);
      ik[row][column] = job.side(tile[0] * side + column, tile[2] * side + row);
      jk[row][column] = job.side(tile[1] * side + column, tile[2] * side + row);
    }
    __syncthreads();
    Real terms[4] = {};
#pragma unroll 8
    for (int k = 0; k < side; ++k) {
      for (int n = 0; n < 4; ++n)
        terms[n] += triplet_term(ij[n].squared, ik[k][i + n % 2 * 16], jk[k][j + n / 2 * 16]);
    }
    double total = 0;
    for (int n = 0; n < 4; ++n) total += triplet_factor(ij[n]) * terms[n];
    for (int distance = 16; distance > 0; distance /= 2) total += __shfl_xor_sync(kAllLanes, total, distance);
    if (threadIdx.x % 32 == 0) *sum += total;
  }
}

}  // namespace

template <class Real>
void launch(const keel::Part& part, const DistanceJob<Real>& job) {
  // Few pairs need a thread each to fill a GPU.
  if (job.points.axes > 3)
    return job.pairs.size() < 1 << 20 ? launch_wide<1>(part, job) : launch_wide<4>(part, job);
  Points<Real> reversed = job.points;
  reversed.data += reversed.count - 1;
  Real* const last = job.distances + (job.total() - 1 - job.pairs.begin);
  const Simplex<2> pairs(reversed.count, Diagonals::kWithout);
  const Interval ranks{job.total() - job.pairs.end, job.total() - job.pairs.begin};
  // Ranks run down through memory, so a row should start at the top of a sector.
  const auto aligned = static_cast<Index>((reinterpret_cast<uintptr_t>(last) / sizeof(Real) + 1) % 8);
  for_each_in_tiles<TileShape<64, 16, 16>>(part, pairs, ranks, aligned, WriteDistance<Real>{reversed, last});
}

template <class Real>
void launch(const keel::Part& part, const CountJob<Real>& job) {
  const size_t wanted = (job.bins.count + 1) * sizeof(uint32_t);
  const size_t bytes = wanted <= 48 << 10 ? wanted : 0;
  const auto kernel = bytes > 0 ? count_kernel<Real, true> : count_kernel<Real, false>;
  // More blocks than fit at once even out the tiles' unequal work.
  const Index most_blocks = 32 * attribute_of(part, cudaDevAttrMultiProcessorCount);
  // So few that no block's 32-bit counts can overflow.
  const Index most_pairs = most_blocks << 17;
  for (Index first = job.tile_pairs.begin; first < job.tile_pairs.end; first += most_pairs) {
    CountJob<Real> some = job;
    some.tile_pairs = job.tile_pairs.overlap({first, first + most_pairs});
    const Index blocks = smaller(most_blocks, divide_up<Index>(some.tile_pairs.size(), kWarps));
    const keel::Timed timed = keel::Timed::launch<CountJob<Real>>(
        part, 32 * smaller(some.tile_pairs.size(), blocks * kWarps), blocks * kThreads, KEEL_STREAM_COMPUTE);
    kernel<<<blocks, kThreads, bytes, keel::cuda_stream(part)>>>(some);
    keel::check_cuda(cudaGetLastError(), "count pairs");
  }
}

template <class Real>
void launch(const keel::Part& part, const TripletJob<Real>& job) {
  if (job.slots.size() == 0) return;
  triplet_kernel<<<job.slots.size(), kThreads, 0, keel::cuda_stream(part)>>>(job);
  keel::check_cuda(cudaGetLastError(), "sum triplets");
}

template void launch(const keel::Part&, const DistanceJob<float>&);
template void launch(const keel::Part&, const DistanceJob<double>&);
template void launch(const keel::Part&, const CountJob<float>&);
template void launch(const keel::Part&, const CountJob<double>&);
template void launch(const keel::Part&, const TripletJob<float>&);
template void launch(const keel::Part&, const TripletJob<double>&);

}  // namespace domains
