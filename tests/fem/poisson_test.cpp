// The solver `poisson`, against closed forms. Linear elements are exact for piecewise linear solutions, so
// there the error is the solver's alone; elsewhere it must fall as the square of the spacing.
#include "fem/problems.hpp"

#include <keel/steering.hpp>

#include <algorithm>
#include <numbers>

namespace test {
namespace {

constexpr double kSolverError = 1e-7;
constexpr double kPi = std::numbers::pi;

Reals picked(const Reals& values, const std::vector<int>& nodes) {
  Reals chosen(nodes.size());
  std::ranges::transform(nodes, chosen.begin(), [&](int node) { return values[node]; });
  return chosen;
}

double root_mean_square_error(const Reals& values, const Reals& reference) {
  double sum = 0;
  for (size_t i = 0; i < values.size(); ++i) sum += std::pow(values[i] - reference[i], 2);
  return std::sqrt(sum / static_cast<double>(values.size()));
}

TEST_CASE("a linear field and its gradient are exact") {
  const Context context(config());
  for (const int axes : {2, 3}) {
    const Lattice mesh(8, axes);
    const Reals wanted =
        mesh.sample([&](const double* p) { return 1 + 2 * p[0] - 3 * p[1] + (axes == 3 ? p[2] / 2 : 0); });
    const Reals fixed = picked(wanted, mesh.boundary);
    Reals slopes;
    for (int element = 0; element < mesh.element_count(); ++element) {
      slopes.insert(slopes.end(), {2, -3, 0.5});
      slopes.resize(slopes.size() - 3 + axes);
    }
    for (const std::string method : {"amg", "cg", "jacobi"}) {
      INFO(axes, " ", method);
      Solver solver = mesh.poisson(context);
      solver.set("method", method)
          .set("conductivity", 7)
          .lend("dirichlet_nodes", mesh.boundary)
          .lend("dirichlet_values", fixed)
          .run();
      CHECK(relative_error(solver.read<double>("u"), wanted) < kSolverError);
      CHECK(relative_error(solver.read<double>("gradient"), slopes) < 10 * kSolverError);
    }
  }
}

TEST_CASE("a manufactured solution converges at second order") {
  const Context context(config());
  for (const int axes : {2, 3}) {
    // u = cos(pi x / 2) times sines, with k = 2 and c = 5. The source goes by node, and then by element.
    const auto exact = [&](const double* p) {
      return std::cos(kPi * p[0] / 2) * std::sin(kPi * p[1]) * (axes == 3 ? std::sin(kPi * p[2]) : 1);
    };
    const double factor = 2 * kPi * kPi * (axes - 0.75) + 5;
    for (const bool by_node : {true, false}) {
      const auto error = [&](int side) {
        const Lattice mesh(side, axes);
        const Reals wanted = mesh.sample(exact);
        const Reals fixed = picked(wanted, mesh.boundary);
        Reals source = wanted;
        if (!by_node) source.resize(mesh.element_count());
        for (int element = 0; element < mesh.element_count() && !by_node; ++element) {
          const double centre[] = {mesh.centre(element, 0), mesh.centre(element, 1),
                                   mesh.centre(element, axes - 1)};
          source[element] = exact(centre);
        }
        for (double& value : source) value *= factor;
        Solver solver = mesh.poisson(context);
        solver.set("conductivity", 2).set("reaction", 5).lend(by_node ? "source_by_node" : "source", source);
        solver.lend("dirichlet_nodes", mesh.boundary).lend("dirichlet_values", fixed).run();
        return root_mean_square_error(solver.read<double>("u"), wanted);
      };
      INFO(axes, " ", by_node);
      CHECK(std::log2(error(15) / error(29)) == doctest::Approx(2).epsilon(0.05));
    }
  }
}

/// Two layers that meet at x = 1/2, held at x = 0 and heated at x = 1.
struct Wall {
  explicit Wall(int axes) : mesh(11, axes, 0), cold(mesh.nodes_where(0)), heated(mesh.facets_where(1)) {
    for (int element = 0; element < mesh.element_count(); ++element)
      regions.push_back(mesh.centre(element, 0) < 0.5 ? 0 : 1);
  }

