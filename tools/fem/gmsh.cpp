#include "fem/gmsh.hpp"

#include "fem/scanner.hpp"
#include "fem/threads.hpp"

#include <climits>
#include <future>
#include <numeric>
#include <optional>
#include <unordered_map>
#include <utility>

namespace tools {
namespace {

using Cells = GmshMesh::Cells;

constexpr uint64_t kLinesForThread = 1 << 14;

/// What has been read of a file, or of a piece of it.
struct Lists {
  std::vector<uint64_t> node_tags;
  GmshMesh mesh;

  /// Calls `use(one of these lists, the same of other)`.
  template <class Use>
  void pair_with(const Lists& other, Use use) {
    use(node_tags, other.node_tags);
    use(mesh.coordinates, other.mesh.coordinates);
    for (size_t i = 0; i < mesh.cells.size(); ++i) {
      use(mesh.cells[i].nodes, other.mesh.cells[i].nodes);
      use(mesh.cells[i].tags, other.mesh.cells[i].tags);
      use(mesh.cells[i].regions, other.mesh.cells[i].regions);
    }
  }

  /// Makes room for `times` as much as `sample` holds.
  void expect(const Lists& sample, size_t times) {
    pair_with(sample, [=](auto& list, const auto& some) {
      if (const size_t size = list.size() + times * some.size(); size > list.capacity())
        list.reserve(std::max(size, 2 * list.capacity()));
    });
  }
};

/// Finds each set of groups its place in a `Cells`.
class Regions {
 public:
  int place(Cells& cells, const std::set<int>& groups) {
    const auto [found, added] = places_.try_emplace(groups, static_cast<int>(cells.group_sets.size()));
    if (added) cells.group_sets.push_back(groups);
    return found->second;
  }

  /// For cells that have the number of a group, or 0, in place of a region.
  void replace_groups(Cells& cells) {
    int group = -1;
    int region = 0;
    for (int& number : cells.regions) {
      if (std::exchange(group, number) != number)
        region = place(cells, group != 0 ? std::set{group} : std::set<int>{});
      number = region;
    }
  }

 private:
  std::map<std::set<int>, int> places_;
};

/// Keeps the first of the cells that have the same nodes, in all of their groups.
void merge_repeats(Cells& cells, int corners, int64_t node_count, Regions& regions) {
  // Counting sorts them by their highest nodes, which leaves only short runs to compare.
  std::vector<size_t> places(node_count + 1);
  for (auto cell = cells.nodes.begin(); cell != cells.nodes.end(); cell += corners)
    ++places[*std::max_element(cell, cell + corners) + 1];
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<std::pair<std::array<int, 4>, size_t>> sorted(cells.tags.size());
  for (size_t i = 0; i < sorted.size(); ++i) {
    std::array<int, 4> nodes{};
    std::copy_n(&cells.nodes[i * corners], corners, nodes.begin());
    std::ranges::sort(nodes, std::greater());
    sorted[places[nodes[0]]++] = {nodes, i};
  }
  for (int64_t node = 0; node < node_count; ++node)
    std::sort(sorted.data() + (node > 0 ? places[node - 1] : 0), sorted.data() + places[node]);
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
      regions_.at(dimension).replace_groups(cells);
      if (cells.group_sets.size() > 1)
        merge_repeats(cells, dimension + 1, mesh_.node_count(), regions_.at(dimension));
    }
    drop_unused_nodes(mesh_);
    return std::move(mesh_);
  }

 private:
  template <class T>
  T next(Scanner& in) const {
    return binary_ ? in.binary<T>() : in.number<T>();
  }
  template <class T>
  T next() {
    return next<T>(in_);
  }
  /// Version 2.2 has 32-bit tags.
  uint64_t next_tag(Scanner& in) const {
    return version_ == 2 && binary_ ? next<uint32_t>(in) : next<uint64_t>(in);
  }
  [[noreturn]] void fail(const Scanner& in, const std::string& problem) const {
    binary_ ? in.fail_file(problem) : in.fail(problem);
  }
  [[noreturn]] void fail(const std::string& problem) const { fail(in_, problem); }

