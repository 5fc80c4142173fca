#include "transducer.hpp"

#include <fmt/format.h>

#include <numbers>

namespace ultrasound {
namespace {

constexpr Index kMostElements = Index{1} << 20;
constexpr std::array kShapeNames{"point", "rectangle", "disc", "arc", "bowl"};

Vector cross(Vector a, Vector b) {
  return {{a.at[1] * b.at[2] - a.at[2] * b.at[1], a.at[2] * b.at[0] - a.at[0] * b.at[2],
           a.at[0] * b.at[1] - a.at[1] * b.at[0]}};
}

/// A place on a curve through the origin: how far `across` its chord, how far `ahead` of it, and its length.
struct CurveNode {
  double across;
  double ahead;
  double length;
};

/// Two-point Gauss rules on pieces no longer than `cell`, from the middle of a chord to one end.
std::vector<CurveNode> half_curve(double chord, double radius, double cell) {
  const double length = radius > 0 ? radius * std::asin(chord / 2 / radius) : chord / 2;
  const auto pieces = static_cast<int>(std::ceil(length / cell));
  std::vector<CurveNode> nodes;
  for (int piece = 0; piece < pieces; ++piece) {
    for (const double side : {-1, 1}) {
      const double s = (piece + 0.5 + side * std::numbers::inv_sqrt3 / 2) * length / pieces;
      nodes.push_back({radius > 0 ? radius * std::sin(s / radius) : s,
                       radius > 0 ? radius * (1 - std::cos(s / radius)) : 0, length / pieces / 2});
    }
  }
  return nodes;
}

std::vector<CurveNode> whole_curve(double chord, double radius, double cell) {
  std::vector<CurveNode> nodes = half_curve(chord, radius, cell);
  for (size_t i = 0, half = nodes.size(); i < half; ++i)
    nodes.push_back({-nodes[i].across, nodes[i].ahead, nodes[i].length});
  return nodes;
}

void orient(Element& element, const Grid& grid, bool tangent_given, size_t number) {
  if (norm(element.normal) == 0)
    keel::refuse(fmt::format("input `element_normal` is zero for element {}", number));
  const Vector n = element.normal = element.normal * (1 / norm(element.normal));
  // By default the width runs along y, turned with the element about z.
  if (!tangent_given)
    element.tangent = std::hypot(n.at[0], n.at[1]) > 1e-9 || grid.dimensions == 2 ? cross({{0, 0, 1}}, n)
                                                                                  : Vector{{1, 0, 0}};
  const Vector t = element.tangent - n * dot(n, element.tangent);
  if (norm(t) <= 1e-6 * norm(element.tangent))
    keel::refuse(fmt::format("input `element_tangent` is zero, or along the normal, for element {}", number));
  element.tangent = t * (1 / norm(t));
}

/// The side that the radius bends, or 0 for a flat element.
double curved_chord(const Element& element, const Grid& grid) {
  if (element.shape == Element::kArc || element.shape == Element::kBowl) return element.width;
  return element.shape == Element::kRectangle && grid.dimensions == 3 && element.radius > 0 ? element.height
                                                                                            : 0;
}

void check_size(const Element& element, const Grid& grid, size_t number) {
  const auto fail = [&](const std::string& problem) {
    keel::refuse(fmt::format("element {} ({}) {}", number, kShapeNames[element.shape], problem));
  };
  if (element.shape == Element::kPoint) return;
  const bool round = element.shape == Element::kDisc || element.shape == Element::kBowl;

  if (element.width == 0) fail("needs `element_width`");
  if (!round && grid.dimensions == 3 && element.height == 0) fail("needs `element_height`");
  const double chord = curved_chord(element, grid);
  if (chord > 2 * element.radius)
    fail(fmt::format("has `element_radius` {:.6g} m; expected at least {:.6g}, half its chord",
                     element.radius, chord / 2));
  double diagonal = 0;
  for (const Axis& axis : grid.axes)
    diagonal += axis.letter.empty() ? 0 : std::pow((axis.radial ? 2 : 1) * axis.length * axis.spacing, 2);
  if (std::max(element.width, round || grid.dimensions == 2 ? 0 : element.height) > std::sqrt(diagonal)) {
    fail(fmt::format("is {:.6g} m by {:.6g} m, which reaches outside the grid; lengths are in metres",
                     element.width, element.height));
  }
}

/// An option that the kind of array has no use for means that another probe was intended.
void check_array_options(const keel::Part& part) {
  const std::string kind = part.choice("array");
  for (const auto& [option, neutral, used] : {std::tuple{"array_elements", 1, kind != "none"},
                                              {"array_radius", 0, kind == "curved"},
                                              {"array_rows", 1, kind == "matrix"}}) {
    if (!used && part.is_set(option) && part.real(option) != neutral)
      keel::refuse(
          fmt::format("option `{}` must be {}, or unset, when `array` is {}", option, neutral, kind));
  }
}

/// Copies of `centre`, along its tangent and then in rows.
std::vector<Element> lay_out_array(const keel::Part& part, const Element& centre, Index columns, Index rows) {
  const double pitch = part.real("array_pitch");
  const double row_pitch = part.is_set("array_row_pitch") ? part.real("array_row_pitch") : pitch;
  const double radius = part.choice("array") == "curved" ? part.real("array_radius") : 0;
  if (part.choice("array") == "curved" && radius == 0)
    keel::refuse(
        "option `array_radius` is 0; expected a positive radius for a convex array, or a negative one");
  std::vector<Element> elements;
  for (Index row = 0; row < rows; ++row) {
    for (Index column = 0; column < columns; ++column) {
      Element& element = elements.emplace_back(centre);
      const double along = (static_cast<double>(column) - static_cast<double>(columns - 1) / 2) * pitch;
      const double angle = radius != 0 ? along / radius : 0;
      element.normal = centre.normal * std::cos(angle) + centre.tangent * std::sin(angle);
      element.tangent = centre.tangent * std::cos(angle) - centre.normal * std::sin(angle);
      element.position = centre.position +
                         (radius != 0 ? (element.normal - centre.normal) * radius : centre.tangent * along) +
                         cross(centre.normal, centre.tangent) *
                             ((static_cast<double>(row) - static_cast<double>(rows - 1) / 2) * row_pitch);
      element.width = pitch;
      element.height = part.choice("array") == "matrix" ? row_pitch : 0;
    }
  }
  return elements;
}

}  // namespace

std::vector<Vector> read_vectors(const keel::Part& part, const Grid& grid, const std::string& name,
                                 std::optional<Index> count, Vector otherwise) {
  const auto input = part.input(name);
  if (!input) return std::vector(count.value_or(0), otherwise);
  const keel::View view = input->view.squeezed();
  const Index given = view.rank == 2 ? view.shape[0] : 1;
  if (view.rank < 1 || view.rank > 2 || view.shape[view.rank - 1] != grid.dimensions ||
      (given != 1 && given != count.value_or(given)) || given > kMostElements) {
    keel::refuse(fmt::format("input `{}` has shape {}; expected ({}) or ({}, {})", name,
                             input->view.shape_text(), grid.dimensions,
                             count ? std::to_string(*count) : "up to 2^20 points", grid.dimensions));
  }
  const std::vector<double> values = part.download<double>(view);
  std::vector<Vector> vectors(count.value_or(given));
  for (Index i = 0; i < std::ssize(vectors); ++i)
    std::copy_n(values.begin() + i % given * grid.dimensions, grid.dimensions, vectors[i].at.begin());
  return vectors;
}

std::vector<double> read_numbers(const keel::Part& part, const std::string& name, Index count,
                                 double otherwise) {
  const auto input = part.input(name);
  if (input &&
      (input->view.squeezed().rank > 1 || (input->view.size() != 1 && input->view.size() != count))) {
    keel::refuse(
        fmt::format("input `{}` has shape {}; expected one value, or one for each of the {} elements", name,
                    input->view.shape_text(), count));
  }
  std::vector<double> values =
      input && input->view.data != nullptr ? part.download<double>(input->view) : std::vector{otherwise};
  const double first = values.empty() ? 0 : values[0];
  values.resize(count, first);
  return values;
}

void Element::each_node(const Grid& grid, const std::function<void(Vector, double)>& visit) const {
  const double cell = grid.smallest_spacing();
  const bool flat = grid.dimensions == 2;
  const Vector upwards = cross(normal, tangent);
  if (shape == kPoint) {
    const auto side = [&](double given) { return given > 0 ? given : cell; };
    return visit(position, side(width) * (flat ? 1 : side(height)));
  }
  const double bend = shape == kArc || shape == kBowl ? radius : 0;
  if (flat || shape == kRectangle || shape == kArc) {
    const std::vector<CurveNode> heights =
        flat ? std::vector{CurveNode{0, 0, 1}} : whole_curve(height, shape == kRectangle ? radius : 0, cell);
    for (const CurveNode& u : whole_curve(width, bend, cell)) {
      for (const CurveNode& v : heights)
        visit(position + tangent * u.across + upwards * v.across + normal * (u.ahead + v.ahead),
              u.length * v.length);
    }
    return;
  }
  for (const CurveNode& ring : half_curve(width, bend, cell)) {
    const double circumference = 2 * std::numbers::pi * ring.across;
    const int count = 4 * static_cast<int>(std::ceil(circumference / cell / 2) + 1);
    for (int i = 0; i < count; ++i) {
      const double angle = 2 * std::numbers::pi * (i + 0.5) / count;
      visit(position + (tangent * std::cos(angle) + upwards * std::sin(angle)) * ring.across +
                normal * ring.ahead,
            ring.length * circumference / count);
    }
  }
}

std::vector<Element> read_elements(const keel::Part& part, const Grid& grid) {
  check_array_options(part);
  const bool array = part.choice("array") != "none";
  if (!part.input("element_position")) {
    if (array) keel::refuse("an array needs input `element_position`, the place of its centre");
    return {};
  }
  const std::vector<Vector> positions =
      read_vectors(part, grid, "element_position", array ? std::optional<Index>(1) : std::nullopt);
  const std::vector<Vector> normals =
      read_vectors(part, grid, "element_normal", positions.size(), {{1, 0, 0}});
  const std::vector<Vector> tangents = read_vectors(part, grid, "element_tangent", positions.size());
  std::vector<Element> elements;
  for (size_t i = 0; i < positions.size(); ++i) {
    orient(elements.emplace_back(Element{Element::kPoint, positions[i], normals[i], tangents[i]}), grid,
           part.input("element_tangent").has_value(), i + 1);
  }
  if (array) {
    const Index columns = part.integer("array_elements");
    const Index rows = part.choice("array") == "matrix" ? part.integer("array_rows") : 1;
    if (rows > 1 && grid.dimensions == 2) keel::refuse("a matrix array needs a 3D grid, and `Nz` is 1");
    if (rows * columns > kMostElements)
      keel::refuse("`array_elements` times `array_rows` must be at most 2^20");
    elements = lay_out_array(part, elements[0], columns, rows);
  }

  const Index count = std::ssize(elements);
  const std::string usual = part.is_set("element_shape")           ? part.choice("element_shape")
                            : array || part.input("element_width") ? "rectangle"
                                                                   : "point";
  const std::vector<double> shapes = read_numbers(
      part, "element_shapes", count,
      static_cast<double>(std::find(kShapeNames.begin(), kShapeNames.end(), usual) - kShapeNames.begin()));
  const std::vector<double> widths =
      read_numbers(part, "element_width", count, count > 0 ? elements[0].width : 0);
  const std::vector<double> heights =
      read_numbers(part, "element_height", count, count > 0 ? elements[0].height : 0);
  const std::vector<double> radii = read_numbers(part, "element_radius", count, 0);
  for (Index i = 0; i < count; ++i) {
    Element& element = elements[i];
    element = {static_cast<Element::Shape>(shapes[i]),
               element.position,
               element.normal,
               element.tangent,
               widths[i],
               heights[i],
               radii[i]};
    check_size(element, grid, i + 1);
    if (array && part.integer("array_elements") > 1 && element.width > part.real("array_pitch") * (1 + 1e-6))
      keel::refuse("`element_width` is more than `array_pitch`, so the elements would overlap");
  }
  if (std::ranges::any_of(radii, [](double radius) { return radius > 0; }) &&
      std::ranges::none_of(elements,
                           [&](const Element& element) { return curved_chord(element, grid) > 0; })) {
    keel::refuse(
        "`element_radius` is a radius of curvature, but every element is flat; choose the shape arc or bowl, "
        "or give a disc's diameter as `element_width`");
  }
  return elements;
}

}  // namespace ultrasound
