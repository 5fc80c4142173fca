// A search over several parts. Each particle lives in the forest of the part that owns its cell. A query goes
// to its own cell's owner, which puts it, as part of a halo, to every other part within its reach, and sends
// the joined answer home.
#pragma once

#include "merge.hpp"
#include "territories.hpp"

#include <keel/particles/forest.hpp>

namespace particles {

template <class Real>
Route route_to_owners(const Part& part, const TerritoriesView<Real>& map, const Buffer<int>& cells) {
  const int* const cell = cells.data();
  return plan_route(part, cells.size(),
                    [=] KEEL_KERNEL(Index row, int peer) -> bool { return map.owns(peer, cell[row]); });
}

inline Buffer<int> pack_ids(const Part& part, const Route& route, Rows home) {
  return pack<int>(part, route, 1, [=] KEEL_KERNEL(Index row, int) -> int { return home.id_of(row); });
}

/// The ids of the particles that a part owns, ascending, with a table that leads to within a few rows of
/// each.
struct Roster {
  Buffer<int> ids;
  Buffer<int> starts;
  Rows rows;
};

/// Blocks.
inline Roster make_roster(const Part& part, Buffer<int> ids) {
  constexpr Index rows_per_bucket = 16;
  const Index count = ids.size();
  const Index highest = count > 0 ? ids.at(count - 1) : 0;
  const auto shift =
      static_cast<int>(std::bit_width(static_cast<uint64_t>(highest / (count / rows_per_bucket + 1))));
  const auto buckets = static_cast<int>((highest >> shift) + 1);
  Buffer<int> starts(part, buckets + 1);
  const int* const id = ids.data();
  int* const start = starts.data();
  const Timed timed(part, {"index ids"});
  keel::for_each(part, starts.size(), [=] KEEL_KERNEL(Index bucket) {
    start[bucket] = static_cast<int>(
        bucket < buckets ? first_at_least(id, count, static_cast<int>(bucket << shift)) : count);
  });
  return {std::move(ids), std::move(starts), {count, 0, id, start, shift, buckets}};
}

/// Which other parts the queries of an owner, by slot, must be put to.
template <class Real>
struct Halo {
  ForestView<Real> queries;
  Rows rows;
  TerritoriesView<Real> map;
  int owner;
  /// The squared radius, unless there is a `k`. Then `nearest` holds the distances that the owner found.
  Real limit;
  Index k;
  const Real* nearest;

  KEEL_INLINE Index row(Index slot) const { return rows.row_of(queries.particle(slot).id); }
  KEEL_INLINE Real farthest(Index slot) const { return nearest[row(slot) * k + k - 1]; }

  /// Whether a query reaches any of the parts from `first` up to `end`.
  KEEL_INLINE bool reaches(Index slot, int first, int end) const {
    const Particle<Real> query = queries.particle(slot);
    if (query.id == kNobody) return false;
    const Real reach = k > 0 ? squared_ceiling(farthest(slot)) : limit;
    for (int peer = first; peer < end; ++peer) {
      if (peer != owner && map.reaches(queries.space, query.position, reach, peer)) return true;
    }
    return false;
  }

  /// Of the queries that reach another part. Blocks.
  Buffer<uint32_t> slots(const Part& part) const {
    const Timed timed(part, {"find the halo", queries.particle_bytes()});
    const Halo halo = *this;
    const int parts = part.count();
    return select(part, queries.slot_count(),
                  [=] KEEL_KERNEL(Index slot) -> bool { return halo.reaches(slot, 0, parts); });
  }

  /// Some of those on their way: the route, from the rows of the owner's answers, and what arrives by it.
  struct Visit {
    Route route;
    Buffer<Real> coordinates;
    Buffer<Real> limits;
  };

  /// Collective.
  Visit send(const Part& part, const uint32_t* slot, Index count) const {
    const Halo halo = *this;
    Route route = plan_route(part, count, [=] KEEL_KERNEL(Index i, int peer) -> bool {
      return halo.reaches(slot[i], peer, peer + 1);
    });
    const int width = queries.space.dimensions;
    Buffer<Real> coordinates = pack<Real>(part, route, width, [=] KEEL_KERNEL(Index i, int axis) -> Real {
      return halo.queries.leaves[slot[i] / kWidth].x[axis][slot[i] % kWidth];
    });
    coordinates = carry(part, route, std::move(coordinates), width);
    Buffer<Real> limits;
    if (k > 0)
      limits = carry(part, route, pack<Real>(part, route, 1, [=] KEEL_KERNEL(Index i, int) -> Real {
                       return halo.farthest(slot[i]);
                     }));
    route.rows = pack<uint32_t>(part, route, 1, [=] KEEL_KERNEL(Index i, int) -> uint32_t {
      return static_cast<uint32_t>(halo.row(slot[i]));
    });
    return {std::move(route), std::move(coordinates), std::move(limits)};
  }
};

/// Every call is collective.
template <class Real>
class Division {
 public:
  Division(const Part& part, const Task& task, const Space<Real>& space)
      : part_(part), task_(task), space_(space), territories_(part, space) {}

