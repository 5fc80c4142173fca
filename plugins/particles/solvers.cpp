// The plugin's three solvers. `prepare` builds the forest, a live input updates it, and a run is one search.
#include "engine.hpp"
#include "schema.hpp"

namespace particles {
namespace {

template <Family Which>
class Solver {
 public:
  static constexpr const char* name = kNames[static_cast<int>(Which)];
  static constexpr const char* help = kHelps[static_cast<int>(Which)];

  static std::span<const keel::Item> schema() {
    static const std::vector<keel::Item> items = schema_of(Which);
    return items;
  }

  Solver(const Part& part, keel::Workspace& memory) : part_(part), task_(part, Which) {
    task_.require_enough(points_of(part, "positions", task_.dimensions).shape[0]);
    engine_ = make_engine(part, task_, memory);
  }

  void load() { engine_->load(); }
  void update(const std::string& item) {
    if (std::ranges::find(schema(), item, &keel_item::name)->role == KEEL_ROLE_OPTION) {
      const Task next = task_.steered(part_, item);
      engine_->admit(next);
      task_ = next;
      return;
    }
    engine_->update(item);
    task_.separate_queries |= item == "queries";
  }
  void reset() { done_ = false; }
  static Index steps() { return 1; }

  Index advance(Index steps) {
    engine_->search();
    done_ = true;
    return steps;
  }

  std::vector<Index> shape(const std::string& output) const {
    require(output, false);
    Slab slab = engine_->output(output, false);
    slab.view.shape[0] = slab.total;
    return {slab.view.shape, slab.view.shape + slab.view.rank};
  }

  keel::Piece read(const std::string& output, Interval rows) const {
    require(output, true);
    const Slab slab = engine_->output(output, true);
    return keel::piece_of_slab(slab.view, slab.rows, rows);
  }

 private:
  void require(const std::string& output, bool values) const {
    const bool list = output == "ids" || output == "distances";
    const auto absent = [&](const char* why) {
      return keel::Error(KEEL_ERROR_STATE, "output `" + output + "` " + why);
    };
    if (list && task_.kind == Kind::count) throw absent("needs option `search` to be nearest or radius");
    if (output == "offsets" && task_.kind != Kind::within) throw absent("needs option `search` to be radius");
    if (output == "counts" && task_.kind == Kind::nearest)
      throw absent("needs option `search` to be radius or count");
    if (!done_ && is_result(output) && (values || (list && task_.kind == Kind::within)))
      throw absent("has no value until the solver has run on the present inputs");
  }

  Part part_;
  Task task_;
  std::unique_ptr<Engine> engine_;
  bool done_ = false;
};

}  // namespace
}  // namespace particles

const keel_plugin* keel_plugin_entry() {
  using particles::Family;
  using particles::Solver;
  return keel::plugin_of<Solver<Family::neighbors>, Solver<Family::sph_density>,
                         Solver<Family::lennard_jones>>();
}
