// Builds a plugin's C tables from a C++ class.
#pragma once

#include <keel/plugin.h>
#include <keel/part.hpp>

#include <cfloat>
#include <memory>
#include <span>

namespace keel {

/// A schema entry, built as `option("dt", KEEL_TYPE_REAL, "Time step.").in("s").above(0)`.
struct Item : keel_item {
  constexpr Item in(const char* text) const { return with(&keel_item::unit, text); }
  constexpr Item shaped(const char* text) const { return with(&keel_item::form, text); }
  constexpr Item one_of(const char* text) const { return with(&keel_item::form, text); }
  constexpr Item by_default(const char* text) const { return with(&keel_item::fallback, text); }
  constexpr Item at_least(double value) const { return with(&keel_item::minimum, value); }
  constexpr Item at_most(double value) const { return with(&keel_item::maximum, value); }
  constexpr Item above(double value) const { return at_least(value).flagged(KEEL_ITEM_ABOVE_MINIMUM); }
  constexpr Item required() const { return flagged(KEEL_ITEM_REQUIRED); }
  constexpr Item live() const { return flagged(KEEL_ITEM_LIVE); }
  constexpr Item restarts() const { return flagged(KEEL_ITEM_LIVE | KEEL_ITEM_RESTARTS); }
  constexpr Item resizable() const { return flagged(KEEL_ITEM_LIVE | KEEL_ITEM_RESIZABLE); }
  constexpr Item steerable() const { return flagged(KEEL_ITEM_LIVE | KEEL_ITEM_STEERABLE); }
  constexpr Item self_checked() const { return flagged(KEEL_ITEM_SELF_CHECKED); }
  constexpr Item geometry() const { return flagged(KEEL_ITEM_GEOMETRY); }
  constexpr Item incidental() const { return flagged(KEEL_ITEM_INCIDENTAL); }
  constexpr Item on_request() const { return flagged(KEEL_ITEM_ON_REQUEST); }

 private:
  constexpr Item flagged(uint32_t flag) const { return with(&keel_item::flags, flags | flag); }

  template <class T>
  constexpr Item with(T keel_item::*member, T value) const {
    Item item = *this;
    item.*member = value;
    return item;
  }
};

/// Without stated limits, a value must be finite in single precision.
constexpr Item item(int role, const char* name, int type, const char* help) {
  return {{sizeof(keel_item), name, role, type, 0, -FLT_MAX, FLT_MAX, "", "", "", help}};
}
constexpr Item option(const char* name, int type, const char* help) {
  return item(KEEL_ROLE_OPTION, name, type, help);
}
constexpr Item input(const char* name, int type, const char* help) {
  return item(KEEL_ROLE_INPUT, name, type, help);
}
constexpr Item output(const char* name, const char* help) {
  return item(KEEL_ROLE_OUTPUT, name, KEEL_TYPE_REAL, help);
}

/// See `keel_piece`.
struct Piece {
  View view;
  Index first;
  Index next;
};

/// The piece of `rows` that lies in a part's slab, which holds rows `owned` of a divided array.
inline Piece piece_of_slab(const View& slab, Interval owned, Interval rows) {
  const Interval mine = owned.overlap(rows);
  if (mine.size() == 0) return {{}, rows.begin, rows.end};
  return {slab.slice(0, {mine.begin - owned.begin, mine.end - owned.begin}), mine.begin, rows.end};
}

/// The piece of an output that the first part holds whole.
inline Piece piece_from_first(const Part& part, const View& whole, Interval rows) {
  return piece_of_slab(whole, {0, part.index() == 0 ? whole.shape[0] : 0}, rows);
}

/// Planes `wanted` of a field input, which the host may have given whole, with the shape of `whole`, or as
/// just the `local` planes of this process. Nothing, if its shape is neither.
inline std::optional<View> planes_of(const View& given, const View& whole, Interval local, Interval wanted) {
  for (const Interval held : {Interval{0, whole.shape[0]}, local}) {
    const View model = whole.slice(0, held);
    if (given.fits(model))
      return given.shaped_like(model).slice(0, {wanted.begin - held.begin, wanted.end - held.begin});
  }
  return std::nullopt;
}

/// The union of the intervals of this process's parts.
inline Interval local_range(const Part& part, const Partition& partition) {
  const keel_part_info& info = part.info();
  return {partition[info.first_local].begin, partition[info.first_local + info.local_count - 1].end};
}

/// Some rows of a saved array; see `keel_solver_class::restore`.
struct SavedRows {
  View view;
  Index first;
  Index total;

