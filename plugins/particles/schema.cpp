#include "schema.hpp"

#include <keel/particles/layout.hpp>

namespace particles {
namespace {

using keel::input;
using keel::Item;
using keel::option;
using keel::output;

Item whole_output(const char* name, const char* help) {
  return keel::item(KEEL_ROLE_OUTPUT, name, KEEL_TYPE_INT, help);
}
Item changing(const Item& item) { return item.restarts().resizable(); }
Item length(const char* name, const char* help) {
  return option(name, KEEL_TYPE_REAL, help).at_least(1e-18).at_most(1e60).restarts();
}

std::vector<Item> own_items(Family family) {
  const Item queries =
      changing(input("queries", KEEL_TYPE_REAL,
                     "Points to search around. Without them the M = N particles are the queries."))
          .shaped("(M, D)")
          .self_checked();
  if (family == Family::neighbors) {
    return {
        option("search", KEEL_TYPE_CHOICE,
               "What to find; auto is nearest if `k` is set, and radius if `radius` is.")
            .one_of("auto|nearest|radius|count")
            .by_default("auto"),
        option("k", KEEL_TYPE_INT,
               "How many neighbours to find: fewer than the particles, or with `queries` at most as many.")
            .at_least(1)
            .at_most(keel::particles::kMostParticles)
            .restarts(),
        option("radius", KEEL_TYPE_REAL, "The distance, inclusive, within which to list or count neighbours.")
            .above(0)
            .restarts(),
        option("max_pairs", KEEL_TYPE_INT,
               "A radius search fails if it would list more pairs than this on one device.")
            .at_least(0)
            .incidental(),
        queries,
        whole_output(
            "ids",
            "Each query's neighbours, by distance and then by id. A particle is not its own neighbour; "
            "a removed one has -1 for each of its k.")
            .shaped("(M, k) or (pairs)"),
        output("distances", "Their distances.").shaped("(M, k) or (pairs)"),
        whole_output("offsets",
                     "Where each query's list starts, from 0, and where the last ends. Read them as int64.")
            .shaped("(M + 1)"),
        whole_output("counts", "The neighbours within the radius.").shaped("(M)"),
    };
  }
  if (family == Family::sph_density) {
    return {
        length("smoothing_length", "h. Either kernel reaches to 2 h.").required(),
        option("kernel", KEEL_TYPE_CHOICE, "The cubic spline, or Wendland's C2 function.")
            .one_of("cubic|wendland")
            .by_default("cubic")
            .restarts(),
        changing(input("masses", KEEL_TYPE_REAL, "By default 1."))
            .shaped("one value, or (N)")
            .at_least(0)
            .at_most(1e150),
        queries,
        output("densities", "The sum of mass times kernel, a particle's own included; 0 for a removed one.")
            .shaped("(M)"),
    };
  }
  return {
      option("epsilon", KEEL_TYPE_REAL, "The depth of the potential's well.")
          .above(0)
          .by_default("1")
          .restarts(),
      length("sigma", "The distance at which the unshifted potential is 0.").by_default("1"),
      length("cutoff", "Where the potential is cut off and shifted to 0. By default 2.5 sigma."),
      output("forces", "On each particle; 0 on a removed one.").shaped("(N, D)"),
      output("energies", "Half of each pair's potential energy, so that they sum to the total.")
          .shaped("(N)"),
      output("virials", "Half of each pair's separation times its force, likewise.").shaped("(N)"),
  };
}

std::vector<Item> forest_outputs() {
  const auto figure = [](const char* name, const char* help) {
    return whole_output(name, help).shaped("(devices)");
  };
  return {
      whole_output("order",
                   "The ids, with near particles near each other. Storing them so makes updates faster.")
          .shaped("(particles present)"),
      figure("loads", "The particles in each device's forest."),
      figure("halo", "The queries that other devices passed on to it in the latest search."),
      figure("builds", "How often its forest has been built from nothing."),
      figure("trees_rebuilt", "The degraded trees that it has rebuilt between those builds."),
      figure("migrations", "The particles that have entered one of its trees between those builds."),
      figure("triangulations", "The Delaunay graphs of its trees that it has begun."),
      figure("divisions", "How often space has been divided among the devices."),
  };
}

}  // namespace

std::vector<Item> schema_of(Family family) {
  std::vector<Item> items{
      changing(input("positions", KEEL_TYPE_REAL,
                     "A particle's id is its row. D is 2 or 3. Add rows to insert particles."))
          .shaped("(N, D)")
          .required()
          .self_checked(),
      changing(
          input(
              "removed", KEEL_TYPE_INT,
              "The ids of all rows that hold no particle at present. Replacing it reads `positions` again."))
          .shaped("a list"),
      input("periods", KEEL_TYPE_REAL,
            "The sides of a periodic box; 0 leaves an axis open. Points may lie outside it.")
          .shaped("one value, or (D)")
          .at_least(0)
          .at_most(1e150)
          .geometry(),
  };
  std::ranges::copy(own_items(family), std::back_inserter(items));
  items.insert(
      items.end(),
      {option("precision", KEEL_TYPE_CHOICE,
              "Of coordinates and distances; auto is float32 if all points are given so.")
           .one_of("auto|float32|float64")
           .by_default("auto"),
       option("index_base", KEEL_TYPE_INT, "The id of the first row.").at_least(0).at_most(1).by_default("0"),
       option("graph", KEEL_TYPE_CHOICE,
              "Whether particles migrate between trees along a Delaunay graph. Only speed differs.")
           .one_of("on|off")
           .by_default("on")});
  std::ranges::copy(forest_outputs(), std::back_inserter(items));
  return items;
}

bool is_result(const std::string& output) {
  return std::ranges::none_of(forest_outputs(), [&](const Item& item) { return output == item.name; });
}

}  // namespace particles
