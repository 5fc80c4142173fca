// A forest of small k-d trees over the particles of one part, kept up to date as they move.
// Link it with keel_add_plugin's ALGORITHMS.
#pragma once

#include <keel/particles/detail/arrange.hpp>
#include <keel/particles/detail/curve_order.hpp>
#include <keel/particles/detail/migration.hpp>

namespace keel::particles {

/// What a forest has done since it was made.
struct ForestHistory {
  Index builds = 0;
  Index trees_rebuilt = 0;
  /// Particles that entered a tree between builds.
  Index migrations = 0;
};

namespace detail {

/// Deals the particles out to the trees in curve order.
template <class Real>
void deal(const Part& part, const ForestView<Real>& forest, const Particles<Real>& particles,
          const Buffer<uint32_t>& order) {
  const Timed timed(part,
                    {"deal to trees", forest.space.bytes(forest.size) + 4.0 * forest.size +
                                          sizeof(Leaf<Real>) * static_cast<double>(forest.leaf_count())});
  const uint32_t* const rows = order.data();
  const Index count = order.size();
  for_each(part, forest.slot_count(), [=] KEEL_KERNEL(Index slot) {
    Leaf<Real>& leaf = forest.leaves[slot / kWidth];
    const auto lane = static_cast<int>(slot % kWidth);
    const Index place = slot / kTreeSlots * kTreeFill + slot % kTreeSlots;
    if (slot % kTreeSlots >= kTreeFill || place >= count) return leaf.clear(lane);
    leaf.put(lane, particles.at(forest.space, rows[place]), particles.rows.id_of(rows[place]));
  });
}

/// Arranges the trees that the occasion calls for, at least `count`, and fits those that have changed.
template <class Real>
void rebuild(const Part& part, const Fitting<Real>& fitting, int count) {
  if (count > 0)
    arrange(part, fitting.forest, count,
            [=] KEEL_KERNEL(Index tree) -> bool { return fitting.arranged(tree); });
  fit_as_held(part, fitting);
}

}  // namespace detail

/// `build` and `update` take the `bounds` that `checked_bounds` gave for the same particles. They queue work
/// on the compute stream that reads the particles, and wait for some of it.
template <class Real>
class Forest {
 public:
  Forest(const Part& part, const Space<Real>& space) : part_(part) { view_.space = space; }

  /// The most pool memory that a forest takes while it is built or updated.
  static double peak_bytes(Index particles) {
    return larger(34.0, 5.0 * sizeof(Real) + 14) * static_cast<double>(particles + kTreeSlots);
  }

  /// Valid until the next build or update.
  const ForestView<Real>& view() const { return view_; }
  Index size() const { return view_.size; }
  const ForestHistory& history() const { return history_; }

  void build(const Particles<Real>& particles, const Box<Real>& bounds) {
    clear();
    const Buffer<uint32_t> order = detail::curve_order(part_, view_.space, particles, bounds);
    lay_out(bounds.count);
    detail::deal(part_, view_, particles, order);
    detail::rebuild<Real>(part_, {view_, trees_.data(), nullptr, detail::Occasion::built}, view_.trees);
    rebuilt_at_build_ = history_.trees_rebuilt;
    ++history_.builds;
  }

  /// Takes new positions, where particles may also have come and gone.
  void update(const Particles<Real>& particles, const Box<Real>& bounds) {
    const Index room = Index{view_.trees} * kTreeFill;
    const bool suits = 2 * Index{bounds.count} > room - kTreeFill && bounds.count <= view_.slot_count();
    view_.size = bounds.count;
    if (!suits || !mend(particles, false)) build(particles, bounds);
  }

  /// Takes new positions of the same particles. It saves a pass over them by checking them as it goes, so
  /// where `checked_bounds` would refuse them it does too, and is left empty.
  void move(const Particles<Real>& particles, const std::string& name) {
    if (mend(particles, true)) return;
    clear();
    build(particles, checked_bounds(part_, view_.space, particles, name));
  }

  /// The sites of the trees, for a triangulation. Blocks.
  std::vector<Point<Real>> sites() {
    detail::place_sites(part_, groves(), sites_.points.data());
    return sites_.points.download();
  }
  /// Until the next build, particles migrate along this graph of `sites()`. Without one, only those that jump
  /// or are inserted change trees, and they try every site.
  void join(const Graph& graph) { sites_.join(part_, graph); }
  bool joined() const { return sites_.joined(); }