  /// Copies those of them that fall in `owned` into a part's slab, which holds those rows.
  void copy_to(const Part& part, const View& slab, Interval owned) const {
    const Interval mine = owned.overlap({first, first + view.shape[0]});
    if (mine.size() > 0)
      part.copy(slab.slice(0, {mine.begin - owned.begin, mine.end - owned.begin}),
                view.slice(0, {mine.begin - first, mine.end - first}));
  }
};

/// The C table of a solver class, which provides:
///
///     static constexpr const char *name, *help;
///     static std::span<const Item> schema();
///     Solver(Part, Workspace&);        checks and lays out; must not touch memory in a dry run
///     void load();                     copies the inputs
///     void reset();                    also called after `load`
///     Index steps() const;
///     Index advance(Index steps);      returns the steps taken
///     std::vector<Index> shape(const std::string& output) const;
///     Piece read(const std::string& output, Interval rows);
///     void update(const std::string& item);           if it has live inputs or options
///     std::string shortfall() const;                  why the run has ended short of its goal, if it has
///     static Interval local_planes(const Part&);      if it divides fields among the parts
///     const std::vector<std::string>& state_names() const;                   these three, if it saves states
///     void restore(const std::string& name, const SavedRows&, Index steps);
///     void resume(Index steps);
template <class Solver>
class SolverClass {
  static constexpr bool kSaves = requires { &Solver::state_names; };
  static constexpr bool kUpdates = requires(Solver & solver, const char* item) { solver.update(item); };

 public:
  static const keel_solver_class* table() {
    static const keel_solver_class table{sizeof table,
                                         Solver::name,
                                         Solver::help,
                                         Solver::schema().data(),
                                         Solver::schema().size(),
                                         estimate,
                                         prepare,
                                         advance,
                                         kUpdates ? update : nullptr,
                                         reset,
                                         output_shape,
                                         read,
                                         destroy,
                                         local_planes,
                                         kSaves ? state_name : nullptr,
                                         kSaves ? restore : nullptr};
    return &table;
  }

 private:
  struct Instance {
    Instance(const keel_host* services, keel_part* part, bool dry_run)
        : host(services), memory({services, part}, dry_run), solver({services, part}, memory) {}
    const keel_host* host;
    Workspace memory;
    Solver solver;
    Piece piece{};
  };

  template <class Body>
  static keel_status with(void* instance, Body body) {
    auto& self = *static_cast<Instance*>(instance);
    return status_of(self.host->set_error, [&] { body(self); });
  }

  static keel_status estimate(const keel_host* host, keel_part* part, uint64_t* bytes) {
    return status_of(host->set_error, [&] { *bytes = Instance(host, part, true).memory.bytes(); });
  }

  static keel_status prepare(const keel_host* host, keel_part* part, void** instance, int64_t* steps) {
    return status_of(host->set_error, [&] {
      auto self = std::make_unique<Instance>(host, part, false);
      self->solver.load();
      self->solver.reset();
      *steps = self->solver.steps();
      *instance = self.release();
    });
  }

  static keel_status advance(void* instance, int64_t steps, int64_t* taken) {
    return with(instance, [&](Instance& self) {
      *taken = self.solver.advance(steps);
      if constexpr (requires { self.solver.shortfall(); }) {
        if (const std::string why = self.solver.shortfall(); !why.empty())
          throw Error(KEEL_ERROR_CONVERGENCE, why);
      }
    });
  }

  static keel_status update(void* instance, const char* input) {
    return with(instance, [&](Instance& self) {
      if constexpr (kUpdates) self.solver.update(input);
    });
  }

  static keel_status reset(void* instance) {
    return with(instance, [](Instance& self) { self.solver.reset(); });
  }

  static keel_status output_shape(void* instance, const char* output, int32_t* ndim, int64_t* shape) {
    return with(instance, [&](Instance& self) {
      const std::vector<Index> lengths = self.solver.shape(output);
      std::copy(lengths.begin(), lengths.end(), shape);
      *ndim = static_cast<int32_t>(lengths.size());
    });
  }

  static keel_status read(void* instance, const char* output, int64_t first, int64_t count,
                          keel_piece* piece) {
    return with(instance, [&](Instance& self) {
      self.piece = self.solver.read(output, {first, first + count});
      *piece = {sizeof *piece, self.piece.view.tensor(), self.piece.first, self.piece.next};
    });
  }

  static const char* state_name(void* instance, size_t index) {
    if constexpr (kSaves) {
      const std::vector<std::string>& names = static_cast<Instance*>(instance)->solver.state_names();
      if (index < names.size()) return names[index].c_str();
    }
    return nullptr;
  }

  static keel_status restore(void* instance, int64_t steps, const char* name, const keel_tensor* rows,
                             int64_t first, int64_t total) {
    return with(instance, [&](Instance& self) {
      if constexpr (kSaves) {
        if (name == nullptr) return self.solver.resume(steps);
        self.solver.restore(name, {View::of(*rows), first, total}, steps);
      }
    });
  }

  static void destroy(void* instance) { delete static_cast<Instance*>(instance); }

  static keel_status local_planes(const keel_host* host, keel_part* part, int64_t* first, int64_t* count) {
    return status_of(host->set_error, [&] {
      Interval planes;
      if constexpr (requires { &Solver::local_planes; }) planes = Solver::local_planes({host, part});
      *first = planes.begin;
      *count = planes.size();
    });
  }
};

/// What `keel_plugin_entry` returns.
template <class... Solvers>
const keel_plugin* plugin_of() {
  static const keel_solver_class* const solvers[] = {SolverClass<Solvers>::table()...};
  static const keel_plugin plugin{sizeof plugin, KEEL_PLUGIN_ABI, solvers, sizeof...(Solvers),
                                  sizeof(keel_host)};
  return &plugin;
}

}  // namespace keel
