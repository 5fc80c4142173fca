// Solver `domain_map`. A run is one step.
#pragma once

#include "maps/convert.hpp"
#include "replies.hpp"
#include "shape.hpp"

#include <keel/buffer.hpp>

namespace domains {

class MapSolver {
 public:
  static constexpr const char* name = "domain_map";
  static constexpr const char* help =
      "Turns the dense indices of a simplex, fractal, mask or curve into coordinates, and back.";

  static std::span<const keel::Item> schema() {
    static const std::string choices = std::string("simplex|") + kFractalNames + "|table|mask|morton|hilbert";
    static const std::vector<keel::Item> items = schema_with_shape(
        choices.c_str(),
        {keel::option("axes", KEEL_TYPE_INT,
                      "Of a simplex, or of a curve, which has 2 or 3 and the side 2^level. By default 2.")
             .at_least(2)
             .at_most(8),
         keel::option("side", KEEL_TYPE_INT,
                      "A simplex's coordinates rise from the first to the last, and are below this.")
             .at_least(1),
         keel::option("diagonals", KEEL_TYPE_CHOICE,
                      "Whether a simplex's coordinates may be equal. By default they may.")
             .one_of("yes|no"),
         keel::option("base", KEEL_TYPE_INT, "What indices and coordinates count from: 1 suits Fortran.")
             .at_least(0)
             .at_most(1)
             .by_default("0"),
         keel::input("indices", KEEL_TYPE_INT, "Cells to find the coordinates of.")
             .shaped("(n)")
             .at_least(0)
             .restarts(),
         keel::input("coordinates", KEEL_TYPE_INT, "Cells to find the indices of, with x first.")
             .shaped("(n, axes)")
             .restarts(),
         keel::output(
             "cell_coordinates",
             "Of `indices`, as uint64. Without that input, of every cell in order, made as they are read.")
             .shaped("(n, axes)"),
         keel::output("cell_indices",
                      "Of `coordinates`, as uint64. A cell outside the domain gives `base` - 1.")
             .shaped("(n)"),
         keel::output("cell_count", "The cells in the domain, as uint64.").shaped("(1)")});
    return items;
  }

  MapSolver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        map_(map_of(part, memory)),
        cells_(std::visit([](const auto& domain) { return domain.size(); }, map_.domain)),
        forward_(batch_of("indices", 1, map_.axes, memory)),
        backward_(batch_of("coordinates", map_.axes, 1, memory)) {}

  void load() {
    if (forward_) load_indices(forward_.given);
    if (backward_) update("coordinates");
  }

  void update(const std::string& input) {
    if (input != "indices") return copy_in(input, backward_, backward_.given);
    // A refusal must leave the former ones.
    const keel::Buffer<uint64_t> checked(part_, forward_.own.size());
    load_indices(checked.data());
    if (checked.size() > 0)
      part_.copy(keel::View::of(forward_.given, part_.device(), {checked.size()}), checked.view());
  }

  void reset() { done_ = false; }
  static Index steps() { return 1; }

  Index advance(Index steps) {
    to_coordinates(part_, map_, forward_.given, forward_.own.size(), forward_.found);
    to_indices(part_, map_, backward_.given, backward_.own.size(), backward_.found);
    done_ = true;
    return steps;
  }

  std::vector<Index> shape(const std::string& output) const {
    if (output == "cell_count") return {1};
    if (output == "cell_indices") {
      if (!backward_) throw keel::Error(KEEL_ERROR_STATE, "output `cell_indices` needs input `coordinates`");
      return {backward_.rows};
    }
    if (!forward_ && cells_ > uint64_t{1} << 59)
      keel::refuse("the domain's " + std::to_string(cells_) + " cells are too many to list; give `indices`");
    return {forward_ ? forward_.rows : static_cast<Index>(cells_), map_.axes};
  }

  keel::Piece read(const std::string& output, Interval rows) {
    if (output == "cell_count")
      return keel::piece_from_first(part_, keel::View::of(&cells_, keel::kHost, {1}), rows);
    if (output == "cell_coordinates" && !forward_) return list(rows);
    require_finished(done_, output);
    const Batch& batch = output == "cell_indices" ? backward_ : forward_;
    const Index width = output == "cell_indices" ? 1 : map_.axes;
    return keel::piece_of_slab(keel::View::of(batch.found, part_.device(), {batch.own.size(), width}),
                               batch.own, rows);
  }

 private:
  /// An input, and the output that is made from it.
  struct Batch {
    Index rows = -1;
    Index width = 0;
    Interval own;
    uint64_t* given = nullptr;
    uint64_t* found = nullptr;

    explicit operator bool() const { return rows >= 0; }
  };

