#include "fem/groups.hpp"

#include "fem/scanner.hpp"
#include "io/lower_case.hpp"

namespace tools {
namespace {

constexpr const char* kKinds[] = {"point", "curve", "surface", "volume"};
constexpr size_t kMostListed = 40;

struct Group {
  int dimension;
  int number;
  std::string name;
  bool has_elements;

  std::string qualified() const { return fmt::format("{}:{}", kKinds[dimension], number); }
  std::string title() const {
    return name.empty() ? qualified() : fmt::format("{} ({})", excerpt(name), qualified());
  }
};

std::vector<Group> groups_of(const GmshMesh& mesh) {
  std::vector<Group> groups;
  for (int dimension = 0; dimension < 4; ++dimension) {
    const GmshMesh::Cells& cells = mesh.cells.at(dimension);
    std::map<int, Group> found;
    for (const auto& [number, name] : cells.group_names) found[number] = {dimension, number, name, false};
    for (const std::set<int>& set : cells.group_sets) {
      for (const int number : set)
        found.try_emplace(number, Group{dimension, number, "", true}).first->second.has_elements = true;
    }
    for (const auto& [number, group] : found) groups.push_back(group);
  }
  return groups;
}

std::string titles(const std::vector<Group>& groups) {
  std::string text;
  for (size_t i = 0; i < groups.size() && i < kMostListed; ++i)
    text += (i > 0 ? ", " : "") + groups[i].title();
  return groups.empty() ? "none" : groups.size() > kMostListed ? text + " and more" : text;
}

/// A name as it stands comes first; then a number, alone or as "curve:3"; then a name in another case.
std::vector<Group> find_groups(const GmshMesh& mesh, const std::string& flag, const std::string& wanted,
                               int lowest, int highest) {
  const std::vector<Group> all = groups_of(mesh);
  std::vector<Group> found;
  for (int attempt = 0; attempt < 3 && found.empty(); ++attempt) {
    std::ranges::copy_if(all, std::back_inserter(found), [&](const Group& group) {
      return group.dimension >= lowest && group.dimension <= highest &&
             (attempt == 0   ? group.name == wanted
              : attempt == 1 ? std::to_string(group.number) == wanted || group.qualified() == wanted
                             : lower_case(group.name) == lower_case(wanted));
    });
    if (attempt > 0 && found.size() > 1)
      keel::refuse(fmt::format("--{}: `{}` could be any of {}; write it as {}", flag, wanted, titles(found),
                               found.back().qualified()));
  }
  if (found.empty()) {
    keel::refuse(
        fmt::format("--{}: no {} group is called `{}`. The domain is of {}, and the mesh's groups are: {}",
                    flag, fmt::join(kKinds + lowest, kKinds + highest + 1, " or "), wanted,
                    mesh.dimension == 3 ? "tetrahedra" : "triangles", titles(all)));
  }
  if (std::ranges::none_of(found, &Group::has_elements))
    keel::refuse(
        fmt::format("--{}: group {} has no elements. With Save All, Gmsh keeps groups only in version 4.1",
                    flag, titles(found)));
  return found;
}

std::string trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(' ');
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(' ') + 1 - first);
}

struct Assignment {
  /// Empty if the flag names none.
  std::string group;
  double value = 0;

  Assignment(const std::string& flag, const std::string& text, bool needs_group) {
    const size_t sign = text.rfind('=');
    if (sign != std::string::npos) group = trimmed(text.substr(0, sign));
    if ((group.empty() && (needs_group || sign != std::string::npos)) ||
        !parse_number(trimmed(text.substr(sign + 1)), value))
      keel::refuse(fmt::format("--{} is `{}`; expected GROUP=NUMBER{}", flag, text,
                               needs_group ? "" : ", or a number for the whole domain"));
    if (flag == "conductivity" ? value <= 0 : flag == "reaction" && value < 0)
      keel::refuse(fmt::format("--{} is `{}`; the {} must be positive{}", flag, text, flag,
                               flag == "reaction" ? " or zero" : ""));
  }
};