 private:
  void clear() {
    view_ = {view_.space};
    leaves_ = {};
    nodes_ = {};
    sites_ = {};
    strays_ = {};
  }

  void lay_out(int count) {
    const int trees = divide_up(count, kTreeFill);
    Index starts[kMostLevels + 1] = {0, trees};
    int top = 0;
    for (Index nodes = trees; top == 0 || nodes > 1; ++top) {
      nodes = divide_up<Index>(nodes, kWidth);
      starts[top + 2] = starts[top + 1] + nodes;
    }
    leaves_ = {part_, Index{trees} * kWidth};
    nodes_ = {part_, starts[top + 1]};
    trees_ = {part_, trees};
    grove_size_ = larger(1, divide_up(trees, kMostSites));
    sites_.points = {part_, divide_up(trees, grove_size_)};
    view_ = {view_.space, leaves_.data(), {}, top, trees, count};
    for (int level = 0; level <= top; ++level) view_.levels[level] = nodes_.data() + starts[level];
  }

  detail::Groves<Real> groves() const { return {sites_.view(), trees_.data(), view_.trees, grove_size_}; }

  /// Returns false, with the forest in any state, if a build would serve better.
  bool mend(const Particles<Real>& particles, bool same_ids) {
    using namespace detail;
    if (view_.trees == 0) return false;
    // An update of a small forest is as long as its calls to the driver. So these two arrays are kept, and
    // the tallies take turns, each being cleared while the device is busy with the other.
    if (strays_.size() == 0) {
      tallies_ = filled(part_, 2, Tally{});
      strays_ = {part_, Index{view_.trees} * kTreeFill / 16 + kWidth};
    }
    const Strays strays{strays_.data(), static_cast<int>(strays_.size()), tallies_.data() + turn_};
    refit(part_, view_, trees_.data(), particles, strays,
          filled<uint8_t>(part_, same_ids ? 0 : particles.rows.count, 0).data());
    turn_ ^= 1;
    fill(part_, tallies_.data() + turn_, 1, Tally{});
    const Tally found = fetch(part_, strays.tally);
    if (found.faulty != 0) return false;

    // Rebuilding is done in batches, since a few trees take as long as many. Trees drift into each other as
    // they are rebuilt, and only a build parts them again.
    const bool rebuilding = found.ruined > 0 || found.degraded > view_.trees / 4;
    const Index worn = history_.trees_rebuilt - rebuilt_at_build_;
    if (found.strays > strays.capacity || (rebuilding && worn > Index{kRebuildsPerBuild} * view_.trees))
      return false;
    if (found.strays == 0 && !rebuilding) return true;

    const Buffer<Inbox> memory(part_, view_.trees);
    const Inboxes<Real> inboxes{memory.data(), trees_.data(), strays.tally};
    place_sites(part_, groves(), sites_.points.data());
    direct_strays(part_, view_.space, particles, groves(), strays.rows, found.strays, inboxes);
    if (rebuilding && joined()) propose_migrants(part_, view_, groves(), inboxes);
    carry_out(part_, view_, particles, inboxes);
    rebuild<Real>(part_,
                  {view_, trees_.data(), strays.tally, rebuilding ? Occasion::rebuilt : Occasion::entered},
                  rebuilding ? found.degraded : 0);
    const Tally done = fetch(part_, strays.tally);
    history_.trees_rebuilt += done.rebuilt;
    history_.migrations += done.accepted;
    return done.homeless == 0;
  }

  static constexpr int kRebuildsPerBuild = 2;

  Part part_;
  ForestView<Real> view_;
  Buffer<Leaf<Real>> leaves_;
  Buffer<Node<Real>> nodes_;
  Buffer<detail::Tree<Real>> trees_;
  Sites<Real> sites_;
  int grove_size_ = 1;
  Buffer<uint32_t> strays_;
  Buffer<detail::Tally> tallies_;
  int turn_ = 0;
  Index rebuilt_at_build_ = 0;
  ForestHistory history_;
};

}  // namespace keel::particles
