// Indices to coordinates and back, in bulk. Arrays are on the part's device, and count from `base`.
#pragma once

#include "numbers.hpp"

#include <keel/domains/curves.hpp>
#include <keel/domains/fractal.hpp>
#include <keel/domains/mask.hpp>
#include <keel/domains/simplex.hpp>
#include <keel/part.hpp>

#include <variant>

namespace domains {

struct Map {
  std::variant<Fractal, Mask, Curve<2>, Curve<3>, Simplex<2>, Simplex<3>, Simplex<4>, Simplex<5>, Simplex<6>,
               Simplex<7>, Simplex<8>>
      domain;
  int axes;
  uint64_t base;
};

/// The first entry that is not below `limit` once `base` is taken off, or `count`. Blocks.
Index first_beyond(const keel::Part& part, const uint64_t* indices, Index count, uint64_t base,
                   uint64_t limit);

void to_coordinates(const keel::Part& part, const Map& map, const uint64_t* indices, Index count,
                    uint64_t* coordinates);
/// Gives `base - 1` for a cell that is not in the domain.
void to_indices(const keel::Part& part, const Map& map, const uint64_t* coordinates, Index count,
                uint64_t* indices);
/// The coordinates of consecutive `cells`, which count from 0.
void enumerate(const keel::Part& part, const Map& map, Interval cells, uint64_t* coordinates);

}  // namespace domains
