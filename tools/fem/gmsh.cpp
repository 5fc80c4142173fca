#include "fem/gmsh.hpp"

#include "fem/scanner.hpp"

#include <climits>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace tools {
namespace {

using Cells = GmshMesh::Cells;

/// Finds each set of groups its place in a `Cells`.
class Regions {
 public:
  int place(Cells& cells, const std::set<int>& groups) {
    const auto [found, added] = places_.try_emplace(groups, static_cast<int>(cells.group_sets.size()));
    if (added) cells.group_sets.push_back(groups);
    return found->second;
  }

 private:
  std::map<std::set<int>, int> places_;
};

/// Keeps the first of the cells that have the same nodes, in all of their groups.
void merge_repeats(Cells& cells, int corners, Regions& regions) {
  std::vector<std::pair<std::array<int, 4>, size_t>> sorted(cells.tags.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    std::copy_n(&cells.nodes[i * corners], corners, sorted[i].first.begin());
    std::ranges::sort(sorted[i].first, std::greater());
    sorted[i].second = i;
  }
  std::ranges::sort(sorted);
  for (size_t first = 0, next = 1; first < sorted.size(); first = next++) {
    if (next == sorted.size() || sorted[next].first != sorted[first].first) continue;
    int& region = cells.regions[sorted[first].second];
    std::set<int> groups = cells.group_sets[region];
    for (; next < sorted.size() && sorted[next].first == sorted[first].first; ++next) {
      const std::set<int>& more = cells.group_sets[std::exchange(cells.regions[sorted[next].second], -1)];
      groups.insert(more.begin(), more.end());
    }
    region = regions.place(cells, groups);
  }
  size_t kept = 0;
  for (size_t i = 0; i < sorted.size(); ++i) {
    if (cells.regions[i] < 0) continue;
    std::memmove(&cells.nodes[kept * corners], &cells.nodes[i * corners], corners * sizeof(int));
    cells.tags[kept] = cells.tags[i];
    cells.regions[kept++] = cells.regions[i];
  }
  cells.nodes.resize(kept * corners);
  cells.tags.resize(kept);
  cells.regions.resize(kept);
}

void drop_unused_nodes(GmshMesh& mesh) {
  std::vector<int> numbers(mesh.node_count(), -1);
  for (const int node : mesh.domain().nodes) numbers[node] = 0;
  size_t used = 0;
  for (size_t node = 0; node < numbers.size(); ++node) {
    if (numbers[node] < 0) continue;
    std::memmove(&mesh.coordinates[3 * used], &mesh.coordinates[3 * node], 3 * sizeof(double));
    numbers[node] = static_cast<int>(used++);
  }
  if (used == numbers.size()) return;
  mesh.coordinates.resize(3 * used);
  for (Cells& cells : mesh.cells) {
    for (int& node : cells.nodes) node = numbers[node];
  }
}

class Reader {
 public:
  Reader(const std::string& path, std::string_view text) : in_(path, text) {}

  GmshMesh read() {
    while (in_.more()) {
      // Gmsh too passes over anything between sections.
      if (in_.rest()[0] == '$') {
        read_section(std::string(in_.word().substr(1)));
      } else {
        in_.line();
      }
    }
    if (version_ == 0)
      in_.fail_file("it has no $MeshFormat section, so it is not a Gmsh mesh of version 2.2 or 4.1");
    if (!has_elements_) in_.fail_file("it is truncated, or holds no mesh: it ends with no $Elements section");
    mesh_.dimension = mesh_.cells[3].tags.empty() ? 2 : 3;
    if (mesh_.domain().tags.empty())
      in_.fail_file(
          "it has no triangles and no tetrahedra. Once there are physical groups, Gmsh saves only their "
          "elements, so the domain needs one too");
    for (int dimension = 0; dimension < 4 && version_ == 2; ++dimension) {
      Cells& cells = mesh_.cells.at(dimension);
      if (cells.group_sets.size() > 1) merge_repeats(cells, dimension + 1, regions_.at(dimension));
    }
    drop_unused_nodes(mesh_);
    return std::move(mesh_);
  }

 private:
  template <class T>
  T next() {
    return binary_ ? in_.binary<T>() : in_.number<T>();
  }
  /// Version 2.2 has 32-bit tags.
  uint64_t next_tag() { return version_ == 2 && binary_ ? next<uint32_t>() : next<uint64_t>(); }
  [[noreturn]] void fail(const std::string& problem) const {
    binary_ ? in_.fail_file(problem) : in_.fail(problem);
  }

  /// A count that the rest of the file could hold.
  uint64_t checked_count(uint64_t count) const {
    if (count > in_.rest().size()) in_.fail_truncated();
    return count;
  }

  uint64_t count_on_line() {
    const auto count = checked_count(in_.number<uint64_t>());
    in_.line();
    return count;
  }