  Solver solver(const Context& context) const {
    Solver made = mesh.poisson(context);
    made.lend("regions", regions)
        .lend("dirichlet_nodes", cold)
        .lend("flux_facets", heated, {std::ssize(heated) / mesh.axes, mesh.axes});
    return made;
  }

  Reals exact(const Reals& k, double flux, double held) const {
    return mesh.sample([&](const double* p) {
      return held + flux * (std::min(p[0], 0.5) / k[0] + std::max(p[0] - 0.5, 0.0) / k[1]);
    });
  }

  Lattice mesh;
  std::vector<int> cold;
  std::vector<int> heated;
  std::vector<int> regions;
};

TEST_CASE("new coefficients and loads need no new prepare") {
  const Context context(config());
  for (const int axes : {2, 3}) {
    Wall wall(axes);
    Reals k{1, 2};
    Solver solver = wall.solver(context);
    solver.lend("conductivity_by_region", k).set("flux", 3).set("dirichlet_values", 0).run();
    CHECK(relative_error(solver.read<double>("u"), wall.exact(k, 3, 0)) < kSolverError);
    // Another `prepare` would refuse these.
    std::ranges::fill(wall.mesh.elements, -1);
    solver.set("flux", -5).set("dirichlet_values", 20).run();
    CHECK(relative_error(solver.read<double>("u"), wall.exact(k, -5, 20)) < kSolverError);
    for (const Reals& next : {Reals{1.1, 1.9}, Reals{1, 1e4}, Reals{1e4, 1}}) {
      solver.lend("conductivity_by_region", k = next).run();
      CHECK(relative_error(solver.read<double>("u"), wall.exact(k, -5, 20)) < kSolverError);
      CHECK(solver.read<int>("iterations")[0] < 40);
    }
  }
}

TEST_CASE("a steered tolerance ends a run sooner, or lets a converged one go on") {
  const Context context(config());
  const Wall wall(2);
  for (const std::string method : {"amg", "cg", "jacobi"}) {
    INFO(method);
    Solver solver = wall.solver(context);
    solver.set("method", method).set("flux", 3).set("tolerance", 1e-3).run();
    const Reals rough = solver.read<double>("history");
    keel::api::Steering steering(solver);
    steering.set("tolerance", 1e-10);
    const Reals fine = solver.run().read<double>("history");
    REQUIRE(fine.size() > rough.size());
    CHECK(std::equal(rough.begin(), rough.end(), fine.begin()));
    CHECK(fine.back() <= 1e-10);
    CHECK(relative_error(solver.read<double>("u"), wall.exact({1, 1}, 3, 0)) < kSolverError);

    // In mid-run the method goes on as it was.
    steering.set("tolerance", 1e-3, 2);
    CHECK(solver.reset().run().read<double>("history") == rough);
  }
}

TEST_CASE("loads can be steered though never given, and a replay has the same bits, however it is watched") {
  const Context context(config());
  const Wall wall(3);
  const Reals k{1, 30};
  for (const std::string method : {"amg", "cg", "jacobi"}) {
    INFO(method);
    const auto prepared = [&] {
      return std::move(wall.solver(context).set("method", method).set("flux", 3).prepare());
    };
    Solver solver = prepared();
    keel::api::Steering steering(solver);
    const auto watch = [&](int steps) {
      while (steps-- > 0) {
        solver.advance(1);
        CHECK(steering.snapshot("u", {{1}, {7}, {100}}).step + 1 == steering.shape("history")[0]);
        CHECK(steering.snapshot<double>("residual", {{0}, {1}, {1}}).values[0] > 0);
      }
    };
    watch(3);
    steering.set("dirichlet_values", 20);
    watch(2);
    steering.set("conductivity_by_region", keel::api::tensor_of(k.data(), {2}));
    steering.set("flux", -5);
    watch(4);
    steering.set("tolerance", 1e-2);
    solver.run();
    steering.set("tolerance", method == "jacobi" ? 5e-3 : 1e-11);
    const Reals u = solver.run().read<double>("u");
    if (method != "jacobi") CHECK(relative_error(u, wall.exact(k, -5, 20)) < kSolverError);

    Solver again = prepared();
    keel::api::Steering replaying(again);
    replaying.replay(steering.log());
    CHECK(again.run().read<double>("u") == u);
    CHECK(again.read<double>("history") == solver.read<double>("history"));
  }
}

TEST_CASE("a refused change leaves the run as it was") {
  Lattice mesh(9, 2);
  for (double& coordinate : mesh.nodes) coordinate *= 10;
  const Reals three(3, 1);
  const Reals source = random_values(mesh.element_count(), 1);
  Solver solver = mesh.poisson(Context(config()));
  const Reals u =
      solver.set("method", "cg").set("reaction", 1).lend("source", source).run().read<double>("u");
  const Reals history = solver.read<double>("history");
  keel::api::Steering steering(solver.reset());
  steering.set("source", keel::api::tensor_of(three.data(), {3}), 2);
  steering.set("source_by_region", 1, 2);
  steering.set("flux", 1, 3);
  steering.set("reaction", 0, 4);
  steering.set("source", 1.7e308, 4);
  CHECK(solver.run().read<double>("u") == u);
  CHECK(solver.read<double>("history") == history);
  const std::vector<keel_change> log = steering.log();
  const char* const causes[] = {"shape (3)", "more than one", "`flux_facets`", "balance", "overflows"};
  REQUIRE(log.size() == std::size(causes));
  for (size_t i = 0; i < log.size(); ++i) {
    const std::string refusal = log[i].refusal != nullptr ? log[i].refusal : "";
    CHECK_MESSAGE(refusal.find(causes[i]) != std::string::npos, refusal);
  }
  // The reaction and the source are still those given.
  steering.set("conductivity", 1);
  CHECK(solver.run().read<double>("u") == u);
}

TEST_CASE("coefficients by element, and Fortran's conventions, give the same answer") {
  Wall wall(3);
  const Reals k{1, 50};
  Reals by_element;
  for (const int region : wall.regions) by_element.push_back(k[region]);
  for (auto* indices : {&wall.mesh.elements, &wall.cold, &wall.heated}) {
    for (int& index : *indices) ++index;
  }
  Solver solver(Context(config()), "poisson");
  solver.set_order(KEEL_ORDER_FORTRAN);
  solver.set("index_base", 1)
      .lend("nodes", wall.mesh.nodes, {3, wall.mesh.node_count()})
      .lend("elements", wall.mesh.elements, {4, wall.mesh.element_count()});
  solver.lend("conductivity", by_element)
      .lend("dirichlet_nodes", wall.cold)
      .lend("flux_facets", wall.heated, {3, std::ssize(wall.heated) / 3})
      .set("flux", 2)
      .run();
  CHECK(relative_error(solver.read<double>("u"), wall.exact(k, 2, 0)) < kSolverError);

  // The assembled system, solved on its own, has the free nodes' values.
  const auto starts = solver.read<int>("row_starts");
  const auto columns = solver.read<int>("columns");
  const Reals values = solver.read<double>("values");
  const Reals rhs = solver.read<double>("rhs");
  Reals free = wall.exact(k, 2, 0);
  std::erase(free, 0);
  Solver own(Context(config()), "sparse");
  own.set("index_base", 1)
      .lend("row_starts", starts)
      .lend("columns", columns)
      .lend("values", values)
      .lend("rhs", rhs);
  CHECK(relative_error(own.run().read<double>("x"), free) < kSolverError);
}

TEST_CASE("a compatible pure-Neumann problem gets the solution with no mean") {
  const Context context(config());
  for (const int axes : {2, 3}) {
    // Crowding the nodes towards x = 0 tells the mean over the volume from the mean over the nodes.
    Lattice mesh(9, axes);
    for (size_t i = 0; i < mesh.nodes.size(); i += axes) mesh.nodes[i] *= (1 + mesh.nodes[i]) / 2;
    std::vector<int> facets = mesh.facets_where(0);
    Reals flux(facets.size() / axes, -6);
    std::ranges::copy(mesh.facets_where(1), std::back_inserter(facets));
    flux.resize(facets.size() / axes, 6);
    for (const std::string method : {"amg", "cg", "jacobi"}) {
      INFO(axes, " ", method);
      Solver solver = mesh.poisson(context);
      solver.set("method", method)
          .set("conductivity", 3)
          .lend("flux_facets", facets, {std::ssize(flux), axes})
          .lend("flux", flux)
          .run();
      const Reals wanted = mesh.sample([](const double* p) { return 2 * p[0] - 1; });
      CHECK(relative_error(solver.read<double>("u"), wanted) < kSolverError);
      expect_refusal({"Dirichlet", "balance", "total 0.01", "`imbalance`"},
                     [&] { solver.set("source", 0.01).run(); });
      CHECK(relative_error(solver.set("imbalance", 0.01).run().read<double>("u"), wanted) < kSolverError);
    }
  }
}

TEST_CASE("a pure-Neumann problem can be solved down to rounding") {
  Lattice mesh(40, 2);
  for (size_t i = 1; i < mesh.nodes.size(); i += 2) mesh.nodes[i] /= 10;
  const Reals source = mesh.sample([](const double* p) { return p[0] - 0.5; });
  const Reals wanted =
      mesh.sample([](const double* p) { return std::pow(p[0], 2) / 4 - std::pow(p[0], 3) / 6 - 1.0 / 24; });
  for (const char* method : {"amg", "cg"}) {
    Solver solver = mesh.poisson(Context(config()));
    solver.set("method", method).set("tolerance", 0).lend("source_by_node", source).run();
    CHECK(solver.read<double>("residual")[0] < 1e-9);
    // The error of the mesh is a few times the squared spacing.
    CHECK(relative_error(solver.read<double>("u"), wanted) < 3.0 / (39 * 39));
  }
}

TEST_CASE("a great contrast, or a common level, hides no error") {
  // Five layers, of which the first, the middle and the last conduct so well that each is at one level.
  const Lattice mesh(21, 2, 0);
  Reals k;
  for (int element = 0; element < mesh.element_count(); ++element)
    k.push_back(static_cast<int>(5 * mesh.centre(element, 0)) % 2 == 0 ? 1e9 : 1);
  std::vector<int> ends = mesh.nodes_where(0);
  Reals held(ends.size(), 0);
  std::ranges::copy(mesh.nodes_where(1), std::back_inserter(ends));
  held.resize(ends.size(), 1);
  const int middle = mesh.node_count() / 2;
  for (const char* method : {"amg", "cg"}) {
    Solver solver = mesh.poisson(Context(config()));
    solver.set("method", method)
        .lend("conductivity", k)
        .lend("dirichlet_nodes", ends)
        .lend("dirichlet_values", held)
        .run();
    // Rounding, times the contrast, limits both.
    CHECK(std::abs(solver.read<double>("u")[middle] - 0.5) < 1e-4);
    solver.set("dirichlet_values", 293).set("source", 1).run();
    CHECK(std::abs(solver.read<double>("u")[middle] - 293.04) < 1e-5);
  }
}

TEST_CASE("a reaction holds a body, and a surface may lie in space") {
  const Lattice flat(12, 2);
  Reals tilted;
  for (int node = 0; node < flat.node_count(); ++node)
    tilted.insert(tilted.end(), {0.6 * flat.at(node)[0], flat.at(node)[1], 0.8 * flat.at(node)[0]});
  const Reals source = random_values(flat.element_count(), 1);
  Solver solver = flat.poisson(Context(config()));
  CHECK(relative_error(solver.set("reaction", 4).set("source", 10).run().read<double>("u"),
                       Reals(flat.node_count(), 2.5)) < kSolverError);
  const Reals in_plane = solver.lend("source", source).run().read<double>("u");
  CHECK(relative_error(solver.lend("nodes", tilted, {flat.node_count(), 3}).run().read<double>("u"),
                       in_plane) < kSolverError);
}

TEST_CASE("a node may have many elements, none, or no freedom") {
  // A fan around node 0, whose rim is held at 0. With f = 4 the middle is at 4/3 of the squared distance to
  // an edge.
  constexpr int spokes = 100;
  Reals nodes{0, 0};
  std::vector<int> elements;
  std::vector<int> rim;
  for (int i = 0; i < spokes; ++i) {
    nodes.insert(nodes.end(), {std::cos(2 * kPi * i / spokes), std::sin(2 * kPi * i / spokes)});
    elements.insert(elements.end(), {0, 1 + i, 1 + (i + 1) % spokes});
    rim.push_back(1 + i);
  }
  nodes.insert(nodes.end(), {9, 9});
  Solver solver(Context(config()), "poisson");
  solver.lend("nodes", nodes, {spokes + 2, 2}).lend("elements", elements, {spokes, 3}).set("source", 4);
  const Reals u = solver.lend("dirichlet_nodes", rim).run().read<double>("u");
  CHECK(u.front() == doctest::Approx(4.0 / 3 * std::pow(std::cos(kPi / spokes), 2)));
  CHECK(u.back() == 0);
  // With the rim free, the middle's row has more columns than are merged at once.
  const std::vector<int> one{1};
  Reals level(spokes + 2, 2);
  level.back() = 0;
  CHECK(relative_error(solver.lend("dirichlet_nodes", one)
                           .set("dirichlet_values", 2)
                           .set("reaction", 2)
                           .run()
                           .read<double>("u"),
                       level) < kSolverError);
  rim.push_back(0);
  for (const char* method : {"amg", "cg", "jacobi"})
    CHECK(solver.lend("dirichlet_nodes", rim).set("method", method).run().read<double>("u") == level);
}

TEST_CASE("bad meshes and conditions are refused by their cause") {
  const Context context(config());
  const auto refused = [&](std::initializer_list<std::string> words, const auto& change) {
    Lattice mesh(4, 3);
    const std::vector<int> fixed{0, 1, 2};
    const auto then = change(mesh);
    Solver solver = mesh.poisson(context);
    expect_refusal(words, [&] { then(solver.lend("dirichlet_nodes", fixed)).prepare(); });
  };
  const auto as_is = [](Solver& solver) -> Solver& { return solver; };
  const auto with = [](const char* name, auto values) {
    return [=](Lattice&) { return [=](Solver& solver) -> Solver& { return solver.lend(name, values); }; };
  };
  refused({"element 5 is degenerate", "zero volume"},
          [&](Lattice& mesh) { return mesh.elements[21] = mesh.elements[20], as_is; });
  refused({"`elements` holds 64", "0 to 63"}, [&](Lattice& mesh) { return mesh.elements[9] = 64, as_is; });
  refused({"`nodes` is NaN"}, [&](Lattice& mesh) { return mesh.nodes[9] = NAN, as_is; });
  refused({"element 162 is floating", "Dirichlet"}, [&](Lattice& mesh) {
    mesh.nodes.insert(mesh.nodes.end(), {5, 0, 0, 6, 0, 0, 5, 1, 0, 5, 0, 1});
    mesh.elements.insert(mesh.elements.end(), {64, 65, 66, 67});
    return as_is;
  });
  refused({"`conductivity` is 0", "above 0"}, with("conductivity", Reals(162)));
  refused({"`source` has shape (64)", "162"}, with("source", Reals(64)));
  refused({"`regions` is not set"}, with("source_by_region", Reals(2)));
  refused({"`dirichlet_values` has shape (2)"}, with("dirichlet_values", Reals(2)));
  refused({"`dirichlet_nodes` holds 99"}, with("dirichlet_nodes", std::vector{99}));
  const std::vector across{0, 1, 63};
  refused({"flux facet 0 is not a side"}, [&](Lattice&) {
    return [&](Solver& solver) -> Solver& { return solver.lend("flux_facets", across).set("flux", 1); };
  });
  refused({"`flux_facets` is not set"}, with("flux", Reals(2)));
  refused({"`flux_facets` has shape (2)"}, with("flux_facets", std::vector{0, 1}));
}

}  // namespace
}  // namespace test
