// Solvers `diffusion` and `life`, which differ only in their model.
#pragma once

#include "automata/field.hpp"
#include "automata/layout.hpp"
#include "automata/models.hpp"

namespace domains {

template <class Model>
class Automaton {
  using Rule = typename Model::Rule;
  static constexpr int kBytes = sizeof(typename Rule::Element);

 public:
  static constexpr const char* name = Model::name;
  static constexpr const char* help = Model::help;

  static std::span<const keel::Item> schema() {
    static const std::string choices = std::string(kFractalNames) + "|table|mask";
    static const std::vector<keel::Item> items = [] {
      std::vector<keel::Item> all = schema_with_shape(
          choices.c_str(),
          {keel::option("steps", KEEL_TYPE_INT, "The length of the run.").at_least(0).required(),
           keel::option("seed", KEEL_TYPE_INT, "Of the random start, which is the same on all devices.")
               .at_least(0)
               .by_default("0"),
           keel::option("density", KEEL_TYPE_REAL, "The share of cells that are 1 in the random start.")
               .at_least(0)
               .at_most(1)
               .by_default("0.5"),
           keel::option("pixels", KEEL_TYPE_INT, "The longest side that `picture` may have.")
               .at_least(1)
               .at_most(8192)
               .by_default("2187")
               .incidental(),
           keel::option("fused_steps", KEEL_TYPE_INT,
                        "The most steps to take in one pass over memory; by default the quickest. It changes "
                        "no result.")
               .at_least(1)
               .at_most(kMostFusedSteps)
               .incidental(),
           Model::initial(
               "The state at step 0, of which a copy is kept. By default each cell is 0 or 1, at random.")
               .shaped("(cells), or that of `box`")
               .restarts(),
           keel::output("state", "Each cell, in the order of `domain_map`'s indices.").shaped("(cells)"),
           keel::output("box", "The state in its bounding box, with 0 in the holes, made as it is read.")
               .shaped("(Ny, Nx) or (Nz, Ny, Nx)"),
           keel::output("picture",
                        "The mean of the cells in each pixel, seen along z, or NaN if there are none.")
               .shaped("(height, width)"),
           keel::output("total", "The sum of the cells, as float64.").shaped("(1)"),
           keel::output("updates",
                        "The cells, and the updates launched for them in a step, with those of halos, holes "
                        "and padding.")
               .shaped("(2)")});
      for (const keel::Item& item : Model::items()) all.push_back(item);
      return all;
    }();
    return items;
  }

  Automaton(const keel::Part& part, keel::Workspace& memory)
      : Automaton(part, memory, layout_of(part, memory)) {}

  void load() {
    field_.connect();
    if (part_.input("initial")) update("initial");
  }

  void update(const std::string& input) {
    if (input != "initial") {
      rule_ = Model::rule(part_, tiling().axes);
      return;
    }
    const keel::Input given = part_.input(input).value_or(keel::Input{});
    bound_ = larger(-given.minimum, given.maximum);
    initial_ = {};
    initial_ = {part_, field_.cells().size() * kBytes};
    const Elements kept{initial_.data(), kBytes};
    if (is_box(given.view)) {
      field_.pick(keel::Resident<float>(part_, given.view).data(), kept);
      // What lies in the holes does not count.
      if (kBytes == sizeof(float))
        bound_ = greatest_magnitude(part_, reinterpret_cast<float*>(initial_.data()), field_.cells().size());
      return;
    }
    const keel::View list = given.view.shaped_like(kept.view(keel::kHost, tiling().cells));
    part_.copy(kept.view(part_.device(), field_.cells().size()), list.slice(0, field_.cells()));
  }

  void reset() {
    field_.clear(Rule::kHole);
    if (initial_.data() != nullptr) return field_.write(field_.cells(), {initial_.data(), kBytes});
    field_.randomize(seed_, density_);
  }

  Index steps() const { return steps_; }

  Index advance(Index count) {
    piece_ = {};
    field_.advance(rule_, count);
    return count;
  }

  std::vector<Index> shape(const std::string& output) const {
    const Cell<3>& box = tiling().box;
    if (output == "state") return {tiling().cells};
    if (output == "total") return {1};
    if (output == "updates") return {2};
    if (output == "picture")
      return {static_cast<Index>(divide_up(box[1], span_)), static_cast<Index>(divide_up(box[0], span_))};
    if (box_elements() > 0x1p40) {
      keel::refuse("output `box` would have " + keel::number_text(box_elements()) +
                   " elements; expected at most 2^40, so read `state` instead");
    }
    std::vector<Index> lengths;
    for (int axis = tiling().axes - 1; axis >= 0; --axis) lengths.push_back(static_cast<Index>(box[axis]));
    return lengths;
  }

  keel::Piece read(const std::string& output, Interval rows) {
    piece_ = {};
    if (output == "state") return read_state(rows);
    if (output == "box") return read_box(rows);
    const std::vector<Index> lengths = shape(output);
    if (output == "updates") summary_ = {static_cast<double>(tiling().cells), field_.updates()};
    if (output == "total") summary_ = project(kNone, 1, 1, false);
    if (output == "picture") summary_ = project(span_, lengths[1], lengths[0], true);
    const Index width = output == "picture" ? lengths[1] : 1;
    return keel::piece_from_first(part_, keel::View::of(summary_.data(), keel::kHost, {lengths[0], width}),
                                  rows);
  }

