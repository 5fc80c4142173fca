// Runs a functor over each particle's neighbours while the forest is searched, so that no list is stored.
#pragma once

#include <keel/particles/forest.hpp>

#ifdef __CUDACC__
#include <keel/particles/detail/warp_walk.hpp>
#else
#include <keel/particles/detail/walk.hpp>
#endif

namespace keel::particles {

template <class Real>
struct Neighbor {
  /// From the neighbour's nearest image to the query, and the square of its length.
  Point<Real> offset;
  Real squared;
  int id;
  int slot;
};

/// For the efficiency report: a search that also writes `results` bytes. Its operations depend on the data,
/// so they are the least: each query's distances to one leaf, or to its `neighbors` if those are more.
template <class Real>
Timed::Cost search_cost(const char* name, const ForestView<Real>& forest, const ForestView<Real>& queries,
                        double results = 0, int neighbors = 0) {
  // Separate queries may need very little of the forest.
  const double boxes = forest.leaves == queries.leaves ? forest.box_bytes() : 0;
  Timed::Cost cost = over_slots(queries, name, queries.particle_bytes() + boxes + results);
  cost.operations = 8.0 * queries.size * larger(neighbors, kWidth);
  cost.bits = 8 * sizeof(Real);
  return cost;
}

namespace detail {

/// What the visitors of a fixed radius share.
template <class Real>
struct WithinRadius {
  static constexpr bool kShrinks = false;
  const Space<Real>& space;
  Point<Real> point;
  Real bound;

  KEEL_INLINE bool wants(Real gap, int /*first_id*/) const { return gap <= bound; }
};

template <class Real, class Functor, class Sum>
struct PairVisitor : WithinRadius<Real> {
  static constexpr bool kNeedsSlots = true;
  const Functor& functor;
  Sum sum;

  KEEL_INLINE void meet(const Point<Real>& other, int id, int slot, bool wraps) {
    const Point<Real> offset =
        wraps ? this->space.offset(this->point, other) : Space<Real>().offset(this->point, other);
    const Real squared = offset.squared();
    if (squared <= this->bound) functor.add(sum, Neighbor<Real>{offset, squared, id, slot});
  }

#ifdef __CUDACC__
  __device__ __forceinline__ void take(const Tile<Real>& tile, bool /*last*/) {
    for (unsigned hits = tile.template within<false>(this->space, this->point, this->bound); hits != 0;) {
      const int i = tile.pop(hits);
      const Staged<Real> other = tile.particles[i];
      meet(other.point, other.id, tile.slots[i], tile.wraps);
    }
  }
#else
  void take(const Leaf<Real>& leaf, const int* slots, const Real* /*squared*/, uint32_t hits) {
    for (; hits != 0; hits &= hits - 1) {
      const int i = std::countr_zero(hits);
      meet(leaf.point(i), leaf.id[i], slots[i], true);
    }
  }
#endif
};

template <class Real>
struct CountVisitor : WithinRadius<Real> {
  int count = 0;

#ifdef __CUDACC__
  __device__ __forceinline__ void take(const Tile<Real>& tile, bool /*last*/) {
    count += __popc(tile.template within<true>(this->space, this->point, this->bound));
  }
#else
  void take(const Leaf<Real>& /*leaf*/, const int* /*slots*/, const Real* /*squared*/, uint32_t hits) {
    count += std::popcount(hits);
  }
#endif
};

template <class Real, class Functor>
struct PairJob {
  using Sum = std::decay_t<decltype(std::declval<const Functor&>().start(Particle<Real>()))>;
  Functor functor;

  KEEL_KERNEL auto start(const WithinRadius<Real>& around, const Particle<Real>& query) const {
    return PairVisitor<Real, Functor, Sum>{around, functor,
                                           query.id == kNobody ? Sum{} : functor.start(query)};
  }
  template <class Visitor>
  KEEL_KERNEL void finish(const Visitor& visitor, const Particle<Real>& query) const {
    functor.finish(visitor.sum, query);
  }
};

template <class Real, class Store>
struct CountJob {
  using Sum = int;
  Store store;

  KEEL_KERNEL CountVisitor<Real> start(const WithinRadius<Real>& around,
                                       const Particle<Real>& /*query*/) const {
    return {around};
  }
  KEEL_KERNEL void finish(const CountVisitor<Real>& visitor, const Particle<Real>& query) const {
    store(query, visitor.count);
  }
};

template <class Real, class Job>
struct RadiusSearch {
  ForestView<Real> forest;
  Real limit;
  Job job;

#ifdef __CUDACC__

  /// More warps hide more waiting, as long as the job's registers do not spill.
  static constexpr int kBlocks = sizeof(Real) == 8 ? 4 : sizeof(typename Job::Sum) <= 24 ? 12 : 8;

  __device__ __forceinline__ void operator()(const Particle<Real>& query) const {
    auto visitor = job.start({forest.space, query.position, query.id == kNobody ? -1 : limit}, query);
    WarpWalk(forest, query.position, visitor).run();
    if (query.id != kNobody) job.finish(visitor, query);
  }
#else
  void operator()(const ForestView<Real>& queries, Index leaf) const {
    const Vicinity<Real> vicinity(forest, queries.box(0, leaf), limit);
    for_each_in_leaf(queries, leaf, [&](const Particle<Real>& query) {
      auto visitor = job.start({forest.space, query.position, limit}, query);
      vicinity.complete() ? vicinity.show(query.position, visitor) : walk(forest, query.position, visitor);
      job.finish(visitor, query);
    });
  }
#endif
};

template <class Real, class Job>
void search_radius(const Part& part, const ForestView<Real>& forest, const ForestView<Real>& queries,
                   double radius, const Job& job) {
  for_each_query(part, queries, RadiusSearch<Real, Job>{forest, squared_limit<Real>(radius), job});
}

}  // namespace detail

/// Queues, for each particle of `queries`, which may be `forest` itself:
///
///     auto sum = functor.start(query);      a Particle<Real>
///     functor.add(sum, neighbor);           a Neighbor<Real>, for each particle of `forest` within `radius`
///     functor.finish(sum, query);
///
/// The radius is inclusive, and a particle of `forest` meets itself. Neighbours come in an order that is the
/// same on every run. Queries run in parallel, so a functor should write only to its own query's results.
/// The efficiency report names the kernel after the functor, unless a `Timed` around the call says more.
template <class Real, class Functor>
void for_each_neighbor(const Part& part, const ForestView<Real>& forest, const ForestView<Real>& queries,
                       double radius, const Functor& functor) {
  const Timed timed(part, search_cost(typeid(Functor).name(), forest, queries));
  detail::search_radius(part, forest, queries, radius, detail::PairJob<Real, Functor>{functor});
}

/// Queues `store(query, count)` with the number of neighbours that `for_each_neighbor` would give.
template <class Real, class Store>
void count_neighbors(const Part& part, const ForestView<Real>& forest, const ForestView<Real>& queries,
                     double radius, const Store& store) {
  const Timed timed(part, search_cost("count neighbours", forest, queries, 4.0 * queries.size));
  detail::search_radius(part, forest, queries, radius, detail::CountJob<Real, Store>{store});
}

}  // namespace keel::particles