  int checked_dimension(int dimension) const {
    if (dimension < 0 || dimension > 3) fail(fmt::format("a dimension is {}; expected 0 to 3", dimension));
    return dimension;
  }

  void read_section(const std::string& name) {
    const std::string shown = excerpt("$" + name);
    const std::string end = "$End" + name;
    in_.on_end("it ends inside " + shown);
    in_.line();
    if (name == "NOD") fail("its version is 1; expected 2.2 or 4.1, which `gmsh -format msh41` writes");
    if (version_ == 0 && (name == "Nodes" || name == "Elements" || name == "Entities"))
      fail(shown + " comes before `$MeshFormat`");
    if (name == "PartitionedEntities" || name == "ParametricNodes")
      fail("it has " + shown +
           "; save it with no partitions, and as version 4.1 if its nodes are parametric");
    if (name == "MeshFormat") {
      read_format();
    } else if (name == "PhysicalNames") {
      read_names();
    } else if (name == "Entities" && version_ == 4) {
      read_entities();
    } else if (name == "Nodes") {
      version_ == 2 ? read_nodes_2() : read_nodes_4();
    } else if (name == "Elements") {
      index_nodes();
      version_ == 2 ? read_elements_2() : read_elements_4();
    } else {
      in_.skip(std::min(in_.rest().find(end), in_.rest().size()));
    }
    const std::string_view word = in_.word();
    if (word == end) return;
    if (in_.at_end_of_file()) in_.fail_truncated();
    fail(fmt::format("{} goes on past the count that it states: found {} in place of {}", shown,
                     excerpt(word), excerpt(end)));
  }

  void read_format() {
    binary_ = false;
    const std::string_view version = in_.word();
    if (version != "4.1" && version != "2.2" && version != "2.1" && version != "2.0" && version != "2")
      fail(fmt::format("its version is {}; expected 2.2 or 4.1, which `gmsh -format msh41` writes",
                       excerpt(version)));
    version_ = version[0] - '0';
    binary_ = in_.number<int>() != 0;
    const int size = in_.number<int>();
    in_.line();
    if (binary_ && size != 8) fail(fmt::format("its data size is {}; expected 8", size));
    if (binary_ && next<int>() != 1)
      fail("it is big-endian, or has been copied as text; save it again as text");
  }

  void read_names() {
    for (uint64_t left = count_on_line(); left > 0; --left) {
      Cells& cells = mesh_.cells.at(checked_dimension(in_.number<int>()));
      const int number = in_.number<int>();
      const std::string_view line = in_.line();
      const size_t first = line.find('"') + 1;
      if (line.rfind('"') + 1 == first)
        in_.at_end_of_file()
            ? in_.fail_truncated()
            : in_.fail_file(fmt::format("the name of group {} is not in double quotes", number));
      cells.group_names[number] = line.substr(first, line.rfind('"') - first);
    }
  }

  int group_number() {
    const int number = next<int>();
    return number == INT_MIN ? 0 : std::abs(number);
  }

  void read_entities() {
    std::array<uint64_t, 4> counts{};
    for (uint64_t& count : counts) count = checked_count(next<uint64_t>());
    for (int dimension = 0; dimension < 4; ++dimension) {
      for (uint64_t left = counts.at(dimension); left > 0; --left) {
        std::set<int>& groups = entities_[{dimension, next<int>()}];
        // An empty entity's box may be beyond the range of a double.
        for (int i = 0; i < (dimension == 0 ? 3 : 6); ++i)
          binary_ ? void(in_.binary<double>()) : void(in_.word());
        for (auto count = next<uint64_t>(); count > 0; --count) groups.insert(group_number());
        for (uint64_t bounds = dimension == 0 ? 0 : next<uint64_t>(); bounds > 0; --bounds) next<int>();
      }
    }
  }

  void read_point(int parameters) {
    for (int axis = 0; axis < 3; ++axis) {
      mesh_.coordinates.push_back(next<double>());
      if (!std::isfinite(mesh_.coordinates.back()))
        fail(fmt::format("node {} has a coordinate that is not finite",
                         node_tags_[(mesh_.coordinates.size() - 1) / 3]));
    }
    for (int i = 0; i < parameters; ++i) next<double>();
  }

  void read_nodes_2() {
    for (uint64_t left = count_on_line(); left > 0; --left) {
      node_tags_.push_back(next_tag());
      read_point(0);
    }
  }

  /// Calls `read_block(dimension, entity, kind, count)` for each block of a version 4.1 section.
  template <class ReadBlock>
  void read_blocks(ReadBlock read_block) {
    const uint64_t blocks = checked_count(next<uint64_t>());
    const auto stated = next<uint64_t>();
    next_tag();
    next_tag();
    uint64_t total = 0;
    for (uint64_t block = 0; block < blocks; ++block) {
      const int dimension = checked_dimension(next<int>());
      const int entity = next<int>();
      const int kind = next<int>();
      const uint64_t count = checked_count(next<uint64_t>());
      read_block(dimension, entity, kind, count);
      total += count;
    }
    if (total != stated)
      fail(fmt::format("a section states a count of {}, and its blocks hold {}", stated, total));
  }

