// Solver `triplets`. A step is a round of tiles of the tetrahedron, whose slots the parts share.
#pragma once

#include "launch.hpp"
#include "pairs/point_set.hpp"

#include <keel/domains/simplex.hpp>

namespace domains {

class TripletsSolver {
 public:
  static constexpr const char* name = "triplets";
  static constexpr const char* help = "The Axilrod-Teller energy of all triplets of points.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("coefficient", KEEL_TYPE_REAL, "C, in units of energy times length^9.").by_default("1"),
        PointSet::precision_item(), PointSet::item("(N, 1), (N, 2) or (N, 3); N up to 2^20"),
        keel::output("energy",
                     "The sum over i < j < k of C (1 + 3 cos a cos b cos c) / (r_ij r_jk r_ik)^3, for the "
                     "triangle's angles a, b and c, as float64.")
            .shaped("(1)")};
    return items;
  }

  TripletsSolver(const keel::Part& part, keel::Workspace& memory)
      : part_(part),
        points_(part, memory, Index{1} << 20, 3),
        coefficient_(part.real("coefficient")),
        tiles_(static_cast<Index>(simplex_size<3>(divide_up<Index>(points_.count(), kTripletTile)))),
        sums_(memory.take<double>(kAllSums)) {
    memory.expect(static_cast<double>(3 * points_.stride() * points_.real_bytes()));  // To check them.
  }

  void load() {
    points_.preview([&](const PointSet& points) { require_distinct(points); });
    points_.load();
    // Lengths are scaled so that the longest are about 2^10.
    const double extent = points_.given().maximum - points_.given().minimum;
    exponent_ = 10 - std::ilogb(larger(extent, points_.real_bytes() == 4 ? 1e-15 : 1e-150));
  }

  void update(const std::string& /*input*/) { load(); }

  void reset() {
    done_ = 0;
    clear(part_, sums_, kAllSums);
  }

  Index steps() const { return divide_up(tiles_, kSlots); }

  Index advance(Index count) {
    points_.visit([&]<class Real>(const Points<Real>& points) {
      const Interval slots = part_.divide(smaller(kSlots, tiles_))[part_.index()];
      // A thread counts for each place in a tile, and triplets are taken to be spread evenly over the tiles.
      const double share =
          static_cast<double>(slots.size() * (smaller((done_ + count) * kSlots, tiles_) - done_ * kSlots)) /
          static_cast<double>(smaller(kSlots, tiles_) * tiles_);
      const double triplets =
          share * static_cast<double>(simplex_size<3>(larger<Index>(points.count - 2, 0)));
      const keel::Timed timed(
          part_, {"triplet energies", points.bytes(), triplets * kTripletOperations, 8 * sizeof(Real),
                  triplets, share * static_cast<double>(tiles_) * std::pow(kTripletTile, 3)});
      launch(part_,
             TripletJob<Real>{
                 points, std::ldexp(Real{1}, 2 * exponent_), tiles_, {done_, done_ + count}, slots, sums_});
    });
    done_ += count;
    if (done_ == steps()) finish();
    return count;
  }

  static std::vector<Index> shape(const std::string& /*output*/) { return {1}; }

  keel::Piece read(const std::string& output, Interval rows) const {
    require_finished(done_ == steps(), output);
    return keel::piece_from_first(part_, keel::View::of(&energy_, keel::kHost, {1}), rows);
  }

 private:
  static constexpr Index kSlots = TripletJob<double>::kSlots;
  static constexpr Index kAllSums = kSlots * TripletJob<double>::kSums;

  void require_distinct(const PointSet& set) const {
    const uint64_t rank = set.visit([&](const auto& points) { return first_coincident_pair(part_, points); });
    if (rank == kNone) return;
    const Cell<2> pair = Simplex<2>(set.count(), Diagonals::kWithout).cell(rank);
    keel::refuse("input `points` has rows " + std::to_string(pair[0]) + " and " + std::to_string(pair[1]) +
                 " (counting from 0) at one place, where the energy is infinite; expected distinct points");
  }

  void finish() {
    const Index used = smaller(kSlots, tiles_) * TripletJob<double>::kSums;
    part_.all_reduce(sums_, used, KEEL_REDUCE_SUM);
    const std::vector<double> sums = part_.download<double>(keel::View::of(sums_, part_.device(), {used}));
    energy_ = coefficient_ * std::ldexp(std::accumulate(sums.begin(), sums.end(), 0.0), 9 * exponent_);
    if (std::isfinite(energy_)) return;
    keel::refuse(
        std::string("the energy overflows, since some of `points` are very close together for the extent of "
                    "them all;  ") +
        (points_.real_bytes() == 4 ? "set option `precision` to float64" : "use a smaller unit of length"));
  }

  keel::Part part_;
  PointSet points_;
  double coefficient_;
  Index tiles_;
  double* sums_;
  int exponent_ = 0;
  double energy_ = 0;
  Index done_ = 0;
};

}  // namespace domains
