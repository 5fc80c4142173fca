// What `keel view` makes of each kind of data.
#pragma once

#include "view/figure.hpp"
#include "view/grid.hpp"

namespace tools::view {

Picture draw_grid(const Task& task, const Grid& grid);

/// Writes `grids`, whose axes are equal, to `path` as VTK image data. The first decides any slice that the
/// flags leave open. Returns what was written, in a line.
std::string export_grids(const Task& task, const std::vector<Grid>& grids, const std::string& path);

/// The names of a file's fields, with the default first.
std::vector<std::string> mesh_fields(const Task& task);
Picture draw_mesh(const Task& task);

std::vector<std::string> point_fields(const Task& task);
Picture draw_points(const Task& task);

}  // namespace tools::view
