// One kernel on a triangle or a tetrahedron, launched through the map or over the bounding box.
#pragma once

#include "automata/tiling.hpp"
#include "pairs/jobs.hpp"
#include "timed_solver.hpp"

#include <bit>

namespace bench {

/// A block for every tile of the box. Empty ones leave at once.
template <int M>
struct BoundingBox {
  uint32_t side;

  Block grid() const { return {side, side, M == 3 ? side : 1}; }

  KEEL_INLINE bool locate(const Block& block, Cell<M, uint32_t>& tile) const {
    for (int axis = 0; axis < M; ++axis) tile[axis] = block[axis];
    return tile[0] <= tile[1] && tile[M - 2] <= tile[M - 1];
  }
};

/// Next to nothing: marks the first one of the cells on a plane.
struct FindPlane {
  int sum;
  int* found;

  template <int M>
  KEEL_INLINE void operator()(const Cell<M, int>& cell, Index /*index*/) const {
    if (cell[0] == sum - cell[1] - (M == 3 ? cell[M - 1] : 0)) keel::atomic_store(found + cell[0], cell[0]);
  }
};

/// Stores a pair's distance, or a triplet's energy.
template <bool Boxed>
struct StoreTerm {
  TripletJob<float> job;
  Address address;
  float* results;

  KEEL_INLINE void operator()(const Cell<2, int>& pair, Index index) const {
    results[Boxed ? address.in_box(pair) : index] =
        square_root(squared_distance(job.points.at(pair[0]), job.points.at(pair[1])));
  }
  KEEL_INLINE void operator()(const Cell<3, int>& cell, Index index) const {
    const auto [i, j, k] = cell.x;
    const Side<float> first = job.side(i, j);
    results[Boxed ? address.in_box(cell) : index] =
        first.weight * triplet_term(first.squared, job.side(i, k), job.side(j, k));
  }
};

class SimplexLaunch : public TimedSolver<SimplexLaunch> {
 public:
  static constexpr const char* name = "simplex_launch";
  static constexpr const char* help = "Runs a kernel on all pairs or triplets.";

  static std::span<const keel::Item> schema() {
    static const keel::Item items[] = {
        keel::option("axes", KEEL_TYPE_INT, "2 for pairs, 3 for triplets.").at_least(2).at_most(3).required(),
        keel::option("side", KEEL_TYPE_INT, "Items to choose from.").at_least(100).at_most(1e6).required(),
        keel::option("launch", KEEL_TYPE_CHOICE,
                     "`for_each`'s map, the box or, for `light` work, another map.")
            .one_of("map|box|root|h")
            .required(),
        keel::option(
            "work", KEEL_TYPE_CHOICE,
            "A test of each cell, in `for_each`'s tiles or in smaller or larger ones, or a stored term.")
            .one_of("light|light-small|light-large|stored")
            .required(),
        figures_item()};
    return items;
  }

  SimplexLaunch(const keel::Part& part, keel::Workspace& memory)
      : TimedSolver(part),
        axes_(static_cast<int>(part.integer("axes"))),
        side_(part.integer("side")),
        launch_(part.choice("launch")),
        boxed_(launch_ == "box"),
        work_(part.choice("work")),
        cells_(static_cast<Index>(axes_ == 2 ? domain<2>().size() : domain<3>().size())),
        found_(memory.take<int>(side_)) {
    if (work_ != "stored") return;
    points_ = {memory.take<float>(3 * side_), side_, side_, 3};
    results_ = memory.take<float>(!boxed_ ? cells_ : axes_ == 2 ? side_ * side_ : side_ * side_ * side_);
  }

  void reset() {
    keel::fill(part_, found_, side_, 0);
    keel::for_each(part_, 3 * points_.count, [data = points_.data] KEEL_KERNEL(Index i) {
      data[i] = static_cast<float>(i * i % 65521 * 40503 % 65537) / 4096 + static_cast<float>(i) / 1024;
    });
  }

  void step() { axes_ == 2 ? step_on<2>() : step_on<3>(); }

  Figures figures() const {
    const Address address{boxed_ ? side_ : 0};
    if (results_ == nullptr) {
      const std::vector<Index> marks = part_.download<Index>(keel::View::of(found_, part_.device(), {side_}));
      return {cells_, launched_, std::accumulate(marks.begin(), marks.end(), Index{0})};
    }
    return {cells_, launched_,
            axes_ == 2 ? Checksum<Address>::over(part_, domain<2>(), results_, address)
                       : Checksum<Address>::over(part_, domain<3>(), results_, address)};
  }

 private:
  template <int M>
  Simplex<M> domain() const {
    return {static_cast<uint64_t>(side_), Diagonals::kWithout};
  }

  template <int M>
  void step_on() {
    using Small = std::conditional_t<M == 2, TileShape<16, 16, 16>, TileShape<8, 8, 8>>;
    using Large = std::conditional_t<M == 2, TileShape<128, 16, 8>, TileShape<32, 16, 4>>;
    const FindPlane plane{static_cast<int>(side_), found_};
    const TripletJob<float> job{points_, 1, 0, {}, {}, nullptr};
    if (work_ == "light" && (launch_ == "root" || launch_ == "h")) return launch_by_other_map<M>(plane);
    if (work_ == "light") return launch<M, DefaultShape<M>>(plane, plane);
    if (work_ == "light-small") return launch<M, Small>(plane, plane);
    if (work_ == "light-large") return launch<M, Large>(plane, plane);
    launch<M, DefaultShape<M>>(StoreTerm<false>{job, {}, results_}, StoreTerm<true>{job, {side_}, results_});
  }

  template <int M>
  Interval layers() const {
    return {0, static_cast<Index>(domain<M>().layers())};
  }

  template <class Shape, int M, class Map, class Functor>
  void run(const SimplexTiles<M, Shape, Map>& tiles, const Functor& functor) {
    launched_ = Index{tiles.grid()[0]} * tiles.grid()[1] * tiles.grid()[2] * Shape::kSide * Shape::kSide *
                (M == 3 ? Shape::kSide : 1);
    for_each_tile(part_, tiles, functor);
  }

  /// The box has the same tiles and the same code within them, but needs no shift to align its rows.
  template <int M, class Shape, class Mapped, class Boxed>
  void launch(const Mapped& mapped, const Boxed& boxed) {
    const auto across = static_cast<uint32_t>(divide_up<Index>(layers<M>().end, Shape::kSide));
    if (!boxed_) return run(SimplexTiles<M, Shape>(domain<M>(), layers<M>(), 0), mapped);
    run(SimplexTiles<M, Shape, BoundingBox<M>>(domain<M>(), layers<M>(), -1, {across}), boxed);
  }

  template <int M>
  void launch_by_other_map(const FindPlane& plane) {
    using Shape = DefaultShape<M>;
    using H = std::conditional_t<M == 2, HTriangle, HTetrahedron>;
    const auto across = static_cast<uint32_t>(divide_up<Index>(layers<M>().end, Shape::kSide));
    if (launch_ == "root")
      return run(SimplexTiles<M, Shape, Unranking<M>>(domain<M>(), layers<M>(), 0), plane);
    run(SimplexTiles<M, Shape, H>(domain<M>(), layers<M>(), 0, {std::bit_ceil(across + M - 2) - (M - 2)}),
        plane);
  }

  int axes_;
  Index side_;
  std::string launch_;
  bool boxed_;
  std::string work_;
  Index cells_;
  Index launched_ = 0;
  int* found_;
  Points<float> points_{};
  float* results_ = nullptr;
};

}  // namespace bench
