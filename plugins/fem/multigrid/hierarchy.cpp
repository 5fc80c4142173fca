#include "multigrid/hierarchy.hpp"

#include "algebra/dense.hpp"
#include "algebra/properties.hpp"
#include "algebra/slicing.hpp"
#include "multigrid/galerkin.hpp"
#include "multigrid/prolongation.hpp"

namespace fem {
namespace {

using Level = Hierarchy::Level;

constexpr Index kMostInverted = 100;
/// A coarse level this small moves to the first part: exchanges would cost more than its work, and boundaries
/// would hinder its aggregates.
constexpr Index kMostGathered = 30000;
constexpr size_t kMostLevels = 30;

/// Coarsening ends where it would keep more than this share of the rows.
constexpr double kLeastProgress = 0.8;

/// Below what an edge is weak, and an interpolation weight is dropped. Coarse rows have more and smaller
/// entries.
struct Thresholds {
  float strong;
  float faint;
};
constexpr Thresholds kOnFinest{0.08F, 0.06F};
constexpr Thresholds kOnCoarse{0.02F, 0.03F};

/// Two steps of the fourth-kind Chebyshev iteration, written as one polynomial.
void set_smoother(Level& level, double greatest_eigenvalue) {
  const double reach = 1.1 * greatest_eigenvalue;
  const double first = 4 / (3 * reach);
  const double second = 12 / (5 * reach);
  level.gain = static_cast<float>(1.2 * first + second);
  level.slope = static_cast<float>(first * second);
}

/// The prolongation, or its transpose, between the scaled unknowns of two levels.
Sliced scaled_transfer(const Matrix& fine, const Diagonal& coarse, const RowsView<float>& rows,
                       bool transpose) {
  const float* const weight = fine.weight.data();
  const double* const diagonal = coarse.values.data();
  return slice_rows(fine.part(), rows, kRough, [=] KEEL_KERNEL(Index row, Index column, float value) {
    return value * weight[transpose ? column : row] /
           static_cast<float>(sqrt(diagonal[transpose ? row : column]));
  });
}

std::unique_ptr<Matrix> gathered_matrix(const Peers& peers, const Division& division,
                                        const Rows<double>& own) {
  const Rows<double> rows = gathered_rows(peers, division, own);
  const Division on_first(peers, rows.starts.size());
  return std::make_unique<Matrix>(peers, on_first, rows.view(), Diagonal(peers, on_first, rows.view()),
                                  kExact);
}

/// Null if smoothing with this damping would fill the coarse matrix. Otherwise `spent`, if given, loses its
/// double precision, which only the product needs.
std::unique_ptr<Matrix> coarsen(Level& level, const Aggregates& aggregates, const Division& division,
                                float damping, float faint, Matrix* spent) {
  const Matrix& fine = *level.matrix;
  const Part& part = fine.part();
  Rows<float> prolongation = smoothed_prolongation(fine, aggregates, division.first(), damping, faint);
  RowsView<float> own = prolongation.view();
  own.rows = fine.rows();
  own.base = division.first();
  if (fine.halo.ghosts() > 0) own.entries = prolongation.starts.at(own.rows);
  Rows<float> restriction = transposed(part, own, division.own());
  std::optional<Rows<double>> product = galerkin_product(
      part, {restriction.view(), &fine.off_diagonal, fine.weight.data(), prolongation.view()},
      2 * (fine.off_diagonal.entries + fine.rows()) + kMostInverted * kMostInverted);
  if (fine.peers.sum(product ? 0 : 1) > 0 || !product) return nullptr;
  if (spent != nullptr) spent->off_diagonal.exact = {};

  const Diagonal diagonal(fine.peers, division, product->view());
  if (smaller(diagonal.first_zero, diagonal.first_negative) < division.own())
    refuse_indefinite("a smooth vector x has x'Ax <= 0");
  // The set-up's memory peaks here, so each form goes as soon as the next is made.
  level.restriction = scaled_transfer(fine, diagonal, restriction.view(), true);
  restriction = {};
  level.prolongation = scaled_transfer(fine, diagonal, own, false);
  prolongation = {};
  const bool gathers = division.total() <= kMostGathered && division[0].size() < division.total();
  auto coarse = gathers ? gathered_matrix(fine.peers, division, *product)
                        : std::make_unique<Matrix>(fine.peers, division, product->view(), diagonal, kExact);
  product.reset();
  coarse->off_diagonal.rough = Buffer<float>(part, coarse->off_diagonal.exact.view());
  if (gathers) {
    level.gathered_counts = division.counts();
    level.parcel = Buffer<float>(part, division.own());
  }
  return coarse;
}

struct DenseRows {
  int rows;
  Index entries;
  const double* values;

