// What is particular to solvers `diffusion` and `life`: their own settings, and the rule that those give.
#pragma once

#include "automata/sweep.hpp"
#include "replies.hpp"

namespace domains {

struct DiffusionModel {
  using Rule = Diffuse;
  static constexpr const char* name = "diffusion";
  static constexpr const char* help =
      "Diffusion between the face neighbours of a fractal or mask, with no flux into holes, in single "
      "precision.";
  /// Sums of differences of such values do not overflow.
  static keel::Item initial(const char* text) {
    return keel::input("initial", KEEL_TYPE_REAL, text).at_least(-1e37).at_most(1e37);
  }

  static std::vector<keel::Item> items() {
    return {keel::input("diffusivity", KEEL_TYPE_REAL,
                        "A step adds this times the sum of (neighbour - cell). At most 1/4 in 2D and 1/6 in "
                        "3D; by default 1/5 and 1/7.")
                .in("cell^2/step")
                .shaped("one value")
                .at_least(0)
                .steerable()};
  }

  static bool corners(const keel::Part& /*part*/) { return false; }

  static Diffuse rule(const keel::Part& part, int axes) {
    const std::optional<keel::Input> given = part.input("diffusivity");
    if (!given) return {1.F / static_cast<float>(2 * axes + 1)};
    if (given->view.size() != 1)
      keel::refuse("input `diffusivity` has shape " + given->view.shape_text() + "; expected one value");
    const auto rate = static_cast<float>(given->maximum);
    if (rate > 1.F / static_cast<float>(2 * axes)) {
      keel::refuse("input `diffusivity` is " + keel::number_text(given->maximum) +
                   ", at which steps can overshoot; expected at most 1/" + std::to_string(2 * axes) + " in " +
                   std::to_string(axes) + "D");
    }
    return {rate};
  }
};

struct LifeModel {
  using Rule = Live;
  static constexpr const char* name = "life";
  static constexpr const char* help =
      "A life-like cellular automaton on a fractal or mask. Holes are dead for ever.";
  static keel::Item initial(const char* text) {
    return keel::input("initial", KEEL_TYPE_INT, text).at_least(0).at_most(1);
  }

  static std::vector<keel::Item> items() {
    return {keel::option("neighbors", KEEL_TYPE_CHOICE,
                         "The 8 or 26 cells all round, or the 4 or 6 that share a face.")
                .one_of("all|faces")
                .by_default("all"),
            keel::input("rule", KEEL_TYPE_INT,
                        "Entry (s, n) is the next state of a cell in state s with n live neighbours; those "
                        "left out are 0. "
                        "By default Conway's: born with 3, surviving with 2 or 3.")
                .shaped("(2, up to 27)")
                .at_least(0)
                .at_most(1)
                .steerable()};
  }

  static bool corners(const keel::Part& part) { return part.choice("neighbors") == "all"; }

  static Live rule(const keel::Part& part, int axes) {
    const std::optional<keel::Input> given = part.input("rule");
    if (!given) return {0b1000, 0b1100};
    const keel::View& table = given->view;
    if (table.rank != 2 || table.shape[0] != 2 || table.shape[1] < 1 || table.shape[1] > 27)
      keel::refuse("input `rule` has shape " + table.shape_text() + "; expected (2, n), with n from 1 to 27");
    if (table.data == nullptr) return {};
    const int most = !corners(part) ? 2 * axes : axes == 2 ? 8 : 26;
    const std::vector<uint32_t> entries = part.download<uint32_t>(table);
    Live rule{};
    for (int count = 0; count < table.shape[1]; ++count) {
      rule.birth |= entries[count] << count;
      rule.survival |= entries[table.shape[1] + count] << count;
      if (count > most && (rule.birth | rule.survival) >> count != 0) {
        keel::refuse("input `rule` has a case for " + std::to_string(count) +
                     " live neighbours; a cell has at most " + std::to_string(most));
      }
    }
    return rule;
  }
};

}  // namespace domains
