// The neighbours and the halo that all tiles of a field share, worked out once on the host.
#pragma once

#include "automata/sweep.hpp"
#include "automata/tiling.hpp"

#include <vector>

namespace domains {

struct Pattern {
  /// `cells` are those of a tile. With `corners`, diagonal cells are neighbours too.
  /// The halo is `depth` steps deep, or as near as fits; 0 takes the depth at which a step costs least.
  Pattern(const Tiling& tiling, const std::vector<Cell<3>>& cells, bool corners, int depth,
          int element_bytes);

  int depth() const { return static_cast<int>(within.size()) - 1; }

  /// As in `Stencil`.
  std::vector<int> within;
  std::vector<Links> links;
  int quads = 0;
  /// The neighbours of a tile's cell, if all tiles around it are there.
  double mean_links = 0;
  std::vector<Turn> turns;
  std::vector<HaloRow> halo;
  /// In tiles. Each has its opposite among them.
  std::vector<Step> directions;
};

}  // namespace domains
