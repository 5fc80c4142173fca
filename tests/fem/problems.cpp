#include "fem/problems.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

namespace test {

Reals Csr::times(const Reals& x) const {
  Reals result(rows());
  for (int row = 0; row < rows(); ++row) {
    for (int entry = starts[row]; entry < starts[row + 1]; ++entry)
      result[row] += values[entry] * x[columns[entry]];
  }
  return result;
}

double Csr::residual(const Reals& x, const Reals& b) const {
  Reals r = times(x);
  for (int row = 0; row < rows(); ++row) r[row] -= b[row];
  return std::sqrt(std::inner_product(r.begin(), r.end(), r.begin(), 0.0) /
                   std::inner_product(b.begin(), b.end(), b.begin(), 0.0));
}

void Entries::join(int i, int j, double weight) {
  rows[i][i] += weight;
  rows[j][j] += weight;
  rows[i][j] -= weight;
  rows[j][i] -= weight;
}

Csr Entries::csr() const {
  Csr matrix;
  for (const auto& row : rows) {
    for (const auto& [column, value] : row) {
      matrix.columns.push_back(column);
      matrix.values.push_back(value);
    }
    matrix.starts.push_back(static_cast<int>(matrix.columns.size()));
  }
  return matrix;
}

Entries laplacian(int nx, int ny, int nz, bool loose) {
  Entries matrix(nx * ny * nz);
  for (int i = 0; i < nx * ny * nz; ++i) {
    for (const auto& [length, stride] : {std::pair{nx, 1}, {ny, nx}, {nz, nx * ny}}) {
      const int place = i / stride % length;
      if (place > 0) matrix.join(i, i - stride, 1);
      if (!loose && length > 1 && (place == 0 || place == length - 1)) matrix.rows[i][i] += 1;
    }
  }
  return matrix;
}

Entries renumbered(const Entries& matrix, uint32_t seed) {
  std::vector<int> numbers(matrix.rows.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::shuffle(numbers.begin(), numbers.end(), std::mt19937(seed));
  Entries result(static_cast<int>(numbers.size()));
  for (size_t row = 0; row < numbers.size(); ++row) {
    for (const auto& [column, value] : matrix.rows[row]) result.rows[numbers[row]][numbers[column]] = value;
  }
  return result;
}

Reals random_values(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  Reals values(count);
  for (double& value : values) value = std::uniform_real_distribution(-1.0, 1.0)(random);
  return values;
}

Reals solve_dense(const Entries& matrix, Reals b) {
  const size_t size = b.size();
  std::vector<Reals> a(size, Reals(size));
  for (size_t row = 0; row < size; ++row) {
    for (const auto& [column, value] : matrix.rows[row]) a[row][column] = value;
  }
  for (size_t k = 0; k < size; ++k) {
    size_t pivot = k;
    for (size_t row = k; row < size; ++row) pivot = std::abs(a[row][k]) > std::abs(a[pivot][k]) ? row : pivot;
    std::swap(a[k], a[pivot]);
    std::swap(b[k], b[pivot]);
    for (size_t row = k + 1; row < size; ++row) {
      const double factor = a[row][k] / a[k][k];
      for (size_t column = k; column < size && factor != 0; ++column) a[row][column] -= factor * a[k][column];
      b[row] -= factor * b[k];
    }
  }
  for (size_t k = size; k-- > 0;) {
    for (size_t column = k + 1; column < size; ++column) b[k] -= a[k][column] * b[column];
    b[k] /= a[k][k];
  }
  return b;
}

Solver sparse(const Context& context, const Csr& matrix, const std::string& method) {
  Solver solver(context, "sparse");
  solver.set("method", method)
      .lend("row_starts", matrix.starts)
      .lend("columns", matrix.columns)
      .lend("values", matrix.values)
      .set("rhs", 1);
  return solver;
}

Lattice::Lattice(int side, int dimensions, double jitter) : axes(dimensions) {
  const std::array strides{1, side, side * side};
  const int count = strides.at(axes - 1) * side;
  const Reals shifts = random_values(static_cast<size_t>(count) * axes, 7);
  for (int node = 0; node < count; ++node) {
    bool inner = true;
    bool last = false;
    for (int axis = 0; axis < axes; ++axis) {
      const int place = node / strides.at(axis) % side;
      last |= place == side - 1;
      inner &= place > 0 && place < side - 1;
    }
    for (int axis = 0; axis < axes; ++axis)
      nodes.push_back((node / strides.at(axis) % side + (inner ? jitter * shifts[nodes.size()] / axes : 0)) /
                      (side - 1));
    if (!inner) boundary.push_back(node);
    if (last) continue;
    std::array order{0, 1, 2};
    do {
      elements.push_back(node);
      for (int axis = 0; axis < axes; ++axis)
        elements.push_back(elements.back() + strides.at(order.at(axis)));
    } while (std::next_permutation(order.begin(), order.begin() + axes));
  }
}

double Lattice::centre(int element, int axis) const {
  double sum = 0;
  for (int corner = 0; corner < corners(); ++corner) sum += at(elements[element * corners() + corner])[axis];
  return sum / corners();
}

std::vector<int> Lattice::nodes_where(double x) const {
  std::vector<int> found;
  std::ranges::copy_if(boundary, std::back_inserter(found), [&](int node) { return at(node)[0] == x; });
  return found;
}

std::vector<int> Lattice::facets_where(double x) const {
  std::vector<int> facets;
  for (auto element = elements.begin(); element != elements.end(); element += corners()) {
    std::vector<int> there;
    std::copy_if(element, element + corners(), std::back_inserter(there),
                 [&](int node) { return at(node)[0] == x; });
    if (std::ssize(there) == axes) facets.insert(facets.end(), there.begin(), there.end());
  }
  return facets;
}

Solver Lattice::poisson(const Context& context) const {
  Solver solver(context, "poisson");
  solver.lend("nodes", nodes, {node_count(), axes}).lend("elements", elements, {element_count(), corners()});
  return solver;
}

}  // namespace test
