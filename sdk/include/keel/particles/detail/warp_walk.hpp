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

/// This warp's own `T` in shared memory. The shuffle keeps its address in a register; the compiler would
/// otherwise work it out afresh in every loop.
template <class T>
__device__ __forceinline__ T& warp_shared() {
  __shared__ T all[kSearchWarps];
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(all + threadIdx.x / kWidth));
  return *static_cast<T*>(__cvta_shared_to_generic(__shfl_sync(kAllLanes, address, 0)));
}

template <class Real>
struct alignas(16) Staged {
  Point<Real> point;
  int id;
};

/// A child that awaits its visit: how soon, and its gap from the queries.
template <class Real>
struct alignas(8) Waiting {
  unsigned rank;
  Real gap;
};

template <class Real>
struct Stage {
  Staged<Real> particles[2 * kWidth];
  int slots[2 * kWidth];
  /// Of the present node on each level above the trees.
  Waiting<Real> children[kMostLevels - 1][kWidth];
};

/// Staged particles, of which the bits of `valid` exist.
template <class Real>
struct Tile {
  const Staged<Real>* particles;
  const int* slots;
  unsigned valid;
  /// Whether any may be nearest across a periodic face.
  bool wraps;

  /// A bit for each particle within the squared `bound` of `query`. Unless `Exact`, a few more may be set.
  template <bool Exact>
  __device__ __forceinline__ unsigned within(const Space<Real>& space, const Point<Real>& query,
                                             Real bound) const {
    if (valid == 0) return 0;
    if (!wraps) {
      // Fused arithmetic is quicker, and decides all that are not within rounding of the bound.
      using Limits = std::numeric_limits<Real>;
      const Real margin = bound * (8 * Limits::epsilon()) + Limits::min();
      const Real limit = Exact ? bound : least(kLargest<Real>, bound + margin);
      Real closest = kInfinity<Real>;
      const unsigned hits = negatives<kWidth>([&](const Point<Real>& p) {
        Real excess = -limit;
        for (int axis = 0; axis < 3; ++axis)
          excess = fma(p[axis] - query[axis], p[axis] - query[axis], excess);
        closest = least(closest, std::abs(excess));
        return excess;
      });
      if (!Exact || closest > margin) return hits & valid;
    }
    return valid &
           ~negatives<8>([&](const Point<Real>& p) { return bound - space.wrapped(query, p).squared(); });
  }

  /// Takes a set bit out of `hits`, and returns its number.
  __device__ __forceinline__ static int pop(unsigned& hits) {
    const int i = 31 - __clz(hits);
    hits ^= 1U << i;
    return i;
  }

 private:
  /// The particles whose `value` is negative. Shifting sign bits together takes one instruction each,
  /// where a comparison would take two.
  template <int Unroll, class Value>
  __device__ __forceinline__ unsigned negatives(Value value) const {
    unsigned negative = 0;
#pragma unroll Unroll
    for (int i = kWidth - 1; i >= 0; --i) {
      const Staged<Real> particle = particles[i];
      negative = __funnelshift_l(high_bits(value(particle.point)), negative, 1);
    }
    return negative;
  }
};

template <class Real, class Visitor>
class WarpWalk {
 public:
  /// `own_leaf` is the queries' leaf if that lies in this forest, and else negative.
  __device__ WarpWalk(const ForestView<Real>& forest, const Point<Real>& point, Visitor& visitor,
                      int own_leaf = kNobody)
      : forest_(forest),
        stage_(warp_shared<Stage<Real>>()),
        visitor_(visitor),
        query_(Box<Real>::of(point)),
        own_leaf_(own_leaf) {}

  __device__ __forceinline__ void run() {
    group_ = warp_join(visitor_.bound < 0 ? Box<Real>() : query_);
    reach_ = warp_max(visitor_.bound);
    wraps_ = forest_.space.may_wrap(group_, reach_);
    scattered_ = !(square(group_.longest_side()) < 16 * reach_ && reach_ < kLargest<Real> &&
                   group_.longest_side() > 0);
    if (forest_.trees > 0) enter(forest_.top, 0, group_.centre());
    for (bool last = false; !last; first_ ^= kWidth) {
      while (staged_ < kWidth && !last) last = !stage_next_leaf() && !find_tree();
      const int taken = smaller(staged_, kWidth);
      staged_ -= taken;
      __syncwarp();
      const unsigned valid = taken == kWidth ? kAllLanes : (1U << taken) - 1;
      visitor_.take(Tile<Real>{stage_.particles + first_, stage_.slots + first_, valid, wraps_}, last);
      __syncwarp();
      if constexpr (Visitor::kShrinks) reach_ = warp_max(visitor_.bound);
    }
  }

 private:
  static constexpr unsigned kDone = UINT_MAX;

  /// Ranks a child by a squared distance, after the one that holds the queries themselves.
  __device__ __forceinline__ unsigned rank_of(Real distance) const {
    return (high_bits(distance) / kWidth + 1) * kWidth + lane_;
  }
  __device__ __forceinline__ unsigned rank_of(const Waiting<Real>& child) const {
    return child.gap <= reach_ ? child.rank : kDone;
  }

