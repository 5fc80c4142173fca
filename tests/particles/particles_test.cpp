// The particle solvers, through the C API.
#include "graph.hpp"
#include "particles/scene.hpp"

#include <keel/steering.hpp>

#include <map>
#include <numbers>

namespace test {
namespace {

using keel::api::Steering;

constexpr auto kClouds = static_cast<unsigned>(Cloud::count);

int64_t total(const Solver& solver, const char* output) {
  const std::vector<int64_t> each = solver.read<int64_t>(output);
  return std::reduce(each.begin(), each.end());
}

/// Those of the first device.
std::map<std::string, keel_kernel_profile> kernels_of(const Solver& solver) {
  std::map<std::string, keel_kernel_profile> kernels;
  for (const keel_kernel_profile& kernel : solver.profile().kernels) kernels[kernel.name] = kernel;
  return kernels;
}

/// The seed picks the cloud, and the rest is drawn.
Scene random_scene(unsigned seed, int64_t count) {
  Scene scene(seed, static_cast<Cloud>(seed % kClouds), count, seed / kClouds % 3 == 1 ? 2 : 3);
  scene.single = scene.below(2) == 0;
  if (scene.below(3) == 0) scene.periods = {1, scene.below(2) == 0 ? 0 : 0.7, 0.3};
  if (!scene.periods.empty()) scene.periods.resize(scene.dimensions);
  scene.separate = scene.below(4) == 0;
  if (scene.separate)
    scene.queries = scene.draw(static_cast<Cloud>(scene.below(kClouds)), 1 + scene.below(2000));
  return scene;
}

}  // namespace

TEST_CASE("no digits are lost to a periodic box, to tiny units or to an earlier precision") {
  const Context context(config());
  const auto on_line = [&](const auto& points) {
    Solver solver(context, "neighbors");
    solver.set("k", 1).lend("positions", points, {3, 2});
    return solver;
  };
  const std::vector<float> near{-3e-6F, 0, -2e-6F, 0, 1e-6F, 0};
  CHECK(on_line(near).set("periods", 1000).run().read("distances") == on_line(near).run().read("distances"));
  const std::vector<float> tiny{0, 0, 3e-24F, 0, 4e-24F, 0};
  expect_refusal({"underflow", "float64"}, [&] { on_line(tiny).run(); });
  const std::vector<double> far{1e22, 0, 3e22, 0, 4e22, 0};
  expect_refusal({"not float32", "`precision`"}, [&] { on_line(near).run().lend("positions", far, {3, 2}); });
  CHECK(on_line(far).set("periods", 3.5e22).run().read<int>("ids") == std::vector{2, 2, 0});
}

TEST_CASE("a scale at which sums would underflow is refused, and float64 takes it") {
  const Context context(config());
  const std::vector<float> pair{0, 0, 1, 0};
  Solver forces(context, "lennard_jones");
  forces.lend("positions", pair, {2, 2}).set("epsilon", 1e-50);
  expect_refusal({"`epsilon` is 1e-50", "underflow", "float64"}, [&] { forces.run(); });
  // At a distance of sigma, the force is 24 epsilon / sigma.
  CHECK(forces.set("precision", "float64").run().read<double>("forces")[2] / 24e-50 == doctest::Approx(1));
  CHECK(forces.set("precision", "float32").set("epsilon", 1e-37).run().read<double>("forces")[2] / 24e-37 ==
        doctest::Approx(1));
  Solver density(context, "sph_density");
  density.lend("positions", pair, {2, 2}).set("smoothing_length", 1).set("masses", 1e-50);
  expect_refusal({"`masses` is 1e-50", "underflow", "float64"}, [&] { density.run(); });
}

TEST_CASE("every search equals brute force, on every kind of cloud") {
  const Context context(config());
  for (unsigned seed = 0; seed < 3 * kClouds; ++seed) {
    INFO("seed ", seed);
    Scene scene = random_scene(seed, seed < kClouds ? 80 + 150 * seed : 100 * seed);
    Solver solver = scene.solver(context);
    for (const int64_t k : {1 + scene.below(4), 5 + scene.below(12), 17 + scene.below(60)})
      scene.check(solver.set("k", k), 150'000);
    // A distance of the lattice.
    solver.set("radius", 0.0625);
    for (const char* search : {"radius", "count"}) scene.check(solver.set("search", search), 150'000);
    scene.check(solver.set("radius", 0.8), 150'000);
  }
}

TEST_CASE("forests of several levels are searched exactly") {
  const Context context(config());
  for (unsigned seed = 0; seed < kClouds; ++seed) {
    INFO("seed ", seed);
    Scene scene = random_scene(seed, 30'000);
    Solver solver = scene.solver(context);
    scene.check(solver.set("k", 16), 2'000'000);
    scene.check(solver.set("radius", 0.03).set("search", "count"), 2'000'000);
  }
}

TEST_CASE("the smallest problems, and the largest k") {
  const Context context(config());
  Scene scene(1, Cloud::uniform, 2);
  Solver solver = scene.solver(context);
  scene.check(solver.set("k", 1));
  for (const int64_t count : {1, 0, 131}) {
    scene.positions = scene.draw(Cloud::lattice, count);
    scene.lend_positions(solver.set("search", "radius").set("radius", 1e30));
    scene.check(solver);
  }
  scene.check(solver.set("search", "nearest").set("k", 130));
  scene.separate = true;
  scene.queries = {0, 0, 1e6};
  scene.check(solver.lend("queries", scene.queries, {1, 3}));
  scene.check(solver.set("k", 131));
}

TEST_CASE("lists of hundreds are exact, with ties and without") {
  const Context context(config());
  for (const Cloud cloud : {Cloud::clustered, Cloud::lattice, Cloud::duplicates, Cloud::outliers}) {
    Scene scene = random_scene(static_cast<unsigned>(cloud), 2000);
    Solver solver = scene.solver(context);
    scene.check(solver.set("k", 200 + scene.below(200)), 100'000);
  }
}

TEST_CASE("searches stay exact through moves, jumps, insertions and removals") {
  const Context context(config());
  for (unsigned seed = 0; seed < 2 * kClouds; ++seed) {
    Scene scene = random_scene(seed, seed % kClouds == 0 ? 9000 : 2000);
    Solver solver = scene.solver(context);
    seed % 2 == 0 ? solver.set("k", 6)
                  : solver.set("radius", 0.004 * seed).set("search", seed % 4 == 1 ? "radius" : "count");
    solver.prepare();
    for (int step = 0; step < 12; ++step) {
      INFO("seed ", seed, ", step ", step);
      scene.change(solver, static_cast<Cloud>(seed % kClouds));
      // Unlike `run`, this fails if a new plan is due.
      scene.check(solver.advance(1), 100'000);
    }
  }
}

TEST_CASE("small moves refit, and mixing migrates particles along the graph, alike on every run") {
  const Context context(config());
  std::vector<std::vector<int64_t>> orders;
  for (const char* graph : {"on", "on", "off"}) {
    Scene scene(3, Cloud::uniform, 30'000);
    scene.single = true;
    Solver solver = scene.solver(context);
    const int64_t builds = total(solver.set("k", 4).set("graph", graph).prepare(), "builds");
    for (int step = 0; step < 24; ++step) {
      scene.jiggle(step < 14 ? 0.0005 : 0.015);
      scene.lend_positions(solver);
      if (step == 13) CHECK(total(solver, "builds") == builds);
      if (step == 13 && builds == 1) CHECK(total(solver, "trees_rebuilt") + total(solver, "migrations") == 0);
    }
    scene.check(solver, 3'000'000);
    orders.push_back(solver.read<int64_t>("order"));
    const bool on = orders.size() < 3;
    CHECK(total(solver, "trees_rebuilt") > 0);
    CHECK((total(solver, "triangulations") > 0) == on);
    if (builds == 1) CHECK((total(solver, "migrations") > 300) == on);
  }
  CHECK(orders[0] == orders[1]);
}

TEST_CASE("particles that drift through a periodic box change trees, and a crowd of arrivals builds anew") {
  Scene scene(12, Cloud::uniform, 40'000);
  scene.periods = {1, 1, 1};
  Solver solver = scene.solver(Context(config()));
  const int64_t builds = total(solver.set("k", 5).prepare(), "builds");
  for (int step = 0; step < 8; ++step) {
    scene.jiggle(0.002);
    scene.lend_positions(solver);
  }
  scene.check(solver, 3'000'000);
  CHECK(total(solver, "builds") == builds);
  CHECK(total(solver, "migrations") > 100);
  std::fill_n(scene.positions.begin(), 3 * 600, 0.25);
  scene.lend_positions(solver);
  scene.check(solver, 3'000'000);
  CHECK(total(solver, "builds") > builds);
}

TEST_CASE("steering changes k or the radius without a build, reads no input again, and replays") {
  const Context context(config());
  for (const std::string search : {"nearest", "radius", "count"}) {
    INFO(search);
    const char* const option = search == "nearest" ? "k" : "radius";
    const double unit = search == "nearest" ? 1 : 0.004;
    const Scene start = random_scene(search.size(), 3000);
    const auto prepared = [&](const Scene& scene) {
      Solver solver = scene.solver(context);
      solver.set("search", search).set(option, 3 * unit).prepare();
      return solver;
    };
    Scene scene = start;
    Scene lent = start;
    Solver solver = prepared(lent);
    const int64_t builds = total(solver, "builds");
    for (std::vector<double>* input : {&lent.positions, &lent.queries, &lent.periods})
      std::ranges::fill(*input, NAN);
    Steering steering(solver);
    for (const double size : {20, 1, 40}) {
      steering.set(option, size * unit);
      scene.check(solver, 100'000);
      CHECK(solver.real(option) == size * unit);
    }
    CHECK(total(solver, "builds") == builds);

    scene.jiggle(0.01);
    steering.set("positions", keel::api::tensor_of(scene.positions.data(), {scene.size(), scene.dimensions}));
    steering.set(option, 7 * unit);
    steering.set(search == "nearest" ? "radius" : "k", 2);
    if (search == "nearest") steering.set("k", 3001);
    scene.check(solver, 100'000);
    CHECK(solver.real(option) == 7 * unit);
    const std::vector<keel_change> log = steering.log();
    REQUIRE(log.back().refusal != nullptr);
    CHECK(std::string(log.back().refusal)
              .find(search == "nearest" ? "`k` is 3001" : "no part in this search") != std::string::npos);

    Solver again = prepared(start);
    Steering replay(again);
    replay.replay(log);
    again.run();
    for (const char* output : {search == "count" ? "counts" : "distances", "order"})
      CHECK(again.read<double>(output) == solver.read<double>(output));
  }
}

TEST_CASE("steered densities and forces equal those of a solver prepared so, and a refusal changes nothing") {
  const Context context(config());
  using Options = std::map<std::string, std::string>;
  const auto compare = [&](const char* name, const char* output, const Options& before, const Options& after,
                           const Options& refused) {
    Scene scene(13, Cloud::uniform, 2000);
    scene.single = true;
    scene.periods = {1, 1, 0};
    const auto prepared = [&](const Options& options) {
      Solver solver = scene.solver(context, name);
      for (const auto& [option, value] : options) solver.set(option, value);
      solver.run();
      return solver;
    };
    Solver solver = prepared(before);
    Steering steering(solver);
    for (const Options& options : {after, refused}) {
      for (const auto& [option, value] : options) steering.set(option, value);
    }
    const std::vector<float> expected = prepared(after).read(output);
    CHECK(solver.read(output) != expected);
    CHECK(solver.run().read(output) == expected);
    const std::vector<keel_change> log = steering.log();
    CHECK(std::ranges::count(log, nullptr, &keel_change::refusal) == std::ssize(after));

    Solver again = prepared(before);
    Steering replay(again);
    replay.replay(log);
    CHECK(again.run().read(output) == expected);
  };
  compare("sph_density", "densities", {{"smoothing_length", "0.03"}},
          {{"smoothing_length", "0.07"}, {"kernel", "wendland"}}, {{"smoothing_length", "0.3"}});
  compare("lennard_jones", "forces", {{"sigma", "0.02"}}, {{"sigma", "0.05"}, {"epsilon", "3"}},
          {{"sigma", "0.25"}, {"epsilon", "1e-50"}});
  compare("lennard_jones", "energies", {{"sigma", "0.05"}}, {{"sigma", "0.05"}, {"cutoff", "0.2"}},
          {{"cutoff", "0.6"}});
}

TEST_CASE("a local change rebuilds only the trees near it, and a jump needs no build") {
  const Context context(config());
  Scene scene(4, Cloud::uniform, 60'000);
  Solver solver = scene.solver(context);
  const int64_t builds = total(solver.set("k", 3).prepare(), "builds");
  for (int64_t i = 0; i < scene.size(); ++i) {
    double* const x = &scene.positions[3 * i];
    if (std::max({x[0], x[1], x[2]}) > -0.25) continue;
    for (int axis = 0; axis < 3; ++axis) x[axis] += scene.uniform(-0.05, 0.05);
  }
  for (int64_t i = 0; i < 30; ++i) scene.positions[i] = -scene.positions[i];
  scene.lend_positions(solver);
  scene.check(solver, 3'000'000);
  CHECK(total(solver, "builds") == builds);
  CHECK(total(solver, "migrations") >= 5);
  CHECK(total(solver, "trees_rebuilt") > 0);
  // Of 67.
  CHECK(total(solver, "trees_rebuilt") < 20);
}

TEST_CASE("devices share the particles, pass on few queries, and rebalance as the particles cluster") {
  const std::string list = devices() + "," + devices();
  keel_context_config twice = config();
  twice.devices = list.c_str();
  const Context context(twice);
  // Unlike devices have unequal shares.
  if (context.devices()[0].device.type != context.devices().back().device.type) return;
  Scene scene(5, Cloud::uniform, 30'000);
  Solver solver = scene.solver(context);
  solver.set("k", 8);
  for (int64_t divisions = 1; divisions < 3; ++divisions) {
    scene.check(solver, 1'000'000);
    const std::vector<double> loads = solver.read<double>("loads");
    CHECK(peak(loads) < 1.2 * static_cast<double>(scene.size()) / static_cast<double>(loads.size()));
    CHECK(total(solver, "halo") < scene.size() * std::ssize(loads) / 3);
    CHECK(solver.read<int64_t>("divisions")[0] == divisions);
    for (double& x : scene.positions) x = std::pow(x + 0.5, 3) - 0.5;
    scene.lend_positions(solver);
  }
}

TEST_CASE("a walk of the Delaunay graph ends at the nearest site") {
  for (const Cloud cloud : {Cloud::uniform, Cloud::line, Cloud::plane, Cloud::outliers}) {
    for (const int count : {3, 300}) {
      const int dimensions = cloud == Cloud::line ? 2 : 3;
      Scene scene(11, cloud, count, dimensions);
      const auto points = [&](const std::vector<double>& x) {
        std::vector<particles::Site> made(x.size() / dimensions);
        for (size_t i = 0; i < x.size(); ++i) made[i / dimensions].x[i % dimensions] = x[i];
        return made;
      };
      const std::vector<particles::Site> sites = points(scene.positions);
      const particles::Graph graph = particles::triangulate(sites, dimensions);
      CHECK(std::ssize(graph.neighbors) < 16 * int64_t{count});
      const keel::particles::SitesView<double> joined{sites.data(), count, graph.starts.data(),
                                                      graph.neighbors.data()};
      const keel::particles::SitesView<double> alone{sites.data(), count, nullptr, nullptr};
      for (const particles::Site& point :
           points(scene.draw(cloud == Cloud::outliers ? Cloud::uniform : cloud, 200)))
        REQUIRE(joined.nearest(point, static_cast<int>(scene.below(count))) == alone.nearest(point, 0));
    }
  }
}

TEST_CASE("the order keeps near particles together") {
  Scene scene(6, Cloud::outliers, 20'000);
  const std::vector<int64_t> order =
      scene.solver(Context(config())).set("k", 1).prepare().read<int64_t>("order");
  std::vector<double> gaps;
  for (size_t i = 1; i < order.size(); ++i) gaps.push_back(scene.distance<double>(order[i - 1], order[i]));
  std::ranges::sort(gaps);
  // Random pairs are 0.66 apart, and the spacing is 0.037.
  CHECK(gaps[gaps.size() / 2] < 0.12);
}

TEST_CASE("memory follows the count, and identical points take no quadratic time") {
  for (const Cloud cloud : {Cloud::uniform, Cloud::outliers, Cloud::duplicates}) {
    const Context context(config());
    Scene scene(7, cloud, 100'000);
    if (cloud == Cloud::duplicates) std::ranges::fill(scene.positions, 0.5);
    scene.single = true;
    Solver solver = scene.solver(context);
    solver.set("radius", 0.01).set("search", "count").run();
    scene.positions[0] = 1e17;
    scene.lend_positions(solver);
    scene.check(solver, 1'000'000);
    double bytes = 0;
    for (const keel_device_info& device : context.devices()) bytes += static_cast<double>(device.peak_bytes);
    // Besides 4 bytes of results. Identical points all go to one device, which peaks after the others have.
    const bool lopsided = cloud == Cloud::duplicates && context.devices().size() > 1;
    CHECK(bytes / 100'000 - 4 <= (lopsided ? 72 : 64));

    scene.check(solver.set("search", "nearest").set("k", 2), 1'000'000);
  }
}

TEST_CASE("SPH densities equal the direct sum, and those of a lattice its mass per volume") {
  const Context context(config());
  for (unsigned seed = 0; seed < 8; ++seed) {
    INFO("seed ", seed);
    Scene scene = random_scene(seed * 3, 1500);
    scene.removed = {3, 700};
    const bool wendland = seed % 2 == 1;
    const double h = 0.06;
    std::vector<double> masses(scene.size());
    for (double& mass : masses) mass = scene.uniform(1, 2);
    Solver solver = scene.solver(context, "sph_density");
    solver.set("smoothing_length", h).set("kernel", wendland ? "wendland" : "cubic").lend("masses", masses);
    const std::vector<double> found = solver.run().read<double>("densities");
    const double norm = (scene.dimensions == 3 ? (wendland ? 21. / 16 : 1) / h
                         : wendland            ? 7. / 4
                                               : 10. / 7) /
                        (std::numbers::pi * h * h);
    for (const int64_t row : scene.some_rows(200'000)) {
      Scene::List list = scene.neighbors(row, 0, 2 * h);
      if (!scene.separate && scene.has(row)) list.emplace_back(0, row);
      double sum = 0;
      for (const auto& [r, id] : list) {
        const double q = r / h;
        sum += masses[id] * (wendland ? std::pow(1 - q / 2, 4) * (2 * q + 1)
                             : q < 1  ? 1 - 1.5 * q * q + 0.75 * q * q * q
                                      : std::pow(2 - q, 3) / 4);
      }
      // Rounding, in a sum of up to a thousand terms.
      REQUIRE(found[row] / norm == doctest::Approx(sum).epsilon(scene.single ? 2e-5 : 1e-12));
    }
  }
  for (const int dimensions : {2, 3}) {
    std::vector<float> lattice;
    for (int i = 0; i < (dimensions == 2 ? 100 : 1000); ++i) {
      for (int axis = 0, rest = i; axis < dimensions; ++axis, rest /= 10)
        lattice.push_back(static_cast<float>(rest % 10));
    }
    Solver solver(context, "sph_density");
    solver.lend("positions", lattice, {std::ssize(lattice) / dimensions, dimensions})
        .set("periods", 10)
        .set("masses", 3);
    // Either kernel integrates to 1, and a lattice this fine samples it within 0.2%.
    for (const char* kernel : {"cubic", "wendland"}) {
      const std::vector<double> found =
          solver.set("smoothing_length", 2.4).set("kernel", kernel).run().read<double>("densities");
      CHECK(relative_error(found, std::vector<double>(found.size(), 3)) < 2e-3);
    }
  }
}

TEST_CASE("Lennard-Jones forces, energies and virials equal the direct sums") {
  const Context context(config());
  for (unsigned seed = 0; seed < 4; ++seed) {
    INFO("seed ", seed);
    Scene scene(seed, Cloud::uniform, 1200, seed == 1 ? 2 : 3);
    scene.single = seed % 2 == 0;
    if (seed > 1) scene.periods = {1, 0.8, 0};
    const double sigma = 0.06;
    const double epsilon = 1.7;
    Solver solver = scene.solver(context, "lennard_jones");
    solver.set("sigma", sigma).set("epsilon", epsilon).prepare();
    scene.removed = {11};
    solver.lend("removed", scene.removed).run();
    const auto forces = solver.read<double>("forces");
    const auto energies = solver.read<double>("energies");
    const auto virials = solver.read<double>("virials");
    const auto potential = [&](double r) {
      return 4 * epsilon * (std::pow(sigma / r, 12) - std::pow(sigma / r, 6));
    };
    for (const int64_t row : scene.some_rows(1'500'000)) {
      std::vector<double> sums(5);
      double scale = 0;
      for (const auto& [r, id] : scene.neighbors(row, 0, 2.5 * sigma)) {
        const double push = 24 * epsilon * (2 * std::pow(sigma / r, 12) - std::pow(sigma / r, 6)) / r;
        for (int axis = 0; axis < scene.dimensions; ++axis)
          sums[axis] += push / r *
                        (scene.single ? scene.step<float>(row, id, axis) : scene.step<double>(row, id, axis));
        sums[3] += (potential(r) - potential(2.5 * sigma)) / 2;
        sums[4] += push * r / 2;
        scale += std::abs(push) + epsilon / sigma;
      }
      std::vector<double> found{0, 0, 0, energies[row], virials[row]};
      std::copy_n(&forces[row * scene.dimensions], scene.dimensions, found.begin());
      // Rounding, raised to the 13th power, against the sum of the terms' sizes.
      REQUIRE(largest_difference(found, sums) <= scale * (scene.single ? 4e-6 : 1e-13));
    }
  }
}

TEST_CASE("a plugin runs its own functor over the neighbours") {
  Scene scene(8, Cloud::clustered, 3000);
  scene.single = true;
  Solver solver(Context(config()), "pair_probe");
  scene.lend_positions(solver);
  const std::vector<int64_t> sums =
      solver.set("radius", 0.05).set_profiling(true).run().read<int64_t>("sums");
  CHECK(kernels_of(solver).contains("SumIds"));
  for (const int64_t row : scene.some_rows(500'000)) {
    int64_t sum = row;
    for (const auto& [distance, id] : scene.neighbors(row, 0, 0.05)) sum += id;
    REQUIRE(sums[row] == sum);
  }
}

TEST_CASE("the efficiency report names the kernels, with their bytes and threads") {
  Scene scene(14, Cloud::uniform, 5000);
  scene.single = true;
  Solver solver = scene.solver(Context(config()));
  solver.set("k", 4).set_profiling(true).run();
  scene.lend_positions(solver);
  const auto kernels = kernels_of(solver);
  for (const auto& entry : kernels) {
    INFO(entry.first);
    // One that is not declared is named after a function or a functor.
    CHECK((entry.first.find_first_of("_:") == std::string::npos && entry.second.useful_share <= 1));
  }
  for (const char* name : {"curve keys", "sort along the curve", "deal to trees", "arrange trees",
                           "fit boxes", "find nearest", "move and refit"})
    CHECK_MESSAGE(kernels.at(name).bytes > 0, name);
  // Each particle is read, 16 bytes, and its four ids and distances are written. Boxes add a little.
  const double each = kernels.at("find nearest").bytes / solver.read<double>("loads")[0];
  CHECK(each > 48);
  if (solver.read("loads").size() == 1) CHECK(each < 50);
}

TEST_CASE("Fortran's order and ids from 1, and the precision of the input") {
  Solver solver(Context(config()), "neighbors");
  solver.set_order(KEEL_ORDER_FORTRAN);
  const std::vector<float> points{0, 0, 1, 0, 3, 0, 7, 0};
  const std::vector<int> removed{2};
  solver.lend("positions", points, {2, 4}).lend("removed", removed).set("index_base", 1).set("k", 1).run();
  CHECK(solver.text("precision") == "float32");
  std::vector<int> ids(4);
  const Shape shape{1, 4};
  const keel_tensor tensor = keel::api::tensor_of(ids.data(), shape);
  solver.read("ids", tensor);
  CHECK(ids == std::vector{3, -1, 1, 3});
}

TEST_CASE("bad input is refused by name, and a refused update changes nothing") {
  const Context context(config());
  Scene scene(9, Cloud::uniform, 1000);
  Solver solver = scene.solver(context);
  expect_refusal({"neither", "`k`", "`radius`"}, [&] { solver.prepare(); });
  for (const double radius : {0.0, -1.0})
    expect_refusal({"`radius`", "above 0"}, [&] { solver.set("radius", radius); });
  expect_refusal({"`k` is 1000", "less than", "1000"}, [&] { solver.set("k", 1000).prepare(); });
  solver.set("k", 998).prepare();
  expect_error(KEEL_ERROR_STATE, {"`ids`", "has run"}, [&] { solver.read("ids"); });
  expect_error(KEEL_ERROR_STATE, {"`counts`", "radius or count"}, [&] { solver.run().read("counts"); });

  std::vector<double> bad = scene.positions;
  for (const double value : {std::nan(""), -HUGE_VAL, 1e200}) {
    bad[3 * 777 + 1] = value;
    expect_refusal({"`positions`", "row 777", std::isnan(value) ? "NaN" : "finite"}, [&] {
      solver.lend("positions", bad, {1000, 3});
    });
    expect_refusal({"`queries`", "row 777"}, [&] { solver.lend("queries", bad, {1000, 3}); });
  }
  expect_refusal({"(1500, 2)", "(rows, 3)"}, [&] { solver.lend("positions", bad, {1500, 2}); });
  const std::vector<int> beyond{5, 1000};
  const std::vector<int> two{5, 6};
  expect_refusal({"`removed` holds 1000", "0 to 999"}, [&] { solver.lend("removed", beyond); });
  expect_refusal({"`k` is 998", "which is 998"}, [&] { solver.lend("removed", two); });
  scene.check(solver.reset().advance(1), 20'000);
  // A removed row may hold anything.
  scene.removed = {777};
  scene.check(solver.lend("removed", scene.removed).lend("positions", bad, {1000, 3}), 20'000);

  expect_refusal({"both"}, [&] { solver.set("radius", 1).prepare(); });
  expect_refusal({"`periods` has 2 values"},
                 [&] { solver.set("search", "count").lend("periods", two).prepare(); });
  expect_refusal({"(750, 4)", "(N, 2) or (N, 3)"}, [&] {
    solver.lend("positions", bad, {750, 4}).prepare();
  });
  expect_refusal({"`periods` holds 4", "at least 5"},
                 [&] { scene.solver(context, "lennard_jones").set("periods", 4).prepare(); });
  expect_refusal({"`masses`", "(2)", "(1000)"}, [&] {
    scene.solver(context, "sph_density").set("smoothing_length", 1).lend("masses", two).prepare();
  });
  expect_error(KEEL_ERROR_SOLVER, {"particle 0", "not finite"},
               [&] { Scene(1, Cloud::duplicates, 50).solver(context, "lennard_jones").run(); });
}

TEST_CASE("a result too large for memory is an error, after which the solver goes on") {
  keel_context_config tight = config();
  tight.memory_budget = 40 << 20;
  const Context context(tight);
  Scene scene(10, Cloud::uniform, 100'000);
  Solver solver = scene.solver(context);
  expect_error(KEEL_ERROR_MEMORY, {"needs", "budget"}, [&] { solver.set("k", 5000).prepare(); });
  {
    Steering steering(solver.set("k", 1).prepare());
    steering.set("k", 5000);
    scene.check(solver, 1'000'000);
    const char* const refusal = steering.log().at(0).refusal;
    CHECK(std::string(refusal != nullptr ? refusal : "").find("no memory") != std::string::npos);
  }
  solver.set("search", "radius").set("radius", 2);
  expect_error(
      KEEL_ERROR_MEMORY,
      {"too large for memory", context.devices().size() > 1 ? "pairs" : "9999900000 pairs", "smaller radius"},
      [&] { solver.run(); });
  for (double& x : scene.positions) x *= 300;
  scene.lend_positions(solver);
  scene.check(solver, 1'000'000);
  expect_error(KEEL_ERROR_MEMORY, {"the limit is 10"}, [&] { solver.set("max_pairs", 10).run(); });
}

}  // namespace test
