#include "engine.hpp"

#include "division.hpp"
#include "tended_forest.hpp"

#include <map>

namespace particles {

using keel::View;

/// Marks those of the `home` rows that are listed. Refuses an id beyond all `rows`.
Buffer<uint8_t> mark_removed(const Part& part, const Buffer<Index>& removed, Rows all, Rows home) {
  if (removed.size() == 0) return {};
  const Index* const ids = removed.data();
  const Index fault = keel::find_first(part, removed.size(), [=] KEEL_KERNEL(Index i) -> bool {
    return ids[i] < all.first_id || ids[i] >= all.first_id + all.count;
  });
  if (fault < removed.size()) {
    keel::refuse("input `removed` holds " + std::to_string(removed.at(fault)) + "; expected ids from " +
                 std::to_string(all.first_id) + " to " + std::to_string(all.first_id + all.count - 1) +
                 ", the rows of `positions`");
  }
  Buffer<uint8_t> absent = keel::filled<uint8_t>(part, home.count, 0);
  uint8_t* const mark = absent.data();
  keel::for_each(part, removed.size(), [=] KEEL_KERNEL(Index i) {
    const Index row = ids[i] - home.first_id;
    if (row >= 0 && row < home.count) mark[row] = 1;
  });
  return absent;
}

template <class Real>
Buffer<Real> by_slot(const Part& part, const ForestView<Real>& forest, Rows rows, const Real* by_row) {
  Buffer<Real> values(part, forest.slot_count());
  const Timed timed(part, {"gather masses", (4.0 + 2 * sizeof(Real)) * forest.size});
  Real* const to = values.data();
  keel::for_each(part, values.size(), [=] KEEL_KERNEL(Index slot) {
    const int id = forest.particle(slot).id;
    to[slot] = id == kNobody ? 0 : by_row[rows.row_of(id)];
  });
  return values;
}

template <class Real>
Buffer<uint32_t> ids_in_order(const Part& part, const ForestView<Real>& forest) {
  const Timed timed(part, {"list the order", 8.0 * forest.size});
  Buffer<uint32_t> order = select(part, forest.slot_count(), [=] KEEL_KERNEL(Index slot) -> bool {
    return forest.particle(slot).id != kNobody;
  });
  uint32_t* const entry = order.data();
  keel::for_each(part, order.size(), [=] KEEL_KERNEL(Index i) { entry[i] = forest.particle(entry[i]).id; });
  return order;
}

template <class Real>
void require_finite_sums(const Part& part, Kind kind, const Buffer<Real>& sums, Rows rows) {
  const Real* const sum = sums.data();
  const Timed timed(part, {"check sums", sizeof(Real) * static_cast<double>(sums.size())});
  const Index fault = keel::find_first(part, sums.size(),
                                       [=] KEEL_KERNEL(Index i) -> bool { return !std::isfinite(sum[i]); });
  // Parts agree on the lowest id, so that the message does not depend on which is the quickest.
  const Index mine =
      fault < sums.size() ? rows.id_of(kind == Kind::forces ? fault / kForceWidth : fault) : LONG_MAX;
  const Index id = keel::combined<Index>(part, {mine}, KEEL_REDUCE_MIN)[0];
  if (id == LONG_MAX) return;
  if (kind == Kind::density) {
    throw keel::Error(KEEL_ERROR_SOLVER,
                      "the density of row " + std::to_string(id) +
                          " overflows; choose other units, or set option `precision` to float64");
  }
  throw keel::Error(KEEL_ERROR_SOLVER, "the force on particle " + std::to_string(id) +
                                           " is not finite, since another lies on or too near it");
}

void add_to_each(const Part& part, const Buffer<Index>& values, Index more) {
  Index* const value = values.data();
  keel::for_each(part, more != 0 ? values.size() : 0, [=] KEEL_KERNEL(Index i) { value[i] += more; });
}

namespace {

template <class Real>
class TypedEngine final : public Engine {
 public:
  TypedEngine(const Part& part, const Task& task, keel::Workspace& memory)
      : part_(part), task_(task), forest_(part, space(), task.use_graph), queries_(part, space()) {
    const auto share = [&](const char* name) {
      return slab_of(points_of(part, name, task.dimensions).shape[0]).size();
    };
    const Index particles = share("positions");
    const Index queries = task.separate_queries ? share("queries") : 0;
    const auto rows = static_cast<double>(task.separate_queries ? queries : particles);
    const double results = rows * (static_cast<double>(task.width()) * sizeof(Real) + 4.0 * task.k +
                                   (task.width() > 0 ? 0 : 12));
    const double copies =
        (part.count() > 1 ? 2.0 : 1.0) * static_cast<double>(particles + queries) * 3 * sizeof(Real);
    memory.expect(Forest<Real>::peak_bytes(particles + queries) + copies +
                  results * (part.count() > 1 ? 3 : 1));
    if (part.count() > 1) division_.emplace(part, task, space());
  }

