// A search over several parts. Each particle lives in the forest of the part that owns its cell. A query goes
// first to its own cell's owner and then, as part of a halo, to every other part within its reach.
#pragma once

#include "merge.hpp"
#include "territories.hpp"

#include <keel/particles/forest.hpp>

namespace particles {

/// A part's own copy of its slab of an input, and the cell of each row.
template <class Real>
struct HomeRows {
  Buffer<Real> coordinates;
  Buffer<int> cells;
  Particles<Real> points;

  void keep(const Part& part, const Particles<Real>& given, Buffer<Real> storage) {
    coordinates = std::move(storage);
    if (cells.size() != given.rows.count) cells = keel::filled(part, given.rows.count, 0);
    points = given;
  }
};

template <class Real>
Route route_to_owners(const Part& part, const TerritoriesView<Real>& map, const HomeRows<Real>& home) {
  const int* const cells = home.cells.data();
  return plan_route(part, home.points.rows,
                    [=] KEEL_KERNEL(Index row, int peer) -> bool { return map.owns(peer, cells[row]); });
}

/// `nearest` holds the distances that the owners found, if the task has a k.
template <class Real>
Route route_halo(const Part& part, const Task& task, const Space<Real>& space,
                 const TerritoriesView<Real>& map, const HomeRows<Real>& home, const Real* nearest) {
  const int* const cells = home.cells.data();
  const Particles<Real> points = home.points;
  const Index k = task.k;
  const Real limit = squared_limit<Real>(task.radius);
  return plan_route(part, points.rows, [=] KEEL_KERNEL(Index row, int peer) -> bool {
    if (cells[row] == kNobody || map.owns(peer, cells[row])) return false;
    return map.reaches(space, points.at(space, row),
                       k > 0 ? squared_ceiling(nearest[row * k + k - 1]) : limit, peer);
  });
}

/// Every call is collective.
template <class Real>
class Division {
 public:
  Division(const Part& part, const Task& task, const Space<Real>& space)
      : part_(part), task_(task), space_(space), territories_(part, space) {}

  /// Sends the home particles, which lie in `storage`, to their owners. Each calls `take(arrivals, bounds)`.
  template <class Take>
  void settle(const Particles<Real>& home, Buffer<Real> storage, Take take) {
    particles_.keep(part_, home, std::move(storage));
    territories_.settle(particles_.points, particles_.cells.data());
    owners_ = {};
    owners_ = route_to_owners(part_, territories_.view(), particles_);
    deliver(owners_, particles_, take);
  }

  void keep_queries(const Particles<Real>& home, Buffer<Real> storage) {
    queries_.keep(part_, home, std::move(storage));
  }

  /// How the particles came to this part's forest.
  const Route& owners() const { return owners_; }
  Index divisions() const { return territories_.divisions(); }
  /// The queries that other parts passed to this one in the latest search.
  Index halo() const { return halo_; }

  /// Fills the home rows of `whole`, but for removed particles. `question` is about the forest itself.
  void search(Question<Real> question, Answers<Real>& whole) {
    const HomeRows<Real>& home = task_.separate_queries ? queries_ : particles_;
    Route separate;
    if (task_.separate_queries) {
      keel::fill(part_, home.cells.data(), home.cells.size(), 0);
      find_cells(part_, space_, territories_.sites(), home.points, home.cells.data());
      separate = route_to_owners(part_, territories_.view(), home);
    }
    const Route& first = task_.separate_queries ? separate : owners_;
    Answers<Real> own = task_.separate_queries ? ask_visitors(question, first, home) : ask(question, first);
    place_replies(part_, first, own.counts, whole.counts.data());
    if (task_.kind != Kind::within) {
      place_replies(part_, first, own.ids, whole.ids.data());
      place_replies(part_, first, own.values, whole.values.data());
      own = {};
    }

    const Route second = route_halo(part_, task_, space_, territories_.view(), home, whole.values.data());
    const Buffer<Real> limits =
        task_.k > 0 ? carry(part_, second, whole.values.data(), task_.k, task_.k - 1) : Buffer<Real>();
    question.limits = limits.data();
    const Answers<Real> others = ask_visitors(question, second, home);
    halo_ = second.ids.size();
    if (task_.kind == Kind::within) {
      add_replies(part_, second, others.counts.data(), whole.counts.data(), 1);
      whole.open_lists(part_, task_);
      keel::fill(part_, whole.counts.data(), whole.counts.size(), 0);
      merge_replies(part_, task_, first, own, whole);
    }
    merge_replies(part_, task_, second, others, whole);
  }

 private:
  template <class Take>
  void deliver(const Route& route, const HomeRows<Real>& home, Take take) const {
    const Buffer<Real> coordinates = carry(part_, route, home.points.coordinates, space_.dimensions);
    const Particles<Real> arrivals{coordinates.data(), route.arrivals()};
    take(arrivals, checked_bounds(part_, space_, arrivals, "positions"));
  }

  Answers<Real> ask(const Question<Real>& question, const Route& route) const {
    Answers<Real> away;
    away.resize(part_, task_, route.ids.size());
    answer(part_, task_, question, away);
    return send_home(part_, task_, route, away);
  }

  Answers<Real> ask_visitors(Question<Real> question, const Route& route, const HomeRows<Real>& home) const {
    Forest<Real> visitors(part_, space_);
    deliver(route, home, [&](const Particles<Real>& arrivals, const Box<Real>& bounds) {
      visitors.build(arrivals, bounds);
    });
    question.queries = visitors.view();
    question.rows = route.arrivals();
    return ask(question, route);
  }

  Part part_;
  const Task& task_;
  Space<Real> space_;
  Territories<Real> territories_;
  HomeRows<Real> particles_;
  HomeRows<Real> queries_;
  Route owners_;
  Index halo_ = 0;
};

}  // namespace particles
