// Heat spreads over an insulated triangular plate: a whole solver, for any number of CPUs and GPUs.
#include <keel/domains/for_each.hpp>
#include <keel/plugin.hpp>

#include <array>

namespace {

using keel::Index;
using Triangle = keel::domains::Simplex<2>;
using Cell = keel::domains::Cell<2, int>;

/// One step of one cell. Both arrays start at the part's first cell, whose index is `first`.
struct Conduct {
  const float* before;
  float* after;
  Index first;
  int side;
  float rate;

  KEEL_INLINE void operator()(Cell cell, Index index) const {
    const int x = cell[0];
    const int y = cell[1];
    // Row y has y + 1 cells. No heat leaves, because the plate is mirrored in each of its edges.
    const float* here = before + (index - first);
    const float left = here[x > 0 ? -1 : 0];
    const float below = here[y + 1 < side ? y + 1 : 0];
    const float right = x < y ? here[1] : below;
    const float above = x < y ? here[-y] : left;
    after[index - first] = *here + rate * (left + right + above + below - 4 * *here);
  }
};

/// The start if none is given: 1 in the half of the rows that is nearer the tip, and 0 in the rest.
struct HotTip {
  float* values;
  Index first;
  int side;

  KEEL_INLINE void operator()(Cell cell, Index index) const {
    values[index - first] = cell[1] < side / 2 ? 1.F : 0.F;
  }
};

class Plate {
 public:
  static constexpr const char* name = "plate";
  static constexpr const char* help = "Heat conduction on an insulated triangular plate.";

  static std::span<const keel::Item> schema() {
    using namespace keel;
    static const Item items[] = {
        option("side", KEEL_TYPE_INT, "Cells along a short edge.").at_least(1).at_most(1e6).by_default("64"),
        option("steps", KEEL_TYPE_INT, "The length of the run.").at_least(0).by_default("100"),
        option("rate", KEEL_TYPE_REAL, "Diffusivity times dt / dx^2.")
            .at_least(0)
            .at_most(0.25)
            .by_default("0.2")
            .live(),
        input("start", KEEL_TYPE_REAL, "The first temperatures; by default, a hot tip.")
            .in("K")
            .shaped("(cells)"),
        output("temperature", "Cell (x, y), with x <= y, is at y (y + 1) / 2 + x.").in("K").shaped("(cells)"),
    };
    return items;
  }

  /// Also runs dry, for the memory estimate, and then every pointer is null.
  Plate(keel::Part part, keel::Workspace& memory)
      : part_(part),
        side_(static_cast<int>(part.integer("side"))),
        steps_(part.integer("steps")),
        plate_(side_, keel::domains::Diagonals::kWith),
        mine_(share_of(part, plate_)) {
    if (const auto start = part.input("start"); start && !start->view.fits(view_of(nullptr, cells()))) {
      keel::refuse("input `start` has shape " + start->view.shape_text() + "; expected (" +
                   std::to_string(cells()) + "), for a side of " + std::to_string(side_));
    }
    start_ = memory.take<float>(mine_.size());
    // A neighbour's index is at most `side_` away, so a halo of that many cells lies on either side.
    for (Field& field : fields_) {
      float* const with_halos = memory.take<float>(side_ + mine_.size() + side_);
      if (memory.dry_run()) continue;
      field.values = with_halos + side_;
      field.halos = plan_halo(part.divide(cells()), part.index(), field.values, 1, side_, false);
    }
  }

  /// The host's array may be of any type and on any device, and is only borrowed.
  void load() {
    update("rate");
    if (const auto start = part_.input("start")) {
      part_.copy(own(start_), start->view.shaped_like(view_of(nullptr, cells())).slice(0, mine_));
    } else {
      for_each(part_, plate_, HotTip{start_, mine_.begin, side_});
    }
  }

  void update(const std::string& /*item*/) { rate_ = static_cast<float>(part_.real("rate")); }
  void reset() { part_.copy(own(fields_[0].values), own(start_)); }
  Index steps() const { return steps_; }

  Index advance(Index steps) {
    const auto count = static_cast<double>(mine_.size());
    for (Index step = 0; step < steps; ++step) {
      auto& [now, next] = fields_;
      part_.exchange(now.halos);
      const keel::Timed timed(part_, {.name = "conduct", .bytes = 8 * count, .operations = 7 * count});
      for_each(part_, plate_, Conduct{now.values, next.values, mine_.begin, side_, rate_});
      std::swap(now, next);
    }
    return steps;
  }

  std::vector<Index> shape(const std::string& /*output*/) const { return {cells()}; }

  keel::Piece read(const std::string& /*output*/, keel::Interval rows) {
    return keel::piece_of_slab(own(fields_[0].values), mine_, rows);
  }

 private:
  struct Field {
    float* values = nullptr;
    keel::ExchangePlan halos;
  };

  Index cells() const { return static_cast<Index>(plate_.size()); }
  keel::View view_of(const float* values, Index count) const {
    return keel::View::of(values, part_.device(), {count});
  }
  keel::View own(const float* values) const { return view_of(values, mine_.size()); }

  keel::Part part_;
  int side_;
  Index steps_;
  Triangle plate_;
  keel::Interval mine_;
  float rate_ = 0;
  float* start_ = nullptr;
  std::array<Field, 2> fields_;
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<Plate>(); }
