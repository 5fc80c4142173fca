// From flags such as `--dirichlet 'cold side=0'` to the inputs of the solver `poisson`.
#pragma once

#include "fem/gmsh.hpp"

#include <optional>

namespace tools {

/// Where groups overlap, the last flag holds.
using GroupFlags = std::vector<std::string>;

/// Nodes, or the nodes of facets, and a value for each node or facet.
struct Conditions {
  std::vector<int> nodes;
  std::vector<double> values;
};

/// A value for each of the domain's regions. A flag with no group covers what the others do not.
std::vector<double> values_by_region(const GmshMesh& mesh, const std::string& flag, const GroupFlags& given,
                                     double otherwise);
Conditions dirichlet_conditions(const GmshMesh& mesh, const GroupFlags& given);
Conditions flux_conditions(const GmshMesh& mesh, const GroupFlags& given);

/// Such as "4711 of `island` (surface:2)".
std::string describe_element(const GmshMesh& mesh, size_t element);

}  // namespace tools
