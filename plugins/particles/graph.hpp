// The host's work on sites: their Delaunay graph, and its division into connected territories.
#pragma once

#include <keel/particles/sites.hpp>

namespace particles {

using Site = keel::particles::Point<double>;
using keel::particles::Graph;

/// The same points in another precision.
template <class To, class From>
std::vector<keel::particles::Point<To>> as_points(const std::vector<keel::particles::Point<From>>& points) {
  std::vector<keel::particles::Point<To>> converted(points.size());
  for (size_t i = 0; i < points.size(); ++i) std::ranges::copy(points[i].x, converted[i].x);
  return converted;
}

/// A connected graph, which is Delaunay's but for far outliers and for ties, and the same on every run.
Graph triangulate(std::vector<Site> sites, int dimensions);

/// The part that owns each site. A territory grows along the graph until it has its share of the weights.
std::vector<int> grow_territories(const std::vector<Site>& sites, const Graph& graph,
                                  const std::vector<keel::Index>& weights, std::span<const double> shares);

}  // namespace particles
