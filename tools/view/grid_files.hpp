// The grids in NPY, NPZ and HDF5 files.
#pragma once

#include "io/hdf5.hpp"
#include "view/grid.hpp"

#include <optional>

namespace tools::view {

struct GridFile {
  /// With the most telling first.
  std::vector<Grid> grids;
  /// Whether the file says where its grids lie.
  bool placed = false;

  const Grid* find(const std::string& name) const {
    const auto found = std::ranges::find(grids, name, &Grid::name);
    return found == grids.end() ? nullptr : &*found;
  }
};

/// Nothing, unless the contents are of one of those formats. It reads no values yet.
std::optional<GridFile> open_grids(const std::string& path);

/// An array in memory, which must outlast the result. Its last axes are z, y and x, counted in indices.
Grid grid_of(const std::string& name, const keel::View& array);

/// Gives the plain grids of a job's result or of a k-Wave file their axes, units and order, and drops those
/// that are no fields. False for any other file.
bool describe_ultrasound(const hdf5::File& file, std::vector<Grid>& grids);

}  // namespace tools::view
