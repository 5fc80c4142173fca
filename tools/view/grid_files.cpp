#include "view/grid_files.hpp"

#include "io/elements.hpp"
#include "io/npy.hpp"
#include "io/system.hpp"
#include "particles/npz.hpp"

namespace tools::view {
namespace {

/// A single number has one axis too.
std::vector<Axis> plain_axes(std::span<const Index> shape) {
  if (shape.size() <= 1) return {{"index", shape.empty() ? 1 : shape[0]}};
  std::vector<Axis> axes;
  for (const Index length : shape) {
    const size_t from_last = shape.size() - 1 - axes.size();
    axes.push_back(
        {from_last < 3 ? std::string(1, "xyz"[from_last]) : "axis" + std::to_string(axes.size()), length});
  }
  return axes;
}

/// A complex array gives its magnitude, its phase and its two parts.
void add_array(const std::string& name, const NpyArray& array, std::vector<Grid>& grids) {
  const auto part = [&](const std::string& part_name, keel::View view) {
    Grid grid = grid_of(part_name, view);
    grid.read = [array, read = grid.read](const Box& box, double* values) { read(box, values); };
    return grid;
  };
  keel::View view = array.view();
  if (!array.is_complex()) return grids.push_back(part(name, view));
  --view.rank;
  const Grid real = part(name + "_real", view);
  view.data += view.element_bytes();
  const Grid imaginary = part(name + "_imaginary", view);
  for (const bool phase : {false, true}) {
    Grid& grid = grids.emplace_back(real);
    grid.name = name + (phase ? "_phase" : "_magnitude");
    grid.unit = phase ? "rad" : "";
    grid.read = [=](const Box& box, double* values) {
      std::vector<double> others(size_of(box));
      real.read(box, values);
      imaginary.read(box, others.data());
      for (size_t i = 0; i < others.size(); ++i)
        values[i] = phase ? std::atan2(others[i], values[i]) : std::hypot(values[i], others[i]);
    };
  }
  grids.insert(grids.end(), {real, imaginary});
}

GridFile hdf5_grids(const std::string& path) {
  const hdf5::File file = hdf5::File::open(path);
  GridFile found;
  for (const std::string& name : file.dataset_names()) {
    const hdf5::Dataset dataset = file.dataset(name);
    const std::optional<keel_dtype> dtype = dataset.dtype();
    if (!dtype) continue;
    const auto read = [dataset](const Box& box, double* values) { dataset.read_box(box, values); };
    found.grids.push_back(
        {name, dataset.attribute("unit").value_or(""), plain_axes(dataset.shape()), *dtype, read});
  }
  std::ranges::stable_sort(found.grids, std::greater(),
                           [](const Grid& grid) { return size_of(grid.whole()); });
  found.placed = describe_ultrasound(file, found.grids);
  return found;
}

}  // namespace

Grid grid_of(const std::string& name, const keel::View& array) {
  const auto read = [array](const Box& box, double* values) {
    keel::View part = array;
    for (int axis = 0; axis < array.rank; ++axis) part = part.slice(axis, box[axis]);
    copy_elements(part, values);
  };
  return {name,        "",   plain_axes({array.shape, array.shape + array.rank}),
          array.dtype, read, array.rank > 1 && array.strides[0] < array.strides[array.rank - 1]};
}

std::optional<GridFile> open_grids(const std::string& path) {
  const auto [bytes, size] = map_file(path);
  const std::string_view contents(bytes.get(), size);
  GridFile found;
  if (contents.starts_with(kNpyMagic)) {
    add_array("value", NpyArray(path, true), found.grids);
  } else if (contents.starts_with(kZipMagic)) {
    for (const auto& [name, array] : read_npz(path)) add_array(name, array, found.grids);
  } else if (hdf5::File::is_hdf5(path)) {
    found = hdf5_grids(path);
  } else {
    return std::nullopt;
  }
  if (found.grids.empty()) keel::refuse(path + " holds no field to draw");
  return found;
}

}  // namespace tools::view
