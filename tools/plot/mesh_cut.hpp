// Plane cuts through tetrahedra, and the pixels of triangles.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

namespace tools::plot {

struct Corner {
  /// In pixels, of which the first has its centre at (0.5, 0.5).
  double x;
  double y;
  double depth;
  double value;
};

/// Up to four corners, in order around a convex polygon.
struct Polygon {
  std::array<Corner, 4> corners{};
  size_t count = 0;

  std::span<const Corner> outline() const { return {corners.data(), count}; }
};

/// Where a tetrahedron meets the plane at `depth`, with values that vary linearly. A face within the plane
/// belongs to the tetrahedra on both of its sides.
inline Polygon cut(std::array<Corner, 4> corners, double depth) {
  std::ranges::sort(corners, {}, &Corner::depth);
  Polygon polygon;
  if (!(corners[0].depth <= depth && depth <= corners[3].depth && corners[0].depth < corners[3].depth))
    return polygon;
  const auto cross = [&](size_t below, size_t above) {
    const Corner& a = corners[below];
    const Corner& b = corners[above];
    const double t = (depth - a.depth) / (b.depth - a.depth);
    polygon.corners[polygon.count++] = {std::lerp(a.x, b.x, t), std::lerp(a.y, b.y, t), depth,
                                        a.value + t * (b.value - a.value)};
  };
  if (depth < corners[1].depth || corners[1].depth == corners[3].depth) {
    cross(0, 1), cross(0, 2), cross(0, 3);
  } else if (depth < corners[2].depth || corners[2].depth == corners[3].depth) {
    cross(0, 2), cross(0, 3), cross(1, 3), cross(1, 2);
  } else {
    cross(0, 3), cross(1, 3), cross(2, 3);
  }
  return polygon;
}

/// Calls `use(column, row, value)` for each pixel whose centre is within the polygon or on its edge.
template <class Use>
void for_each_pixel(const Polygon& polygon, int columns, int rows, const Use& use) {
  // Rounding must not open a crack along a shared edge.
  constexpr double slack = 1e-7;
  const auto centres = [](std::initializer_list<double> places, double count) {
    return std::pair(static_cast<int>(std::clamp(std::ceil(std::min(places) - 0.5 - slack), 0.0, count)),
                     static_cast<int>(std::clamp(std::floor(std::max(places) + 0.5 + slack), 0.0, count)));
  };
  for (size_t third = 2; third < polygon.count; ++third) {
    const Corner& a = polygon.corners[0];
    const Corner& b = polygon.corners[third - 1];
    const Corner& c = polygon.corners[third];
    const double area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);
    if (!std::isnormal(area)) continue;
    const auto [left, right] = centres({a.x, b.x, c.x}, columns);
    const auto [first, end] = centres({a.y, b.y, c.y}, rows);
    for (int row = first; row < end; ++row) {
      for (int column = left; column < right; ++column) {
        const double x = column + 0.5 - a.x;
        const double y = row + 0.5 - a.y;
        const double of_b = (x * (c.y - a.y) - (c.x - a.x) * y) / area;
        const double of_c = ((b.x - a.x) * y - x * (b.y - a.y)) / area;
        if (of_b >= -slack && of_c >= -slack && of_b + of_c <= 1 + slack)
          use(column, row, a.value + of_b * (b.value - a.value) + of_c * (c.value - a.value));
      }
    }
  }
}

}  // namespace tools::plot
