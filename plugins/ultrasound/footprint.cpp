#include "footprint.hpp"

#include "sinc.hpp"

#include <fmt/format.h>

#include <map>

namespace ultrasound {
namespace {

constexpr Index kMostNodes = Index{1} << 26;
/// Weights below this share of an element's largest are left out.
constexpr float kNegligible = 1e-6F;
constexpr int kTaps = 2 * Sinc::kRadius;

struct Node {
  std::array<double, 3> at;
  double weight;
};

/// Where an index beyond the ends of an axis lands: around a periodic axis, or mirrored in the axis of
/// symmetry.
Index brought_inside(const Axis& axis, Index i) {
  return axis.radial ? std::min<Index>(std::abs(i), axis.length - 1)
                     : (i % axis.length + axis.length) % axis.length;
}

void require_inside(const Grid& grid, Vector origin, const Node& node, const std::string& input,
                    size_t number) {
  for (int c = 0; c < grid.dimensions; ++c) {
    const Axis& axis = grid.along(c);
    const double at = node.at[c == grid.dimensions - 1 ? 2 : c];
    const double low = axis.radial ? 0 : axis.pml_size;
    const double high = std::min(axis.length - axis.pml_size, axis.offset + axis.given) - 1;
    if (at >= low - 0.5001 && at <= high + 0.5001) continue;
    const auto metres = [&](double index) { return origin.at[c] + (index - axis.offset) * axis.spacing; };
    const bool in_layer = at >= axis.offset - 0.5 && at <= axis.offset + axis.given - 0.5;
    keel::refuse(fmt::format("entry {} of `{}` reaches {} = {:.6g} m, {}; expected {:.6g} to {:.6g} m",
                             number, input, axis.letter, metres(at),
                             in_layer ? "in the absorbing layer (PML)" : "outside the grid", metres(low),
                             metres(high)));
  }
}

/// Spreads nodes over the grid points around them, keeping only the planes of the slab.
class Spreader {
 public:
  Spreader(const Grid& grid, const Sinc& sinc, const std::vector<Node>& nodes) : grid_(grid) {
    for (int axis = 0; axis < 2; ++axis) {
      const auto [low, high] = std::minmax_element(
          nodes.begin(), nodes.end(), [&](const Node& a, const Node& b) { return a.at[axis] < b.at[axis]; });
      box_[axis] = {static_cast<Index>(std::floor(low->at[axis])) - Sinc::kRadius,
                    static_cast<Index>(std::floor(high->at[axis])) + Sinc::kRadius + 1};
    }
    for (const Node& node : nodes) add(sinc, node);
  }

  /// `on_axis` multiplies the weights on the axis of symmetry.
  void append_to(Footprints& footprints, double scale, double on_axis) const {
    float largest = 0;
    for (const auto& [z, plane] : planes_) {
      for (const float weight : plane) largest = std::max(largest, std::abs(weight));
    }
    for (const auto& [z, plane] : planes_) {
      for (Index i = 0; i < std::ssize(plane); ++i) {
        if (std::abs(plane[i]) <= kNegligible * largest) continue;
        const Index x = brought_inside(grid_.axes[0], box_[0].begin + i % box_[0].size());
        const Index y = brought_inside(grid_.axes[1], box_[1].begin + i / box_[0].size());
        footprints.places.push_back(((z - grid_.slab.begin) * grid_.axes[1].length + y) * grid_.pitch() + x);
        footprints.weights.push_back(static_cast<float>(plane[i] * scale * (z == 0 ? on_axis : 1)));
      }
    }
  }

 private:
  void add(const Sinc& sinc, const Node& node) {
    float taps[3][kTaps];
    std::array<Index, 3> first{};
    for (int axis = 0; axis < 3; ++axis) first[axis] = sinc.weights(node.at[axis], taps[axis]);
    for (int k = 0; k < kTaps; ++k) {
      const Index z = brought_inside(grid_.axes[2], first[2] + k);
      if (!grid_.slab.contains(z) || taps[2][k] == 0) continue;
      std::vector<float>& plane = planes_.try_emplace(z, box_[0].size() * box_[1].size()).first->second;
      for (int j = 0; j < kTaps; ++j) {
        const float weight = static_cast<float>(node.weight) * taps[2][k] * taps[1][j];
        float* const row = &plane[(first[1] + j - box_[1].begin) * box_[0].size() + first[0] - box_[0].begin];
        for (int i = 0; i < kTaps && weight != 0; ++i) row[i] += weight * taps[0][i];
      }
    }
  }

  const Grid& grid_;
  std::array<Interval, 2> box_;
  std::map<Index, std::vector<float>> planes_;
};

}  // namespace

std::array<double, 3> grid_coordinates(const Grid& grid, Vector origin, Vector position) {
  std::array<double, 3> at{};
  for (int c = 0; c < grid.dimensions; ++c) {
    at[c == grid.dimensions - 1 ? 2 : c] =
        (position.at[c] - origin.at[c]) / grid.along(c).spacing + grid.along(c).offset;
  }
  return at;
}

Footprints::Footprints(const keel::Part& part, const Grid& grid, const std::vector<Element>& elements,
                       Purpose purpose, const std::string& input) {
  if (elements.empty()) return;
  static const std::vector<float> table = Sinc::make_table();
  const Vector origin = read_vectors(part, grid, "origin", 1)[0];
  const bool radial = grid.axes[2].radial;
  if (radial && origin.at[1] != 0) keel::refuse("input `origin` must have y = 0 in an axisymmetric problem");
  double cell = 1;
  for (int c = 0; c < grid.dimensions; ++c) cell *= grid.along(c).spacing;
  Index node_count = 0;
  for (const Element& element : elements) {
    std::vector<Node> nodes;
    double total = 0;
    element.each_node(grid, [&](Vector point, double area) {
      if (++node_count > kMostNodes)
        keel::refuse("the elements of `" + input + "` together cover more than 2^24 grid cells");
      // An element that spans the axis of symmetry is given whole, and the grid holds half of it.
      if (radial && point.at[1] < 0 && element.position.at[1] == 0) return;
      Node node{grid_coordinates(grid, origin, point), area / cell};
      require_inside(grid, origin, node, input, starts.size());
      if (radial && purpose == kReceive && element.shape != Element::kPoint)
        node.weight *= std::abs(node.at[2]);
      // A point on the axis is its own mirror image.
      if (radial && node.at[2] == 0) node.weight /= 2;
      total += nodes.emplace_back(node).weight;
    });
    Spreader(grid, {table.data()}, nodes)
        .append_to(*this, purpose == kReceive ? 1 / total : 1, radial && purpose == kTransmit ? 2 : 1);
    starts.push_back(std::ssize(places));
  }
}

}  // namespace ultrasound
