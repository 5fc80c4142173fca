#include "poisson/poisson.hpp"

#include "inputs.hpp"

namespace fem {
namespace {

constexpr const char* kCoefficients[] = {"conductivity", "reaction", "source"};
constexpr Index kMostCorners = UINT32_MAX;
constexpr const char* kUnheld = "there is no Dirichlet node and no reaction, so the source and the flux";

/// The rows of a table with `width` columns. One row may be given as a list.
Index table_rows(const Part& part, const char* name, Index width, const std::string& expected) {
  const keel::View table = given(part, name).view;
  if (table.size() == 0) return 0;
  if (table.rank < 1 || table.rank > 2 || table.shape[table.rank - 1] != width)
    refuse_shape(part, name, expected);
  if (table.size() > kMostCorners)
    refuse_shape(part, name, "at most " + std::to_string(kMostCorners) + " numbers");
  return table.size() / width;
}

void check_coefficient(const Part& part, const std::string& name, Index elements, int base) {
  const std::string by_region = name + "_by_region";
  require_list(part, name.c_str(), elements, "element", true);
  const auto table = part.input(by_region);
  if ((part.input(name) ? 1 : 0) + (table ? 1 : 0) +
          (name == "source" && part.input("source_by_node") ? 1 : 0) >
      1)
    keel::refuse("the " + name + " is given by more than one input; expected one");
  if (!table) return;
  if (table->view.squeezed().rank > 1) refuse_shape(part, by_region.c_str(), "a list");
  given(part, "regions");
  require_indices(part, "regions", table->view.size(), base, "values in `" + by_region + "`");
}

void check_conditions(const Part& part, Index nodes, Index corners, int base) {
  if (part.input("dirichlet_nodes") || part.input("dirichlet_values")) {
    const keel::View fixed = given(part, "dirichlet_nodes").view;
    if (fixed.size() > kMostRows)
      refuse_shape(part, "dirichlet_nodes", "at most " + std::to_string(kMostRows));
    require_indices(part, "dirichlet_nodes", nodes, base, "nodes");
    require_list(part, "dirichlet_values", fixed.size(), "of `dirichlet_nodes`", true);
  }
  if (part.input("flux_facets") || part.input("flux")) {
    const Index facets =
        table_rows(part, "flux_facets", corners - 1, "(facets, " + std::to_string(corners - 1) + ")");
    given(part, "flux");
    require_indices(part, "flux_facets", nodes, base, "nodes");
    require_list(part, "flux", facets, "facet", true);
  }
}

/// The shapes of all that is given on a mesh of this size.
void check_terms(const Part& part, Index nodes, Index elements, Index corners, int base) {
  for (const char* coefficient : kCoefficients) check_coefficient(part, coefficient, elements, base);
  if (const auto source = part.input("source_by_node"); source && source->view.size() != nodes)
    refuse_shape(part, "source_by_node", std::to_string(nodes) + " values, one for each node");
  require_list(part, "guess", nodes, "node", true);
  check_conditions(part, nodes, corners, base);
}

/// Doubles hold them exactly, and Keel converts them to the host's type.
Buffer<double> based_indices(const Mesh& mesh, const keel::View& indices) {
  Buffer<double> result(mesh.part, indices);
  double* const index = result.data();
  const int base = mesh.base;
  for_each(mesh.part, result.size(), [=] KEEL_KERNEL(Index i) { index[i] += base; });
  return result;
}

}  // namespace

Poisson::Poisson(const Part& part, keel::Workspace& memory) : part_(part), system_(part) {
  const int base = system_.settings().base;
  const keel::View points = given(part, "nodes").view;
  if (points.rank != 2 || points.shape[1] < 2 || points.shape[1] > 3 || points.shape[0] > kMostRows)
    refuse_shape(part, "nodes",
                 "(nodes, 2) or (nodes, 3), with at most " + std::to_string(kMostRows) + " nodes");
  const Index nodes = points.shape[0];
  const keel::View cells = given(part, "elements").view;
  const Index corners = points.shape[1] == 3 && cells.rank > 0 && cells.shape[cells.rank - 1] == 4 ? 4 : 3;
  const char* const expected =
      "(elements, 3) for triangles, or (elements, 4) for tetrahedra with nodes in 3D";
  const Index elements = table_rows(part, "elements", corners, expected);
  if (elements == 0) refuse_shape(part, "elements", expected);
  require_indices(part, "elements", nodes, base, "nodes");
  require_list(part, "regions", elements, "element");
  check_terms(part, nodes, elements, corners, base);

  const auto rows = static_cast<double>(nodes);
  const auto listed = static_cast<double>(elements * corners);
  const double entries = rows * (corners == 4 ? 15 : 7);
  const double solving = system_.settings().expected_bytes(part, rows, entries);
  memory.expect(52 * rows + 8 * listed + larger(12 * listed, larger(solving, 12 * entries + solving / 2)));
}

void Poisson::load() {
  mesh_ = std::make_unique<Mesh>(part_, system_.settings().base);
  if (const auto regions = part_.input("regions")) regions_ = Buffer<int>(part_, regions->view);
  for (const keel::Item& item : schema()) {
    if ((item.flags & KEEL_ITEM_RESTARTS) != 0 && part_.input(item.name)) keep(item.name);
  }
  pattern_ = assemble_pattern(*mesh_);
  assemble();
}

void Poisson::keep(const std::string& input) {
  const keel::Input values = given(part_, input.c_str());
  Kept& kept = kept_[input] = {};
  if (values.view.size() > 0) kept.nearest_zero = std::clamp(0.0, values.minimum, values.maximum);
  if (values.view.size() > 1) kept.list = Buffer<double>(part_, values.view);
}

void Poisson::update(const std::string& item) {
  if (item == "tolerance") return system_.update_tolerance();
  const bool of_matrix = item.starts_with("conductivity") || item.starts_with("reaction");
  const Due due = larger(due_, of_matrix ? Due::matrix : item == "guess" ? Due::guess : Due::load);
  if (part_.info().steered != 0) return steer(item, due);
  keep(item);
  due_ = due;
}

void Poisson::steer(const std::string& input, Due due) {
  check_terms(part_, mesh_->node_count, mesh_->elements.count, mesh_->elements.corners, mesh_->base);
  auto former = kept_.extract(input);
  const Due former_due = std::exchange(due_, due);
  try {
    keep(input);
    if (due < Due::matrix) return assemble();
    // There is no room for two matrices, so what can be checked is checked before the old one goes.
    if (is_floating(*mesh_, terms().reaction))
      system_.check_balance(assemble_load(*mesh_, terms()).data(), kUnheld);
  } catch (const keel::Error&) {
    kept_.erase(input);
    kept_.insert(std::move(former));
    due_ = former_due;
    throw;
  }
  try {
    assemble();
  } catch (const keel::Error& error) {
    throw keel::Error(larger<keel_status>(error.status(), KEEL_ERROR_SOLVER), error.what());
  }
}

Coefficient Poisson::coefficient(const std::string& input, double otherwise) const {
  for (const std::string& form : {input, input + "_by_region"}) {
    if (const auto found = kept_.find(form); found != kept_.end())
      return {found->second.list.data(), form == input ? nullptr : regions_.data(), mesh_->base,
              found->second.nearest_zero};
  }
  return {nullptr, nullptr, 0, otherwise};
}

Terms Poisson::terms() const {
  const Coefficient fixed = coefficient("dirichlet_values", 0);
  return {coefficient("conductivity", 1),
          coefficient("reaction", 0),
          coefficient("source", 0),
          coefficient("source_by_node", 0).values,
          coefficient("flux", 0),
          fixed,
          fixed.uniform};
}

void Poisson::assemble() {
  // A lack of memory may have stopped one part sooner than another.
  due_ = static_cast<Due>(Peers::all(part_).combine<Index>({static_cast<Index>(due_)}, KEEL_REDUCE_MAX)[0]);
  const Terms now = terms();
  if (due_ == Due::matrix) {
    const bool floating = is_floating(*mesh_, now.reaction);
    auto matrix = std::make_shared<Rows<double>>(assemble_matrix(*mesh_, pattern_, now));
    const RowsView<double> rows{pattern_.starts.data(),
                                pattern_.starts.data() + 1,
                                matrix->columns.data(),
                                matrix->values.data(),
                                static_cast<int>(mesh_->free_nodes.size()),
                                matrix->entries};
    system_.set_matrix({rows, std::move(matrix), floating});
    // The load of a unit source is each node's share of the volume.
    if (floating)
      system_.set_volumes(assemble_load(*mesh_, {{}, {}, {nullptr, nullptr, 0, 1}, nullptr, {}, {}}));
    due_ = Due::load;
  }
  if (due_ == Due::load) system_.set_load(assemble_load(*mesh_, now).data(), kUnheld);
  if (due_ != Due::nothing && kept_.contains("guess"))
    system_.set_guess(at_unknowns(*mesh_, coefficient("guess", 0), now.offset).data());
  due_ = Due::nothing;
}

Index Poisson::advance(Index steps) {
  assemble();
  return system_.advance(steps);
}

std::vector<Index> Poisson::shape(const std::string& output) const {
  if (output == "u") return {mesh_->node_count};
  if (output == "gradient") return {mesh_->elements.count, mesh_->axes};
  if (output == "row_starts") return {pattern_.starts.size()};
  if (output == "columns" || output == "values") return {pattern_.entries};
  if (output == "rhs") return {mesh_->free_nodes.size()};
  return system_.shape(output);
}

Buffer<double> Poisson::system_output(const std::string& output) const {
  Terms plain = terms();
  plain.offset = 0;
  if (output == "rhs") return assemble_load(*mesh_, plain);
  if (output == "row_starts") return based_indices(*mesh_, pattern_.starts.view());
  Rows<double> matrix = assemble_matrix(*mesh_, pattern_, plain);
  return output == "values" ? std::move(matrix.values) : based_indices(*mesh_, matrix.columns.view());
}

keel::Piece Poisson::read(const std::string& output, Interval rows) {
  output_ = {};
  if (output == "row_starts" || output == "columns" || output == "values" || output == "rhs") {
    if (part_.index() == 0) output_ = system_output(output);
    return keel::piece_from_first(part_, output_.view(), rows);
  }
  if (output != "levels") assemble();
  if (output != "u" && output != "gradient") return system_.read(output, rows);
  output_ = system_.solution();
  if (part_.index() != 0) return {{}, rows.begin, rows.end};
  output_ = at_nodes(*mesh_, output_.data(), terms());
  if (output == "u") return keel::piece_from_first(part_, output_.view(), rows);
  output_ = gradients_of(*mesh_, output_.data(), rows);
  return {keel::View::of(output_.data(), part_.device(), {rows.size(), mesh_->axes}), rows.begin, rows.end};
}

}  // namespace fem
