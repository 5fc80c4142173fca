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

  KEEL_INLINE void meet(const Point<Real>& other, int id, int slot) {
    const Point<Real> offset = this->space.offset(this->point, other);
    const Real squared = offset.squared();
    if (squared <= this->bound) functor.add(sum, Neighbor<Real>{offset, squared, id, slot});
  }

#ifdef __CUDACC__
  __device__ __forceinline__ void take(const Tile<Real>& tile, bool /*last*/) {
    for (unsigned hits = tile.template within<false>(this->space, this->point, this->bound); hits != 0;
         hits &= hits - 1) {
      const int i = __ffs(hits) - 1;
      meet(tile.point(i), tile.id(i), tile.slot(i));
    }
  }
#else
  void take(const Leaf<Real>& leaf, int first_slot, const Real* squared) {
    for (uint32_t hits = lanes_within(squared, this->bound); hits != 0; hits &= hits - 1) {
      const int i = std::countr_zero(hits);
      meet(leaf.point(i), leaf.id[i], first_slot + i);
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
  void take(const Leaf<Real>& /*leaf*/, int /*first_slot*/, const Real* squared) {
    int more = 0;
    for (int i = 0; i < kWidth; ++i) more += squared[i] <= this->bound ? 1 : 0;
    count += more;
  }
#endif
};

template <class Real>
struct RadiusSearch {
  static constexpr int kBlocks = sizeof(Real) == 4 ? 8 : 4;
  ForestView<Real> forest;
  Real limit;

  KEEL_INLINE WithinRadius<Real> around(const Particle<Real>& query) const {
    return {forest.space, query.position, query.id == kNobody ? -1 : limit};
  }
};

template <class Real, class Functor>
struct PairSearch : RadiusSearch<Real> {
  Functor functor;

  KEEL_KERNEL void operator()(const Particle<Real>& query) const {
    using Sum = decltype(functor.start(query));
    PairVisitor<Real, Functor, Sum> visitor{this->around(query), functor,
                                            query.id == kNobody ? Sum{} : functor.start(query)};
    walk(this->forest, query.position, visitor);
    if (query.id != kNobody) functor.finish(visitor.sum, query);
  }
};

template <class Real, class Store>
struct CountSearch : RadiusSearch<Real> {
  Store store;

  KEEL_KERNEL void operator()(const Particle<Real>& query) const {
    CountVisitor<Real> visitor{this->around(query)};
    walk(this->forest, query.position, visitor);
    if (query.id != kNobody) store(query, visitor.count);
  }
};

}  // namespace detail

/// Queues, for each particle of `queries`, which may be `forest` itself:
///
///     auto sum = functor.start(query);      a Particle<Real>
///     functor.add(sum, neighbor);           a Neighbor<Real>, for each particle of `forest` within `radius`
///     functor.finish(sum, query);
///
/// The radius is inclusive, and a particle of `forest` meets itself. Neighbours come in an order that is the
/// same on every run. Queries run in parallel, so a functor should write only to its own query's results.
template <class Real, class Functor>
void for_each_neighbor(const Part& part, const ForestView<Real>& forest, const ForestView<Real>& queries,
                       double radius, const Functor& functor) {
  detail::for_each_query(part, queries,
                         detail::PairSearch<Real, Functor>{{forest, squared_limit<Real>(radius)}, functor});
}

/// Queues `store(query, count)` with the number of neighbours that `for_each_neighbor` would give.
template <class Real, class Store>
void count_neighbors(const Part& part, const ForestView<Real>& forest, const ForestView<Real>& queries,
                     double radius, const Store& store) {
  detail::for_each_query(part, queries,
                         detail::CountSearch<Real, Store>{{forest, squared_limit<Real>(radius)}, store});
}

}  // namespace keel::particles
