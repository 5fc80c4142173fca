// The geometry of one linear element.
#pragma once

#include "algebra/kernels.hpp"

namespace fem {

struct Point {
  double x;
  double y;
  double z;

  FEM_DEVICE Point operator+(Point other) const { return {x + other.x, y + other.y, z + other.z}; }
  FEM_DEVICE Point operator-(Point other) const { return {x - other.x, y - other.y, z - other.z}; }
  FEM_DEVICE Point operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
};

FEM_DEVICE double dot(Point a, Point b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
FEM_DEVICE Point cross(Point a, Point b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/// A line, a triangle or a tetrahedron, by its number of corners.
template <int Corners>
struct Simplex {
  Point corners[Corners];

  FEM_DEVICE Point edge(int to) const { return corners[to] - corners[0]; }

  /// Length, area or volume.
  FEM_DEVICE double measure() const {
    if constexpr (Corners == 2) {
      return sqrt(dot(edge(1), edge(1)));
    } else if constexpr (Corners == 3) {
      const Point normal = cross(edge(1), edge(2));
      return sqrt(dot(normal, normal)) / 2;
    } else {
      return fabs(dot(edge(1), cross(edge(2), edge(3)))) * (1.0 / 6);
    }
  }

  /// Of the functions that are 1 at one corner and 0 at the others.
  FEM_DEVICE void gradients(Point (&of)[Corners]) const {
    if constexpr (Corners == 3) {
      const Point normal = cross(edge(1), edge(2));
      const double factor = 1 / dot(normal, normal);
      of[1] = cross(edge(2), normal) * factor;
      of[2] = cross(normal, edge(1)) * factor;
      of[0] = (of[1] + of[2]) * -1;
    } else {
      const double factor = 1 / dot(edge(1), cross(edge(2), edge(3)));
      of[1] = cross(edge(2), edge(3)) * factor;
      of[2] = cross(edge(3), edge(1)) * factor;
      of[3] = cross(edge(1), edge(2)) * factor;
      of[0] = (of[1] + of[2] + of[3]) * -1;
    }
  }

  /// Whether the measure is no more than the rounding of the coordinates could make it.
  FEM_DEVICE bool degenerate() const {
    double longest = 0;
    double farthest = 0;
    for (int i = 0; i < Corners; ++i) {
      longest = larger(longest, dot(edge(i), edge(i)));
      farthest = larger(farthest, dot(corners[i], corners[i]));
    }
    return !(measure() > 0x1p-50 * sqrt(farthest) * (Corners == 3 ? sqrt(longest) : longest));
  }
};

}  // namespace fem
