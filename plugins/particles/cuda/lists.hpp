// The GPU's ordered lists of neighbours.
//
// A lane keeps its best in registers, sorted. Inserting one at a time would make the whole warp wait for each
// lane's every hit, so hits wait in shared memory and are merged a batch at a time, by sorting networks.
#pragma once

#include "nearest.hpp"

namespace particles {

using detail::kAllLanes;
using detail::lane_number;

template <class Real>
struct alignas(8) Entry {
  int id;
  Real distance;

  __device__ static Entry nobody() { return {kNobody, kInfinity<Real>}; }

  __device__ __forceinline__ bool operator<(const Entry& other) const {
    if constexpr (sizeof(Real) == 4) {
      // Distances are not negative, so their bits are in order.
      const auto bits = [](const Entry& entry) {
        return uint64_t{__float_as_uint(entry.distance)} << 32 | static_cast<unsigned>(entry.id);
      };
      return bits(*this) < bits(other);
    } else {
      return precedes(distance, id, other.distance, other.id);
    }
  }
};

template <class T>
__device__ __forceinline__ void put_in_order(T& a, T& b) {
  const bool swap = b < a;
  const T low = swap ? b : a;
  b = swap ? a : b;
  a = low;
}

/// Batcher's odd-even merge of the two sorted halves of `Count` elements, `Step` apart.
template <int Count, int Step, class T>
__device__ __forceinline__ void merge_halves(T* list) {
  if constexpr (Count > 2) {
    merge_halves<Count / 2, 2 * Step>(list);
    merge_halves<Count / 2, 2 * Step>(list + Step);
  }
  KEEL_UNROLL
  for (int i = Count > 2 ? 1 : 0; i + 1 < Count; i += 2) put_in_order(list[i * Step], list[(i + 1) * Step]);
}

template <int Count, class T>
__device__ __forceinline__ void sort_network(T* list) {
  if constexpr (Count > 1) {
    sort_network<Count / 2>(list);
    sort_network<Count / 2>(list + Count / 2);
    merge_halves<Count, 1>(list);
  }
}

/// Sorts a list that rises and then falls.
template <int Count, class T>
__device__ __forceinline__ void sort_bitonic(T* list) {
  if constexpr (Count > 1) {
    KEEL_UNROLL
    for (int i = 0; i < Count / 2; ++i) put_in_order(list[i], list[i + Count / 2]);
    sort_bitonic<Count / 2>(list);
    sort_bitonic<Count / 2>(list + Count / 2);
  }
}

/// Finds the first `wanted`, at most `K`, that come after `floor`.
template <class Real, int K>
struct NearestVisitor : Threshold<Real> {
  static constexpr int kBatch = keel::smaller(K, 8);
  /// Lanes get their hits at different times. A deep queue lets most have a full batch when any must merge.
  static constexpr int kDepth = sizeof(Real) == 4 ? 2 * kBatch : 3 * kBatch / 2;
  /// A column for each lane, and one more to keep a transpose free of bank conflicts.
  struct Queue {
    Entry<Real> rows[kDepth][kWidth + 1];
  };

  const Space<Real>& space;
  Point<Real> point;
  int self;
  Entry<Real> floor;
  Queue& queue;
  int queued = 0;
  /// Those wanted come last, so that the threshold is always in the same register.
  Entry<Real> best[K];

  __device__ __forceinline__ void take(const detail::Tile<Real>& tile, bool last) {
    unsigned hits = tile.template within<false>(space, point, this->bound);
    for (bool more = true; more;) {
      tile.wraps ? enqueue<true>(tile, hits) : enqueue<false>(tile, hits);
      more = __any_sync(kAllLanes, queued == kDepth || (last && queued > 0));
      if (more) merge();
    }
  }

