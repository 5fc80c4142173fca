// VTK's XML unstructured grids.
#pragma once

#include "fem/gmsh.hpp"
#include "fem/text_output.hpp"

namespace tools {

/// The domain, with point data `u` and cell data `group` and, unless it is empty, `gradient`.
void write_vtu(TextOutput& out, bool binary, const GmshMesh& mesh, const std::vector<double>& u,
               const std::vector<double>& gradient);

}  // namespace tools