  void load() override {
    read_positions(read_removed());
    if (task_.separate_queries) read_queries();
    if (task_.kind == Kind::density) read_masses();
    answers_.resize(part_, task_, asked().count);
  }

  void update(const std::string& input) override {
    if (input == "queries" || input == "positions") task_.require_same_precision(part_, input);
    if (input == "queries") return read_queries();
    if (input == "masses") return read_masses();
    read_positions(input == "removed" ? read_removed() : std::nullopt);
  }

  void admit(const Task& next) override {
    next.require_enough(std::reduce(loads_.begin(), loads_.end()));
    next.require_weighable(mass_);
    if (next.k == task_.k) return;
    Answers<Real> wider;
    Index failed = 0;
    try {
      wider.resize(part_, next, asked().count);
    } catch (const keel::Error& error) {
      if (error.status() != KEEL_ERROR_MEMORY) throw;
      failed = 1;
    }
    if (keel::combined<Index>(part_, {failed})[0] > 0) {
      keel::refuse("option `k` is " + std::to_string(next.k) +
                   ", and there is no memory for so many neighbours of " + std::to_string(query_count()) +
                   " queries; expected fewer");
    }
    answers_ = std::move(wider);
  }

  void search() override {
    restore_forest();
    answers_.resize(part_, task_, asked().count);
    if (absent_.size() > 0 && !task_.separate_queries) answers_.clear(part_);
    const Rows held = division_ ? division_->owned() : home_rows(particle_count_);
    const Buffer<Real> masses = masses_by_slot(held);
    Question<Real> question{forest_.view(), forest_.view(), held, masses.data(), mass_};
    if (division_) {
      division_->search(question, answers_);
    } else {
      if (task_.separate_queries) question.queries = queries_.view();
      question.rows = asked();
      answer(part_, task_, question, answers_);
    }
    answered_ = query_count();
    if (task_.kind == Kind::forces || task_.kind == Kind::density)
      require_finite_sums(part_, task_.kind, answers_.values, asked());
    if (task_.kind != Kind::within) return;
    pairs_ = from_each_part(part_, answers_.ids.size());
    add_to_each(part_, answers_.offsets, among(pairs_).rows.begin);
  }

  Slab output(const std::string& name, bool with_values) override {
    if (name == "order") {
      if (with_values) restore_forest();
      if (with_values && order_.size() == 0) order_ = ids_in_order(part_, forest_.view());
      require_intact(!with_values || order_.size() == loads_[part_.index()]);
      return among(loads_, list(order_));
    }
    const ForestHistory& history = forest_.history();
    const std::map<std::string, Index> figures{{"loads", loads_[part_.index()]},
                                               {"builds", history.builds},
                                               {"trees_rebuilt", history.trees_rebuilt},
                                               {"migrations", history.migrations},
                                               {"triangulations", forest_.triangulations()},
                                               {"divisions", division_ ? division_->divisions() : 0},
                                               {"halo", division_ ? division_->halo() : 0}};
    if (!figures.contains(name)) {
      require_intact(!with_values || answered_ == query_count());
      return result(name);
    }
    figure_ = figures.at(name);
    return {View::of(&figure_, keel::kHost, {1}), {part_.index(), part_.index() + 1}, part_.count()};
  }

