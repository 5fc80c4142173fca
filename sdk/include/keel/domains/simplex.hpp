// Rank and unrank on the simplex x[0] <= x[1] <= ... <= x[M - 1], for M from 2 to 8. Cells are counted with
// x[0] fastest, so a rank does not depend on the side. Exact for every 64-bit rank, at constant cost.
#pragma once

#include <keel/domains/cell.hpp>
#include <keel/domains/integers.hpp>
#include <keel/error.hpp>

#include <cmath>
#include <type_traits>

namespace keel::domains {

/// The longest side whose cells can be counted in 64 bits.
template <int M>
inline constexpr uint64_t kLongestSide = Cell<7>{6074000999, 4801278, 145053, 18576, 4863, 1907, 960}[M - 2];

namespace detail {

KEEL_INLINE constexpr uint64_t factorial(int n) {
  uint64_t product = 1;
  for (int factor = 2; factor <= n; ++factor) product *= factor;
  return product;
}

/// Multiplying by this divides a multiple of `odd` exactly, even one that has wrapped round.
KEEL_INLINE constexpr uint64_t inverse_of(uint64_t odd) {
  uint64_t inverse = odd;
  for (int step = 0; step < 5; ++step) inverse *= 2 - odd * inverse;
  return inverse;
}

}  // namespace detail

/// The cells in a simplex of M dimensions, C(side + M - 1, M), which must fit in a `Word`.
template <int M, class Word = uint64_t>
KEEL_INLINE constexpr Word simplex_size(std::type_identity_t<Word> side) {
  if constexpr (M == 1) {
    return side;
  } else if constexpr (M == 2) {
    return (side | 1) * ((side + 1) / 2);
  } else if constexpr (M == 3) {
    constexpr auto third = static_cast<Word>(detail::inverse_of(3));
    return simplex_size<2, Word>(side) * (side + 2) * third;
  } else {
    constexpr uint64_t divisor = detail::factorial(M);
    constexpr uint64_t twos = divisor & -divisor;
    constexpr auto inverse = static_cast<Word>(detail::inverse_of(divisor / twos));
    std::conditional_t<sizeof(Word) == 4, uint64_t, Uint128> product = side;
    for (int i = 1; i < M; ++i) product *= side + i;
    return static_cast<Word>(product / twos) * inverse;
  }
}

template <int M, int Axes = M, class T>
KEEL_INLINE constexpr uint64_t simplex_rank(const Cell<M, T>& cell) {
  uint64_t rank = simplex_size<Axes>(cell[Axes - 1]);
  if constexpr (Axes > 1) rank += simplex_rank<M, Axes - 1>(cell);
  return rank;
}

namespace detail {

/// About the largest x with simplex_size<D>(x) <= rank.
template <int D, class Word>
KEEL_INLINE Word guess_side(Word rank) {
  if constexpr (D == 2 && sizeof(Word) == 8) {
    return static_cast<Word>(::sqrt(2 * static_cast<double>(rank) + 0.25) - 0.5);
  } else {
    constexpr auto orders = static_cast<float>(factorial(D));
    const float volume = orders * static_cast<float>(rank);
    float root = 0;
    if constexpr (D == 3 && sizeof(Word) == 8) {
      root = ::cbrtf(volume);
    } else {
#ifdef __CUDA_ARCH__
      asm("lg2.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(volume));
      asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(root * (1.F / D)));
#else
      root = D == 2 ? ::sqrtf(volume) : ::powf(volume, 1.F / D);
#endif
    }
    return static_cast<uint32_t>(::fmaxf(root - (D - 1) / 2.F, 0.F));
  }
}

/// Finds the lowest D coordinates. Floating point only guesses; integers decide, within a step or two.
template <int D, class Word, int M>
KEEL_INLINE void unrank(Word rank, Cell<M, Word>& cell) {
  if constexpr (D == 1) {
    cell[0] = rank;
  } else {
    Word x = guess_side<D>(rank);
    if constexpr (sizeof(Word) == 8) x = smaller(x, Word{kLongestSide<D>});
    Word before = simplex_size<D, Word>(x);
    while (before > rank) before -= simplex_size<D - 1, Word>(x--);
    rank -= before;
    // By layers, since the size of the next simplex may not fit.
    for (Word layer = 0; rank >= (layer = simplex_size<D - 1, Word>(x + 1)); ++x) rank -= layer;
    cell[D - 1] = x;
    unrank<D - 1>(rank, cell);
  }
}

}  // namespace detail

/// Quicker, for a rank below 2^31.
template <int M>
KEEL_INLINE Cell<M, uint32_t> small_simplex_cell(uint32_t rank) {
  Cell<M, uint32_t> cell{};
  detail::unrank<M>(rank, cell);
  return cell;
}

/// Undoes `simplex_rank`.
template <int M>
KEEL_INLINE Cell<M> simplex_cell(uint64_t rank) {
  static_assert(M >= 2 && M <= 8);
  if (rank >> 31 == 0) return cell_cast<uint64_t>(small_simplex_cell<M>(static_cast<uint32_t>(rank)));
  Cell<M> cell{};
  detail::unrank<M>(rank, cell);
  return cell;
}

/// Moves to the cell of the next rank, without a root.
template <int M, class T>
KEEL_INLINE constexpr void next_simplex_cell(Cell<M, T>& cell) {
  bool carry = true;
  for (int axis = 0; axis + 1 < M; ++axis) {
    const bool full = cell[axis] == cell[axis + 1];
    if (carry) cell[axis] = full ? 0 : cell[axis] + 1;
    carry = carry && full;
  }
  if (carry) ++cell[M - 1];
}

enum class Diagonals { kWith, kWithout };

/// The cells x[0] <= ... <= x[M - 1] < side. Without diagonals, x[0] < ... < x[M - 1] < side: the ways to
/// choose M of `side` items.
template <int M>
class Simplex {
 public:
  static constexpr int kAxes = M;

