#include "poisson/mesh.hpp"

#include "algebra/rows.hpp"
#include "inputs.hpp"

#include <keel/algorithms.hpp>

namespace fem {
namespace {

Cells read_cells(const Mesh& mesh, const char* name, int corners) {
  const Part& part = mesh.part;
  Cells cells{0, corners, {}, {}, {}};
  if (!part.input(name)) return cells;
  cells.nodes = Buffer<int>(part, given(part, name).view);
  cells.count = cells.nodes.size() / corners;
  const Timed timed = timed_each(part, "list the cells at each node", cells.nodes.size(), 8);
  Buffer<uint32_t> groups(part, cells.nodes.size());
  cells.around = Buffer<uint32_t>(part, cells.nodes.size());
  int* const node = cells.nodes.data();
  uint32_t* const group = groups.data();
  uint32_t* const cell = cells.around.data();
  const int base = mesh.base;
  for_each(part, cells.nodes.size(), [=] KEEL_KERNEL(Index i) {
    group[i] = node[i] -= base;
    cell[i] = static_cast<uint32_t>(i) / corners;
  });
  cells.starts = group_items(part, groups, cells.around, mesh.node_count);
  return cells;
}

template <int Corners>
void check_elements(const Mesh& mesh, CellsView<Corners> elements) {
  const Index flat = find_first(mesh.part, mesh.elements.count, [=] KEEL_KERNEL(Index i) {
    const auto cell = elements.nodes[i];
    return elements.shape(cell).degenerate();
  });
  if (flat < mesh.elements.count)
    keel::refuse("element " + std::to_string(flat + mesh.base) + " is degenerate: it has zero " +
                 (Corners == 3 ? "area" : "volume") + ", to within rounding");
  const Index crowded = find_first(mesh.part, mesh.node_count, [=] KEEL_KERNEL(Index i) {
    return elements.starts[i + 1] - elements.starts[i] > Mesh::kMostAround;
  });
  if (crowded < mesh.node_count) {
    keel::refuse("element " +
                 std::to_string(mesh.elements.around.at(mesh.elements.starts.at(crowded)) + mesh.base) +
                 " has a node where more than " + std::to_string(Mesh::kMostAround) +
                 " elements meet, which is the limit");
  }
}

template <int Corners>
void check_facets(const Mesh& mesh, CellsView<Corners> elements) {
  const CellsView<Corners - 1> facets = mesh.view<Corners - 1>(mesh.facets);
  const Index stray = find_first(mesh.part, mesh.facets.count, [=] KEEL_KERNEL(Index i) {
    const auto facet = facets.nodes[i];
    bool found = false;
    elements.for_cells_at(facet.of[0], [&](Index, const auto& cell) {
      int apart = 0;
      for (const int node : cell.of) {
        bool shared = false;
        for (const int own : facet.of) shared |= own == node;
        apart += shared ? 0 : 1;
      }
      found |= apart == 1;
    });
    return !found;
  });
  if (stray < mesh.facets.count)
    keel::refuse("flux facet " + std::to_string(stray + mesh.base) + " is not a side of any of the elements");
}

void number_unknowns(Mesh& mesh) {
  const Part& part = mesh.part;
  const Index nodes = mesh.node_count;
  mesh.roles = filled(part, nodes, Mesh::kUnused);
  int* const role = mesh.roles.data();
  const Index* const start = mesh.elements.starts.data();
  if (part.input("dirichlet_nodes")) {
    const Buffer<int> listed(part, given(part, "dirichlet_nodes").view);
    const int* const fixed = listed.data();
    const int base = mesh.base;
    const Index stray = find_first(part, listed.size(), [=] KEEL_KERNEL(Index i) {
      return start[fixed[i] - base] == start[fixed[i] - base + 1];
    });
    if (stray < listed.size())
      keel::refuse("input `dirichlet_nodes` holds node " + std::to_string(listed.at(stray)) +
                   ", which no element uses");
    for_each(part, listed.size(), [=] KEEL_KERNEL(Index i) {
      keel::atomic_min(role + (fixed[i] - base), Mesh::listing_of(static_cast<int>(i)));
    });
  }
  const Buffer<int> numbers(part, nodes + 1);
  int* const number = numbers.data();
  for_each(part, nodes + 1, [=] KEEL_KERNEL(Index i) {
    number[i] = i < nodes && role[i] == Mesh::kUnused && start[i + 1] > start[i] ? 1 : 0;
  });
  keel::exclusive_scan(part, number, nodes + 1);
  mesh.free_nodes = Buffer<int>(part, numbers.at(nodes));
  int* const free_node = mesh.free_nodes.data();
  for_each(part, nodes, [=] KEEL_KERNEL(Index i) {
    if (number[i + 1] == number[i]) return;
    role[i] = number[i];
    free_node[number[i]] = static_cast<int>(i);
  });
}

/// In a forest whose parents are lower than their children. Shortens the path on the way.
FEM_DEVICE int root_of(int* parent, int node) {
  for (int above = keel::atomic_load(parent + node); above != node;) {
    const int next = keel::atomic_load(parent + above);
    if (next != above) keel::atomic_store(parent + node, next);
    node = above;
    above = next;
  }
  return node;
}

template <int Corners>
Buffer<int> find_bodies(const Mesh& mesh, CellsView<Corners> elements) {
  const Buffer<int> parents(mesh.part, mesh.node_count);
  int* const parent = parents.data();
  // Most of the joining needs no contest: a node starts under the lowest node of its first element.
  for_each(mesh.part, mesh.node_count, [=] KEEL_KERNEL(Index node) {
    auto lowest = static_cast<int>(node);
    for (int i = 0; i < Corners && elements.starts[node] < elements.starts[node + 1]; ++i)
      lowest = smaller(lowest, elements.nodes[elements.around[elements.starts[node]]].of[i]);
    parent[node] = lowest;
  });
  Buffer<int> bodies(mesh.part, mesh.node_count);
  int* const body = bodies.data();
  const auto flatten = [=] KEEL_KERNEL(Index node) { body[node] = root_of(parent, static_cast<int>(node)); };
  for_each(mesh.part, mesh.node_count, flatten);
  for_each(mesh.part, mesh.elements.count, [=] KEEL_KERNEL(Index element) {
    const auto cell = elements.nodes[element];
    for (int i = 1; i < Corners; ++i) {
      for (int a = body[cell.of[0]], b = body[cell.of[i]]; a != b;) {
        a = root_of(parent, a);
        b = root_of(parent, b);
        if (a != b &&
            keel::atomic_replace(parent + larger(a, b), larger(a, b), smaller(a, b)) == larger(a, b))
          break;
      }
    }
  });
  for_each(mesh.part, mesh.node_count, flatten);
  return bodies;
}

}  // namespace

Mesh::Mesh(const Part& device_part, int index_base) : part(device_part), base(index_base) {
  const keel::View nodes = given(part, "nodes").view;
  const keel::View cells = given(part, "elements").view;
  axes = static_cast<int>(nodes.shape[1]);
  node_count = nodes.shape[0];
  coordinates = Buffer<double>(part, nodes);
  elements = read_cells(*this, "elements", static_cast<int>(cells.shape[cells.rank - 1]));
  facets = read_cells(*this, "flux_facets", elements.corners - 1);
  const Timed timed(part, {"check the mesh", static_cast<double>(4 * elements.nodes.size() +
                                                                 8 * coordinates.size() + 12 * node_count)});
  with_elements([&](auto view) {
    check_elements(*this, view);
    check_facets(*this, view);
  });
  number_unknowns(*this);
  bodies = with_elements([&](auto view) { return find_bodies(*this, view); });
}

bool is_floating(const Mesh& mesh, Coefficient reaction) {
  const Part& part = mesh.part;
  if (reaction.values == nullptr && reaction.uniform > 0) return false;
  const Timed timed = timed_each(part, "find floating bodies", mesh.elements.nodes.size(), sizeof(int));
  const Buffer<int> holds = filled(part, mesh.node_count, 0);
  int* const held = holds.data();
  const int* const body = mesh.bodies.data();
  const int* const role = mesh.roles.data();
  const int* const node = mesh.elements.nodes.data();
  const int corners = mesh.elements.corners;
  const Index count = mesh.elements.count;
  for_each(part, mesh.node_count, [=] KEEL_KERNEL(Index i) {
    if (role[i] < Mesh::kUnused) keel::atomic_store(held + body[i], 1);
  });
  for_each(part, reaction.values != nullptr ? count : 0, [=] KEEL_KERNEL(Index i) {
    if (reaction(i) > 0) keel::atomic_store(held + body[node[i * corners]], 1);
  });
  const Index loose =
      find_first(part, count, [=] KEEL_KERNEL(Index i) { return held[body[node[i * corners]]] == 0; });
  if (loose == count) return false;
  if (find_first(part, count,
                 [=] KEEL_KERNEL(Index i) { return body[node[i * corners]] != body[node[0]]; }) == count)
    return true;
  keel::refuse("the body that holds element " + std::to_string(loose + mesh.base) +
               " is floating: it is not connected to any Dirichlet node, and has no reaction. In a mesh of "
               "several bodies, each needs one or the other");
}

}  // namespace fem