  void read_nodes_4() {
    read_blocks([&](int dimension, int /*entity*/, int parametric, uint64_t count) {
      for (uint64_t i = 0; i < count; ++i) node_tags_.push_back(next_tag());
      for (uint64_t i = 0; i < count; ++i) read_point(parametric != 0 ? dimension : 0);
    });
  }

  /// Only tags that do not follow on from the first need the table.
  void index_nodes() {
    has_elements_ = true;
    if (node_tags_.size() > INT_MAX) fail("it has more than 2^31 nodes");
    for (; indexed_ < node_tags_.size(); ++indexed_) {
      const uint64_t tag = node_tags_[indexed_];
      if (tag - node_tags_[0] == indexed_) continue;
      if (is_in_place(tag) || !displaced_.try_emplace(tag, static_cast<int>(indexed_)).second)
        in_.fail_file(fmt::format("node {} is defined twice", tag));
    }
  }

  bool is_in_place(uint64_t tag) const {
    return !node_tags_.empty() && tag - node_tags_[0] < node_tags_.size() &&
           node_tags_[tag - node_tags_[0]] == tag;
  }

  int dimension_of(int type) const {
    static const std::map<int, const char*> others{
        {3, "quadrilaterals"}, {5, "hexahedra"}, {6, "prisms"}, {7, "pyramids"}};
    if (type == 15) return 0;
    if (type == 1 || type == 2) return type;
    if (type == 4) return 3;
    fail(fmt::format(
        "it holds {} (type {}); expected only linear triangles and tetrahedra, and their lines and points",
        others.contains(type)     ? others.at(type)
        : type >= 8 && type <= 19 ? "second-order elements"
                                  : "elements of an unknown or higher order",
        type));
  }

  void read_cell(int dimension, uint64_t tag, int region) {
    Cells& cells = mesh_.cells[dimension];
    cells.tags.push_back(tag);
    cells.regions.push_back(region);
    for (int corner = 0; corner <= dimension; ++corner) {
      const uint64_t node = next_tag();
      const bool in_place = displaced_.empty()
                                ? !node_tags_.empty() && node - node_tags_[0] < node_tags_.size()
                                : is_in_place(node);
      const auto found = in_place ? displaced_.end() : displaced_.find(node);
      if (!in_place && found == displaced_.end())
        in_.at_end_of_file()
            ? in_.fail_truncated()
            : fail(fmt::format("element {} uses node {}, which `$Nodes` does not define", tag, node));
      cells.nodes.push_back(in_place ? static_cast<int>(node - node_tags_[0]) : found->second);
    }
  }

  void read_elements_2() {
    std::array<int, 3> last{-1, 0, 0};  // Dimension, group and region.
    const auto read_rest = [&](int dimension, uint64_t tag, uint32_t tag_count) {
      const int group = tag_count > 0 ? group_number() : 0;
      for (uint32_t i = 1; i < tag_count; ++i) next<int>();
      if (dimension != last[0] || group != last[1])
        last = {dimension, group,
                regions_[dimension].place(mesh_.cells[dimension],
                                          group != 0 ? std::set{group} : std::set<int>{})};
      read_cell(dimension, tag, last[2]);
    };
    for (uint64_t left = count_on_line(); left > 0;) {
      const uint64_t tag = binary_ ? 0 : next_tag();
      const int dimension = dimension_of(next<int>());
      const uint32_t count = binary_ ? next<uint32_t>() : 1;
      const auto tag_count = next<uint32_t>();
      if (count > left) fail("`$Elements` goes on past the count that it states");
      for (uint32_t i = 0; i < count; ++i) read_rest(dimension, binary_ ? next_tag() : tag, tag_count);
      if (!binary_ && in_.more_on_line()) fail(fmt::format("element {} has too many numbers", tag));
      left -= count;
    }
  }

  void read_elements_4() {
    read_blocks([&](int entity_dimension, int entity, int type, uint64_t count) {
      if (count == 0) return;
      const int dimension = dimension_of(type);
      const int region =
          regions_[dimension].place(mesh_.cells[dimension], entities_[{entity_dimension, entity}]);
      for (uint64_t i = 0; i < count; ++i) read_cell(dimension, next_tag(), region);
    });
  }

  Scanner in_;
  int version_ = 0;
  bool binary_ = false;
  bool has_elements_ = false;
  GmshMesh mesh_;
  std::array<Regions, 4> regions_;
  std::map<std::pair<int, int>, std::set<int>> entities_;
  std::vector<uint64_t> node_tags_;
  size_t indexed_ = 0;
  std::unordered_map<uint64_t, int> displaced_;
};

}  // namespace

GmshMesh parse_gmsh(const std::string& path, std::string_view text) { return Reader(path, text).read(); }

}  // namespace tools
