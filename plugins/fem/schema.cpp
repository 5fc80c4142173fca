#include "schema.hpp"

namespace fem {
namespace {

using keel::Item;
using keel::option;
using keel::output;

Item numbers(const char* name, const char* shape, const char* help) {
  return keel::input(name, KEEL_TYPE_REAL, help).shaped(shape).at_least(-DBL_MAX).at_most(DBL_MAX);
}

Item indices(const char* name, const char* shape, const char* help) {
  return keel::input(name, KEEL_TYPE_INT, help).shaped(shape).at_least(0);
}

std::vector<Item> with_common_items(std::vector<Item> items) {
  items.insert(
      items.begin(),
      {option("method", KEEL_TYPE_CHOICE,
              "Conjugate gradients with a multigrid preconditioner or with a diagonal one, or damped Jacobi "
              "sweeps.")
           .one_of("amg|cg|jacobi")
           .by_default("amg"),
       option("tolerance", KEEL_TYPE_REAL,
              "Stop when the norm of b - Ax is this share of b's, or as small as rounding allows.")
           .at_least(0)
           .at_most(1)
           .by_default("1e-10")
           .live(),
       option("max_iterations", KEEL_TYPE_INT,
              "By default a million for jacobi; otherwise 20 for each unknown, from 1000 up to a million "
              "(cg) or 10000 (amg).")
           .at_least(1)
           .at_most(1e9),
       option("index_base", KEEL_TYPE_INT, "The first index, in inputs and in messages.")
           .at_least(0)
           .at_most(1)
           .by_default("0"),
       option("reorder", KEEL_TYPE_CHOICE,
              "Whether to renumber the unknowns internally; auto does if their order is poor.")
           .one_of("auto|yes|no")
           .by_default("auto"),
       option("imbalance", KEEL_TYPE_REAL,
              "Where the solution is fixed only up to a constant, the share of the load by which it may fail "
              "to sum to zero. The excess is removed evenly.")
           .at_least(0)
           .at_most(1)
           .by_default("1e-6"),
       option("omega", KEEL_TYPE_REAL,
              "Jacobi's damping. The default, at most 1, converges on every positive definite matrix.")
           .above(0)
           .at_most(2),
       option("sum", KEEL_TYPE_CHOICE,
              "How Jacobi adds up its residual on a GPU. Only butterfly repeats to the bit.")
           .one_of("butterfly|atomic_block|atomic")
           .by_default("butterfly"),
       option("loop", KEEL_TYPE_CHOICE,
              "Where Jacobi tests its residual: on the host, on the device, or within one kernel that "
              "synchronises its grid. Grid needs a context of one GPU, and is otherwise taken as device.")
           .one_of("auto|hybrid|device|grid")
           .by_default("auto")});
  items.insert(items.end(),
               {output("residual", "The norm of b - Ax over that of b, computed from the solution.")
                    .shaped("one value"),
                output("iterations", "The iterations taken; each is a step.").shaped("one value"),
                output("history",
                       "The relative residual at the start and after each iteration, as the method saw it. "
                       "Once the run has ended, the last is `residual`.")
                    .shaped("(iterations + 1)"),
                output("levels", "The rows and the entries of the matrix, and of each coarser level of amg.")
                    .shaped("(levels, 2)")});
  return items;
}

}  // namespace

std::span<const Item> sparse_schema() {
  static const std::vector<Item> items = with_common_items({
      indices("row_starts", "(rows + 1)",
              "Where each row starts in `columns` and `values`, and where the last ends.")
          .required(),
      indices("columns", "(entries)",
              "Of both triangles, in any order within a row. Repeated entries add up.")
          .required(),
      numbers("values", "(entries)", "The matrix's entries.").required(),
      numbers("rhs", "(rows), or one value", "The right-hand side, b.").required().restarts().resizable(),
      numbers("guess", "(rows), or one value", "Where to start; 0 by default.").restarts().resizable(),
      output("x", "The solution.").shaped("(rows)"),
  });
  return items;
}

std::span<const Item> poisson_schema() {
  constexpr const char* by_element = "(elements), or one value";
  static const std::vector<Item> items = with_common_items({
      numbers("nodes", "(nodes, 2 or 3)", "Coordinates. Triangles may lie in space, as a surface.")
          .required(),
      indices("elements", "(elements, 3 or 4)",
              "The nodes of each triangle or tetrahedron, in either orientation.")
          .required(),
      indices("regions", "(elements)", "Each element's place in the lists by region."),
      numbers("conductivity", by_element, "k; 1 by default.").above(0).restarts().steerable(),
      numbers("conductivity_by_region", "(regions)", "In place of `conductivity`.")
          .above(0)
          .restarts()
          .steerable(),
      numbers("reaction", by_element, "c; 0 by default.").at_least(0).restarts().steerable(),
      numbers("reaction_by_region", "(regions)", "In place of `reaction`.")
          .at_least(0)
          .restarts()
          .steerable(),
      numbers("source", by_element, "f; 0 by default.").restarts().steerable(),
      numbers("source_by_region", "(regions)", "In place of `source`.").restarts().steerable(),
      numbers("source_by_node", "a value for each node, in any shape",
              "In place of `source`; linear within each element.")
          .restarts()
          .steerable(),
      indices("dirichlet_nodes", "(fixed)",
              "The nodes where u is given. Of a node's listings, the last holds."),
      numbers("dirichlet_values", "(fixed), or one value", "u there; 0 by default.").restarts().steerable(),
      indices("flux_facets", "(facets, 2 or 3)",
              "The nodes of each line or triangle that has a flux. Elsewhere the boundary has none."),
      numbers("flux", "(facets), or one value", "k du/dn there, with the outward normal.")
          .restarts()
          .steerable(),
      numbers("guess", "(nodes), or one value", "Where to start.").restarts().steerable(),
      output("u", "The solution; 0 at nodes that no element uses.").shaped("(nodes)"),
      output("gradient", "The gradient of u in each element.").shaped("(elements, 2 or 3)"),
      output("row_starts",
             "The assembled system, as the solver `sparse` takes it. Its unknowns are the nodes that are "
             "used and not fixed, in their order.")
          .shaped("(unknowns + 1)"),
      output("columns", "See `row_starts`.").shaped("(entries)"),
      output("values", "See `row_starts`.").shaped("(entries)"),
      output("rhs", "See `row_starts`.").shaped("(unknowns)"),
  });
  return items;
}

}  // namespace fem
