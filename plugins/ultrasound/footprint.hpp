// The grid points through which off-grid elements act, and their weights.
#pragma once

#include "transducer.hpp"

namespace ultrasound {

/// Those in this part's slab, element by element.
struct Footprints {
  enum Purpose {
    /// The weights are the element's area per volume, in 1/m: its strength as a source.
    kTransmit,
    /// The weights give the mean of a field over the element.
    kReceive,
  };

  /// Throws, naming `input`, if an element lies outside the grid or in the absorbing layer.
  Footprints(const keel::Part& part, const Grid& grid, const std::vector<Element>& elements, Purpose purpose,
             const std::string& input);

  /// Element e has entries starts[e] to starts[e + 1].
  std::vector<Index> starts{0};
  std::vector<Index> places;
  std::vector<float> weights;
};

/// A position as fractional indices of the padded grid, by axis.
std::array<double, 3> grid_coordinates(const Grid& grid, Vector origin, Vector position);

}  // namespace ultrasound