  __device__ __forceinline__ bool wanted(const Box<Real>& box) const {
    return visitor_.wants(forest_.space.gap(query_, box), box.first_id);
  }

  __device__ __forceinline__ void enter(int level, int number, const Point<Real>& focus) {
    const Box<Real> box = forest_.levels[level][number].box(lane_);
    Waiting<Real> child{static_cast<unsigned>(lane_), forest_.space.gap(group_, box)};
    if (Visitor::kShrinks && own_leaf_ >> 5 * level != number * kWidth + lane_)
      child.rank = rank_of(forest_.space.distance(focus, box.centre()));
    if (level == 0) {
      tree_ = number;
      leaf_ = child;
    } else {
      level_ = level;
      number_ = number;
      stage_.children[level - 1][lane_] = child;
    }
  }

  /// Enters the next tree that any query wants, if there is one.
  __device__ __forceinline__ bool find_tree() {
    while (level_ <= forest_.top) {
      Waiting<Real>& mine = stage_.children[level_ - 1][lane_];
      const unsigned rank = rank_of(mine);
      const unsigned soonest = warp_min(rank);
      if (soonest == kDone) {
        ++level_;
        number_ >>= 5;
        continue;
      }
      const Node<Real>& node = forest_.levels[level_][number_];
      int child = soonest % kWidth;
      const Box<Real> box = node.box(child);
      const bool wants = wanted(box);
      bool visit = __any_sync(kAllLanes, wants);
      if constexpr (requires { visitor_.count; }) {
        if (visit && square(box.longest_side()) <= 4 * reach_) {
          visit = __any_sync(kAllLanes, wants && forest_.space.span(query_, box) > visitor_.bound);
          if (wants && !visit) visitor_.count += box.count;
        }
      }
      // Queries whose bound takes in whole trees are as good as scattered, on the scale of those trees.
      if (Visitor::kShrinks && visit && square(box.longest_side()) < reach_) scattered_ = true;
      Point<Real> focus = group_.centre();
      if (Visitor::kShrinks && scattered_ && visit && soonest >= kWidth) {
        // The query with the widest bound leads the way. Queries that lie far apart thus each go to their own
        // neighbours, and do not sweep through everything between them.
        const Real widest = warp_max(wants ? visitor_.bound : -1);
        const int leader = __ffs(__ballot_sync(kAllLanes, wants && visitor_.bound == widest)) - 1;
        for (int axis = 0; axis < 3; ++axis) focus[axis] = __shfl_sync(kAllLanes, query_.low[axis], leader);
        const Real gap = forest_.space.gap(Box<Real>::of(focus), node.box(lane_));
        child = warp_min(rank == kDone ? kDone : rank_of(gap)) % kWidth;
      }
      if (lane_ == child) mine.rank = kDone;
      if (!visit) continue;
      const int below = level_ - 1;
      enter(below, number_ * kWidth + child, focus);
      if (below == 0) return true;
    }
    return false;
  }

  /// Returns false once the present tree has no more.
  __device__ __forceinline__ bool stage_next_leaf() {
    const unsigned soonest = warp_min(rank_of(leaf_));
    if (soonest == kDone) return false;
    if (leaf_.rank == soonest) leaf_.rank = kDone;
    const int child = soonest % kWidth;
    if (scattered_ && !__any_sync(kAllLanes, wanted(forest_.levels[0][tree_].box(child)))) return true;

    const int number = tree_ * kWidth + child;
    const Leaf<Real>& leaf = forest_.leaves[number];
    const Staged<Real> particle{leaf.point(lane_), leaf.id[lane_]};
    const Box<Real> box = Box<Real>::of(particle.point);
    // An empty slot lies at infinity, beyond any reach.
    const unsigned near =
        wraps_ ? __ballot_sync(kAllLanes, particle.id != kNobody && forest_.space.gap(group_, box) <= reach_)
               : __ballot_sync(kAllLanes, forest_.space.template gap<false>(group_, box) <= reach_);
    const unsigned place =
        static_cast<unsigned>(first_ + staged_ + __popc(near & ((1U << lane_) - 1))) % (2 * kWidth);
    staged_ += __popc(near);
    if ((near >> lane_ & 1) != 0) {
      stage_.particles[place] = particle;
      if constexpr (requires { Visitor::kNeedsSlots; }) stage_.slots[place] = number * kWidth + lane_;
    }
    return true;
  }

  const ForestView<Real>& forest_;
  Stage<Real>& stage_;
  Visitor& visitor_;
  const Box<Real> query_;
  const int own_leaf_;
  const int lane_ = lane_number();
  /// The bounds of the queries, and the widest of their squared bounds.
  Box<Real> group_;
  Real reach_;
  bool wraps_;
  /// Whether those say too little, so that each query must be asked about each leaf.
  bool scattered_;
  /// The present node above the trees.
  int level_ = kMostLevels;
  int number_ = 0;
  /// The present tree, and this lane's leaf of it.
  int tree_ = 0;
  Waiting<Real> leaf_{kDone, 0};
  /// Where the staged particles start, and their number.
  int first_ = 0;
  int staged_ = 0;
};

template <class Real, class Search>
__global__ void __launch_bounds__(kSearchWarps* kWidth,
                                  resident_blocks(kSearchWarps* kWidth, Search::kBlocks))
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