  void copy_in(const std::string& input, const Batch& batch, uint64_t* to) const {
    const keel::View own = keel::View::of(to, part_.device(), {batch.own.size(), batch.width});
    keel::View whole = own;
    whole.shape[0] = batch.rows;
    part_.copy(own, shape_input(part_, input).shaped_like(whole).slice(0, batch.own));
  }

  /// Collective: all parts refuse, or none.
  void load_indices(uint64_t* to) const {
    copy_in("indices", forward_, to);
    const Interval own = forward_.own;
    const Index found = own.begin + first_beyond(part_, to, own.size(), map_.base, cells_);
    const Index bad =
        keel::combined<Index>(part_, {found < own.end ? found : forward_.rows}, KEEL_REDUCE_MIN)[0];
    if (bad == forward_.rows) return;
    const uint64_t mine = own.contains(bad) ? keel::fetch(part_, to + (bad - own.begin)) : 0;
    const uint64_t value = keel::combined<Index>(part_, {static_cast<Index>(mine)})[0];
    keel::refuse("input `indices` is " + std::to_string(value) + " at entry " + std::to_string(bad + 1) +
                 " of " + std::to_string(forward_.rows) + "; the domain has " + std::to_string(cells_) +
                 " cells, counted from " + std::to_string(map_.base));
  }

  template <int M = 2>
  static Map simplex_of(int axes, uint64_t side, Diagonals diagonals, uint64_t base) {
    if constexpr (M < 8) {
      if (axes > M) return simplex_of<M + 1>(axes, side, diagonals, base);
    }
    return {Simplex<M>(side, diagonals), M, base};
  }

  static Map map_of(const keel::Part& part, keel::Workspace& memory) {
    const std::string domain = domain_name(part);
    const bool is_curve = domain == "morton" || domain == "hilbert";
    require_used(part.is_set("axes"), is_curve || domain == "simplex", "option `axes`", domain);
    require_used(part.is_set("side"), domain == "simplex", "option `side`", domain);
    require_used(part.is_set("diagonals"), domain == "simplex", "option `diagonals`", domain);
    const uint64_t base = part.integer("base");
    const auto axes = static_cast<int>(part.is_set("axes") ? part.integer("axes") : 2);
    if (domain == "simplex") {
      const bool distinct = part.is_set("diagonals") && part.choice("diagonals") == "no";
      return simplex_of(axes, part.integer("side"), distinct ? Diagonals::kWithout : Diagonals::kWith, base);
    }
    if (domain == "mask") {
      const Mask mask = mask_of(part).maps(memory);
      return {mask, mask.axes, base};
    }
    const auto level = static_cast<int>(part.integer("level"));
    if (!is_curve) {
      const Fractal fractal = FractalTable(replicas_of(part, domain), level).maps(memory);
      return {fractal, fractal.axes, base};
    }
    if (axes > 3) keel::refuse("option `axes` is " + std::to_string(axes) + "; a curve has 2 or 3");
    if (axes * level > 63) {
      keel::refuse("option `level` is " + std::to_string(level) +
                   ", and the curve has too many cells to count in 64 bits; expected at most " +
                   std::to_string(63 / axes));
    }
    if (axes == 2) return {Curve<2>{level, domain == "hilbert"}, axes, base};
    return {Curve<3>{level, domain == "hilbert"}, axes, base};
  }

  Batch batch_of(const std::string& input, Index width, Index found_width, keel::Workspace& memory) const {
    const std::optional<keel::Input> given = part_.input(input);
    if (!given) return {};
    const Index rows = given->view.size() / width;
    if (!given->view.fits(keel::View::of<uint64_t>(nullptr, keel::kHost, {rows, width}))) {
      keel::refuse("input `" + input + "` has shape " + given->view.shape_text() + "; expected (n" +
                   (width > 1 ? ", " + std::to_string(width) : "") + ")");
    }
    const Interval own = part_.divide(rows)[part_.index()];
    return {rows, width, own, memory.take<uint64_t>(own.size() * width),
            memory.take<uint64_t>(own.size() * found_width)};
  }

  keel::Piece list(Interval rows) {
    const Index count = smaller(rows.size(), kPieceElements / map_.axes);
    const Interval share = part_.divide(count)[part_.index()];
    listed_ = {};
    listed_ = {part_, share.size() * map_.axes};
    enumerate(part_, map_, {rows.begin + share.begin, rows.begin + share.end}, listed_.data());
    return {keel::View::of(listed_.data(), part_.device(), {share.size(), map_.axes}),
            rows.begin + share.begin, rows.begin + count};
  }

  keel::Part part_;
  Map map_;
  uint64_t cells_;
  Batch forward_;
  Batch backward_;
  keel::Buffer<uint64_t> listed_;
  bool done_ = false;
};

}  // namespace domains