 private:
  Space<Real> space() const {
    Space<Real> made{task_.dimensions};
    for (int axis = 0; axis < task_.dimensions; ++axis) {
      if (task_.periods[axis] > 0) made.set_period(axis, static_cast<Real>(task_.periods[axis]));
    }
    return made;
  }

  Interval slab_of(Index rows) const { return part_.divide(rows)[part_.index()]; }
  Rows home_rows(Index rows) const {
    return {slab_of(rows).size(), task_.first_id + static_cast<int>(slab_of(rows).begin)};
  }
  Index query_count() const { return task_.separate_queries ? query_count_ : particle_count_; }
  /// This part's rows of the results.
  Rows asked() const { return home_rows(query_count()); }

  /// Collective, and so also makes sure that no part has refused the input before any takes it.
  Index total_present(const std::string& name, Index rows, Index present) const {
    const std::vector<Index> most = keel::combined<Index>(part_, {rows, -rows}, KEEL_REDUCE_MAX);
    if (most[0] != -most[1]) {
      keel::refuse("input `" + name + "` has " + std::to_string(-most[1]) + " rows on one rank and " +
                   std::to_string(most[0]) + " on another; expected the whole array on every rank");
    }
    return keel::combined<Index>(part_, {present})[0];
  }

  std::optional<Buffer<Index>> read_removed() const {
    const auto given = part_.input("removed");
    return given ? Buffer<Index>(part_, given->view) : Buffer<Index>();
  }

  void read_positions(std::optional<Buffer<Index>> removed) {
    const View given = points_of(part_, "positions", task_.dimensions);
    const Index count = given.shape[0];
    const bool same_ids = !removed && count == particle_count_;
    Buffer<uint8_t> absent;
    if (!same_ids)
      absent = mark_removed(part_, removed ? *removed : removed_, {count, task_.first_id}, home_rows(count));
    keel::Resident<Real> coordinates(part_, given.slice(0, slab_of(count)));
    const Particles<Real> home{coordinates.data(), home_rows(count), (same_ids ? absent_ : absent).data()};
    order_ = {};
    if (same_ids && !division_) {
      forest_.move(home, "positions");
      return forest_.tend();
    }
    const Box<Real> bounds = checked_bounds(part_, space(), home, "positions");
    double reach = 0;
    for (int axis = 0; axis < 3 && bounds.count > 0; ++axis)
      reach = std::max<double>({reach, -bounds.low[axis], bounds.high[axis]});
    task_.require_squarable(keel::combined<double>(part_, {reach}, KEEL_REDUCE_MAX)[0]);
    task_.require_enough(total_present("positions", count, bounds.count));

    particle_count_ = count;
    if (removed) removed_ = std::move(*removed);
    if (!same_ids) absent_ = std::move(absent);
    if (division_) {
      division_->settle(home, std::move(coordinates), forest_);
    } else {
      forest_.update(home, bounds);
    }
    forest_.tend();
    loads_ = from_each_part(part_, forest_.size());
  }

  static void require_intact(bool intact) {
    if (!intact) throw keel::Error(KEEL_ERROR_STATE, "an update has failed; call keel_solver_prepare again");
  }

  /// A refused move has emptied the forest, and left the former positions as the input.
  void restore_forest() {
    if (!division_ && forest_.size() != loads_[0]) read_positions(std::nullopt);
  }

  void read_queries() {
    const View given = points_of(part_, "queries", task_.dimensions);
    const Index count = given.shape[0];
    const keel::Resident<Real> coordinates(part_, given.slice(0, slab_of(count)));
    const Particles<Real> home{coordinates.data(), home_rows(count)};
    const Box<Real> bounds = checked_bounds(part_, space(), home, "queries");
    total_present("queries", count, 0);
    division_ ? division_->keep_queries(home) : queries_.update(home, bounds);
    query_count_ = count;
  }

