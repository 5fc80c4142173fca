// Sets of grid points, given as a list of indices or as boxes.
#pragma once

#include "grid.hpp"

namespace ultrasound {

/// The values of an integer input that must be a list, less the index base. Each must be below `limit`.
std::vector<Index> read_indices(const keel::Part& part, const std::string& name, Index limit);

/// Those of a set's points that lie in one slab.
struct SlabPoints {
  /// Places in a field, and numbers within the set, which ascend.
  std::vector<Index> places;
  std::vector<int> numbers;
};

class Points {
 public:
  Points() = default;
  static Points listed(const keel::Part& part, const Grid& grid, const std::string& name);
  static Points in_boxes(const keel::Part& part, const Grid& grid, const std::string& name);

  /// Throws, naming the input, if a listed point occurs twice.
  void require_distinct(const std::string& name) const;

  Index size() const { return count_in({0, INT32_MAX}); }
  /// How many lie in some planes. It does not list the points of boxes, which may be very many.
  Index count_in(Interval planes) const;
  SlabPoints in(const Grid& grid, Interval planes) const;

 private:
  /// By axis, in the padded grid.
  using Position = std::array<int, 3>;
  struct Box {
    Position first;
    Position last;
  };

  std::vector<Position> listed_;
  std::vector<Box> boxes_;
};

}  // namespace ultrasound