/// Gives the flag's value to each region of one dimension that it covers.
void assign(const GmshMesh& mesh, const std::string& flag, const Assignment& given, int dimension,
            std::vector<std::optional<double>>& by_region) {
  const std::vector<std::set<int>>& sets = mesh.cells.at(dimension).group_sets;
  for (const Group& group : find_groups(mesh, flag, given.group, dimension, dimension)) {
    for (size_t region = 0; region < sets.size(); ++region) {
      if (sets[region].contains(group.number)) by_region[region] = given.value;
    }
  }
}

}  // namespace

std::vector<double> values_by_region(const GmshMesh& mesh, const std::string& flag, const GroupFlags& given,
                                     double otherwise) {
  std::vector<std::optional<double>> by_region(mesh.domain().group_sets.size());
  for (const std::string& text : given) {
    const Assignment assignment(flag, text, false);
    if (assignment.group.empty()) {
      otherwise = assignment.value;
    } else {
      assign(mesh, flag, assignment, mesh.dimension, by_region);
    }
  }
  std::vector<double> values(by_region.size());
  std::ranges::transform(by_region, values.begin(),
                         [&](const auto& value) { return value.value_or(otherwise); });
  return values;
}

Conditions dirichlet_conditions(const GmshMesh& mesh, const GroupFlags& given) {
  Conditions conditions;
  for (const std::string& text : given) {
    const Assignment assignment("dirichlet", text, true);
    for (const Group& group : find_groups(mesh, "dirichlet", assignment.group, 0, mesh.dimension - 1)) {
      const GmshMesh::Cells& cells = mesh.cells.at(group.dimension);
      for (size_t i = 0; i < cells.nodes.size(); ++i) {
        if (cells.nodes[i] >= 0 &&
            cells.group_sets[cells.regions[i / (group.dimension + 1)]].contains(group.number))
          conditions.nodes.push_back(cells.nodes[i]);
      }
    }
    if (conditions.values.size() == conditions.nodes.size())
      keel::refuse(fmt::format("--dirichlet: group `{}` shares no node with the domain; embed it in the mesh",
                               assignment.group));
    conditions.values.resize(conditions.nodes.size(), assignment.value);
  }
  return conditions;
}

Conditions flux_conditions(const GmshMesh& mesh, const GroupFlags& given) {
  const int corners = mesh.dimension;
  const GmshMesh::Cells& facets = mesh.cells.at(corners - 1);
  std::vector<std::optional<double>> by_region(facets.group_sets.size());
  for (const std::string& text : given)
    assign(mesh, "neumann", Assignment("neumann", text, true), corners - 1, by_region);
  Conditions conditions;
  for (size_t i = 0; i < facets.tags.size(); ++i) {
    const std::optional<double> flux = by_region[facets.regions[i]];
    if (!flux) continue;
    const int* const nodes = &facets.nodes[i * corners];
    if (*std::min_element(nodes, nodes + corners) < 0)
      keel::refuse(
          fmt::format("--neumann: element {} has a flux, but does not lie on the domain", facets.tags[i]));
    conditions.nodes.insert(conditions.nodes.end(), nodes, nodes + corners);
    conditions.values.push_back(*flux);
  }
  return conditions;
}

std::string describe_element(const GmshMesh& mesh, size_t element) {
  const GmshMesh::Cells& domain = mesh.domain();
  std::vector<Group> groups = groups_of(mesh);
  std::erase_if(groups, [&](const Group& group) {
    return group.dimension != mesh.dimension ||
           !domain.group_sets[domain.regions.at(element)].contains(group.number);
  });
  return std::to_string(domain.tags.at(element)) + (groups.empty() ? "" : " of " + titles(groups));
}

}  // namespace tools
