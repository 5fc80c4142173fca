#include "algebra/matrix.hpp"

#include "algebra/slicing.hpp"

#include <bit>

namespace fem {
namespace {

/// Magnitudes are held as their bits, which order as they do.
struct Findings {
  Index first_zero;
  Index first_negative;
  Index least = INT64_MAX;
  Index greatest = 0;
};

Findings find_diagonal(const Part& part, int first, const RowsView<double>& rows, double* values,
                       int* positions) {
  const Timed timed(part, {"find the diagonal", 4.0 * static_cast<double>(rows.entries) + 28.0 * rows.rows});
  const Buffer<Findings> findings = filled(part, 1, Findings{rows.rows, rows.rows});
  Findings* const found = findings.data();
  for_each(part, rows.rows, [=] KEEL_KERNEL(Index row) {
    const Index begin = rows.begin[row];
    double value = 0;
    int position = -1;
    for (Index entry = rows.end[row] - 1; entry >= begin; --entry) {
      if (rows.column(entry) != first + row) continue;
      value += rows.values[entry];
      position = static_cast<int>(entry - begin);
    }
    values[row] = value;
    positions[row] = position;
    if (value <= 0) keel::atomic_min(value == 0 ? &found->first_zero : &found->first_negative, row);
    const auto bits = same_bits<Index>(fabs(value));
    if (bits < keel::atomic_load(&found->least)) keel::atomic_min(&found->least, bits);
    if (bits > keel::atomic_load(&found->greatest)) keel::atomic_max(&found->greatest, bits);
  });
  return findings.at(0);
}

struct OffDiagonal {
  RowsView<double> given;
  int rows;
  Index entries;
  const int* diagonal;
  Places places;
  const double* root;

  FEM_DEVICE Index entry(Index row, Index k) const {
    return given.begin[row] + k + (k >= diagonal[row] ? 1 : 0);
  }
  FEM_DEVICE Index length(Index row) const { return given.length(row) - 1; }
  FEM_DEVICE int column(Index row, Index k) const { return places(given.column(entry(row, k))); }
  FEM_DEVICE double value(Index row, Index k, int column) const {
    return column == row ? 0 : given.values[entry(row, k)] / (root[row] * fabs(root[column]));
  }
};

void take_roots(const Matrix& matrix, const Diagonal& diagonal) {
  const Timed timed = timed_each(matrix.part(), "scale the diagonal", matrix.rows(), 20, 2);
  const double* const value = diagonal.values.data();
  double* const root = matrix.root.data();
  float* const weight = matrix.weight.data();
  const double unit = 1 / std::sqrt(diagonal.greatest);
  for_each(matrix.part(), matrix.rows(),
           [=] KEEL_KERNEL(Index i) { root[i] = copysign(sqrt(fabs(value[i])), value[i]); });
  matrix.halo.refresh(root);
  for_each(matrix.part(), matrix.halo.extent(),
           [=] KEEL_KERNEL(Index i) { weight[i] = static_cast<float>(fabs(root[i]) * unit); });
}

}  // namespace

Diagonal::Diagonal(const Peers& peers, const Division& division, const RowsView<double>& rows)
    : values(peers.part(), rows.rows), positions(peers.part(), rows.rows) {
  const Findings found = find_diagonal(peers.part(), division.first(), rows, values.data(), positions.data());
  first_zero = found.first_zero;
  first_negative = found.first_negative;
  const std::vector<Index> bits = peers.combine<Index>({-found.least, found.greatest}, KEEL_REDUCE_MAX);
  least = std::bit_cast<double>(-bits[0]);
  greatest = std::bit_cast<double>(bits[1]);
}

Matrix::Matrix(const Peers& sharing, const Division& shares, const RowsView<double>& given,
               const Diagonal& diagonal, int precisions, Buffer<int> places)
    : peers(sharing), division(shares), halo(peers, division, given, places) {
  root = vector<double>();
  weight = vector<float>();
  take_roots(*this, diagonal);
  off_diagonal = slice(part(),
                       OffDiagonal{given,
                                   given.rows,
                                   given.entries - given.rows,
                                   diagonal.positions.data(),
                                   {places.data()},
                                   root.data()},
                       precisions);
}

}  // namespace fem
