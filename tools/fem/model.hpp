// The benchmarks' problem: -div(k grad u) = 1 in the unit cube or square, with u = 0 on its boundary.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace tools {

struct ModelProblem {
  /// x, y and z.
  std::vector<double> nodes;
  std::vector<int> elements;
  int corners = 4;
  std::vector<int> boundary;
  /// By element, or a single value.
  std::vector<double> conductivity{1};

  int64_t node_count() const { return std::ssize(nodes) / 3; }
  int64_t element_count() const { return std::ssize(elements) / corners; }
};

/// "N" has N nodes along each edge and six tetrahedra in each cell, and its inner nodes are moved at random
/// by up to a fifth of the spacing. "N:shuffled" numbers the nodes at random, "N:contrast" has 27 inclusions
/// with k = 1e4, "N:stretched" is squashed to a tenth along z, and "N:square" is of triangles. A name that
/// ends in .msh is a file, with u = 0 on all the facets that it lists.
ModelProblem model_problem(const std::string& name);

}  // namespace tools
