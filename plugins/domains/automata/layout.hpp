// Chooses the tiles of the domain that an automaton's settings describe.
#pragma once

#include "automata/pattern.hpp"
#include "automata/tiling.hpp"
#include "shape.hpp"

namespace domains {

struct Layout {
  Tiling tiling;
  /// The cells of a tile, on the host.
  std::vector<Cell<3>> offsets;
  /// Pictures shrink the box by a power of this, so that all replicas look alike.
  uint64_t scale;
};

inline Layout mask_layout(const keel::Part& part, keel::Workspace& memory) {
  const Mask mask = mask_of(part).maps(memory);
  std::vector<Cell<3>> offsets(Mask::kTileVoxels);
  for (int bit = 0; bit < Mask::kTileVoxels; ++bit) offsets[bit] = cell_cast<uint64_t>(mask.offset(bit));
  return {{true,
           mask,
           {},
           memory.keep(offsets),
           Divisor(Mask::kTileVoxels),
           uint64_t{1} << mask.shift(),
           mask.axes,
           cell_cast<uint64_t>(mask.shape),
           mask.tile_count,
           static_cast<Index>(mask.cells)},
          offsets,
          2};
}

inline Layout fractal_layout(const keel::Part& part, keel::Workspace& memory, const std::string& domain) {
  constexpr uint64_t most_rows = 512;
  constexpr uint64_t most_tiles = uint64_t{1} << 30;
  const Replicas replicas = replicas_of(part, domain);
  const auto level = static_cast<int>(part.integer("level"));
  const Fractal whole = FractalTable(replicas, level).maps();
  int inner = 0;
  for (uint64_t rows = replicas.offsets.size(); inner < level && rows <= most_rows;
       rows *= replicas.offsets.size())
    ++inner;

  const FractalTable tile_table(replicas, inner);
  const Fractal tile = tile_table.maps();
  if (whole.cells / tile.cells > most_tiles) {
    keel::refuse("level " + std::to_string(level) + " of `" + domain + "` has " +
                 std::to_string(whole.cells) + " cells, too many to store; expected at most " +
                 std::to_string(most_tiles * tile.cells));
  }
  std::vector<Cell<3>> offsets(tile.cells);
  for (uint64_t row = 0; row < tile.cells; ++row) offsets[row] = tile.cell(row);
  const Fractal coarse = FractalTable(replicas, level - inner).maps(memory);
  return {{false,
           {},
           coarse,
           memory.keep(offsets),
           Divisor(static_cast<uint32_t>(tile.cells)),
           tile.side,
           whole.axes,
           {whole.side, whole.side, whole.axes == 3 ? whole.side : 1},
           static_cast<Index>(coarse.cells),
           static_cast<Index>(whole.cells)},
          offsets,
          static_cast<uint64_t>(replicas.scale)};
}

inline Layout layout_of(const keel::Part& part, keel::Workspace& memory) {
  const std::string domain = domain_name(part);
  return domain == "mask" ? mask_layout(part, memory) : fractal_layout(part, memory, domain);
}

}  // namespace domains