  /// Sends the home particles, which lie in `storage`, to the forests of their owners.
  void settle(const Particles<Real>& home, keel::Resident<Real> storage, Forest<Real>& forest) {
    if (cells_.size() != home.rows.count) cells_ = keel::filled(part_, home.rows.count, 0);
    territories_.settle(home, cells_.data());
    owners_ = {};
    roster_ = {};
    owners_ = route_to_owners(part_, territories_.view(), cells_);
    roster_ = make_roster(part_, carry(part_, owners_, pack_ids(part_, owners_, home.rows)));
    Buffer<Real> coordinates = pack_rows(part_, owners_, space_.dimensions, home.coordinates);
    storage = {};
    coordinates = carry(part_, owners_, std::move(coordinates), space_.dimensions);
    receive(roster_.rows, std::move(coordinates), forest);
  }

  /// Copies them, since their owners change with the particles.
  void keep_queries(const Particles<Real>& home) {
    queries_ = first_of(part_, home.coordinates, home.rows.count * space_.dimensions);
  }

  /// How the particles came to this part's forest.
  const Route& owners() const { return owners_; }
  Rows owned() const { return roster_.rows; }
  Index divisions() const { return territories_.divisions(); }
  /// The queries that other parts passed to this one in the latest search.
  Index halo() const { return halo_; }

  /// Fills the home rows of `whole`, but for removed particles. `question` is about the forest itself.
  void search(Question<Real> question, Answers<Real>& whole) {
    Route separate;
    Forest<Real> visitors(part_, space_);
    if (task_.separate_queries) {
      separate = route_queries();
      const int width = space_.dimensions;
      Buffer<Real> coordinates =
          carry(part_, separate, pack_rows(part_, separate, width, queries_.data()), width);
      receive(separate.arrivals(), std::move(coordinates), visitors);
      question.queries = visitors.view();
      question.rows = separate.arrivals();
    }
    Answers<Real> answers = ask(question);
    ask_others(question, answers);
    const Route& route = task_.separate_queries ? separate : owners_;
    answers = send_back(part_, task_, route, std::move(answers));
    place_replies(part_, task_, route, answers, whole);
  }

 private:
  /// A halo can be larger than the forests, so it travels in rounds, each with at most an eighth of the
  /// queries.
  static constexpr Index kMostRounds = 8;

  Route route_queries() const {
    const Particles<Real> home{queries_.data(), {queries_.size() / space_.dimensions}};
    const Buffer<int> cells = keel::filled(part_, home.rows.count, 0);
    find_cells(part_, space_, territories_.sites(), home, cells.data());
    return route_to_owners(part_, territories_.view(), cells);
  }

  void receive(Rows rows, Buffer<Real> coordinates, Forest<Real>& forest) const {
    const Particles<Real> arrivals{coordinates.data(), rows};
    forest.update(arrivals, checked_bounds(part_, space_, arrivals, "positions"));
  }

  Answers<Real> ask(const Question<Real>& question) const {
    Answers<Real> answers;
    answers.resize(part_, task_, question.rows.count);
    answer(part_, task_, question, answers);
    return answers;
  }

  void ask_others(const Question<Real>& question, Answers<Real>& answers) {
    const Halo<Real> halo{question.queries,
                          question.rows,
                          territories_.view(),
                          part_.index(),
                          squared_limit<Real>(task_.radius),
                          task_.k,
                          answers.values.data()};
    const Buffer<uint32_t> slots = halo.slots(part_);
    const std::vector<Index> totals = keel::combined<Index>(part_, {slots.size(), question.rows.count});
    const Index rounds = keel::divide_up(kMostRounds * totals[0], keel::larger<Index>(1, totals[1]));
    halo_ = 0;
    for (Index round = 0; round < rounds; ++round) {
      const Index first = slots.size() * round / rounds;
      auto visit = halo.send(part_, slots.data() + first, slots.size() * (round + 1) / rounds - first);
      Forest<Real> visitors(part_, space_);
      receive(visit.route.arrivals(), std::move(visit.coordinates), visitors);
      halo_ += visitors.size();
      Question<Real> theirs = question;
      theirs.queries = visitors.view();
      theirs.rows = visit.route.arrivals();
      theirs.limits = visit.limits.data();
      merge_replies(part_, task_, visit.route, send_back(part_, task_, visit.route, ask(theirs)), answers);
    }
  }

  Part part_;
  const Task& task_;
  Space<Real> space_;
  Territories<Real> territories_;
  /// By home row.
  Buffer<int> cells_;
  Buffer<Real> queries_;
  Route owners_;
  Roster roster_;
  Index halo_ = 0;
};

}  // namespace particles
