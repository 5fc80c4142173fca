// Matrices and meshes for the tests, and plain solvers that share no code with the plugin.
#pragma once

#include "support/backend.hpp"

#include <map>

namespace test {

using Reals = std::vector<double>;

struct Csr {
  std::vector<int> starts{0};
  std::vector<int> columns;
  Reals values;

  int rows() const { return static_cast<int>(starts.size()) - 1; }
  Reals times(const Reals& x) const;
  /// |b - A x| / |b|.
  double residual(const Reals& x, const Reals& b) const;
};

/// Entries that add up.
struct Entries {
  explicit Entries(int size) : rows(size) {}
  /// A spring between two unknowns.
  void join(int i, int j, double weight);
  Csr csr() const;

  std::vector<std::map<int, double>> rows;
};

/// Finite differences on a box of points, which is held at its faces unless it is `loose`.
Entries laplacian(int nx, int ny, int nz, bool loose = false);
Entries renumbered(const Entries& matrix, uint32_t seed);
Reals random_values(size_t count, uint32_t seed);
/// Gaussian elimination with partial pivoting.
Reals solve_dense(const Entries& matrix, Reals b);

Solver sparse(const Context& context, const Csr& matrix, const std::string& method);

/// The unit square or cube, with its inner nodes moved at random and half of its elements turned inside out.
struct Lattice {
  Lattice(int side, int dimensions, double jitter = 0.2);

  int corners() const { return axes + 1; }
  int node_count() const { return static_cast<int>(nodes.size()) / axes; }
  int element_count() const { return static_cast<int>(elements.size()) / corners(); }
  const double* at(int node) const { return &nodes[static_cast<size_t>(node) * axes]; }
  double centre(int element, int axis) const;
  /// The nodes where x is this, and the nodes of the facets there.
  std::vector<int> nodes_where(double x) const;
  std::vector<int> facets_where(double x) const;

  template <class Function>
  Reals sample(Function function) const {
    Reals values(node_count());
    for (int node = 0; node < node_count(); ++node) values[node] = function(at(node));
    return values;
  }

  Solver poisson(const Context& context) const;

  int axes;
  Reals nodes;
  std::vector<int> elements;
  std::vector<int> boundary;
};

}  // namespace test
