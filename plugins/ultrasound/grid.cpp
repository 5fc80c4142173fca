#include "grid.hpp"

#include <keel/fft/plan.hpp>
#include <keel/plugin.hpp>

#include <fmt/format.h>

namespace ultrasound {
namespace {

constexpr Index kMostRows = Index{1} << 30;

Axis read_axis(const keel::Part& part, const std::string& letter, int dimensions) {
  Axis axis{letter};
  const std::string thickness = "pml_" + letter + "_size";
  const bool chosen = part.is_set(thickness);
  axis.given = axis.length = static_cast<int>(part.integer("N" + letter));
  axis.spacing = part.real(part.is_set("d" + letter) ? "d" + letter : "dx");
  axis.pml_alpha = part.real("pml_" + letter + "_alpha");
  axis.pml_size = chosen ? static_cast<int>(part.integer(thickness)) : dimensions == 3 ? 10 : 20;
  axis.radial = letter == "y" && dimensions == 2 && part.choice("geometry") == "axisymmetric";
  const int ends = axis.radial ? 1 : 2;
  if (part.choice("pml") == "outside") {
    axis.length += ends * axis.pml_size;
    if (!chosen) axis.length = static_cast<int>(keel::fft::fast_length(axis.length));
    axis.pml_size = (axis.length - axis.given) / ends;
    axis.offset = axis.radial ? 0 : axis.pml_size;
  } else if (ends * axis.pml_size > axis.length) {
    keel::refuse(fmt::format(
        "`{}` is {}, so the layers along {} overlap or overrun the grid; expected at most {} with N{} = {}",
        thickness, axis.pml_size, letter, axis.length / ends, letter, axis.length));
  }
  part.resolve("d" + letter, axis.spacing);
  part.resolve(thickness, Index{axis.pml_size});
  return axis;
}

std::array<Axis, 3> read_axes(const keel::Part& part, int dimensions) {
  const Axis x = read_axis(part, "x", dimensions);
  const Axis y = read_axis(part, "y", dimensions);
  if (dimensions == 2) return {x, Axis{}, y};
  if (part.choice("geometry") == "axisymmetric")
    keel::refuse("option `geometry` is axisymmetric, which needs `Nz` = 1");
  const Axis z = read_axis(part, "z", dimensions);
  if (Index{y.length} * z.length > kMostRows) {
    keel::refuse(fmt::format("the grid is too large: `Ny` times `Nz` is {}; expected at most {}",
                             Index{y.length} * z.length, kMostRows));
  }
  return {x, y, z};
}

}  // namespace

double Axis::wavenumber(int frequency_index) const {
  const double bin = frequency_index + (radial ? 0.5 : 0);
  const int n = transform_length();
  return 2 * std::numbers::pi * (2 * bin > n ? bin - n : bin) / (n * spacing);
}

Grid::Grid(const keel::Part& part)
    : dimensions(part.integer("Nz") > 1 ? 3 : 2),
      axes(read_axes(part, dimensions)),
      planes(part.divide(axes[2].length)),
      slab(planes[part.index()]),
      local_input_planes(medium_planes(keel::local_range(part, planes))) {
  if (axes[2].length < part.count()) {
    keel::refuse(
        fmt::format("the grid has {} planes along {}, too few for {} devices; each needs at least one",
                    axes[2].length, axes[2].letter, part.count()));
  }
}

double Grid::smallest_spacing() const {
  return std::min({axes[0].spacing, along(1).spacing, axes[2].spacing});
}

std::vector<unsigned char> Grid::rows_holding(const std::vector<Index>& places) const {
  std::vector<unsigned char> marks(slab_rows());
  for (const Index place : places) marks[place / pitch()] = 1;
  return marks;
}

keel::View Grid::field_shape() const {
  const float* none = nullptr;
  if (dimensions == 2) return keel::View::of(none, keel::kHost, {axes[2].given, axes[0].given});
  return keel::View::of(none, keel::kHost, {axes[2].given, axes[1].given, axes[0].given});
}

Interval Grid::given_planes() const {
  return Interval{0, axes[2].given}.overlap({slab.begin - axes[2].offset, slab.end - axes[2].offset});
}

keel::View Grid::given_part_of(const float* field, keel_device device) const {
  keel::View view = keel::View::of(field, device, {slab.size(), axes[1].length, pitch()});
  const Index first = given_planes().size() > 0 ? given_planes().begin + axes[2].offset - slab.begin : 0;
  view = view.slice(0, {first, first + given_planes().size()});
  for (const int axis : {0, 1})
    view = view.slice(2 - axis, {axes[axis].offset, axes[axis].offset + axes[axis].given});
  return view;
}

Interval Grid::medium_planes(Interval part) const {
  const auto nearest = [&](Index plane) {
    return std::clamp<Index>(plane - axes[2].offset, 0, axes[2].given - 1);
  };
  return {nearest(part.begin), nearest(part.end) + 1};
}

keel::View Grid::input_planes(const std::string& name, const keel::View& given, Interval wanted) const {
  if (const auto view = keel::planes_of(given, field_shape(), local_input_planes, wanted)) return *view;
  keel::refuse(fmt::format("input `{}` has shape {}; expected the grid's {}, listed as {}", name,
                           given.shape_text(), field_shape().shape_text(),
                           dimensions == 3 ? "(Nz, Ny, Nx)" : "(Ny, Nx)"));
}

}  // namespace ultrasound
