// The GPU's search of a forest. A warp takes a leaf of queries, one to a lane, and walks the forest once for
// all of them. The particles near enough to any are staged in shared memory, and handed over 32 at a time.
//
// A visitor is as in walk.hpp, with a negative bound in a lane that has no query. Its `take(tile, last)` is
// called by the whole warp.
#pragma once

#include <keel/particles/bulk.hpp>

namespace keel::particles::detail {

inline constexpr int kSearchWarps = 4;

/// The sign, the exponent and the leading digits.
__device__ inline unsigned high_bits(float value) { return __float_as_uint(value); }
__device__ inline unsigned high_bits(double value) { return __double2hiint(value); }

/// A warp's shared memory.
template <class Real>
struct Stage {
  alignas(16) Real x[3][2 * kWidth];
  int id[2 * kWidth];
  int slot[2 * kWidth];
  /// For each level and each child of the present node: how soon to visit it, and its gap from the queries.
  struct alignas(8) Child {
    unsigned rank;
    Real gap;
  } children[kMostLevels][kWidth];
};

/// The staged particles from `first` on, of which the bits of `valid` exist.
template <class Real>
struct Tile {
  const Stage<Real>& stage;
  int first;
  unsigned valid;

  __device__ Point<Real> point(int i) const {
    return {stage.x[0][first + i], stage.x[1][first + i], stage.x[2][first + i]};
  }
  __device__ int id(int i) const { return stage.id[first + i]; }
  __device__ int slot(int i) const { return stage.slot[first + i]; }

  /// A bit for each particle within the squared `bound` of `query`. Unless `Exact`, a few more may be set.
  template <bool Exact>
  __device__ __forceinline__ unsigned within(const Space<Real>& space, const Point<Real>& query,
                                             Real bound) const {
    if (valid == 0) return 0;
    if (space.periodic) return scan([&](const Point<Real>& p) { return bound - space.distance(query, p); });
    if constexpr (Exact) {
      return scan([&](const Point<Real>& p) { return bound - space.template distance<false>(query, p); });
    } else {
      using Limits = std::numeric_limits<Real>;
      const Real wider = least(kLargest<Real>, bound * (1 + 8 * Limits::epsilon()) + Limits::min());
      return scan([&](const Point<Real>& p) {
        Real spare = wider;
        for (int axis = 0; axis < 3; ++axis) spare = fma(p[axis] - query[axis], query[axis] - p[axis], spare);
        return spare;
      });
    }
  }

 private:
  /// Shifts the sign bits together, which takes one instruction where a comparison would take two.
  template <class Spare>
  __device__ __forceinline__ unsigned scan(Spare spare) const {
    struct alignas(16) Four {
      Real x[4];
    };
    unsigned beyond = 0;
    KEEL_UNROLL
    for (int i = kWidth - 4; i >= 0; i -= 4) {
      const auto load = [&](int axis) { return *reinterpret_cast<const Four*>(stage.x[axis] + first + i); };
      const Four x = load(0), y = load(1), z = load(2);
      KEEL_UNROLL
      for (int j = 3; j >= 0; --j) {
        beyond = __funnelshift_l(high_bits(spare({x.x[j], y.x[j], z.x[j]})), beyond, 1);
      }
    }
    return ~beyond & valid;
  }
};

template <class Real, class Visitor>
class WarpWalk {
 public:
  /// `own_leaf` is the queries' leaf if that lies in this forest, and else negative.
  __device__ WarpWalk(const ForestView<Real>& forest, Stage<Real>& stage, const Point<Real>& point,
                      int own_leaf, Visitor& visitor)
      : forest_(forest),
        stage_(stage),
        visitor_(visitor),
        query_(Box<Real>::of(point)),
        own_leaf_(own_leaf) {}

  __device__ __forceinline__ void run() {
    group_ = warp_box(visitor_.bound < 0 ? Box<Real>() : query_);
    reach_ = warp_max(visitor_.bound);
    if (forest_.trees > 0) enter(forest_.top, 0, group_.centre());
    for (bool last = false; !last; first_ ^= kWidth) {
      while (staged_ < kWidth && level_ <= forest_.top) step();
      last = staged_ <= kWidth && level_ > forest_.top;
      const int taken = smaller(staged_, kWidth);
      staged_ -= taken;
      __syncwarp();
      visitor_.take(Tile<Real>{stage_, first_, taken == kWidth ? kAllLanes : (1U << taken) - 1}, last);
      __syncwarp();
      if constexpr (Visitor::kShrinks) reach_ = warp_max(visitor_.bound);
    }
  }

 private:
  static constexpr unsigned kDone = UINT_MAX;

  /// Ranks a child by a squared distance, after the one that holds the queries themselves.
  __device__ static unsigned rank_of(Real distance) {
    return (high_bits(distance) / kWidth + 1) * kWidth + lane_number();
  }

  __device__ __forceinline__ const Node<Real>& node() const { return forest_.levels[level_][number_]; }

