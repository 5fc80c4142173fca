// A few thousand sites, joined by a graph, and the search for the one nearest to a point.
// The graph only ever guides: a stale or faulty one costs time, and never changes a result.
#pragma once

#include <keel/buffer.hpp>
#include <keel/particles/layout.hpp>

namespace keel::particles {

inline constexpr int kMostSites = 2048;

/// The neighbours of site s are `neighbors[starts[s]]` up to `neighbors[starts[s + 1]]`.
struct Graph {
  std::vector<int> starts;
  std::vector<int> neighbors;
};

/// Without a graph, `starts` is null.
template <class Real>
struct SitesView {
  const Point<Real>* sites;
  int count;
  const int* starts;
  const int* neighbors;

  /// Walks the graph from `site` for as long as that leads nearer to `point`. On the sites' Delaunay graph,
  /// that ends at the nearest. Without a graph, it tries every site.
  KEEL_INLINE int nearest(const Point<Real>& point, int site) const {
    const Space<Real> open;
    Real best = open.distance(point, sites[site]);
    const auto consider = [&](int other) {
      const Real distance = open.distance(point, sites[other]);
      if (distance >= best) return;
      best = distance;
      site = other;
    };
    if (starts == nullptr) {
      for (int other = 0; other < count; ++other) consider(other);
      return site;
    }
    for (int from = kNobody; from != site;) {
      from = site;
      for (int edge = starts[from]; edge < starts[from + 1]; ++edge) consider(neighbors[edge]);
    }
    return site;
  }
};

/// Sites and their graph, on a device.
template <class Real>
struct Sites {
  Buffer<Point<Real>> points;
  Buffer<int> starts;
  Buffer<int> neighbors;

  void join(const Part& part, const Graph& graph) {
    starts = Buffer<int>(part, graph.starts);
    neighbors = Buffer<int>(part, graph.neighbors);
  }
  bool joined() const { return starts.size() > 0; }
  SitesView<Real> view() const {
    return {points.data(), static_cast<int>(points.size()), starts.data(), neighbors.data()};
  }
};

}  // namespace keel::particles
