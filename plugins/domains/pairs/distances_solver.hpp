// Solver `pdist`. Each part holds a run of the list, and fills a piece of it at each step.
#pragma once

#include "launch.hpp"
#include "pairs/point_set.hpp"

namespace domains {

class DistancesSolver {
 public:
  static constexpr const char* name = "pdist";
  static constexpr const char* help =
      "The Euclidean distance of every pair of points, packed as by SciPy's pdist.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        PointSet::precision_item(), PointSet::item("(N, axes), with up to 65536 axes"),
        keel::output("distances",
                     "For the pairs (0, 1), (0, 2), ..., (1, 2), ..., in the precision in effect.")
            .shaped("(N (N - 1) / 2)")};
    return items;
  }

  DistancesSolver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        points_(part, memory, Index{1} << 30, 65536),
        total_(points_.count() * (points_.count() - 1) / 2),
        own_(part.divide(total_)[part.index()]),
        distances_(memory.take<char>(own_.size() * points_.real_bytes())) {}

  void load() { points_.load(); }
  void update(const std::string& /*input*/) { load(); }
  void reset() { done_ = 0; }
  Index steps() const { return 1 + total_ / (kTermsInStep / points_.axes()); }

  Index advance(Index count) {
    const Index length = divide_up(own_.size(), steps());
    const Interval pairs = own_.overlap({own_.begin + done_ * length, own_.begin + (done_ + count) * length});
    points_.visit([&]<class Real>(const Points<Real>& points) {
      if (pairs.size() == 0) return;
      const auto size = static_cast<double>(pairs.size());
      const keel::Timed timed(part_, {"distances", size * sizeof(Real) + points.bytes(),
                                      size * 3 * points.axes, 8 * sizeof(Real)});
      launch(part_, DistanceJob<Real>{points, pairs,
                                      reinterpret_cast<Real*>(distances_) + (pairs.begin - own_.begin)});
    });
    done_ += count;
    return count;
  }

  std::vector<Index> shape(const std::string& /*output*/) const { return {total_}; }

  keel::Piece read(const std::string& output, Interval rows) const {
    require_finished(done_ == steps(), output);
    return points_.visit([&]<class Real>(const Points<Real>&) {
      return keel::piece_of_slab(
          keel::View::of(reinterpret_cast<Real*>(distances_), part_.device(), {own_.size()}), own_, rows);
    });
  }

 private:
  static constexpr Index kTermsInStep = Index{1} << 33;

  keel::Part part_;
  PointSet points_;
  Index total_;
  Interval own_;
  char* distances_;
  Index done_ = 0;
};

}  // namespace domains
