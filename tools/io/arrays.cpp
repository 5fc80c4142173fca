#include "io/arrays.hpp"

#include "io/npy.hpp"

namespace tools {

std::optional<hdf5::Slice> LentArrays::local_part(const hdf5::Shape& shape) const {
  const hdf5::Shape grid{solver_.integer("Nz"), solver_.integer("Ny"), solver_.integer("Nx")};
  if (shape == grid) return hdf5::Slice{grid[0] > 1 ? 0 : 1, solver_.local_planes()};
  if (grid[0] == 1 && shape == hdf5::Shape{grid[1], grid[2]}) return hdf5::Slice{0, solver_.local_planes()};
  return std::nullopt;
}

void LentArrays::declare(const std::string& name, const hdf5::Dataset& dataset, hdf5::Shape shape,
                         bool whole) {
  const auto slice = shape == dataset.shape() && is_field(name) ? local_part(shape) : std::nullopt;
  if (slice) shape[slice->axis] = slice->range.size();
  solver_.lend(name, whole ? keel::api::tensor_of<int32_t>(nullptr, shape)
                           : keel::api::tensor_of<float>(nullptr, shape));
  declared_.push_back({name, dataset, shape, slice, whole});
}

void LentArrays::lend_npy(const std::string& name, const std::string& path) {
  const auto array = std::make_shared<NpyArray>(path);
  keel::View view = array->view();
  const auto slice = is_field(name) ? local_part({view.shape, view.shape + view.rank}) : std::nullopt;
  if (slice) view = view.slice(slice->axis, slice->range);
  solver_.lend(name, view.tensor());
  large_.push_back(array);
}

bool LentArrays::is_field(const std::string& name) const {
  const auto items = solver_.items();
  return std::any_of(items.begin(), items.end(), [&](const keel_item* item) {
    return name == item->name && std::string_view(item->form).find("field") != std::string_view::npos;
  });
}

void LentArrays::read() {
  const auto read_as = [&]<class T>(const Declared& array, T) {
    const std::shared_ptr<T[]> values =
        std::make_unique_for_overwrite<T[]>(keel::api::element_count(array.shape));
    array.dataset.read(values.get(), array.slice);
    solver_.lend(array.name, keel::api::tensor_of(values.get(), array.shape));
    large_.emplace_back(values, values.get());
  };
  for (const Declared& array : declared_) array.whole ? read_as(array, int32_t{}) : read_as(array, float{});
}

}  // namespace tools
