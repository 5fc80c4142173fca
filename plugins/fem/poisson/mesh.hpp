// A mesh on the device, checked, with the elements around each node and the numbering of its unknowns.
#pragma once

#include "poisson/simplex.hpp"

namespace fem {

/// Elements, or the facets that have a flux.
template <int Corners>
struct CellsView {
  struct alignas(Corners == 4 ? 16 : 4) Nodes {
    int of[Corners];
  };

  const double* coordinates;
  int axes;
  const Nodes* nodes;
  /// The cells around each node, in ascending order. Null if there are no cells.
  const Index* starts;
  const uint32_t* around;

  FEM_DEVICE Simplex<Corners> shape(const Nodes& cell) const {
    Simplex<Corners> simplex;
    for (int i = 0; i < Corners; ++i) {
      const double* const point = coordinates + Index{cell.of[i]} * axes;
      simplex.corners[i] = {point[0], point[1], axes == 3 ? point[2] : 0};
    }
    return simplex;
  }

  /// Calls `visit(cell, its nodes)`.
  template <class Visit>
  FEM_DEVICE void for_cells_at(int node, const Visit& visit) const {
    if (starts == nullptr) return;
    for (Index at = starts[node], end = starts[node + 1]; at < end; ++at) {
      const Nodes cell = nodes[around[at]];
      visit(Index{around[at]}, cell);
    }
  }
};

struct Cells {
  Index count = 0;
  int corners = 0;
  /// Counted from 0.
  Buffer<int> nodes;
  Buffer<Index> starts;
  Buffer<uint32_t> around;
};

struct Mesh {
  static constexpr int kUnused = -1;
  /// The most elements that may meet at a node.
  static constexpr Index kMostAround = 10000;

  /// Reads the inputs, whose shapes and ranges have been checked.
  Mesh(const Part& device_part, int index_base);

  template <int Corners>
  CellsView<Corners> view(const Cells& cells) const {
    return {coordinates.data(), axes,
            reinterpret_cast<const typename CellsView<Corners>::Nodes*>(cells.nodes.data()),
            cells.starts.data(), cells.around.data()};
  }

  /// Calls `body` with the elements' view, as triangles or as tetrahedra.
  template <class Body>
  auto with_elements(const Body& body) const {
    return elements.corners == 3 ? body(view<3>(elements)) : body(view<4>(elements));
  }

  /// Where a node with this role is in the list of Dirichlet values.
  static KEEL_INLINE int listing_of(int role) { return -2 - role; }

  Part part;
  int base;
  int axes;
  Index node_count;
  Buffer<double> coordinates;
  Cells elements;
  Cells facets;
  /// For each node: its unknown, or kUnused, or below that if it is fixed.
  Buffer<int> roles;
  /// The node of each unknown.
  Buffer<int> free_nodes;
  /// For each node, the lowest node of its body.
  Buffer<int> bodies;
};

/// A value for each element, or for each of some other list.
struct Coefficient {
  /// Null if it is `uniform`.
  const double* values;
  /// Null if the values are by element.
  const int* regions;
  int base;
  double uniform;

  FEM_DEVICE double operator()(Index cell) const {
    return values == nullptr ? uniform : values[regions != nullptr ? regions[cell] - base : cell];
  }
};

/// Whether the mesh is one body that neither a Dirichlet node nor a reaction holds. Refuses such a body among
/// others.
bool is_floating(const Mesh& mesh, Coefficient reaction);

}  // namespace fem