  FEM_DEVICE Index length(Index /*row*/) const { return rows; }
  FEM_DEVICE static int column(Index /*row*/, Index k) { return static_cast<int>(k); }
  FEM_DEVICE double value(Index row, Index k, int /*column*/) const { return values[row * rows + k]; }
};

/// Of a matrix that is all on the first part.
Sliced inverse_of(const Matrix& matrix, bool floating) {
  const Part& part = matrix.part();
  const Index size = matrix.rows();
  if (size == 0) return {};
  const Timed timed(part, {"invert the coarsest level"});
  const Buffer<double> zeros = filled(part, size * size, 0.0);
  double* const values = zeros.data();
  const SlicedView<double> a = matrix.off_diagonal.view<double>();
  for_each(part, size, [=] KEEL_KERNEL(Index i) {
    values[i * size + i] = 1;
    a.for_entries(static_cast<int>(i), [&](int column, double value) { values[i * size + column] += value; });
  });
  std::vector<double> dense = zeros.download();
  if (floating) {
    // Gives the null vector an eigenvalue of 1. Residuals have no part along it.
    const std::vector<double> null = matrix.root.download();
    const double norm = std::inner_product(null.begin(), null.end(), null.begin(), 0.0);
    for (Index i = 0; i < size * size; ++i) dense[i] += null[i / size] * null[i % size] / norm;
  }
  if (!invert_definite(dense, size)) refuse_indefinite("its coarsest level has no Cholesky factor");
  part.upload(values, dense);
  return slice(part, DenseRows{matrix.rows(), size * size, values}, kExact);
}

}  // namespace

Hierarchy::Hierarchy(const Matrix& finest, bool floating, const Summation& sums,
                     std::vector<Aggregates>& aggregates) {
  const Peers& peers = finest.peers;
  for (const Matrix* matrix = &finest;; matrix = coarse_.back().get()) {
    const size_t depth = levels_.size();
    Level& level = levels_.emplace_back(Level{matrix, depth == 0});
    const Index rows = matrix->division.total();
    sizes_.insert(sizes_.end(), {rows, rows + peers.sum(matrix->off_diagonal.entries)});
    if (rows <= kMostInverted && matrix->division[0].size() == rows) {
      inverse_ = inverse_of(*matrix, floating);
      break;
    }
    const double greatest = greatest_eigenvalue(*matrix, sums);
    set_smoother(level, greatest);
    if (depth + 1 == kMostLevels) break;
    const auto [strong, faint] = depth == 0 ? kOnFinest : kOnCoarse;
    if (depth == aggregates.size())
      aggregates.push_back(aggregate(peers.part(), matrix->off_diagonal, strong));
    const Division division(peers, aggregates[depth].count);
    if (division.total() <= (floating ? 1 : 0) ||
        static_cast<double>(division.total()) > kLeastProgress * static_cast<double>(rows))
      break;
    Matrix* const spent = depth > 0 ? coarse_.back().get() : nullptr;
    std::unique_ptr<Matrix> coarse =
        coarsen(level, aggregates[depth], division, static_cast<float>(4 / (3 * greatest)), faint, spent);
    if (!coarse) coarse = coarsen(level, aggregates[depth], division, 0, 0, spent);
    coarse_.push_back(std::move(coarse));
  }
  for (Level& level : levels_) {
    level.b = level.matrix->vector<float>();
    level.pair = Buffer<double>(peers.part(), keel::round_up<Index>(level.b.size(), 32));
  }
}

}  // namespace fem
