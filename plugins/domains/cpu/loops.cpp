#include "cpu/loops.hpp"

namespace domains {
namespace {

template <class Word>
struct VectorOf {
  using Type __attribute__((vector_size(4 * keel::simd::kWidth))) = Word;
};

}  // namespace

template <keel::simd::Isa Isa>
template <class Real>
void Loops<Isa>::distances(const Points<Real>& points, Index i, Interval others, Real* __restrict to) {
  constexpr Index most = 512;
  const Cell<3, Real> own = points.at(i);
  for (Index first = others.begin; first < others.end; first += most, to += most) {
    const Index count = smaller(most, others.end - first);
    if (points.axes == 3) {
      for (Index j = 0; j < count; ++j) to[j] = square_root(squared_distance(own, points.at(first + j)));
      continue;
    }
    for (Index j = 0; j < count; ++j) to[j] = 0;
    for (int axis = 0; axis < points.axes; ++axis) {
      const Real* values = points.axis(axis);
      for (Index j = 0; j < count; ++j) to[j] = add_square(to[j], values[i] - values[first + j]);
    }
    for (Index j = 0; j < count; ++j) to[j] = square_root(to[j]);
  }
}

template <keel::simd::Isa Isa>
template <class Real>
void Loops<Isa>::count(const CountJob<Real>& job, Index first, Index second, int64_t* counts) {
  const Bins<Real> bins = job.bins;
  const Points<Real> points = job.points;
  Real squared[kPairTile];
  int found[kPairTile];
  for (int i = 0; i < kPairTile; ++i) {
    const Cell<3, Real> own = points.at(first * kPairTile + i);
    if (!(squared_gap<Real>({own, own}, job.boxes[second]) < bins.limit)) continue;
    const int start = first == second ? i + 1 : 0;
    int near = 0;
    for (int j = 0; j < kPairTile; ++j) {
      const Real value = squared_distance(own, points.at(second * kPairTile + j));
      const bool counted = (value < bins.limit) & (j >= start);
      squared[j] = counted ? value : bins.limit;
      near += counted ? 1 : 0;
    }
    if (near == 0) continue;
    int length = kPairTile;
    if (near < kPairTile * 3 / 4) {
      length = 0;
      for (const Real value : squared) {
        squared[length] = value;
        length += value < bins.limit ? 1 : 0;
      }
    }
    int doubts = 0;
    for (int j = 0; j < length; ++j) {
      const typename Bins<Real>::Guess guess = bins.guess(squared[j]);
      const bool counted = squared[j] < bins.limit;
      const int bin = guess.bin | (guess.sure - 1);
      found[j] = counted ? bin : bins.count;
      doubts |= found[j];
    }
    for (int j = 0; j < length && doubts < 0; ++j) {
      if (found[j] < 0) found[j] = bins.of(squared[j]);
    }
    for (int j = 0; j < length; ++j) ++counts[found[j]];
  }
}

template <keel::simd::Isa Isa>
template <class Real>
double Loops<Isa>::energy(const TripletJob<Real>& job, const Cell<3, int>& tile) {
  constexpr int side = kTripletTile;
  struct Sides {
    Real squared[side][side];
    Real weight[side][side];
    KEEL_INLINE Side<Real> at(int row, int column) const {
      return {squared[row][column], weight[row][column]};
    }
  };
  // By the later point of the pair, and then the earlier.
  Sides tables[3];
  for (int pair = 0; pair < 3; ++pair) {
    const int earlier = tile[pair / 2] * side;
    const int later = tile[pair == 0 ? 1 : 2] * side;
    for (int row = 0; row < side; ++row) {
      for (int column = 0; column < side; ++column) {
        const Side<Real> found = job.side(earlier + column, later + row);
        tables[pair].squared[row][column] = found.squared;
        tables[pair].weight[row][column] = found.weight;
      }
    }
  }
  const auto& [ij, ik, jk] = tables;
  double totals[side] = {};
  for (int j = 0; j < side; ++j) {
    Real sums[side] = {};
    for (int k = 0; k < side; ++k) {
      for (int i = 0; i < side; ++i) sums[i] += triplet_term(ij.squared[j][i], ik.at(k, i), jk.at(k, j));
    }
    for (int i = 0; i < side; ++i) totals[i] += triplet_factor(ij.at(j, i)) * sums[i];
  }
  double total = 0;
  for (const double some : totals) total += some;
  return total;
}

template <keel::simd::Isa Isa>
template <class Rule>
void Loops<Isa>::sweep(const SweepJob<Rule> job, Interval groups, int worker) {
  using Element = typename Rule::Element;
  using Vector = typename VectorOf<typename Rule::Word>::Type;
  using Row = Slice<Vector, kRowBytes / sizeof(Vector)>;
  const keel::simd::FlushDenormals flushing;

  const int own = job.own_rows();
  const Index rows = job.stencil.within[job.steps];
  Row* const scratch = reinterpret_cast<Row*>(job.scratch) + 2 * rows * worker;
  for (Index group = groups.begin; group < groups.end; ++group) {
    __builtin_memcpy(scratch, job.from + group * job.group_elements(), sizeof(Row) * own);
    // Every row of a missing tile is the one hole, which a mask of 0 picks without a branch.
    const Element* tiles[26][job.kLanes];
    uint32_t masks[26][job.kLanes];
    for (int direction = 0; direction < job.stencil.directions; ++direction) {
      for (int lane = 0; lane < job.kLanes; ++lane) {
        const Element* tile = job.beside(group, lane, direction);
        tiles[direction][lane] = tile != nullptr ? tile : &Rule::kHole;
        masks[direction][lane] = tile != nullptr ? ~0U : 0;
      }
    }
    for (int row = own; row < rows; ++row) {
      const auto [direction, source] = job.stencil.halo[row - own];
      auto* const values = reinterpret_cast<Element*>(scratch + row);
#pragma GCC unroll 8
      for (int lane = 0; lane < job.kLanes; ++lane)
        values[lane] = tiles[direction][lane][source * job.kLanes & masks[direction][lane]];
    }
    for (int step = 1; step <= job.steps; ++step) {
      const auto* from = reinterpret_cast<const char*>(scratch + (step - 1) % 2 * rows);
      Row* to = step < job.steps ? scratch + step % 2 * rows
                                 : reinterpret_cast<Row*>(job.to + group * job.group_elements());
      for (int slot = 0; slot < job.stencil.within[job.steps - step]; ++slot) {
        const int row = job.stencil.turns[slot].row;
        job.stencil.turns[slot].kind != Turn::kHoled
            ? advance_row<true>(job.rule, job.stencil, from, kRowBytes, row, to[row])
            : advance_row<false>(job.rule, job.stencil, from, kRowBytes, row, to[row]);
      }
    }
  }
}

using Own = Loops<keel::simd::kIsa>;
template void Own::distances(const Points<float>&, Index, Interval, float*);
template void Own::distances(const Points<double>&, Index, Interval, double*);
template void Own::count(const CountJob<float>&, Index, Index, int64_t*);
template void Own::count(const CountJob<double>&, Index, Index, int64_t*);
template double Own::energy(const TripletJob<float>&, const Cell<3, int>&);
template double Own::energy(const TripletJob<double>&, const Cell<3, int>&);
template void Own::sweep(SweepJob<Diffuse>, Interval, int);
template void Own::sweep(SweepJob<Live>, Interval, int);

}  // namespace domains
