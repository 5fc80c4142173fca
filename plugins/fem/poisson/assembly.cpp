#include "poisson/assembly.hpp"

namespace fem {
namespace {

/// The integral of two corners' shape functions over an element of measure 1.
template <int Corners>
FEM_DEVICE double mass(bool same_corner) {
  return (same_corner ? 2.0 : 1.0) / (Corners * (Corners + 1));
}

/// A node's row of an element's matrix.
template <int Corners>
FEM_DEVICE void element_row(const CellsView<Corners>& elements, const Terms& terms, Index element,
                            const typename CellsView<Corners>::Nodes& cell, int node,
                            double (&row)[Corners]) {
  const Simplex<Corners> shape = elements.shape(cell);
  Point gradients[Corners];
  shape.gradients(gradients);
  Point own = gradients[0];
  for (int i = 1; i < Corners; ++i) own = cell.of[i] == node ? gradients[i] : own;
  const double measure = shape.measure();
  const double k = terms.conductivity(element) * measure;
  const double c = terms.reaction(element) * measure;
  for (int i = 0; i < Corners; ++i)
    row[i] = k * dot(own, gradients[i]) + c * mass<Corners>(cell.of[i] == node);
}

template <int Corners>
void count_entries(const Mesh& mesh, CellsView<Corners> elements, Index* lengths) {
  const int* const role = mesh.roles.data();
  const int* const free_node = mesh.free_nodes.data();
  for_each(mesh.part, mesh.free_nodes.size(), [=] KEEL_KERNEL(Index row) {
    const int node = free_node[row];
    Index length = 1;
    merge_terms<NoValue>(
        [&](const auto& add) {
          elements.for_cells_at(node, [&](Index, const auto& cell) {
            for (const int other : cell.of) {
              if (other != node) add(other, NoValue{});
            }
          });
        },
        [&](int other, NoValue) { length += role[other] >= 0 ? 1 : 0; });
    lengths[row] = length;
  });
}

template <int Corners>
void fill_entries(const Mesh& mesh, CellsView<Corners> elements, const Index* starts, const Terms& terms,
                  int* columns, double* values) {
  const int* const role = mesh.roles.data();
  const int* const free_node = mesh.free_nodes.data();
  for_each(mesh.part, mesh.free_nodes.size(), [=] KEEL_KERNEL(Index row) {
    const int node = free_node[row];
    Index at = starts[row] + 1;
    double diagonal = 0;
    merge_terms<double>(
        [&](const auto& add) {
          diagonal = 0;
          elements.for_cells_at(node, [&](Index element, const auto& cell) {
            double entries[Corners];
            element_row(elements, terms, element, cell, node, entries);
            KEEL_UNROLL
            for (int i = 0; i < Corners; ++i) {
              if (cell.of[i] == node) {
                diagonal += entries[i];
              } else {
                add(cell.of[i], entries[i]);
              }
            }
          });
        },
        [&](int other, double value) {
          if (role[other] < 0) return;
          columns[at] = role[other];
          values[at++] = value;
        });
    columns[starts[row]] = static_cast<int>(row);
    values[starts[row]] = diagonal;
  });
}

template <int Corners>
void fill_load(const Mesh& mesh, CellsView<Corners> elements, const Terms& terms, double* load) {
  const CellsView<Corners - 1> facets = mesh.view<Corners - 1>(mesh.facets);
  const int* const role = mesh.roles.data();
  const int* const free_node = mesh.free_nodes.data();
  const bool lifts = terms.dirichlet.values != nullptr || terms.dirichlet.uniform != terms.offset;
  for_each(mesh.part, mesh.free_nodes.size(), [=] KEEL_KERNEL(Index row) {
    const int node = free_node[row];
    double sum = 0;
    elements.for_cells_at(node, [&](Index element, const auto& cell) {
      double source = (terms.source(element) - terms.reaction(element) * terms.offset) / Corners;
      bool touches_fixed = false;
      for (const int other : cell.of) {
        if (terms.nodal_source != nullptr) source += terms.nodal_source[other] * mass<Corners>(other == node);
        touches_fixed |= lifts && role[other] < 0;
      }
      if (source != 0) sum += source * elements.shape(cell).measure();
      if (!touches_fixed) return;
      double entries[Corners];
      element_row(elements, terms, element, cell, node, entries);
      for (int i = 0; i < Corners; ++i) {
        if (role[cell.of[i]] < 0)
          sum -= entries[i] * (terms.dirichlet(Mesh::listing_of(role[cell.of[i]])) - terms.offset);
      }
    });
    facets.for_cells_at(node, [&](Index facet, const auto& cell) {
      sum += terms.flux(facet) * facets.shape(cell).measure() / (Corners - 1);
    });
    load[row] = sum;
  });
}

template <int Corners>
void fill_gradients(const Mesh& mesh, CellsView<Corners> elements, const double* nodal, Interval wanted,
                    double* result) {
  for_each(mesh.part, wanted.size(), [=] KEEL_KERNEL(Index i) {
    const auto cell = elements.nodes[wanted.begin + i];
    Point gradients[Corners];
    elements.shape(cell).gradients(gradients);
    Point sum{};
    for (int corner = 1; corner < Corners; ++corner)
      sum = sum + gradients[corner] * (nodal[cell.of[corner]] - nodal[cell.of[0]]);
    result[i * elements.axes] = sum.x;
    result[i * elements.axes + 1] = sum.y;
    if (elements.axes == 3) result[i * 3 + 2] = sum.z;
  });
}

/// Declares a pass over the elements around each node, which also moves `more_bytes`.
Timed timed_gathering(const Mesh& mesh, const char* name, Index more_bytes, double corner_operations) {
  const auto corners = static_cast<double>(mesh.elements.nodes.size());
  return {mesh.part,
          {name, 8 * corners + static_cast<double>(16 * mesh.node_count + more_bytes),
           corners * corner_operations, 64}};
}

}  // namespace

Pattern assemble_pattern(const Mesh& mesh) {
  const Timed timed = timed_gathering(mesh, "assemble the pattern", 8 * mesh.free_nodes.size(), 0);
  Pattern pattern{Buffer<Index>(mesh.part, mesh.free_nodes.size() + 1)};
  mesh.with_elements([&](auto elements) { count_entries(mesh, elements, pattern.starts.data()); });
  pattern.entries = starts_from_lengths(mesh.part, pattern.starts);
  return pattern;
}

Rows<double> assemble_matrix(const Mesh& mesh, const Pattern& pattern, const Terms& terms) {
  const Index entries = pattern.entries;
  // Each corner works out its element's gradients, and a row of products.
  const Timed timed = timed_gathering(mesh, "assemble the matrix",
                                      8 * (mesh.coordinates.size() + pattern.starts.size()) + 12 * entries,
                                      mesh.elements.corners == 3 ? 80 : 100);
  Rows<double> rows{{}, {}, Buffer<int>(mesh.part, entries), Buffer<double>(mesh.part, entries), entries};
  mesh.with_elements([&](auto elements) {
    fill_entries(mesh, elements, pattern.starts.data(), terms, rows.columns.data(), rows.values.data());
  });
  return rows;
}

Buffer<double> assemble_load(const Mesh& mesh, const Terms& terms) {
  const Timed timed =
      timed_gathering(mesh, "assemble the load", 8 * (mesh.coordinates.size() + mesh.free_nodes.size()), 28);
  Buffer<double> load(mesh.part, mesh.free_nodes.size());
  mesh.with_elements([&](auto elements) { fill_load(mesh, elements, terms, load.data()); });
  return load;
}

Buffer<double> at_unknowns(const Mesh& mesh, Coefficient nodal, double offset) {
  const Timed timed = timed_each(mesh.part, "gather unknowns", mesh.free_nodes.size(), 20, 1);
  Buffer<double> result(mesh.part, mesh.free_nodes.size());
  const int* const free_node = mesh.free_nodes.data();
  double* const unknown = result.data();
  for_each(mesh.part, result.size(), [=] KEEL_KERNEL(Index i) { unknown[i] = nodal(free_node[i]) - offset; });
  return result;
}

Buffer<double> at_nodes(const Mesh& mesh, const double* unknowns, const Terms& terms) {
  const Timed timed = timed_each(mesh.part, "scatter unknowns", mesh.node_count, 20, 1);
  Buffer<double> result(mesh.part, mesh.node_count);
  const int* const role = mesh.roles.data();
  double* const nodal = result.data();
  for_each(mesh.part, result.size(), [=] KEEL_KERNEL(Index i) {
    nodal[i] = role[i] >= 0               ? unknowns[role[i]] + terms.offset
               : role[i] == Mesh::kUnused ? 0
                                          : terms.dirichlet(Mesh::listing_of(role[i]));
  });
  return result;
}

Buffer<double> gradients_of(const Mesh& mesh, const double* nodal, Interval elements) {
  const double nodes_each =
      static_cast<double>(mesh.node_count) / static_cast<double>(larger<Index>(mesh.elements.count, 1));
  const Timed timed =
      timed_each(mesh.part, "gradients", elements.size(),
                 4 * mesh.elements.corners + 8 * mesh.axes + 8 * (mesh.axes + 1) * nodes_each, 70);
  Buffer<double> result(mesh.part, elements.size() * mesh.axes);
  mesh.with_elements([&](auto view) { fill_gradients(mesh, view, nodal, elements, result.data()); });
  return result;
}

}  // namespace fem