  template <bool Wraps>
  __device__ __forceinline__ void enqueue(const detail::Tile<Real>& tile, unsigned& hits) {
    const Real floor_squared = square(0.999F * floor.distance) - std::numeric_limits<Real>::min();
    while (hits != 0 && queued < kDepth) {
      const detail::Staged<Real> other = tile.particles[tile.pop(hits)];
      const Real squared = Wraps ? space.wrapped(point, other.point).squared()
                                 : space.template distance<false>(point, other.point);
      queue.rows[queued][lane_number()] = {other.id, squared};
      const bool passed = floor.id != kNobody && squared < floor_squared;
      queued += squared <= this->bound && other.id != self && !passed ? 1 : 0;
    }
  }

  __device__ __forceinline__ void merge() {
    Entry<Real> batch[kBatch];
    const int taken = keel::smaller(queued, kBatch);
    queued -= taken;
    KEEL_UNROLL
    for (int i = 0; i < kBatch; ++i) {
      Entry<Real> hit = queue.rows[queued + i][lane_number()];
      hit.distance = std::sqrt(i < taken ? hit.distance : 1);
      batch[i] = i < taken && (floor.id == kNobody || floor < hit) ? hit : Entry<Real>::nobody();
    }
    sort_network<kBatch>(batch);
    KEEL_UNROLL
    for (int i = 0; i < kBatch; ++i) put_in_order(best[K - 1 - i], batch[i]);
    sort_bitonic<K>(best);
    if (this->bound >= 0) this->tighten(best[K - 1].distance, best[K - 1].id);
  }
};

/// Finds up to `K` columns of the result from column `first`, which may be above 0 if it `Resumes`.
template <class Real, int K, bool Resumes>
struct NearestSearch {
  static constexpr int kBlocks = K * sizeof(Real) <= 16 ? 8 : K * sizeof(Real) <= 64 ? 7 : 4;
  using Visitor = NearestVisitor<Real, K>;
  NearestJob<Real> job;
  int first;
  const Real* guesses;

  __device__ void operator()(const Particle<Real>& query) const {
    const int row = query.id == kNobody ? kNobody : static_cast<int>(job.rows.row_of(query.id));
    Visitor visitor{{},
                    job.forest.space,
                    query.position,
                    job.own() ? query.id : kNobody,
                    Entry<Real>::nobody(),
                    detail::warp_shared<typename Visitor::Queue>()};
    if (Resumes && first > 0 && row != kNobody) {
      const Index before = Index{row} * job.k + first - 1;
      visitor.floor = {job.ids[before], job.distances[before]};
    }
    const int wanted = keel::smaller(K, job.k - first);
    const int leaf = query.slot / kWidth;
    // Lanes that find too few within the guess try again: farther, and then without limit.
    Real limit = least(guesses[leaf], job.limit(row));
    bool short_of = true;
    for (int attempt = 0; __any_sync(kAllLanes, short_of); ++attempt) {
      const bool idle = row == kNobody || (Resumes && first > 0 && visitor.floor.id == kNobody);
      KEEL_UNROLL
      for (int i = 0; i < K; ++i) {
        if (short_of)
          visitor.best[i] =
              i < K - wanted ? Entry<Real>{0, 0} : Entry<Real>{kNobody, idle ? kInfinity<Real> : limit};
      }
      visitor.tighten(limit, kNobody);
      if (idle || !short_of) visitor.bound = -1;
      detail::WarpWalk(job.forest, query.position, visitor, job.own() ? leaf : kNobody).run();
      short_of = visitor.best[K - 1].id == kNobody && visitor.best[K - 1].distance < job.limit(row);
      limit = attempt == 0 ? 1.5F * limit : kInfinity<Real>;
    }
    store(visitor, row, first + wanted - K);
  }

