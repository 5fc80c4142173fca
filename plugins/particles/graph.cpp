#include "graph.hpp"

#include <libqhull_r/qhull_ra.h>

#include <cstdio>
#include <memory>
#include <queue>

namespace particles {
namespace {

using Edges = std::vector<std::pair<int, int>>;

double distance(const Site& a, const Site& b) { return keel::particles::Space<double>().distance(a, b); }

/// Packs the sites about the origin at unit scale. Qhull's tolerances follow the extent, so far sites are
/// drawn in, each along its own direction.
std::vector<double> normalised(std::vector<Site> sites, int dimensions) {
  const auto median = [&](auto value) {
    std::vector<double> values(sites.size());
    std::ranges::transform(sites, values.begin(), value);
    std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
    return values[values.size() / 2];
  };
  for (int axis = 0; axis < dimensions; ++axis) {
    const double middle = median([&](const Site& site) { return site[axis]; });
    for (Site& site : sites) site[axis] -= middle;
  }
  const auto radius = [](const Site& site) { return std::sqrt(site.squared()); };
  const double usual = median(radius);
  std::vector<double> packed;
  for (const Site& site : sites) {
    const double unit = std::max({usual, radius(site) / 100, DBL_MIN});
    for (int axis = 0; axis < dimensions; ++axis) packed.push_back(site[axis] / unit);
  }
  return packed;
}

/// None if Qhull fails.
Edges delaunay_edges(std::vector<double> coordinates, int dimensions) {
  // Qhull would otherwise complain on standard error.
  char complaints[256];
  const std::unique_ptr<FILE, int (*)(FILE*)> sink(fmemopen(complaints, sizeof complaints, "w"), std::fclose);
  if (!sink) throw std::bad_alloc();
  const auto free_hull = [](qhT* hull) {
    int blocks = 0;
    int bytes = 0;
    qh_freeqhull(hull, False);
    qh_memfreeshort(hull, &blocks, &bytes);
    delete hull;
  };
  const std::unique_ptr<qhT, decltype(free_hull)> hull(new qhT);
  qh_zero(hull.get(), sink.get());
  // Joggling copes with sites that coincide, or lie on a line, a plane or a lattice.
  char command[] = "qhull d QJ Qbb Pp";
  const auto count = static_cast<int>(coordinates.size() / dimensions);
  Edges edges;
  if (qh_new_qhull(hull.get(), dimensions, count, coordinates.data(), False, command, nullptr, sink.get()) !=
      0)
    return edges;
  for (facetT* facet = hull->facet_list; facet->next != nullptr; facet = facet->next) {
    if (facet->upperdelaunay) continue;
    const auto site = [&](int corner) {
      return qh_pointid(hull.get(), static_cast<vertexT*>(facet->vertices->e[corner].p)->point);
    };
    for (int a = 0; a <= dimensions; ++a) {
      for (int b = 0; b < a; ++b) edges.emplace_back(site(a), site(b));
    }
  }
  return edges;
}

}  // namespace

Graph triangulate(std::vector<Site> sites, int dimensions) {
  const auto count = static_cast<int>(sites.size());
  Edges edges;
  if (count > dimensions + 1) edges = delaunay_edges(normalised(std::move(sites), dimensions), dimensions);
  std::vector<std::vector<int>> lists(count);
  const auto link = [&](int a, int b) {
    if (std::ranges::count(lists[a], b) > 0) return;
    lists[a].push_back(b);
    lists[b].push_back(a);
  };
  for (const auto& [a, b] : edges) link(a, b);
  // Too few sites to triangulate, or Qhull has given up: each is joined to the few before it.
  for (int a = 0; a < count && edges.empty(); ++a) {
    for (int b = std::max(0, a - dimensions); b < a; ++b) link(a, b);
  }
  Graph graph{{0}, {}};
  for (const std::vector<int>& list : lists) {
    graph.neighbors.insert(graph.neighbors.end(), list.begin(), list.end());
    graph.starts.push_back(static_cast<int>(graph.neighbors.size()));
  }
  return graph;
}

std::vector<int> grow_territories(const std::vector<Site>& sites, const Graph& graph,
                                  const std::vector<keel::Index>& weights, std::span<const double> shares) {
  const auto count = static_cast<int>(sites.size());
  const int last = static_cast<int>(shares.size()) - 1;
  std::vector<int> owners(count, last);
  // A territory starts at the edge of what is left, so that the rest stays in one piece.
  const auto outermost = [&](const Site& from) {
    int found = -1;
    for (int site = 0; site < count; ++site) {
      if (owners[site] == last && (found < 0 || distance(sites[site], from) > distance(sites[found], from)))
        found = site;
    }
    return found;
  };
  auto weight_left = static_cast<double>(std::accumulate(weights.begin(), weights.end(), keel::Index{0}));
  for (int part = 0; part < last; ++part) {
    double wanted = weight_left * shares[part] / std::accumulate(shares.begin() + part, shares.end(), 0.0);
    std::priority_queue<std::pair<double, int>> frontier;
    for (int seed = -1; wanted > 0;) {
      if (frontier.empty()) {
        seed = outermost(sites[0]);
        if (seed < 0) return owners;
        frontier.emplace(0, seed);
      }
      const int site = frontier.top().second;
      frontier.pop();
      if (owners[site] != last) continue;
      const auto weight = static_cast<double>(weights[site]);
      if (weight > 2 * wanted) break;
      owners[site] = part;
      wanted -= weight;
      weight_left -= weight;
      for (int edge = graph.starts[site]; edge < graph.starts[site + 1]; ++edge)
        frontier.emplace(-distance(sites[graph.neighbors[edge]], sites[seed]), graph.neighbors[edge]);
    }
  }
  return owners;
}

}  // namespace particles
