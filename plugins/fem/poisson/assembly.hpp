// The matrix, the load and the results of a mesh. Each row gathers from its own elements, in their order, so
// that there are no atomic sums, the matrix is symmetric to the bit, and every run gives the same bits.
#pragma once

#include "algebra/rows.hpp"
#include "poisson/mesh.hpp"

namespace fem {

struct Terms {
  Coefficient conductivity;
  Coefficient reaction;
  Coefficient source;
  /// Null unless the source is by node.
  const double* nodal_source;
  /// By facet.
  Coefficient flux;
  /// By listing.
  Coefficient dirichlet;
  /// The unknowns are u less this. A level that all Dirichlet values share, as in kelvin, would swamp the
  /// load.
  double offset = 0;
};

/// The starts of the matrix's rows. Each has its diagonal first.
struct Pattern {
  Buffer<Index> starts;
  Index entries = 0;
};

Pattern assemble_pattern(const Mesh& mesh);
/// The rows' columns and values; the result has no starts of its own.
Rows<double> assemble_matrix(const Mesh& mesh, const Pattern& pattern, const Terms& terms);
Buffer<double> assemble_load(const Mesh& mesh, const Terms& terms);

/// From the nodes to the unknowns, and back.
Buffer<double> at_unknowns(const Mesh& mesh, Coefficient nodal, double offset);
Buffer<double> at_nodes(const Mesh& mesh, const double* unknowns, const Terms& terms);
Buffer<double> gradients_of(const Mesh& mesh, const double* nodal, Interval elements);

}  // namespace fem