  /// On the host. Refuses a side with more cells than 64 bits can count.
  Simplex(uint64_t side, Diagonals diagonals) : gap_(diagonals == Diagonals::kWith ? 0 : 1) {
    const uint64_t gaps = uint64_t{gap_} * (M - 1);
    layers_ = larger(side, gaps) - gaps;
    if (layers_ > kLongestSide<M>) {
      refuse("a simplex of " + std::to_string(M) + " dimensions and side " + std::to_string(side) +
             " has too many cells to index in 64 bits; expected a side of at most " +
             std::to_string(kLongestSide<M> + gaps));
    }
  }

  KEEL_INLINE uint64_t size() const { return simplex_size<M>(layers_); }
  /// The side of the simplex with diagonals that has the same ranks.
  KEEL_INLINE uint64_t layers() const { return layers_; }

  /// From a cell of that simplex to the cell of this one.
  template <class T>
  KEEL_INLINE Cell<M, T> spread(Cell<M, T> cell) const {
    for (int axis = 1; axis < M; ++axis) cell[axis] += static_cast<T>(gap_ * axis);
    return cell;
  }

  KEEL_INLINE Cell<M> cell(uint64_t index) const { return spread(simplex_cell<M>(index)); }

  /// `kNone` for coordinates that are out of order, or beyond the side.
  KEEL_INLINE uint64_t index(Cell<M> cell) const {
    for (int axis = 1; axis < M; ++axis) {
      cell[axis] -= uint64_t{gap_} * axis;
      if (cell[axis] < cell[axis - 1] || cell[axis] >= layers_) return kNone;
    }
    return simplex_rank(cell);
  }

  /// Calls `functor(cell, index)` along a run of indices, whose coordinates must fit an int.
  template <class Functor>
  KEEL_INLINE void visit(Interval run, const Functor& functor) const {
    Cell<M, int> cell = cell_cast<int>(simplex_cell<M>(run.begin));
    for (Index i = run.begin; i < run.end; ++i) {
      functor(spread(cell), i);
      next_simplex_cell(cell);
    }
  }

 private:
  uint64_t layers_;
  uint32_t gap_;
};

}  // namespace keel::domains