  const std::vector<std::string>& state_names() const { return state_names_; }
  void resume(Index /*steps*/) {}

  void restore(const std::string& /*name*/, const keel::SavedRows& rows, Index /*steps*/) {
    const Interval cells = field_.cells().overlap({rows.first, rows.first + rows.view.shape[0]});
    const keel::Buffer<float> values(part_, cells.size());
    rows.copy_to(part_, values.view(), cells);
    field_.write(cells, {reinterpret_cast<char*>(values.data()), sizeof(float)});
  }

 private:
  Automaton(const keel::Part& part, keel::Workspace& memory, const Layout& layout)
      : part_(part),
        field_(
            part, memory, layout.tiling,
            Pattern(layout.tiling, layout.offsets, Model::corners(part),
                    part.is_set("fused_steps") ? static_cast<int>(part.integer("fused_steps")) : 0, kBytes),
            kBytes),
        rule_(Model::rule(part, layout.tiling.axes)),
        steps_(part.integer("steps")),
        seed_(part.integer("seed")),
        density_(part.real("density")) {
    part.resolve("fused_steps", Index{field_.depth()});
    const uint64_t longest = larger(tiling().box[0], tiling().box[1]);
    while (divide_up(longest, span_) > static_cast<uint64_t>(part.integer("pixels"))) span_ *= layout.scale;
    // With a large scale, its next power would leave next to no picture.
    if (span_ > 1 && layout.scale > 8) span_ = divide_up<uint64_t>(longest, part.integer("pixels"));

    const std::optional<keel::Input> given = part.input("initial");
    if (!given) return;
    const bool boxed = is_box(given->view);
    if (!boxed && (given->view.squeezed().rank > 1 || given->view.size() != tiling().cells)) {
      const Cell<3>& box = tiling().box;
      keel::refuse("input `initial` has shape " + given->view.shape_text() + "; expected (" +
                   std::to_string(tiling().cells) + "), or the box (" +
                   (tiling().axes == 3 ? std::to_string(box[2]) + ", " : "") + std::to_string(box[1]) + ", " +
                   std::to_string(box[0]) + ")");
    }
    memory.expect(static_cast<double>(part.divide(tiling().cells)[part.index()].size() * kBytes) +
                  (boxed ? 4 * box_elements() : 0));
  }

  const Tiling& tiling() const { return field_.tiling(); }

  double box_elements() const {
    const Cell<3, double> box = cell_cast<double>(tiling().box);
    return box[0] * box[1] * box[2];
  }

  bool is_box(const keel::View& view) const {
    const Cell<3, Index> box = cell_cast<Index>(tiling().box);
    return view.rank > 1 && view.fits({nullptr, keel::kHost, {}, 3, {box[2], box[1], box[0]}, {}});
  }

  keel::Piece read_state(Interval rows) {
    rows.end = smaller(rows.end, rows.begin + kPieceElements);
    const Interval cells = field_.cells().overlap(rows);
    piece_ = {part_, cells.size() * kBytes};
    const Elements values{piece_.data(), kBytes};
    field_.read(cells, values);
    return {values.view(part_.device(), cells.size()), cells.begin, rows.end};
  }

  keel::Piece read_box(Interval rows) {
    const std::vector<Index> lengths = shape("box");
    const Index plane = static_cast<Index>(box_elements()) / lengths[0];
    rows.end = smaller(rows.end, rows.begin + larger<Index>(1, kPieceElements / plane));
    piece_ = {part_, rows.size() * plane * Index{sizeof(float)}};
    auto* values = reinterpret_cast<float*>(piece_.data());
    field_.read_box({rows.begin * plane, rows.end * plane}, values);
    part_.all_reduce(values, rows.size() * plane, KEEL_REDUCE_SUM);
    const keel::View view =
        keel::View::of(values, part_.device(), {rows.size(), plane / lengths.back(), lengths.back()});
    return keel::piece_of_slab(view, part_.index() == 0 ? rows : Interval{}, rows);
  }

  /// The sum or the mean in each pixel, on the first part.
  std::vector<double> project(uint64_t span, Index width, Index height, bool mean) const {
    // No cell ever exceeds the largest at the start, so at this scale the sum of all fits in 62 bits.
    const double scale =
        std::ldexp(1, 60 - std::ilogb(larger(bound_, 1e-45) * static_cast<double>(tiling().cells)));
    const keel::Buffer<int64_t> pixels(part_, 2 * width * height);
    field_.project(span, width, height, scale, pixels.data());
    if (part_.index() != 0) return {};
    const std::vector<int64_t> found = pixels.download();
    std::vector<double> values(width * height);
    for (size_t i = 0; i < values.size(); ++i) {
      const double sum = static_cast<double>(found[2 * i + 1]) / scale;
      values[i] = !mean ? sum : found[2 * i] > 0 ? sum / static_cast<double>(found[2 * i]) : NAN;
    }
    return values;
  }

  keel::Part part_;
  Field field_;
  Rule rule_;
  Index steps_;
  uint64_t seed_;
  double density_;
  /// The cells along a pixel's side.
  uint64_t span_ = 1;
  double bound_ = 1;
  keel::Buffer<char> initial_;
  /// What was last offered to the host.
  keel::Buffer<char> piece_;
  std::vector<double> summary_;
  std::vector<std::string> state_names_{"state"};
};

}  // namespace domains
