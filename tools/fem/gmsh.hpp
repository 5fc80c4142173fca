// Gmsh's MSH files, versions 2.2 and 4.1, as text or binary.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

namespace tools {

struct GmshMesh {
  /// The points, lines, triangles or tetrahedra. An element that the file lists once for each group is here
  /// once.
  struct Cells {
    /// Counted from 0, in the order of `coordinates`.
    std::vector<int> nodes;
    std::vector<uint64_t> tags;
    /// Each cell's place in `group_sets`.
    std::vector<int> regions;
    std::vector<std::set<int>> group_sets;
    std::map<int, std::string> group_names;
  };

  /// Of the domain's nodes alone: x, y and z.
  std::vector<double> coordinates;
  /// By dimension. A node that is not the domain's is -1.
  std::array<Cells, 4> cells;
  /// 2 or 3.
  int dimension = 0;

  const Cells& domain() const { return cells.at(dimension); }
  int64_t node_count() const { return std::ssize(coordinates) / 3; }
};

/// `path` is for messages.
GmshMesh parse_gmsh(const std::string& path, std::string_view text);

}  // namespace tools
