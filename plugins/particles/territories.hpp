// Divides space among the parts. Some particles are taken as sites, every particle lies in the cell of the
// site that a walk of their Delaunay graph finds nearest, and each part owns a connected territory of cells.
// The bounds of the particles in each cell then say exactly which parts a query must be put to.
#pragma once

#include "graph.hpp"
#include "route.hpp"

namespace particles {

/// Each present row's cell, found from the one that it was in. A row that is absent gets `kNobody`.
template <class Real>
void find_cells(const Part& part, const Space<Real>& space, const SitesView<Real>& sites,
                const Particles<Real>& points, int* cells) {
  const Timed timed(
      part, {"find cells", space.bytes(points.rows.count) + 8.0 * static_cast<double>(points.rows.count)});
  keel::for_each(part, points.rows.count, [=] KEEL_KERNEL(Index row) {
    cells[row] =
        points.has(row) ? sites.nearest(points.at(space, row), keel::larger(0, cells[row])) : kNobody;
  });
}

/// Distinct positions of up to `count` particles, from all parts. Blocks.
template <class Real>
std::vector<Site> sample_sites(const Part& part, const Space<Real>& space, const Particles<Real>& home,
                               Index count) {
  const Buffer<uint32_t> present =
      select(part, home.rows.count, [=] KEEL_KERNEL(Index row) -> bool { return home.has(row); });
  const Interval mine = part.divide(count)[part.index()];
  // Each sample is three coordinates, and 1 to say that it is there.
  const Buffer<double> samples = keel::filled(part, 4 * count, 0.0);
  double* const sample = samples.data() + 4 * mine.begin;
  const uint32_t* const rows = present.data();
  const Index choice = present.size();
  const Timed timed(part, {"sample sites"});
  keel::for_each(part, choice > 0 ? mine.size() : 0, [=] KEEL_KERNEL(Index i) {
    // Anywhere within its stratum, lest the samples of a lattice line up.
    const auto jitter =
        static_cast<Index>(static_cast<uint64_t>(i + mine.begin) * 0x9e3779b97f4a7c15 >> 33) % choice;
    const Point<Real> point = home.at(space, rows[(i * choice + jitter) / mine.size()]);
    for (int axis = 0; axis < 3; ++axis) sample[4 * i + axis] = point[axis];
    sample[4 * i + 3] = 1;
  });
  part.all_reduce(samples.data(), samples.size(), KEEL_REDUCE_SUM);
  const std::vector<double> values = samples.download();
  std::vector<Site> sites;
  for (size_t i = 0; i < values.size(); i += 4) {
    const Site site{values[i], values[i + 1], values[i + 2]};
    const auto same = [&](const Site& other) { return std::ranges::equal(site.x, other.x); };
    if (values[i + 3] > 0 && std::ranges::none_of(sites, same)) sites.push_back(site);
  }
  if (sites.empty()) sites.push_back({});
  return sites;
}

/// The bounds and the number of the particles in each cell, over all parts. Blocks.
template <class Real>
std::vector<Box<Real>> survey_cells(const Part& part, const Space<Real>& space, const Particles<Real>& home,
                                    const int* cells, Index count) {
  const Timed timed(
      part, {"bound cells", space.bytes(home.rows.count) + 4.0 * static_cast<double>(home.rows.count)});
  std::vector<Box<Real>> boxes =
      boxes_by_key<Real>(
          part, home.rows.count, count, [=] KEEL_KERNEL(Index row) -> Index { return cells[row]; },
          [=] KEEL_KERNEL(Index row) -> Point<Real> { return home.at(space, row); })
          .download();
  std::vector<Real> ends;
  std::vector<Index> counts;
  for (const Box<Real>& box : boxes) {
    for (int axis = 0; axis < 3; ++axis) ends.insert(ends.end(), {box.low[axis], -box.high[axis]});
    counts.push_back(box.count);
  }
  ends = keel::combined(part, ends, KEEL_REDUCE_MIN);
  counts = keel::combined(part, counts);
  for (Index cell = 0; cell < count; ++cell) {
    for (int axis = 0; axis < 3; ++axis) {
      boxes[cell].low[axis] = ends[2 * (3 * cell + axis)];
      boxes[cell].high[axis] = -ends[2 * (3 * cell + axis) + 1];
    }
    boxes[cell].count = static_cast<int>(counts[cell]);
  }
  return boxes;
}

template <class Real>
struct TerritoriesView {
  const int* owners;
  /// From `starts[part]` on: the bounds of a whole territory, and then those of its cells.
  const Box<Real>* boxes;
  const int* starts;

