// The plugin behind `keel bench exchange`: at each step, every part passes a block on to the next.
#include <keel/for_each.hpp>
#include <keel/plugin.hpp>

namespace {

using keel::Index;

class Ring {
 public:
  static constexpr const char* name = "exchange_ring";
  static constexpr const char* help = "Passes blocks round the devices, to time the exchange layer.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("words", KEEL_TYPE_INT, "Floats in a block.").at_least(1).at_most(1e10).required(),
        keel::output("origin", "For each part, the part whose block's last word it now holds.")
            .shaped("(parts)"),
    };
    return items;
  }

  Ring(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        words_(part.integer("words")),
        held_(memory.take<float>(words_)),
        spare_(memory.take<float>(words_)) {}

  void load() {}
  void reset() { keel::fill(part_, held_, words_, static_cast<float>(part_.index())); }
  static Index steps() { return INT32_MAX; }

  Index advance(Index steps) {
    const int parts = part_.count();
    for (Index step = 0; step < steps; ++step) {
      part_.exchange(keel::ExchangePlan()
                         .send((part_.index() + 1) % parts, held_, words_)
                         .receive((part_.index() + parts - 1) % parts, spare_, words_));
      std::swap(held_, spare_);
    }
    return steps;
  }

  std::vector<Index> shape(const std::string& /*output*/) const { return {part_.count()}; }

  keel::Piece read(const std::string& /*output*/, keel::Interval rows) const {
    return keel::piece_of_slab(keel::View::of(held_ + words_ - 1, part_.device(), {1}),
                               {part_.index(), part_.index() + 1}, rows);
  }

 private:
  keel::Part part_;
  Index words_;
  float* held_;
  float* spare_;
};

}  // namespace

const keel_plugin* keel_plugin_entry() { return keel::plugin_of<Ring>(); }
