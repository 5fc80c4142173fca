// A forest whose Delaunay graph is renewed on another thread, while updates go on.
#pragma once

#include "graph.hpp"
#include "task.hpp"

#include <keel/particles/forest.hpp>

#include <future>

namespace particles {

using namespace keel::particles;

template <class Real>
class TendedForest : public Forest<Real> {
 public:
  TendedForest(const Part& part, const Space<Real>& space, bool use_graph)
      : Forest<Real>(part, space), use_graph_(use_graph) {}

  /// Call it after each update.
  void tend() {
    const ForestHistory& now = this->history();
    // A forest that has to be built at every update has no use for a graph.
    const bool lasting = std::exchange(builds_, now.builds) == now.builds;
    // A graph is taken up after a set number of updates, however soon it is ready, so that runs repeat.
    if (pending_.valid() && --to_wait_ == 0) {
      const Graph graph = pending_.get();
      if (sampled_.builds == now.builds) this->join(graph);
    }
    const bool stale = !this->joined() || now.trees_rebuilt - sampled_.trees_rebuilt > this->view().trees;
    if (!use_graph_ || pending_.valid() || !stale || !lasting || this->view().trees < 2) return;
    std::vector<Site> sites = as_points<double>(this->sites());
    to_wait_ = updates_to_wait(std::ssize(sites));
    pending_ = std::async(std::launch::async, triangulate, std::move(sites), this->view().space.dimensions);
    sampled_ = now;
    ++triangulations_;
  }

  Index triangulations() const { return triangulations_; }

 private:
  /// Enough for Qhull to finish beside a fast GPU.
  /// Qhull takes some 10 us a site, and a step 100 us plus 0.3 us a tree.
  int updates_to_wait(Index sites) const {
    return 2 + static_cast<int>(100 * sites / (1000 + 3 * Index{this->view().trees}));
  }

  bool use_graph_;
  std::future<Graph> pending_;
  /// When the sites of the latest graph were taken.
  ForestHistory sampled_;
  int to_wait_ = 0;
  Index builds_ = 0;
  Index triangulations_ = 0;
};

}  // namespace particles