  /// Calls `read(scanner, lists)` for each of `count` nodes or elements.
  template <class Read>
  void read_each(uint64_t count, const Read& read) {
    const size_t threads = binary_ || count < 2 * kLinesForThread ? 1 : threads_for(count / kLinesForThread);
    if (threads > 1 && read_lines(count, threads, read)) return;
    for (; count > 0; --count) read(in_, lists_);
  }

  /// The same on several threads, if each item is on a line of its own and none is wrong. Else does nothing.
  template <class Read>
  bool read_lines(uint64_t count, size_t threads, const Read& read) {
    const auto read_piece = [&read](Scanner in, uint64_t lines) -> std::optional<Lists> {
      Lists piece;
      try {
        read(in, piece);
        piece.expect(piece, lines - 1);
        while (--lines > 0) read(in, piece);
      } catch (const keel::Error&) {
        return std::nullopt;
      }
      return in.more() ? std::nullopt : std::optional(std::move(piece));
    };
    std::vector<std::future<std::optional<Lists>>> readers;
    Scanner ahead = in_;
    for (size_t thread = 0; thread < threads; ++thread) {
      const size_t begin = ahead.position();
      const uint64_t lines = (count + thread) / threads;
      for (uint64_t line = 0; line < lines; ++line, ahead.line()) {
        if (!ahead.more()) return false;
      }
      readers.push_back(std::async(std::launch::async, read_piece, in_.part(begin, ahead.position()), lines));
    }
    std::vector<Lists> pieces;
    for (auto& reader : readers) {
      std::optional<Lists> piece = reader.get();
      if (!piece) return false;
      pieces.push_back(std::move(*piece));
    }
    lists_.expect(pieces.back(), threads);
    for (Lists& piece : pieces) {
      lists_.pair_with(piece,
                       [](auto& all, const auto& more) { all.insert(all.end(), more.begin(), more.end()); });
      piece = {};
    }
    in_ = ahead;
    return true;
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
    if (version_ != 0 && version_ != version[0] - '0')
      fail("it states two versions; expected one mesh in a file");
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

  int group_number(Scanner& in) const {
    const int number = next<int>(in);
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
        for (auto count = next<uint64_t>(); count > 0; --count) groups.insert(group_number(in_));
        for (uint64_t bounds = dimension == 0 ? 0 : next<uint64_t>(); bounds > 0; --bounds) next<int>();
      }
    }
  }

  void read_point(Scanner& in, Lists& lists, int parameters) const {
    std::vector<double>& coordinates = lists.mesh.coordinates;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis > 0 && !binary_) in.require_on_line("a node has too few coordinates; expected x, y and z");
      // Only a binary number can be so.
      if (!std::isfinite(coordinates.emplace_back(next<double>(in))))
        fail(in, fmt::format("node {} has a coordinate that is not finite",
                             lists.node_tags[(coordinates.size() - 1) / 3]));
    }
    for (int i = 0; i < parameters; ++i) next<double>(in);
  }

  void read_nodes_2() {
    read_each(count_on_line(), [this](Scanner& in, Lists& lists) {
      lists.node_tags.push_back(next_tag(in));
      read_point(in, lists, 0);
    });
  }

  /// Calls `read_block(dimension, entity, kind, count)` for each block of a version 4.1 section.
  template <class ReadBlock>
  void read_blocks(ReadBlock read_block) {
    const uint64_t blocks = checked_count(next<uint64_t>());
    const auto stated = next<uint64_t>();
    next_tag(in_);
    next_tag(in_);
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
      read_each(count, [this](Scanner& in, Lists& lists) { lists.node_tags.push_back(next_tag(in)); });
      read_each(count,
                [&](Scanner& in, Lists& lists) { read_point(in, lists, parametric != 0 ? dimension : 0); });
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

  int dimension_of(const Scanner& in, int type) const {
    static const std::map<int, const char*> others{
        {3, "quadrilaterals"}, {5, "hexahedra"}, {6, "prisms"}, {7, "pyramids"}};
    if (type == 15) return 0;
    if (type == 1 || type == 2) return type;
    if (type == 4) return 3;
    fail(in, fmt::format("it holds {} (type {}); expected only linear triangles and tetrahedra, and their "
                         "lines and points",
                         others.contains(type)     ? others.at(type)
                         : type >= 8 && type <= 19 ? "second-order elements"
                                                   : "elements of an unknown or higher order",
                         type));
  }

  void read_cell(Scanner& in, Lists& lists, int dimension, uint64_t tag, int region) const {
    Cells& cells = lists.mesh.cells[dimension];
    cells.tags.push_back(tag);
    cells.regions.push_back(region);
    for (int corner = 0; corner <= dimension; ++corner) {
      if (corner > 0 && !binary_) in.require_on_line("an element has too few nodes");
      const uint64_t node = next_tag(in);
      const bool in_place = displaced_.empty()
                                ? !node_tags_.empty() && node - node_tags_[0] < node_tags_.size()
                                : is_in_place(node);
      const auto found = in_place ? displaced_.end() : displaced_.find(node);
      if (!in_place && found == displaced_.end())
        in.at_end_of_file()
            ? in.fail_truncated()
            : fail(in, fmt::format("element {} uses node {}, which `$Nodes` does not define", tag, node));
      cells.nodes.push_back(in_place ? static_cast<int>(node - node_tags_[0]) : found->second);
    }
  }

  /// An element of version 2.2, from its groups on. Its group stands in for its region.
  void read_grouped_cell(Scanner& in, Lists& lists, int dimension, uint64_t tag, uint32_t tag_count) const {
    const int group = tag_count > 0 ? group_number(in) : 0;
    for (uint32_t i = 1; i < tag_count; ++i) next<int>(in);
    read_cell(in, lists, dimension, tag, group);
  }

  void read_elements_2() {
    uint64_t left = count_on_line();
    if (!binary_) {
      return read_each(left, [this](Scanner& in, Lists& lists) {
        const uint64_t tag = next_tag(in);
        const int dimension = dimension_of(in, next<int>(in));
        read_grouped_cell(in, lists, dimension, tag, next<uint32_t>(in));
        if (in.more_on_line()) fail(in, fmt::format("element {} has too many numbers", tag));
      });
    }
    while (left > 0) {
      const int dimension = dimension_of(in_, next<int>());
      const auto count = next<uint32_t>();
      const auto tag_count = next<uint32_t>();
      if (count > left) fail("`$Elements` goes on past the count that it states");
      for (uint32_t i = 0; i < count; ++i)
        read_grouped_cell(in_, lists_, dimension, next_tag(in_), tag_count);
      left -= count;
    }
  }

  void read_elements_4() {
    read_blocks([&](int entity_dimension, int entity, int type, uint64_t count) {
      if (count == 0) return;
      const int dimension = dimension_of(in_, type);
      const int region =
          regions_[dimension].place(mesh_.cells[dimension], entities_[{entity_dimension, entity}]);
      read_each(count,
                [&](Scanner& in, Lists& lists) { read_cell(in, lists, dimension, next_tag(in), region); });
    });
  }

  Scanner in_;
  int version_ = 0;
  bool binary_ = false;
  bool has_elements_ = false;
  Lists lists_;
  GmshMesh& mesh_ = lists_.mesh;
  std::array<Regions, 4> regions_;
  std::map<std::pair<int, int>, std::set<int>> entities_;
  const std::vector<uint64_t>& node_tags_ = lists_.node_tags;
  size_t indexed_ = 0;
  std::unordered_map<uint64_t, int> displaced_;
};

}  // namespace

GmshMesh parse_gmsh(const std::string& path, std::string_view text) { return Reader(path, text).read(); }

}  // namespace tools
