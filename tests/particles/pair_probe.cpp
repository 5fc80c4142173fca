// A plugin as a third party would write one: its own functor over each particle's neighbours.
#include <keel/particles/neighbors.hpp>
#include <keel/plugin.hpp>

namespace {

using keel::Index;
using namespace keel::particles;

struct SumIds {
  Index* sums;

  KEEL_INLINE static Index start(const Particle<float>& /*query*/) { return 0; }
  KEEL_INLINE static void add(Index& sum, const Neighbor<float>& neighbor) { sum += neighbor.id; }
  KEEL_INLINE void finish(Index sum, const Particle<float>& query) const { sums[query.id] = sum; }
};

class PairProbe {
 public:
  static constexpr const char* name = "pair_probe";
  static constexpr const char* help =
      "Sums the ids within a radius of each particle. Every part does it all.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {keel::input("positions", KEEL_TYPE_REAL, "(N, 3)").required(),
                                       keel::option("radius", KEEL_TYPE_REAL, "").required(),
                                       keel::output("sums", "")};
    return items;
  }

  PairProbe(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        forest_(part, {}),
        count_(part.input("positions")->view.shape[0]),
        sums_(memory.take<Index>(count_)) {}

  void load() {
    const keel::Resident<float> positions(part_, part_.input("positions")->view);
    const Particles<float> particles{positions.data(), {count_}};
    forest_.build(particles, checked_bounds(part_, Space<float>(), particles, "positions"));
  }

  static void reset() {}
  static Index steps() { return 1; }
  Index advance(Index steps) {
    for_each_neighbor(part_, forest_.view(), forest_.view(), part_.real("radius"), SumIds{sums_});
    return steps;
  }

  std::vector<Index> shape(const std::string& /*output*/) const { return {count_}; }
  keel::Piece read(const std::string& /*output*/, keel::Interval rows) const {
    return keel::piece_of_slab(keel::View::of(sums_, part_.device(), {count_}),
                               {0, part_.index() == 0 ? count_ : 0}, rows);
  }

 private:
  keel::Part part_;
  Forest<float> forest_;
  Index count_;
  Index* sums_;
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<PairProbe>(); }