  KEEL_INLINE bool owns(int part, int cell) const { return cell != kNobody && owners[cell] == part; }

  /// Whether a part may have a particle within the squared `reach` of a point.
  KEEL_INLINE bool reaches(const Space<Real>& space, const Point<Real>& point, Real reach, int part) const {
    const Box<Real> query = Box<Real>::of(point);
    if (space.gap(query, boxes[starts[part]]) > reach) return false;
    for (int cell = starts[part] + 1; cell < starts[part + 1]; ++cell) {
      if (space.gap(query, boxes[cell]) <= reach) return true;
    }
    return false;
  }
};

template <class Real>
class Territories {
 public:
  Territories(const Part& part, const Space<Real>& space) : part_(part), space_(space) {}

  /// Collective. Brings the cells of the home particles up to date, and divides space anew if the parts'
  /// loads have drifted apart.
  void settle(const Particles<Real>& home, int* cells) {
    std::vector<Box<Real>> boxes;
    if (divisions_ > 0) boxes = locate(home, cells);
    if (divisions_ == 0 || imbalance(boxes) > kTolerance * best_imbalance_) boxes = divide(home, cells);

    std::vector<Box<Real>> grouped;
    std::vector<int> starts{0};
    for (int part = 0; part < part_.count(); ++part) {
      grouped.emplace_back();
      for (size_t cell = 0; cell < boxes.size(); ++cell) {
        if (owners_[cell] != part) continue;
        grouped[starts.back()].add(boxes[cell]);
        grouped.push_back(boxes[cell]);
      }
      starts.push_back(static_cast<int>(grouped.size()));
    }
    boxes_ = {part_, grouped};
    starts_ = {part_, starts};
  }

  SitesView<Real> sites() const { return sites_.view(); }
  TerritoriesView<Real> view() const { return {device_owners_.data(), boxes_.data(), starts_.data()}; }
  Index divisions() const { return divisions_; }

 private:
  static constexpr Index kSitesPerPart = 32;
  static constexpr double kTolerance = 1.15;

  std::span<const double> shares() const { return {part_.info().shares, static_cast<size_t>(part_.count())}; }

  std::vector<Box<Real>> locate(const Particles<Real>& home, int* cells) const {
    find_cells(part_, space_, sites(), home, cells);
    return survey_cells(part_, space_, home, cells, sites_.points.size());
  }

  std::vector<Box<Real>> divide(const Particles<Real>& home, int* cells) {
    const Index count =
        keel::larger<Index>(part_.count(), keel::smaller<Index>(kMostSites, kSitesPerPart * part_.count()));
    const std::vector<Site> sites = sample_sites(part_, space_, home, count);
    const Graph graph = triangulate(sites, space_.dimensions);
    sites_.points = {part_, as_points<Real>(sites)};
    sites_.join(part_, graph);
    keel::fill(part_, cells, home.rows.count, 0);
    std::vector<Box<Real>> boxes = locate(home, cells);
    std::vector<Index> weights(boxes.size());
    std::ranges::transform(boxes, weights.begin(), &Box<Real>::count);
    owners_ = grow_territories(sites, graph, weights, shares());
    device_owners_ = {part_, owners_};
    best_imbalance_ = imbalance(boxes);
    ++divisions_;
    return boxes;
  }

  /// The most that any part holds, over its fair share.
  double imbalance(const std::vector<Box<Real>>& boxes) const {
    std::vector<double> loads(part_.count());
    for (size_t cell = 0; cell < boxes.size(); ++cell) loads[owners_[cell]] += boxes[cell].count;
    const double unit =
        std::reduce(loads.begin(), loads.end()) / std::reduce(shares().begin(), shares().end());
    double worst = 1;
    for (int part = 0; part < part_.count() && unit > 0; ++part)
      worst = std::max(worst, loads[part] / (unit * shares()[part]));
    return worst;
  }

  Part part_;
  Space<Real> space_;
  Sites<Real> sites_;
  std::vector<int> owners_;
  Buffer<int> device_owners_;
  Buffer<Box<Real>> boxes_;
  Buffer<int> starts_;
  /// What the latest division achieved. Many identical points can leave it high.
  double best_imbalance_ = 1;
  Index divisions_ = 0;
};

}  // namespace particles
