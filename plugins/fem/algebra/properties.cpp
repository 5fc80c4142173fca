#include "algebra/properties.hpp"

#include "algebra/dense.hpp"

#include <bit>
#include <cfloat>

namespace fem {
namespace {

constexpr int kLanczosSteps = 10;
constexpr int kBoundSteps = 8;
/// Longer rows are not searched for an entry's mirror image.
constexpr Index kLongestSearch = 2048;

/// For a symmetric matrix, u . A v = v . A u whatever u and v are.
struct alignas(16) Probe {
  float u;
  float v;
  double root;
};

struct Lanczos {
  /// v . A v and v . v, for each vector of the basis, which is not normalised.
  double curvature[kLanczosSteps];
  double norm[kLanczosSteps + 1];
};

template <class Value>
Lanczos run_lanczos(const Matrix& matrix, const Summation& sums) {
  // A product reads v and updates `next`, and so does the pass after it.
  const Timed timed =
      matrix.off_diagonal.timed<Value>(matrix.part(), "estimate eigenvalues", 24, 9, kLanczosSteps);
  const Buffer<Lanczos> record(matrix.part(), 1);
  Lanczos* const found = record.data();
  const Buffer<float> vectors[] = {matrix.vector<float>(), matrix.vector<float>()};
  float* v = vectors[0].data();
  float* next = vectors[1].data();
  const int first = matrix.division.first();
  sums.queue(each_element<1>(matrix.rows(),
                             [=] KEEL_KERNEL(Index i) {
                               v[i] = noise(first + i);
                               next[i] = 0;
                               return Sums<1>{{v[i] * v[i]}};
                             }),
             StoreSums<1>{found->norm});
  for (int step = 0; step < kLanczosSteps; ++step, std::swap(v, next)) {
    matrix.halo.refresh(v);
    sums.queue(product<1>(matrix.off_diagonal.view<Value>(), v,
                          [=] KEEL_KERNEL(int i, Value beside) {
                            const float back = step > 0 ? static_cast<float>(found->norm[step]) /
                                                              static_cast<float>(found->norm[step - 1])
                                                        : 0;
                            next[i] = static_cast<float>(v[i] + beside) - back * next[i];
                            return Sums<1>{{v[i] * next[i]}};
                          }),
               StoreSums<1>{found->curvature + step});
    sums.queue(each_element<1>(matrix.rows(),
                               [=] KEEL_KERNEL(Index i) {
                                 next[i] -= static_cast<float>(found->curvature[step]) /
                                            static_cast<float>(found->norm[step]) * v[i];
                                 return Sums<1>{{next[i] * next[i]}};
                               }),
               StoreSums<1>{found->norm + step + 1});
  }
  return record.at(0);
}

}  // namespace

Traits traits_of(const Matrix& matrix, const Summation& sums) {
  const Timed timed =
      matrix.off_diagonal.timed<double>(matrix.part(), "check symmetry", 8 + 2 * sizeof(Probe), 4);
  const Buffer<Probe> probes = matrix.vector<Probe>();
  Probe* const probe = probes.data();
  const double* const root = matrix.root.data();
  const int* const ghost = matrix.halo.ghost_columns();
  const int first = matrix.division.first();
  const int rows = matrix.rows();
  for_each(matrix.part(), probes.size(), [=] KEEL_KERNEL(Index i) {
    const uint32_t column = i < rows ? first + i : ghost[i - rows];
    const float u = noise(column);
    const float v = noise(scrambled(column));
    probe[i] = {u + copysignf(1, u), v + copysignf(1, v), fabs(root[i])};
  });
  const Sums<3> found = sums.total(row_fold<3, Sums<4>, Plus>(
      matrix.off_diagonal.view<double>(),
      [=] KEEL_KERNEL(int row, int column, double value) {
        const Probe own = probe[row];
        const Probe other = probe[column];
        const double skew = double{own.u} * other.v - double{own.v} * other.u;
        return Sums<4>{
            {value * skew, fabs(value) > 1 + 1e-9 ? 1.0 : 0.0, value * other.root, fabs(value) * other.root}};
      },
      [=] KEEL_KERNEL(int row, const Sums<4>& total) {
        const bool balanced = fabs(total.of[2] + probe[row].root) <= 256 * DBL_EPSILON * total.of[3];
        return Sums<3>{{total.of[0], total.of[1], balanced ? 0.0 : 1.0}};
      }));
  const double rounding = 3e-7 * std::sqrt(static_cast<double>(matrix.division.total()));
  return {std::abs(found.of[0]) <= rounding, found.of[1] > 0, found.of[2] == 0};
}

std::optional<std::pair<int, int>> worst_asymmetry(const Matrix& matrix) {
  const SlicedView<double> a = matrix.off_diagonal.view<double>();
  const Buffer<uint64_t> overall = filled(matrix.part(), 1, uint64_t{0});
  const Buffer<int> columns(matrix.part(), matrix.rows());
  uint64_t* const worst = overall.data();
  int* const worst_column = columns.data();
  queue_fold(matrix.part(),
             row_fold<0, uint64_t, Greatest>(
                 a,
                 [=] KEEL_KERNEL(int row, int column, double value) -> uint64_t {
                   if (value == 0 || column >= a.rows || a.width(row) + a.width(column) > kLongestSearch)
                     return 0;
                   double gap = 0;
                   a.for_entries(row, [&](int other, double term) { gap += other == column ? term : 0; });
                   a.for_entries(column, [&](int other, double term) { gap -= other == row ? term : 0; });
                   return fabs(gap) > 1e-7 ? weighted(static_cast<float>(fabs(gap)), column) : 0;
                 },
                 [=] KEEL_KERNEL(int row, uint64_t found) {
                   worst_column[row] = item_of(found);
                   if (found != 0) keel::atomic_max(worst, found - item_of(found) + row);
                 }));
  const uint64_t found = overall.at(0);
  if (found == 0) return std::nullopt;
  return std::pair(item_of(found), columns.at(item_of(found)));
}

double eigenvalue_bound(const Matrix& matrix) {
  const Timed timed =
      matrix.off_diagonal.timed<double>(matrix.part(), "bound eigenvalues", 16, 2, kBoundSteps);
  // For any positive v, max (|A| v) / v is such a bound (Collatz and Wielandt), and power steps on |A|
  // tighten it.
  const Buffer<double> vectors[] = {matrix.vector<double>(), matrix.vector<double>()};
  const Buffer<Index> bounds = filled(matrix.part(), kBoundSteps, Index{0});
  double* v = vectors[0].data();
  double* next = vectors[1].data();
  const float* const weight = matrix.weight.data();
  for_each(matrix.part(), matrix.rows(), [=] KEEL_KERNEL(Index i) { v[i] = weight[i]; });
  for (int step = 0; step < kBoundSteps; ++step, std::swap(v, next)) {
    Index* const bound = bounds.data() + step;
    matrix.halo.refresh(v);
    queue_fold(matrix.part(),
               row_fold<0, double, Plus>(
                   matrix.off_diagonal.view<double>(),
                   [=] KEEL_KERNEL(int /*row*/, int column, double value) { return fabs(value) * v[column]; },
                   [=] KEEL_KERNEL(int row, double beside) {
                     next[row] = v[row] + beside;
                     const auto bits = same_bits<Index>(fabs(next[row] / v[row]));
                     if (bits > keel::atomic_load(bound)) keel::atomic_max(bound, bits);
                   }));
  }
  return std::bit_cast<double>(std::ranges::min(matrix.peers.combine(bounds.download(), KEEL_REDUCE_MAX)));
}

double greatest_eigenvalue(const Matrix& matrix, const Summation& sums) {
  const bool rough = matrix.peers.sum(matrix.off_diagonal.rough.size()) > 0;
  const Lanczos found = rough ? run_lanczos<float>(matrix, sums) : run_lanczos<double>(matrix, sums);
  std::vector<double> diagonal;
  std::vector<double> beside;
  // The basis ends where it spans an invariant space, or nears the end of single precision's range.
  for (int step = 0; step < kLanczosSteps; ++step) {
    diagonal.push_back(found.curvature[step] / found.norm[step]);
    beside.push_back(std::sqrt(found.norm[step + 1] / found.norm[step]));
    if (!(beside.back() > 1e-3 && found.norm[step + 1] > 1e-20 && found.norm[step + 1] < 1e30)) break;
  }
  const auto [least, greatest] = extreme_eigenvalues(diagonal, beside);
  if (least < -1e-4) refuse_indefinite("it has a negative eigenvalue");
  return larger(1.0, greatest);
}

void refuse_indefinite(const std::string& evidence) {
  keel::refuse("the matrix is indefinite or singular: " + evidence +
               "; `cg` and `amg` need a symmetric positive definite matrix. `cg` also takes a singular one "
               "that has a solution");
}

}  // namespace fem
