// Elements in physical space: their shapes, and their arrangement in an array.
#pragma once

#include "grid.hpp"

#include <functional>

namespace ultrasound {

/// In metres, as x, y, z; z is 0 in 2D.
struct Vector {
  std::array<double, 3> at{};

  friend Vector operator+(Vector a, Vector b) {
    return {{a.at[0] + b.at[0], a.at[1] + b.at[1], a.at[2] + b.at[2]}};
  }
  friend Vector operator*(Vector a, double b) { return {{a.at[0] * b, a.at[1] * b, a.at[2] * b}}; }
  friend Vector operator-(Vector a, Vector b) { return a + b * -1; }
  friend double dot(Vector a, Vector b) { return a.at[0] * b.at[0] + a.at[1] * b.at[1] + a.at[2] * b.at[2]; }
  friend double norm(Vector a) { return std::sqrt(dot(a, a)); }
};

/// The rows of an input of vectors, which has `count` of them, or one for all. With no `count`, as many as it
/// has.
std::vector<Vector> read_vectors(const keel::Part& part, const Grid& grid, const std::string& name,
                                 std::optional<Index> count, Vector otherwise = {});
/// The same for numbers.
std::vector<double> read_numbers(const keel::Part& part, const std::string& name, Index count,
                                 double otherwise);

struct Element {
  /// In the order of option `element_shape`.
  enum Shape { kPoint, kRectangle, kDisc, kArc, kBowl };

  Shape shape = kPoint;
  /// The centre of its surface, the direction that it faces, and that of its width.
  Vector position;
  Vector normal{{1, 0, 0}};
  Vector tangent{{0, 1, 0}};
  double width = 0;
  double height = 0;
  /// Of curvature, about a centre in front of it; 0 is flat.
  double radius = 0;

  /// Calls `visit(point, area)` at the nodes of a rule that integrates over the surface any field that the
  /// grid can carry. In 2D, the surface is a curve and the area a length.
  void each_node(const Grid& grid, const std::function<void(Vector, double)>& visit) const;
};

/// The elements that the options and inputs describe; none if `element_position` is not set and there is no
/// array.
std::vector<Element> read_elements(const keel::Part& part, const Grid& grid);

}  // namespace ultrasound