  __device__ __forceinline__ void enter(int level, int number, const Point<Real>& focus) {
    level_ = level;
    number_ = number;
    const int lane = lane_number();
    const Box<Real> child = node().box(lane);
    unsigned rank = lane;
    if (Visitor::kShrinks && own_leaf_ >> 5 * level != number * kWidth + lane)
      rank = rank_of(forest_.space.distance(focus, child.centre()));
    stage_.children[level][lane] = {rank, forest_.space.gap(group_, child)};
  }

  /// Deals with one child of the present node, or leaves the node.
  __device__ __forceinline__ void step() {
    const int lane = lane_number();
    const auto mine = stage_.children[level_][lane];
 const unsigned rank = mine.gap <= reach_ ? mine.rank : kDone;
    const unsigned soonest = warp_min(rank);
    if (soonest == kDone) {
      ++level_;
      number_ /= kWidth;
      return;
    }
    int child = soonest % kWidth;
    const Box<Real> box = node().box(child);
    const bool wanted = visitor_.wants(forest_.space.gap(query_, box), box.first_id);
    bool visit = __any_sync(kAllLanes, wanted);
    Point<Real> focus = group_.centre();
    if (visit && level_ > 0) {
      if constexpr (requires { visitor_.count; }) {
        visit = __any_sync(kAllLanes, wanted && forest_.space.span(query_, box) > visitor_.bound);
        if (wanted && !visit) visitor_.count += box.count;
      }
      if (Visitor::kShrinks && soonest >= kWidth) {
        // The query with the widest bound leads the way. Queries that lie far apart thus each go to their
        // own neighbours, and do not sweep through everything between them.
        const Real widest = warp_max(wanted ? visitor_.bound : -1);
        const int leader = __ffs(__ballot_sync(kAllLanes, wanted && visitor_.bound == widest)) - 1;
        for (int axis = 0; axis < 3; ++axis) focus[axis] = __shfl_sync(kAllLanes, query_.low[axis], leader);
        const Real gap = forest_.space.gap(Box<Real>::of(focus), node().box(lane));
        child = warp_min(rank == kDone ? kDone : rank_of(gap)) % kWidth;
      }
    }
    if (lane == child) stage_.children[level_][lane].rank = kDone;
    if (!visit) return;
    level_ > 0 ? enter(level_ - 1, number_ * kWidth + child, focus) : stage_leaf(number_ * kWidth + child);
  }

  __device__ __forceinline__ void stage_leaf(int number) {
    const int lane = lane_number();
    const Leaf<Real>& leaf = forest_.leaves[number];
    const Point<Real> point = leaf.point(lane);
    const int id = leaf.id[lane];
    const bool near = id != kNobody && forest_.space.gap(group_, Box<Real>::of(point)) <= reach_;
    const unsigned lanes = __ballot_sync(kAllLanes, near);
    const unsigned place =
        static_cast<unsigned>(first_ + staged_ + __popc(lanes & ((1U << lane) - 1))) % (2 * kWidth);
    staged_ += __popc(lanes);
    if (!near) return;
    for (int axis = 0; axis < 3; ++axis) stage_.x[axis][place] = point[axis];
    stage_.id[place] = id;
    if constexpr (requires { Visitor::kNeedsSlots; }) stage_.slot[place] = number * kWidth + lane;
  }

  const ForestView<Real>& forest_;
  Stage<Real>& stage_;
  Visitor& visitor_;
  const Box<Real> query_;
  const int own_leaf_;
  /// The bounds of the queries, and the widest of their squared bounds.
  Box<Real> group_;
  Real reach_;
  int level_ = kMostLevels;
  int number_ = 0;
  int first_ = 0;
  int staged_ = 0;
};

/// Call it once in a kernel, with `kSearchWarps` warps to a block.
template <class Real, class Visitor>
__device__ __forceinline__ void walk(const ForestView<Real>& forest, const Point<Real>& point,
                                     Visitor& visitor, int own_leaf = kNobody) {
  __shared__ Stage<Real> stages[kSearchWarps];
  WarpWalk<Real, Visitor>(forest, stages[threadIdx.x / kWidth], point, own_leaf, visitor).run();
}

template <class Real, class Search>
__global__ void __launch_bounds__(kSearchWarps* kWidth, Search::kBlocks)
    search_kernel(const __grid_constant__ ForestView<Real> queries, const __grid_constant__ Search search) {
  const Particle<Real> query = queries.particle(warp_number() * kWidth + lane_number());
  if (__any_sync(kAllLanes, query.id != kNobody)) search(query);
}

/// Queues `search(particle)` for each slot of a forest's leaves, empty slots too unless the leaf is empty.
/// `Search::kBlocks` blocks are to fit on a multiprocessor.
template <class Real, class Search>
void for_each_query(const Part& part, const ForestView<Real>& queries, const Search& search) {
  launch_warps<kSearchWarps>(part, queries.leaf_count(), search_kernel<Real, Search>, queries, search);
}

}  // namespace keel::particles::detail