  void read_masses() {
    const auto given = part_.input("masses");
    task_.require_weighable(given ? given->maximum : 1);
    if (!given) return;
    const View each = given->view.squeezed();
    if (each.rank > 0) require_masses(each.rank == 1 ? each.size() : -1, given->view.shape_text());
    mass_ = static_cast<Real>(given->maximum);
    mass_count_ = each.rank > 0 ? each.size() : 0;
    masses_ = mass_count_ > 0 ? Buffer<Real>(part_, each.slice(0, slab_of(mass_count_))) : Buffer<Real>();
  }

  void require_masses(Index count, const std::string& shape) const {
    if (count == particle_count_) return;
    keel::refuse("input `masses` has shape " + shape + "; expected one value, or (" +
                 std::to_string(particle_count_) + ") like the rows of `positions`");
  }

  Buffer<Real> masses_by_slot(Rows held) const {
    if (mass_count_ == 0) return {};
    require_masses(mass_count_, "(" + std::to_string(mass_count_) + ")");
    if (!division_) return by_slot(part_, forest_.view(), held, masses_.data());
    const Route& owners = division_->owners();
    const Buffer<Real> arrived = carry(part_, owners, pack_rows(part_, owners, 1, masses_.data()));
    return by_slot(part_, forest_.view(), held, arrived.data());
  }

  template <class T>
  View list(const Buffer<T>& buffer) const {
    return View::of(buffer.data(), part_.device(), {buffer.size()});
  }

  /// Of a list of which each part holds `lengths[part]` in turn.
  Slab among(const std::vector<Index>& lengths, const View& view = {}) const {
    const Index first = std::reduce(lengths.begin(), lengths.begin() + part_.index());
    return {view, {first, first + lengths[part_.index()]}, std::reduce(lengths.begin(), lengths.end())};
  }

  Slab result(const std::string& name) const {
    const Interval rows = slab_of(query_count());
    const auto table = [&](const auto& buffer, Interval columns, bool flat) {
      View view =
          View::of(buffer.data(), part_.device(), {rows.size(), keel::larger<Index>(1, task_.width())})
              .slice(1, columns);
      view.rank = flat ? 1 : 2;
      return Slab{view, rows, query_count()};
    };
    if (name == "offsets") {
      const bool last = part_.index() + 1 == part_.count();
      return {list(answers_.offsets), {rows.begin, rows.end + (last ? 1 : 0)}, query_count() + 1};
    }
    if (name == "counts") return table(answers_.counts, {0, 1}, true);
    if (task_.kind == Kind::within)
      return among(pairs_, name == "ids" ? list(answers_.ids) : list(answers_.values));
    if (name == "ids") return table(answers_.ids, {0, task_.k}, false);
    if (name == "distances") return table(answers_.values, {0, task_.k}, false);
    if (name == "forces") return table(answers_.values, {0, task_.dimensions}, false);
    const Index column = name == "energies" ? 3 : name == "virials" ? 4 : 0;
    return table(answers_.values, {column, column + 1}, true);
  }

  Part part_;
  const Task& task_;
  TendedForest<Real> forest_;
  /// Separate queries, where there is one part.
  Forest<Real> queries_;
  std::optional<Division<Real>> division_;
  Index particle_count_ = 0;
  Index query_count_ = 0;
  Buffer<Index> removed_;
  /// By home row, like the masses and the answers.
  Buffer<uint8_t> absent_;
  Buffer<Real> masses_;
  /// 0 where every particle has `mass_`.
  Index mass_count_ = 0;
  Real mass_ = 1;
  Answers<Real> answers_;
  Index answered_ = 0;
  /// For each part.
  std::vector<Index> loads_;
  std::vector<Index> pairs_;
  Buffer<uint32_t> order_;
  Index figure_ = 0;
};

}  // namespace

std::unique_ptr<Engine> make_engine(const Part& part, const Task& task, keel::Workspace& memory) {
  if (task.double_precision) return std::make_unique<TypedEngine<double>>(part, task, memory);
  return std::make_unique<TypedEngine<float>>(part, task, memory);
}

}  // namespace particles