  /// Through shared memory, so that neighbouring lanes write neighbouring columns.
  __device__ __forceinline__ void store(const Visitor& visitor, int row, int first_column) const {
    constexpr int batch = Visitor::kBatch;
    const int lane = lane_number();
    KEEL_UNROLL
    for (int start = 0; start < K; start += batch) {
      __syncwarp();
      KEEL_UNROLL
      for (int i = 0; i < batch; ++i) visitor.queue.rows[i][lane] = visitor.best[start + i];
      __syncwarp();
      const int column = first_column + start + lane % batch;
#pragma unroll 1
      for (int owner = lane / batch; owner < kWidth; owner += kWidth / batch) {
        const Index to = __shfl_sync(kAllLanes, row, owner);
        if (to == kNobody || column < first) continue;
        const Entry<Real> entry = visitor.queue.rows[lane % batch][owner];
        job.ids[to * job.k + column] = entry.id;
        job.distances[to * job.k + column] = entry.distance;
      }
    }
  }
};

template <class Real, int K, bool Resumes>
void find_in_passes(const Part& part, const NearestJob<Real>& job) {
  for (int first = 0; first < job.k; first += K) {
    const Buffer<Real> guesses = guess_distances(part, job, keel::smaller(job.k, first + K));
    const Timed timed(part, job.cost(keel::smaller(K, job.k - first)));
    detail::for_each_query(part, job.queries, NearestSearch<Real, K, Resumes>{job, first, guesses.data()});
  }
}

template <class Real>
void find_nearest(const Part& part, const NearestJob<Real>& job) {
  if (job.k <= 4) return find_in_passes<Real, 4, false>(part, job);
  if constexpr (sizeof(Real) == 4) {
    job.k <= 16 ? find_in_passes<Real, 16, false>(part, job) : find_in_passes<Real, 32, true>(part, job);
  } else {
    find_in_passes<Real, 16, true>(part, job);
  }
}

/// A warp sorts a list by a bitonic network whose comparisons all point one way, so that any length will do.
template <class Get, class Put>
__device__ __forceinline__ void sort_by_warp(unsigned length, Get get, Put put) {
  for (unsigned run = 1; run < length; run *= 2) {
    for (unsigned step = run; step > 0; step /= 2) {
      const unsigned flip = step == run ? 2 * run - 1 : step;
#pragma unroll 1
      for (unsigned pair = lane_number(), a; (a = pair + (pair & -step)) < length; pair += kWidth) {
        if ((a ^ flip) >= length) continue;
        const auto low = get(a);
        const auto high = get(a ^ flip);
        if (high < low) put(a, high), put(a ^ flip, low);
      }
      __syncwarp();
    }
  }
}

template <class Real>
__global__ void sort_lists_kernel(Index rows, const Index* offsets, int* all_ids, Real* all_distances) {
  constexpr unsigned most = 256;
  const Index row = detail::warp_number();
  if (row >= rows) return;
  const auto length = static_cast<unsigned>(offsets[row + 1] - offsets[row]);
  int* const ids = all_ids + offsets[row];
  Real* const distances = all_distances + offsets[row];
  const auto get = [&](unsigned i) { return Entry<Real>{ids[i], distances[i]}; };
  const auto put = [&](unsigned i, Entry<Real> entry) { ids[i] = entry.id, distances[i] = entry.distance; };
  if (length > most) return sort_by_warp(length, get, put);

  // A short list is ranked by counting, each lane for two entries at a time.
  Entry<Real>* const list = detail::warp_shared<std::array<Entry<Real>, most>>().data();
  for (unsigned i = lane_number(); i < length; i += kWidth) list[i] = get(i);
  __syncwarp();
  for (unsigned i = lane_number(); i < length; i += 2 * kWidth) {
    const Entry<Real> one = list[i];
    const Entry<Real> two = list[keel::smaller(i + kWidth, length - 1)];
    unsigned ranks[2] = {};
    for (unsigned other = 0; other < length; ++other) {
      const Entry<Real> entry = list[other];
      ranks[0] += entry < one ? 1 : 0;
      ranks[1] += entry < two ? 1 : 0;
    }
    put(ranks[0], one);
    if (i + kWidth < length) put(ranks[1], two);
  }
}

template <class Real>
void sort_lists(const Part& part, Index rows, const Index* offsets, int* ids, Real* distances) {
  detail::launch_warps<detail::kSearchWarps>(part, rows, sort_lists_kernel<Real>, rows, offsets, ids,
                                             distances);
}

}  // namespace particles
