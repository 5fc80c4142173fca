// The pair and triplet solvers, against loops over the whole square or cube.
#include "support/backend.hpp"

#include <algorithm>
#include <numeric>
#include <random>

namespace test {
namespace {

template <class Real>
struct Cloud {
  std::vector<Real> values;
  int64_t axes;

  /// Uniform or, with a spacing, on a lattice, where many distances lie on the edges of bins.
  Cloud(int64_t points, int64_t width, double spacing = 0) : values(points * width), axes(width) {
    std::mt19937 random(points);
    for (Real& value : values)
      value = static_cast<Real>(spacing > 0 ? spacing * static_cast<double>(random() % 12)
                                            : std::uniform_real_distribution(-1., 2.)(random));
  }

  int64_t count() const { return std::ssize(values) / axes; }

  Solver solver(const Context& context, const std::string& name) const {
    return std::move(Solver(context, name).lend("points", values, {count(), axes}));
  }

  /// With each operation rounded to `Real`, and none fused.
  std::vector<Real> distances() const {
    std::vector<Real> all;
    for (int64_t i = 0; i < count(); ++i) {
      for (int64_t j = 0; j < count(); ++j) {
        Real sum = 0;
        for (int64_t axis = 0; axis < axes && i < j; ++axis) {
          const Real difference = values[i * axes + axis] - values[j * axes + axis];
          const volatile Real square = difference * difference;
          sum += square;
        }
        if (i < j) all.push_back(std::sqrt(sum));
      }
    }
    return all;
  }

