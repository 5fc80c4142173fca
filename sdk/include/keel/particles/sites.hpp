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

/// One thread in the place of a `Team`.
struct Alone {
  static constexpr int kSize = 1;
  int lane = 0;

  template <class T>
  KEEL_INLINE static T join(const T& value) {
    return value;
  }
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
  template <class Threads>
  KEEL_INLINE int nearest(const Point<Real>& point, int site, Threads team) const {
    const auto measure = [&](int other) {
      return Nearest<Real>{Space<Real>().distance(point, sites[other]), other};
    };
    for (Nearest<Real> best = measure(site);;) {
      Nearest<Real> next;
      if (starts == nullptr) {
        for (int other = team.lane; other < count; other += team.kSize) next.add(measure(other));
        return team.join(next).index;
      }
      for (int edge = starts[best.index] + team.lane; edge < starts[best.index + 1]; edge += team.kSize)
        next.add(measure(neighbors[edge]));
      next = team.join(next);
      if (next.distance >= best.distance) return best.index;
      best = next;
    }
  }
  KEEL_INLINE int nearest(const Point<Real>& point, int site) const { return nearest(point, site, Alone{}); }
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
