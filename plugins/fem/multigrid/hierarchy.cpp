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

/// The transfers between the scaled unknowns of two levels.
void slice_transfers(Level& level, const RowsView<float>& restriction, const RowsView<float>& prolongation,
                     const Matrix& coarse) {
  const float* const weight = level.matrix->weight.data();
  const double* const root = coarse.root.data();
  level.restriction =
      slice_rows(coarse.part(), restriction, kRough, [=] KEEL_KERNEL(Index row, int column, float value) {
        return value * weight[column] / static_cast<float>(root[row]);
      });
  level.prolongation =
      slice_rows(coarse.part(), prolongation, kRough, [=] KEEL_KERNEL(Index row, int column, float value) {
        return value * weight[row] / static_cast<float>(root[column]);
      });
}

/// Null if smoothing with this damping would fill the coarse matrix.
std::unique_ptr<Matrix> coarsen(Level& level, const Aggregates& aggregates, const Division& division,
                                float damping, float faint) {
  const Matrix& fine = *level.matrix;
  const Part& part = fine.part();
  const Rows<float> prolongation = smoothed_prolongation(fine, aggregates, division.first(), damping, faint);
  RowsView<float> own = prolongation.view();
  own.rows = fine.rows();
  own.base = division.first();
  if (fine.halo.ghosts() > 0) own.entries = prolongation.starts.at(own.rows);
  const Rows<float> restriction = transposed(part, own, division.own());
  std::optional<Rows<double>> product = galerkin_product(
      part, {restriction.view(), &fine.off_diagonal, fine.weight.data(), prolongation.view()},
      2 * (fine.off_diagonal.entries + fine.rows()) + kMostInverted * kMostInverted);
  if (fine.peers.sum(product ? 0 : 1) > 0 || !product) return nullptr;

  const Diagonal diagonal(fine.peers, division, product->view());
  if (smaller(diagonal.first_zero, diagonal.first_negative) < division.own())
    refuse_indefinite("a smooth vector x has x'Ax <= 0");
  auto coarse = std::make_unique<Matrix>(fine.peers, division, product->view(), diagonal, kExact | kRough);
  product.reset();
  slice_transfers(level, restriction.view(), own, *coarse);
  return coarse;
}

/// The whole scaled matrix and, as one more row, its weights.
std::vector<double> gather_dense(const Matrix& matrix) {
  const Index size = matrix.division.total();
  const Buffer<double> dense = filled(matrix.part(), (size + 1) * size, 0.0);
  double* const values = dense.data();
  const SlicedView<double> a = matrix.off_diagonal.view<double>();
  const float* const weight = matrix.weight.data();
  const int* const ghost = matrix.halo.ghost_columns();
  const int first = matrix.division.first();
  for_each(matrix.part(), matrix.rows(), [=] KEEL_KERNEL(Index i) {
    double* const row = values + (first + i) * size;
    row[first + i] = 1;
    values[size * size + first + i] = weight[i];
    a.for_entries(static_cast<int>(i), [&](int column, double value) {
      row[column < a.rows ? first + column : ghost[column - a.rows]] += value;
    });
  });
  return matrix.peers.combine(dense.download());
}

struct DenseRows {
  int rows;
  Index entries;
  int size;
  const double* values;
  Places places;

  FEM_DEVICE Index length(Index /*row*/) const { return size; }
  FEM_DEVICE int column(Index /*row*/, Index k) const { return places(static_cast<int>(k)); }
  FEM_DEVICE double value(Index row, Index k, int /*column*/) const { return values[row * size + k]; }
};

std::unique_ptr<Hierarchy::Inverse> invert(const Matrix& matrix, bool floating) {
  const Part& part = matrix.part();
  const Index size = matrix.division.total();
  std::vector<double> dense = gather_dense(matrix);
  if (floating) {
    // Gives the null vector an eigenvalue of 1. Residuals have no part along it.
    const double* const null = dense.data() + size * size;
    const double norm = std::inner_product(null, null + size, null, 0.0);
    for (Index i = 0; i < size * size; ++i) dense[i] += null[i / size] * null[i % size] / norm;
  }
  if (!invert_definite(dense, size)) refuse_indefinite("its coarsest level has no Cholesky factor");

  auto inverse = std::make_unique<Hierarchy::Inverse>(Hierarchy::Inverse{Halo(part)});
  const Buffer<uint32_t> columns = sequence(part, size);
  const Buffer<Index> bounds(part, std::vector<Index>{0, size});
  const Buffer<int> places = inverse->halo.connect(
      matrix.peers, matrix.division,
      {bounds.data(), bounds.data() + 1, reinterpret_cast<const int*>(columns.data()), nullptr, 1, size});
  const Buffer<double> values(part, dense);
  inverse->rows = slice(part,
                        DenseRows{matrix.rows(),
                                  matrix.rows() * size,
                                  static_cast<int>(size),
                                  values.data() + matrix.division.first() * size,
                                  {places.data()}},
                        kExact);
  return inverse;
}

}  // namespace

Hierarchy::Hierarchy(const Matrix& finest, bool floating, const Summation& sums,
                     std::vector<Aggregates>& aggregates) {
  const Peers& peers = finest.peers;
  for (const Matrix* matrix = &finest;; matrix = coarse_.back().get()) {
    const size_t depth = levels_.size();
    Level& level = levels_.emplace_back(Level{matrix});
    const Index rows = matrix->division.total();
    sizes_.insert(sizes_.end(), {rows, rows + peers.sum(matrix->off_diagonal.entries)});
    if (rows <= kMostInverted) {
      inverse_ = invert(*matrix, floating);
      break;
    }
    const double greatest = greatest_eigenvalue(*matrix, sums);
    set_smoother(level, greatest);
    if (depth + 1 == kMostLevels) break;
    const auto [strong, faint] = depth == 0 ? kOnFinest : kOnCoarse;
    if (depth == aggregates.size())
      aggregates.push_back(aggregate(peers.part(), matrix->off_diagonal.view<float>(), strong));
    const Division division(peers, aggregates[depth].count);
    if (division.total() <= (floating ? 1 : 0) ||
        static_cast<double>(division.total()) > kLeastProgress * static_cast<double>(rows))
      break;
    std::unique_ptr<Matrix> coarse =
        coarsen(level, aggregates[depth], division, static_cast<float>(4 / (3 * greatest)), faint);
    if (!coarse) coarse = coarsen(level, aggregates[depth], division, 0, 0);
    if (depth > 0) coarse_.back()->off_diagonal.exact = {};
    coarse_.push_back(std::move(coarse));
  }
  for (Level& level : levels_) {
    const bool inverted = inverse_ && &level == &levels_.back();
    level.b = Buffer<float>(peers.part(), (inverted ? inverse_->halo : level.matrix->halo).extent());
    level.x = level.matrix->vector<float>();
    level.r = level.matrix->vector<float>();
  }
}

}  // namespace fem
