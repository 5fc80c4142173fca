// Solver `domain_map`, and through its lists `for_each`, on the back end under test.
#include "domains/shapes.hpp"

#include <keel/domains/curves.hpp>
#include <keel/domains/simplex.hpp>

#include <numeric>

namespace test {
namespace {

using Numbers = std::vector<uint64_t>;

Solver simplex(const Context& context, int axes, uint64_t side, bool diagonals) {
  Solver solver(context, "domain_map");
  solver.set("domain", "simplex")
      .set("axes", axes)
      .set("side", side)
      .set("diagonals", diagonals ? "yes" : "no");
  return solver;
}

/// Nested loops over the box, the first coordinate fastest.
void list_simplex(Numbers& cell, int axis, uint64_t end, bool diagonals, Numbers& all) {
  for (cell[axis] = 0; cell[axis] < end; ++cell[axis]) {
    if (axis == 0) all.insert(all.end(), cell.begin(), cell.end());
    if (axis > 0) list_simplex(cell, axis - 1, cell[axis] + (diagonals ? 1 : 0), diagonals, all);
  }
}

/// The list of all cells, from any row on, and both bulk maps, against `cells`.
void check_maps(Solver& solver, const Numbers& cells, int64_t axes) {
  const int64_t count = std::ssize(cells) / axes;
  CHECK(solver.prepare().read<int64_t>("cell_count")[0] == count);
  CHECK((solver.read<uint64_t>("cell_coordinates") == cells));
  Numbers middle((count - count / 5 - count / 3) * axes);
  solver.read_rows("cell_coordinates", {count / 3, count - count / 5}, middle.data());
  CHECK(std::equal(middle.begin(), middle.end(), cells.begin() + count / 3 * axes));
  Numbers indices(count);
  std::iota(indices.begin(), indices.end(), 0);
  solver.lend("indices", indices).lend("coordinates", cells, {count, axes}).run();
  CHECK((solver.read<uint64_t>("cell_coordinates") == cells));
  CHECK((solver.read<uint64_t>("cell_indices") == indices));
}

/// A device's roots round otherwise than the host's, which the other suite checks against 128-bit sums.
template <int M>
void check_boundaries(const Context& context) {
  using namespace keel::domains;
  std::mt19937_64 random(M);
  Numbers indices{0, simplex_size<M>(kLongestSide<M>) - 1};
  for (int i = 0; i < 3000; ++i) {
    const uint64_t start = simplex_size<M>((random() >> random() % 64) % (kLongestSide<M> - 1) + 1);
    indices.insert(indices.end(), {start - 1, start, random() % indices[1]});
  }
  Numbers cells;
  for (const uint64_t index : indices) {
    for (const uint64_t x : simplex_cell<M>(index).x) cells.push_back(x);
  }
  Solver solver = simplex(context, M, kLongestSide<M>, true);
  solver.lend("indices", indices).lend("coordinates", cells, {std::ssize(indices), M}).run();
  CHECK((solver.read<uint64_t>("cell_coordinates") == cells));
  CHECK((solver.read<uint64_t>("cell_indices") == indices));
  if constexpr (M < 8) check_boundaries<M + 1>(context);
}

}  // namespace

TEST_CASE("simplices are listed as nested loops list them") {
  const Context context(config());
  const std::array sides{701, 101, 21, 13, 11, 11, 11};
  for (int axes = 2; axes <= 8; ++axes) {
    for (const bool diagonals : {true, false}) {
      CAPTURE(axes);
      Numbers cell(axes);
      Numbers cells;
      list_simplex(cell, axes - 1, sides[axes - 2], diagonals, cells);
      Solver solver = simplex(context, axes, sides[axes - 2], diagonals);
      check_maps(solver, cells, axes);
    }
  }
}

TEST_CASE("a device is exact at the boundaries of layers") { check_boundaries<2>(Context(config())); }

TEST_CASE("fractals and masks are listed whole, and their holes have no index") {
  const Context context(config());
  for (const Boxed& box : sample_domains()) {
    CAPTURE(box.rule.name);
    Solver solver = box.solver(context, "domain_map");
    Numbers cells = solver.prepare().read<uint64_t>("cell_coordinates");
    for (size_t i = 0; i < cells.size() && !box.replicas.empty(); ++i)
      cells[i] = lambda(box.rule, box.level, i / box.axes)[i % box.axes];
    REQUIRE(std::ssize(cells) == box.cells() * box.axes);
    check_maps(solver, cells, box.axes);

    std::vector<int64_t> places;
    std::vector<bool> inside;
    for (int64_t i = 0; i < std::min<int64_t>(std::ssize(box.inside), 20000); ++i) {
      Place at = box.place(i);
      at[0] += i % 3 - 1;
      places.insert(places.end(), at.begin(), at.begin() + box.axes);
      inside.push_back(box.holds(at));
    }
    const auto found = box.solver(context, "domain_map")
                           .lend("coordinates", places, {std::ssize(inside), box.axes})
                           .run()
                           .read<int64_t>("cell_indices");
    CHECK(std::ranges::equal(found, inside,
                             [](int64_t index, bool held) { return held ? index >= 0 : index == -1; }));
  }
}

TEST_CASE("the curves are those of the header") {
  using namespace keel::domains;
  const Context context(config());
  for (const bool hilbert : {false, true}) {
    Numbers cells[2];
    for (uint64_t key = 0; key < 4096; ++key) {
      for (const uint32_t x : (hilbert ? hilbert_cell<2>(key, 6) : morton_cell<2>(key)).x)
        cells[0].push_back(x);
      for (const uint32_t x : (hilbert ? hilbert_cell<3>(key, 4) : morton_cell<3>(key)).x)
        cells[1].push_back(x);
    }
    for (const int axes : {2, 3}) {
      Solver solver(context, "domain_map");
      check_maps(
          solver.set("domain", hilbert ? "hilbert" : "morton").set("axes", axes).set("level", 12 / axes),
          cells[axes - 2], axes);
    }
  }
}

TEST_CASE("Fortran's arrays count from 1, and can be replaced without a new plan") {
  const Context context(config());
  Solver solver = simplex(context, 2, 4, false);
  std::vector<int32_t> indices{1, 6, 3};
  const std::vector<int32_t> pairs{1, 2, 2, 2, 3, 4};
  solver.set_order(KEEL_ORDER_FORTRAN);
  solver.set("base", 1).lend("indices", indices).lend("coordinates", pairs, {2, 3}).run();
  solver.set_order(KEEL_ORDER_C);
  CHECK(solver.read<int32_t>("cell_coordinates") == std::vector{1, 2, 3, 4, 2, 3});
  CHECK(solver.read<int32_t>("cell_indices") == std::vector{1, 0, 6});
  indices = {2, 2, 4};
  CHECK(solver.lend("indices", indices).advance(1).read<int32_t>("cell_coordinates") ==
        std::vector{1, 3, 1, 3, 1, 4});
  indices[2] = 0;
  expect_refusal({"`indices` is 0 at entry 3", "6 cells, counted from 1"},
                 [&] { solver.lend("indices", indices); });
}

TEST_CASE("what cannot be mapped is refused by name") {
  const Context context(config());
  const auto map = [&] { return Solver(context, "domain_map"); };
  const std::vector<int> table{0, 0, 1, 2, 2, 1, 1, 2};
  const std::vector<int> zeros(6);
  expect_refusal({"side 4801279", "too many cells", "at most 4801278"},
                 [&] { simplex(context, 3, 4801279, true).run(); });
  expect_refusal({"level 41", "0 to 40"},
                 [&] { map().set("domain", "sierpinski-triangle").set("level", 41).run(); });
  expect_refusal({"`level` is 22", "at most 21"},
                 [&] { map().set("domain", "hilbert").set("axes", 3).set("level", 22).run(); });
  expect_refusal({"replicas 1 and 3", "overlap at (1, 2)"}, [&] {
    map().lend("replicas", table, {4, 2}).set("level", 2).run();
  });
  expect_refusal({"replica 1", "(1, 2)", "0 to 1"}, [&] {
    map().lend("replicas", table, {4, 2}).set("level", 2).set("scale", 2).run();
  });
  expect_refusal({"`replicas`", "(2, 4)"}, [&] {
    map().lend("replicas", table, {2, 4}).set("level", 2).run();
  });
  expect_refusal({"mask is 0 everywhere"}, [&] { map().lend("mask", zeros, {2, 3}).run(); });
  expect_refusal({"`mask`", "(6)"}, [&] { map().lend("mask", zeros).run(); });
  expect_refusal({"`side` is set", "`vicsek`"},
                 [&] { map().set("domain", "vicsek").set("level", 2).set("side", 9).run(); });
  expect_refusal({"`indices` is 7 at entry 4", "5 cells"}, [&] {
    const std::vector<int> indices{0, 0, 0, 7, 4};
    map().set("domain", "vicsek").set("level", 1).lend("indices", indices).run();
  });
  expect_refusal({"`coordinates`", "(2, 3)", "(n, 2)"}, [&] {
    simplex(context, 2, 9, true).lend("coordinates", zeros, {2, 3}).run();
  });
  expect_refusal({"too many to list"},
                 [&] { simplex(context, 2, 6000000000, true).run().shape("cell_coordinates"); });
}

}  // namespace test
