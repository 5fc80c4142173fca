// One kernel on a triangle or a tetrahedron, launched through the map or over the bounding box.
#pragma once

#include "automata/tiling.hpp"
#include "pairs/jobs.hpp"
#include "timed_solver.hpp"

namespace bench {

/// The same tiles and the same code within them, but a block for every tile of the box. Empty ones leave at once.
template <int M, uint32_t Side>
class BoxTiles : public SimplexTiles<M, Side> {
 public:
  BoxTiles(const Simplex<M>& domain, Interval layers)
      : SimplexTiles<M, Side>(domain, layers),
        across_(divide_up<Index>(layers.end, Side)),
        reciprocal_((uint64_t{1} << 40) / across_ + 1) {}

  Index columns() const { return across_; }
  Index rows() const { return M == 2 ? across_ : Index{across_} * across_; }

  KEEL_INLINE bool locate(uint32_t column, uint32_t row, Cell<M, uint32_t>& tile) const {
    tile = {column, row};
    if constexpr (M == 3) {
      tile[2] = static_cast<uint32_t>(row * reciprocal_ >> 40);
      tile[1] = row - tile[2] * across_;
    }
    return tile[0] <= tile[1] && tile[M - 2] <= tile[M - 1];
  }

 private:
  uint32_t across_;
  uint64_t reciprocal_;
};

/// Next to nothing: finds the cells on a sphere.
struct FindSphere {
  uint32_t radius_squared;
  Index* found;

  template <int M>
  KEEL_INLINE void operator()(const Cell<M, uint32_t>& cell, Index /*index*/) const {
    uint32_t sum = 0;
    for (int axis = 0; axis < M; ++axis) sum += cell[axis] * cell[axis];
    if (sum == radius_squared) keel::atomic_add(found, Index{cell[0]} + 1);
  }
};

/// Stores a pair's distance, or a triplet's energy.
template <bool Boxed>
struct StoreTerm {
  TripletJob<float> job;
  Address address;
  float* results;

  KEEL_INLINE void operator()(const Cell<2, uint32_t>& pair, Index index) const {
    results[Boxed ? address.in_box(pair) : index] = square_root(squared_distance(job.points.at(pair[0]), job.points.at(pair[1])));
  }
  KEEL_INLINE void operator()(const Cell<3, uint32_t>& cell, Index index) const {
    const auto [i, j, k] = cell_cast<int>(cell).x;
    const Side<float> first = job.side(i, j);
    results[Boxed ? address.in_box(cell) : index] = first.weight * triplet_term(first.squared, job.side(i, k), job.side(j, k));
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
        keel::option("launch", KEEL_TYPE_CHOICE, "What the blocks cover.").one_of("map|box").required(),
        keel::option("work", KEEL_TYPE_CHOICE, "A test of each cell, in `for_each`'s tiles or in small ones, or a stored term.")
            .one_of("light|light-small|stored|t1|t2")
            .required(),
        kFigures};
    return items;
  }

  SimplexLaunch(const keel::Part& part, keel::Workspace& memory)
      : TimedSolver(part),
        axes_(static_cast<int>(part.integer("axes"))),
        side_(part.integer("side")),
        boxed_(part.choice("launch") == "box"),
        work_(part.choice("work")),
        cells_(static_cast<Index>(axes_ == 2 ? domain<2>().size() : domain<3>().size())),
        found_(memory.take<Index>(1)) {
    if (work_ != "stored") return;
    points_ = {memory.take<float>(3 * side_), side_, side_, 3};
    results_ = memory.take<float>(!boxed_ ? cells_ : axes_ == 2 ? side_ * side_ : side_ * side_ * side_);
  }

  void reset() {
    keel::fill(part_, found_, 1, Index{0});
    keel::for_each(part_, 3 * points_.count, [data = points_.data] KEEL_KERNEL(Index i) {
      data[i] = static_cast<float>(i * i % 65521 * 40503 % 65537) / 4096 + static_cast<float>(i) / 1024;
    });
  }

  void step() { axes_ == 2 ? step_on<2>() : step_on<3>(); }

  Figures figures() const {
    const Address address{boxed_ ? side_ : 0};
    if (results_ == nullptr) return {cells_, launched_, keel::fetch(part_, found_)};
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
    const auto half = static_cast<uint32_t>(side_ / 2);
    const FindSphere sphere{half * half + (half + 1) * (half + 1) + (M == 3 ? (half + 2) * (half + 2) : 0), found_};
    const TripletJob<float> job{points_, 1, 0, {}, {}, nullptr};
    if (work_ == "light") launch<M, kTileSide<M>>(sphere, sphere);
    if (work_ == "light-small") launch<M, M == 2 ? 16 : 8>(sphere, sphere);
    if (work_ == "t1") launch<M, 32>(sphere, sphere);
    if (work_ == "t2") launch<M, M == 2 ? 128 : 32>(sphere, sphere);
    if (work_ == "stored") launch<M, kTileSide<M>>(StoreTerm<false>{job, {}, results_}, StoreTerm<true>{job, {side_}, results_});
  }

  template <int M, uint32_t Side, class Mapped, class Boxed>
  void launch(const Mapped& mapped, const Boxed& boxed) {
    const Interval layers{0, static_cast<Index>(domain<M>().layers())};
    const auto run = [&](const auto& tiles, const auto& functor) {
      launched_ = tiles.rows() * tiles.columns() * Side * Side * (M == 3 ? Side : 1);
      for_each_tile(part_, tiles, functor);
    };
    boxed_ ? run(BoxTiles<M, Side>(domain<M>(), layers), boxed) : run(SimplexTiles<M, Side>(domain<M>(), layers), mapped);
  }

  int axes_;
  Index side_;
  bool boxed_;
  std::string work_;
  Index cells_;
  Index launched_ = 0;
  Index* found_;
  Points<float> points_{};
  float* results_ = nullptr;
};

}  // namespace bench