  /// From the angles. Returns the energy, and the sum of its terms' sizes.
  std::pair<double, double> energy() const {
    const auto dot = [&](int64_t corner, int64_t a, int64_t b) {
      double sum = 0;
      for (int64_t axis = 0; axis < axes; ++axis) {
        const double origin = values[corner * axes + axis];
        sum += (values[a * axes + axis] - origin) * (values[b * axes + axis] - origin);
      }
      return sum;
    };
    long double total = 0;
    double size = 0;
    for (int64_t cell = 0; cell < count() * count(); ++cell) {
      const int64_t i = cell / count();
      const int64_t j = cell % count();
      for (int64_t k = j + 1; k < count() && i < j; ++k) {
        const double squares = dot(i, j, j) * dot(j, k, k) * dot(k, i, i);
        const double cubes = squares * std::sqrt(squares);
        total += (1 + 3 * dot(i, j, k) * dot(j, k, i) * dot(k, i, j) / squares) / cubes;
        size += 1 / cubes;
      }
    }
    return {static_cast<double>(total), size};
  }
};

template <class Real>
void check_counts(const Context& context, const Cloud<Real>& cloud, int bins, double end) {
  Solver solver = cloud.solver(context, "pair_counts");
  const std::vector<double> edges =
      solver.set("bins", bins).set("max_distance", end).run().template read<double>("edges");
  REQUIRE(std::ssize(edges) == bins + 1);
  CHECK(edges.back() == end);
  CHECK(edges[bins / 2] == doctest::Approx(end / bins * (bins >> 1)).scale(0).epsilon(1e-15));
  std::vector<int64_t> expected(bins);
  for (const double distance : cloud.distances()) {
    if (distance < end)
      ++expected[std::upper_bound(edges.begin(), edges.end(), distance) - edges.begin() - 1];
  }
  CHECK((solver.read<int64_t>("counts") == expected));
  CHECK((solver.reset().run().read<int64_t>("counts") == expected));
}

}  // namespace

TEST_CASE_TEMPLATE("packed distances are in SciPy's order, to the bit", Real, float, double) {
  const Context context(config());
  for (const auto& [count, axes] :
       {std::pair{1, 3}, {2, 1}, {3, 2}, {130, 2}, {703, 3}, {530, 4}, {2600, 4}, {65, 37}}) {
    const Cloud<Real> cloud(count, axes);
    CHECK((cloud.solver(context, "pdist").run().template read<Real>("distances") == cloud.distances()));
  }
}

TEST_CASE_TEMPLATE("every pair is counted in its own bin, on an edge too", Real, float, double) {
  const Context context(config());
  check_counts(context, Cloud<Real>(1, 3), 3, 1);
  check_counts(context, Cloud<Real>(129, 1), 7, 2);
  check_counts(context, Cloud<Real>(900, 3), 100, 6);
  check_counts(context, Cloud<Real>(1500, 2), 10, 0.2);
  check_counts(context, Cloud<Real>(700, 3, 0.1), 10, 1);
  check_counts(context, Cloud<Real>(700, 2, 1), 5, 5);
  check_counts(context, Cloud<Real>(300, 3, 0.7), 12287, 7);
  check_counts(context, Cloud<Real>(500, 3), 1000000, 3);
  check_counts(context, Cloud<Real>(300, 3, 1e-10), 8, 8e-10);
}

TEST_CASE("counts hold over many steps, and follow new points") {
  const Context context(config());
  std::vector<float> line(50000);
  std::iota(line.begin(), line.end(), 0.F);
  std::shuffle(line.begin(), line.end(), std::mt19937(1));
  Solver solver(context, "pair_counts");
  solver.set("bins", 4).set("max_distance", 4).lend("points", line).prepare().advance(1);
  expect_error(KEEL_ERROR_STATE, {"`counts`", "to its end"}, [&] { solver.read("counts"); });
  CHECK(solver.run().read<int64_t>("counts") == std::vector<int64_t>{0, 49999, 49998, 49997});
  for (float& x : line) x *= 2;
  CHECK(solver.lend("points", line).advance(99).read<int64_t>("counts") ==
        std::vector<int64_t>{0, 0, 49999, 0});
}

TEST_CASE("a count passes 2^32" * doctest::skip(devices().find("cpu") != std::string::npos)) {
  const Context context(config());
  const Cloud<float> cloud(100000, 3);
  CHECK(cloud.solver(context, "pair_counts")
            .set("bins", 1)
            .set("max_distance", 9)
            .run()
            .read<int64_t>("counts")[0] == 4999950000);
}

TEST_CASE_TEMPLATE("the triplet energy is that of the angles' formula", Real, float, double) {
  const Context context(config());
  // A term's cosines lose digits in proportion to its longest side over its shortest, here up to a few
  // hundred.
  const double tolerance = 300 * std::numeric_limits<Real>::epsilon();
  for (const auto& [count, axes] : {std::pair{2, 3}, {3, 3}, {33, 2}, {131, 3}}) {
    for (const double unit : {1.0, 1e-10}) {
      Cloud<Real> cloud(count, axes);
      for (Real& value : cloud.values) value *= static_cast<Real>(unit);
      const auto [energy, size] = cloud.energy();
      Solver solver = cloud.solver(context, "triplets");
      CHECK(std::abs(solver.set("coefficient", 2.5).run().template read<double>("energy")[0] -
                     2.5 * energy) <= 2.5 * tolerance * size);
    }
  }
}

TEST_CASE("the energy of a long chain is its closed form, to the same bits however it is stepped") {
  const Context context(config());
  constexpr int count = 950;
  std::vector<double> chain(count);
  std::iota(chain.begin(), chain.end(), 0.0);
  double expected = 0;
  for (int a = count; a >= 1; --a) {
    for (int b = count - 1 - a; b >= 1; --b)
      expected -= 2 * (count - a - b) / std::pow(1.0 * a * b * (a + b), 3);
  }
  Solver solver(context, "triplets");
  const double energy =
      solver.lend("points", chain).prepare().advance(1).advance(1).read<double>("energy")[0];
  CHECK(solver.steps_left().end == 2);
  CHECK(energy == doctest::Approx(expected).epsilon(1e-12));
  CHECK(solver.reset().run().read<double>("energy")[0] == energy);
}

TEST_CASE("precision follows the points, unless it is set") {
  const Context context(config());
  Cloud<float> cloud(5, 3);
  CHECK(cloud.solver(context, "pdist").prepare().text("precision") == "float32");
  CHECK(cloud.solver(context, "pdist").set("precision", "float64").prepare().text("precision") == "float64");
  CHECK(Cloud<double>(5, 3).solver(context, "pdist").prepare().text("precision") == "float64");
  cloud.values[0] = 1e30F;
  CHECK(cloud.solver(context, "pdist").run().read("distances")[0] == 1e30F);
  expect_refusal({"1e+30", "`precision`"},
                 [&] { cloud.solver(context, "pdist").set("precision", "float32").run(); });
}

TEST_CASE("new points in double precision are not rounded to an earlier single precision") {
  const std::vector<float> near{0, 1};
  const std::vector<double> far{1e8, 1e8 + 1};
  Solver solver(Context(config()), "pdist");
  solver.lend("points", near).run();
  expect_refusal({"float32", "prepare again"}, [&] { solver.lend("points", far); });
  CHECK(solver.run().read<double>("distances")[0] == 1);
}

TEST_CASE("bad points are refused by name") {
  const Context context(config());
  Cloud<double> cloud(40, 3);
  std::copy_n(&cloud.values[21], 3, &cloud.values[99]);
  expect_refusal({"rows 7 and 33", "infinite"}, [&] { cloud.solver(context, "triplets").run(); });
  for (const double bad : {NAN, INFINITY}) {
    cloud.values[50] = bad;
    for (const char* name : {"pdist", "triplets"})
      expect_refusal({"`points`", "entry 51", "finite"}, [&] { cloud.solver(context, name).run(); });
    expect_refusal({"`points`", "entry 51"},
                   [&] { cloud.solver(context, "pair_counts").set("bins", 1).set("max_distance", 1).run(); });
  }
  expect_refusal({"`points`", "(3, 40)", "1 to 3"},
                 [&] { Cloud<float>(3, 40).solver(context, "triplets").run(); });
  const Shape many{100000000, 3};
  expect_error(KEEL_ERROR_MEMORY, {"the problem needs"}, [&] {
    Solver(context, "pdist").lend("points", keel::api::tensor_of<float>(nullptr, many)).check_problem();
  });
  expect_refusal({"100000000 rows", "1048576"}, [&] {
    Solver(context, "triplets").lend("points", keel::api::tensor_of<float>(nullptr, many)).check_problem();
  });
}

TEST_CASE("refused points or indices leave the former ones") {
  const Context context(config());
  const std::vector<double> apart{0, 1, 3, 7};
  const std::vector<double> together{0, 2, 5, 2};
  Solver triplets(context, "triplets");
  const double energy = triplets.lend("points", apart).run().read<double>("energy")[0];
  expect_refusal({"rows 1 and 3"}, [&] { triplets.lend("points", together); });
  CHECK(triplets.reset().advance(1).read<double>("energy")[0] == energy);

  const std::vector<int> inside{4, 3, 2, 1, 0};
  const std::vector<int> beyond{0, 0, 0, 0, 5};
  Solver map(context, "domain_map");
  const auto cells =
      map.set("domain", "vicsek").set("level", 1).lend("indices", inside).run().read<int>("cell_coordinates");
  expect_refusal({"is 5 at entry 5"}, [&] { map.lend("indices", beyond); });
  CHECK(map.reset().advance(1).read<int>("cell_coordinates") == cells);
}

TEST_CASE("the report counts each pair, triplet and cell once, however many devices share them") {
  const Context context(config());
  const auto declared = [&](Solver& solver, const std::string& name) {
    solver.prepare().set_profiling(true).run();
    keel_kernel_profile sum{};
    for (int device = 0; device < std::ssize(context.devices()); ++device) {
      for (const keel_kernel_profile& kernel : solver.profile(device).kernels) {
        if (kernel.name != name) continue;
        CHECK(kernel.useful_share <= 1);
        sum.bytes += kernel.bytes;
        sum.operations += kernel.operations;
      }
    }
    return sum;
  };
  std::vector<double> line(400);
  std::iota(line.begin(), line.end(), 0);
  const double pairs = 400.0 * 399 / 2;
  CHECK(declared(Solver(context, "pdist").lend("points", line), "distances").bytes ==
        doctest::Approx(8 * pairs).epsilon(0.05));
  CHECK(declared(Solver(context, "triplets").lend("points", line), "triplet energies").operations ==
        doctest::Approx(12 * pairs * 398 / 3));
  Solver counts(context, "pair_counts");
  CHECK(declared(counts.set("bins", 4).set("max_distance", 1.5).lend("points", line), "pair counts")
            .operations == 11 * 399);
  // Each cell is read and written, and a little more goes to padding and to lists of neighbours.
  Solver heat(context, "diffusion");
  heat.set("domain", "sierpinski-triangle").set("level", 12).set("steps", 1);
  CHECK(declared(heat, "diffusion sweep").bytes == doctest::Approx(1.03 * 8 * std::pow(3, 12)).epsilon(0.03));
}

}  // namespace test
