// Solver `pair_counts`. A step is a run of the triangle of tiles, which the parts share.
#pragma once

#include "launch.hpp"
#include "pairs/point_set.hpp"

#include <keel/domains/simplex.hpp>

namespace domains {

class CountsSolver {
 public:
  static constexpr const char* name = "pair_counts";
  static constexpr const char* help =
      "A histogram of the distances of all pairs of points, with no list of them.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("bins", KEEL_TYPE_INT, "How many, of equal width.").at_least(1).at_most(1e6).required(),
        keel::option("max_distance", KEEL_TYPE_REAL,
                     "Where the last bin ends. The shorter it is, the fewer pairs are looked at.")
            .at_least(1e-30)
            .required(),
        PointSet::precision_item(),
        PointSet::item("(N, 1), (N, 2) or (N, 3)"),
        keel::output("counts", "The pairs i < j with edges[b] <= distance < edges[b + 1], as int64.")
            .shaped("(bins)"),
        keel::output("edges", "max_distance * b / bins, as float64.").shaped("(bins + 1)")};
    return items;
  }

  CountsSolver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        bins_(part.integer("bins")),
        edges_(edges_of(part.real("max_distance"), bins_)),
        points_(part, memory, Index{1} << 30, 3, edges_[1]),
        tiles_(points_.stride() / kPairTile),
        boxes_(memory.take<char>(6 * tiles_ * points_.real_bytes())),
        thresholds_(memory.take<char>((bins_ + 1) * points_.real_bytes())),
        stride_(keel::round_up<Index>(bins_ + 1, 16)),
        copies_(larger<Index>(1, cpu_workers(part))),
        counts_(memory.take<int64_t>(stride_ * copies_)) {
    memory.expect(24.0 * static_cast<double>(points_.count()));  // To sort them.
  }

  void load() {
    points_.visit([&]<class Real>(const Points<Real>&) {
      std::vector<Real> thresholds;
      thresholds.reserve(edges_.size());
      for (const double edge : edges_) thresholds.push_back(threshold_of<Real>(edge));
      part_.upload(reinterpret_cast<Real*>(thresholds_), thresholds);
    });
    update("points");
  }

  void update(const std::string& /*input*/) {
    points_.load();

    points_.visit([&]<class Real>(const Points<Real>& points) {
      sort_into_boxes(part_, points, points_.axes() < 3, reinterpret_cast<Box<Real>*>(boxes_));
    });
  }

  void reset() {
    done_ = 0;
    clear(part_, counts_, stride_ * copies_);
  }

  Index steps() const { return divide_up(tile_pairs(), kTilePairsInStep); }

  Index advance(Index count) {
    const Index first = done_ * kTilePairsInStep;
    const Interval share =
        part_.divide(smaller(count * kTilePairsInStep, tile_pairs() - first))[part_.index()];
    const keel::Timed timed(part_,
                            {kKernel, static_cast<double>(3 * points_.count() * points_.real_bytes())});
    points_.visit([&]<class Real>(const Points<Real>& points) {
      const Bins<Real> bins{reinterpret_cast<const Real*>(thresholds_), threshold_of<Real>(edges_.back()),
                            static_cast<Real>(1 / (edges_[1] * edges_[1])), static_cast<int>(bins_)};
      launch(part_, CountJob<Real>{points,
                                   reinterpret_cast<const Box<Real>*>(boxes_),
                                   bins,
                                   {first + share.begin, first + share.end},
                                   counts_,
                                   stride_});
    });
    done_ += count;
    if (done_ < steps()) return count;
    merge_counts(part_, counts_, bins_, stride_, copies_);
    if (part_.info().profiling != 0) declare_operations();
    part_.all_reduce(counts_, bins_, KEEL_REDUCE_SUM);
    return count;
  }

  std::vector<Index> shape(const std::string& output) const {
    return {output == "edges" ? bins_ + 1 : bins_};
  }

  keel::Piece read(const std::string& output, Interval rows) const {
    if (output == "edges")
      return keel::piece_from_first(part_, keel::View::of(edges_.data(), keel::kHost, {bins_ + 1}), rows);
    require_finished(done_ == steps(), output);
    return keel::piece_from_first(part_, keel::View::of(counts_, part_.device(), {bins_}), rows);
  }

 private:
  static constexpr Index kTilePairsInStep = 1 << 15;
  static constexpr const char* kKernel = "pair counts";

  /// Only pairs within range need any: a squared distance, a scale, a root and a count. How many those are is
  /// known at the end.
  void declare_operations() const {
    const std::vector<double> counts =
        part_.download<double>(keel::View::of(counts_, part_.device(), {bins_}));
    const keel::Timed timed(part_, {kKernel, 0, 11 * std::accumulate(counts.begin(), counts.end(), 0.0),
                                    static_cast<int>(8 * points_.real_bytes())});
  }

  static std::vector<double> edges_of(double end, Index bins) {
    std::vector<double> edges(bins + 1, end);
    for (Index bin = 0; bin < bins; ++bin)
      edges[bin] = end * static_cast<double>(bin) / static_cast<double>(bins);
    return edges;
  }

  template <class Real>
  static Real threshold_of(double edge) {
    auto squared = static_cast<Real>(smaller<double>(edge * edge, std::numeric_limits<Real>::max()));
    while (squared > 0 && square_root(squared) >= edge) squared = std::nextafter(squared, Real{0});
    while (square_root(squared) < edge) squared = std::nextafter(squared, Real{INFINITY});
    return squared;
  }

  Index tile_pairs() const { return static_cast<Index>(simplex_size<2>(tiles_)); }

  keel::Part part_;
  Index bins_;
  std::vector<double> edges_;
  PointSet points_;
  Index tiles_;
  char* boxes_;
  char* thresholds_;
  /// Each copy of the counts has a spare bin, and cache lines of its own.
  Index stride_;
  Index copies_;
  int64_t* counts_;
  Index done_ = 0;
};

}  // namespace domains
