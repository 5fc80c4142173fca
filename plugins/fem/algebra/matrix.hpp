// A part's rows of a square matrix, scaled on both sides so that its diagonal is 1 and need not be stored.
// With D the diagonal, the solvers work on (D^-1/2 A D^-1/2) (D^1/2 x) = D^-1/2 b.
#pragma once

#include "algebra/halo.hpp"
#include "algebra/sliced.hpp"

namespace fem {

/// The diagonal of a part's rows.
struct Diagonal {
  /// Entries that are listed twice add up. Collective.
  Diagonal(const Peers& peers, const Division& division, const RowsView<double>& rows);

  Buffer<double> values;
  /// Where in its row each is first listed, or -1.
  Buffer<int> positions;
  /// The first own row whose value is zero, and the first whose value is negative; else the number of rows.
  Index first_zero;
  Index first_negative;
  /// The extremes of the magnitudes, over all parts.
  double least;
  double greatest;
};

struct Matrix {
  /// Collective. The `given` rows are this part's, with the columns of the whole matrix. The diagonal has no
  /// zero.
  Matrix(const Peers& sharing, const Division& shares, const RowsView<double>& given,
         const Diagonal& diagonal, int precisions)
      : Matrix(sharing, shares, given, diagonal, precisions, {}) {}

  const Part& part() const { return peers.part(); }
  int rows() const { return division.own(); }
  /// Uninitialised, with room for the ghosts.
  template <class T>
  Buffer<T> vector() const {
    return Buffer<T>(part(), halo.extent());
  }

  Peers peers;
  Division division;
  Halo halo;
  /// The square root of the diagonal's magnitude, with its sign; ghosts included.
  Buffer<double> root;
  /// |root| over its greatest value: what a constant vector has become, and the weight that undoes the
  /// scaling in a norm. Ghosts included.
  Buffer<float> weight;
  Sliced off_diagonal;

 private:
  Matrix(const Peers& sharing, const Division& shares, const RowsView<double>& given,
         const Diagonal& diagonal, int precisions, Buffer<int> places);
};

}  // namespace fem
