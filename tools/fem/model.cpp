#include "fem/model.hpp"

#include "fem/gmsh.hpp"
#include "fem/scanner.hpp"
#include "io/system.hpp"

#include <numeric>
#include <random>

namespace tools {
namespace {

constexpr double kJitter = 0.2;
constexpr uint32_t kSeed = 20200213;

ModelProblem from_file(const std::string& path) {
  const auto [bytes, size] = map_file(path);
  GmshMesh mesh = parse_gmsh(path, {bytes.get(), size});
  ModelProblem problem{std::move(mesh.coordinates), std::move(mesh.cells.at(mesh.dimension).nodes),
                       mesh.dimension + 1, std::move(mesh.cells.at(mesh.dimension - 1).nodes)};
  std::erase(problem.boundary, -1);
  return problem;
}

ModelProblem lattice(int side, int axes) {
  ModelProblem problem;
  problem.corners = axes + 1;
  const std::array<int, 3> strides = axes == 3 ? std::array{side * side, side, 1} : std::array{side, 1, 0};
  const int count = strides[0] * side;
  problem.nodes.resize(size_t{3} * count);
  problem.elements.reserve(static_cast<size_t>(count) * (axes == 3 ? 24 : 6));
  std::minstd_rand random(kSeed);
  std::uniform_real_distribution<double> within(-kJitter, kJitter);
  for (int node = 0; node < count; ++node) {
    std::array<int, 3> place{1, 1, 1};
    for (int axis = 0; axis < axes; ++axis) place[axis] = node / strides[axis] % side;
    const bool at_far_side = std::ranges::max(place) == side - 1;
    const bool inner = std::ranges::min(place) > 0 && !at_far_side;
    std::array<double, 3> shift{};
    do {
      for (int axis = 0; axis < axes && inner; ++axis) shift[axis] = within(random);
    } while (shift[0] * shift[0] + shift[1] * shift[1] + shift[2] * shift[2] > kJitter * kJitter);
    for (int axis = 0; axis < axes; ++axis)
      problem.nodes[size_t{3} * node + axis] = (place[axis] + shift[axis]) / (side - 1);
    if (!inner) problem.boundary.push_back(node);
    if (at_far_side) continue;
    // Each order of the axes is a path across the cell, and its corners are an element's.
    std::array order{0, 1, 2};
    do {
      problem.elements.push_back(node);
      for (int axis = 0; axis < axes; ++axis)
        problem.elements.push_back(problem.elements.back() + strides[order[axis]]);
    } while (std::next_permutation(order.begin(), order.begin() + axes));
  }
  return problem;
}

void shuffle_nodes(ModelProblem& problem) {
  std::vector<int> numbers(problem.node_count());
  std::iota(numbers.begin(), numbers.end(), 0);
  std::ranges::shuffle(numbers, std::mt19937(kSeed));
  const std::vector<double> former = problem.nodes;
  for (size_t node = 0; node < numbers.size(); ++node)
    std::copy_n(&former[3 * node], 3, &problem.nodes[size_t{3} * numbers[node]]);
  for (int& node : problem.elements) node = numbers[node];
  for (int& node : problem.boundary) node = numbers[node];
}

void add_inclusions(ModelProblem& problem) {
  problem.conductivity.resize(problem.element_count());
  for (size_t element = 0; element < problem.conductivity.size(); ++element) {
    bool inside = true;
    for (size_t axis = 0; axis < 3; ++axis) {
      double centre = 0;
      for (size_t corner = 0; corner < 4; ++corner)
        centre += problem.nodes[size_t{3} * problem.elements[4 * element + corner] + axis] / 4;
      inside &= static_cast<int>(7 * centre) % 2 == 1;
    }
    problem.conductivity[element] = inside ? 1e4 : 1;
  }
}

}  // namespace

ModelProblem model_problem(const std::string& name) {
  if (name.ends_with(".msh")) return from_file(name);
  const size_t colon = std::min(name.find(':'), name.size());
  const std::string kind = name.substr(colon);
  int side = 0;
  if (!parse_number(name.substr(0, colon), side) || side < 3 || side > (kind == ":square" ? 12000 : 500) ||
      !std::set<std::string>{"", ":shuffled", ":contrast", ":stretched", ":square"}.contains(kind)) {
    keel::refuse("the case is `" + name +
                 "`; expected 3 to 500, alone or with :shuffled, :contrast or :stretched, or up to "
                 "12000:square, or a .msh file");
  }
  ModelProblem problem = lattice(side, kind == ":square" ? 2 : 3);
  if (kind == ":shuffled") shuffle_nodes(problem);
  if (kind == ":contrast") add_inclusions(problem);
  for (size_t z = 2; z < problem.nodes.size() && kind == ":stretched"; z += 3) problem.nodes[z] /= 10;
  return problem;
}

}  // namespace tools
