// The header-only maps, on the host.
#include "domains/shapes.hpp"

#include <keel/domains/fractal_table.hpp>
#include <keel/domains/mask_table.hpp>
#include <keel/domains/simplex_tiles.hpp>

namespace test {
namespace {

using namespace keel::domains;
using keel::Index;

/// C(side + d - 1, d), by the schoolbook, in 128 bits.
Uint128 binomial(int d, uint64_t side) {
  Uint128 count = 1;
  for (int i = 0; i < d; ++i) count = count * (side + i) / (i + 1);
  return count;
}

template <int M>
bool is_cell_of(const Cell<M>& cell, uint64_t rank) {
  Uint128 sum = 0;
  for (int axis = 0; axis < M; ++axis) sum += binomial(axis + 1, cell[axis]);
  return sum == rank && std::is_sorted(cell.x, cell.x + M) && simplex_rank(cell) == rank;
}

template <int M>
void check_ranks() {
  CAPTURE(M);
  CHECK((binomial(M, kLongestSide<M>) >> 64 == 0));
  CHECK((binomial(M, kLongestSide<M> + 1) >> 64 != 0));
  std::mt19937_64 random(M);
  int wrong = 0;
  const auto check = [&](uint64_t rank) { wrong += is_cell_of(simplex_cell<M>(rank), rank) ? 0 : 1; };
  for (uint64_t i = 0; i < 1000; ++i) {
    for (const uint64_t rank : {i, ~i, (uint64_t{1} << 31) - 500 + i, random() >> random() % 64}) check(rank);
    // Both sides of the first, the last and random layers, and of a layer within one.
    const uint64_t side = kLongestSide<M>;
    for (const uint64_t layer : {i % side + 1, side - i % side, (random() >> random() % 64) % side + 1}) {
      const auto start = static_cast<uint64_t>(binomial(M, layer));
      const auto inner = static_cast<uint64_t>(binomial(M - 1, random() % layer));
      for (const uint64_t rank : {start - 1, start, start + 1, start + inner - 1, start + inner}) check(rank);
    }
  }
  CHECK(wrong == 0);
}

/// Goes through the bounding box in order, in which the cells' indices must count up from 0.
template <int M>
void check_bijection(Diagonals diagonals, uint64_t side) {
  const Simplex<M> domain(side, diagonals);
  std::vector<Cell<M>> visited;
  domain.visit({0, static_cast<Index>(domain.size())},
               [&](auto cell, Index) { visited.push_back(cell_cast<uint64_t>(cell)); });
  uint64_t count = 0;
  int wrong = 0;
  for (Cell<M> cell{}; cell[M - 1] <= side;) {
    bool inside = cell[M - 1] < side;
    for (int axis = 1; axis < M; ++axis)
      inside &= cell[axis - 1] + (diagonals == Diagonals::kWith ? 0 : 1) <= cell[axis];
    wrong += domain.index(cell) != (inside ? count : kNone) ? 1 : 0;
    if (inside) wrong += domain.cell(count) == cell && visited.at(count) == cell ? 0 : 1;
    count += inside ? 1 : 0;
    for (int axis = 0; ++cell[axis] >= side && axis + 1 < M; ++axis) cell[axis] = 0;
  }
  CHECK(wrong == 0);
  CHECK(count == domain.size());
}

template <int M>
void check_simplex() {
  check_ranks<M>();
  check_bijection<M>(Diagonals::kWith, M < 4 ? 23 : 4);
  check_bijection<M>(Diagonals::kWithout, M < 4 ? 23 : M < 7 ? 7 : 3);
  const Simplex<M> longest(kLongestSide<M> + M - 1, Diagonals::kWithout);
  CHECK(longest.index(longest.cell(longest.size() - 1)) == longest.size() - 1);
  CHECK(longest.cell(longest.size() - 1)[0] == kLongestSide<M> - 1);
  expect_refusal({"too many cells", std::to_string(kLongestSide<M>)},
                 [] { Simplex<M>(kLongestSide<M> + 1, Diagonals::kWith); });
  if constexpr (M < 8) check_simplex<M + 1>();
}

/// As a GPU's blocks would run them.
template <int M, class Shape, class Map>
void check_tiles(const Simplex<M>& domain, keel::Interval layers, const SimplexTiles<M, Shape, Map>& tiles) {
  const Block grid = tiles.grid();
  std::vector<int> visits(domain.size());
  for (uint32_t block = 0; block < grid[0] * grid[1] * grid[2]; ++block) {
    Cell<M, uint32_t> tile{};
    if (!tiles.locate({block % grid[0], block / grid[0] % grid[1], block / grid[0] / grid[1]}, tile))
      continue;
    for (int thread = 0; thread < tiles.kThreads; ++thread) {
      tiles.visit(tile, thread, [&](auto cell, Index index) {
        visits.at(index) += domain.index(cell_cast<uint64_t>(cell)) == static_cast<uint64_t>(index) ? 1 : 2;
      });
    }
  }
  std::vector<int> expected(domain.size());
  std::fill(expected.begin() + simplex_size<M>(layers.begin), expected.begin() + simplex_size<M>(layers.end),
            1);
  CHECK((visits == expected));
}

FractalTable table_of(const Rule& rule, int level) {
  if (!rule.name.empty()) return {named_fractal(rule.name), level};
  Replicas replicas{rule.axes, rule.scale, {}};
  for (size_t i = 0; i < rule.offsets.size(); ++i)
    replicas.offsets.push_back({rule.offset(i)[0], rule.offset(i)[1], rule.offset(i)[2]});
  return {replicas, level};
}

/// Returns the number of pairs that share a face.
template <class Domain>
int check_against_box(const Domain& domain, const Boxed& box) {
  REQUIRE(domain.size() == static_cast<uint64_t>(box.cells()));
  int wrong = 0;
  for (int64_t i = 0; i < std::ssize(box.inside); ++i) {
    const Place at = box.place(i);
    const Cell<3> cell = cell_cast<uint64_t>(Cell<3, int64_t>{at[0], at[1], at[2]});
    const uint64_t index = domain.index(cell);
    wrong += (box.holds(at) ? index < domain.size() && domain.cell(index) == cell : index == kNone) ? 0 : 1;
  }
  int touching = 0;
  Index next = box.cells() / 7;
  const auto check = [&](const Cell<3>& cell, Index index) {
    wrong += index == next++ % box.cells() && domain.cell(index) == cell ? 0 : 1;
    for (const Step& step :
         {Step{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}, {-2, 5, 0}}) {
      const Cell<3, int64_t> to = cell_cast<int64_t>(cell + step);
      const uint64_t found = domain.neighbour(index, step);
      wrong += (box.holds({to[0], to[1], to[2]}) ? found != kNone && domain.cell(found) == cell + step
                                                 : found == kNone)
                   ? 0
                   : 1;
      touching += found != kNone && step[0] + step[1] + step[2] == 1 ? 1 : 0;
    }
  };
  domain.visit({box.cells() / 7, box.cells()}, check);
  domain.visit({0, box.cells() / 7}, check);
  CHECK(wrong == 0);
  CHECK(next == box.cells() + box.cells() / 7);
  return touching;
}

template <int D>
void check_curves() {
  std::mt19937_64 random(D);
  int wrong = 0;
  for (const int bits : {1, 2, 4, 11, kCurveBits<D>}) {
    const uint64_t last = ~uint64_t{0} >> (64 - D * bits);
    for (uint64_t i = 0; i < std::min<uint64_t>(last, 4096); ++i) {
      const uint64_t key = last <= 4096 ? i
                           : i == 0     ? last - 1
                                        : (random() % last) | (last >> 1) >> random() % 64;
      if (key == last) continue;
      const Cell<D, uint32_t> cell = hilbert_cell<D>(key, bits);
      const Cell<D, uint32_t> next = hilbert_cell<D>(key + 1, bits);
      int64_t distance = 0;
      uint64_t interleaved = 0;
      Cell<D, uint32_t> parent{};
      for (int axis = 0; axis < D; ++axis) {
        distance += std::abs(int64_t{cell[axis]} - next[axis]);
        for (int bit = 0; bit < bits; ++bit)
          interleaved |= uint64_t{cell[axis] >> bit & 1} << (D * bit + axis);
        parent[axis] = cell[axis] / 2;
      }
      wrong += distance == 1 && hilbert_key(cell, bits) == key && hilbert_key(parent, bits - 1) == key >> D
                   ? 0
                   : 1;
      wrong += morton_key(cell) == interleaved && morton_cell<D>(interleaved) == cell ? 0 : 1;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("simplices are counted without gaps, and exactly up to 2^64 - 1") {
  check_simplex<2>();
  CHECK(simplex_cell<2>(1000000000) == Cell<2>{38440, 44720});
  CHECK(simplex_cell<3>(uint64_t{1} << 53) == Cell<3>{410, 100996, 378076});
  CHECK(simplex_cell<4>(~uint64_t{0}) == Cell<4>{77938, 107273, 116086, 145053});
  CHECK(Simplex<3>(2, Diagonals::kWithout).size() == 0);
}

TEST_CASE("tiles cover their layers once, however their rows are shifted") {
  std::mt19937 random(1);
  for (int trial = 0; trial < 27; ++trial) {
    const Diagonals diagonals = trial % 2 == 0 ? Diagonals::kWith : Diagonals::kWithout;
    const auto check = [&]<int M, class Shape>(Shape, const Cell<M>&, uint32_t most) {
      const Index first = trial % 4 == 0 ? 0 : static_cast<Index>(random() % most);
      const keel::Interval layers{first, first + 1 + static_cast<Index>(random() % most)};
      const Simplex<M> domain(layers.end + M, diagonals);
      check_tiles(domain, layers, SimplexTiles<M, Shape>(domain, layers, trial % 9 - 1));
    };
    check(TileShape<32, 16, 8>{}, Cell<2>{}, 150);
    check(TileShape<4, 2, 1>{}, Cell<2>{}, 30);
    check(TileShape<16, 4, 16>{}, Cell<3>{}, 30);
    check(TileShape<4, 4, 2>{}, Cell<3>{}, 15);
  }
}

TEST_CASE("a shifted row starts at a multiple of 8 from the aligned index") {
  const SimplexTiles<2, TileShape<64, 16, 8>> tiles(Simplex<2>(999, Diagonals::kWithout), {0, 998}, 3);
  int aligned = 0;
  for (int thread = 0; thread < tiles.kThreads; ++thread)
    tiles.visit({2, 7}, thread, [&](auto, Index index) { aligned += (index - 3 - thread) % 8 == 0 ? 1 : 0; });
  CHECK(aligned == 64 * 64);
}

TEST_CASE("the H maps are bijections") {
  using Single = TileShape<1, 1, 1>;
  for (uint32_t side = 4; side <= 64; side *= 2) {
    const Simplex<2> triangle(side, Diagonals::kWith);
    const Simplex<3> tetrahedron(side - 1, Diagonals::kWith);
    check_tiles(triangle, {0, side}, SimplexTiles<2, Single, HTriangle>(triangle, {0, side}, -1, {side}));
    check_tiles(tetrahedron, {0, side - 1},
                SimplexTiles<3, Single, HTetrahedron>(tetrahedron, {0, side - 1}, -1, {side - 1}));
  }
}

TEST_CASE("fractals and masks are bijections onto their cells, and know their neighbours") {
  for (const Boxed& box : sample_domains()) {
    CAPTURE(box.rule.name);
    if (!box.replicas.empty()) {
      check_against_box(table_of(box.rule, box.level).maps(), box);
      continue;
    }
    const Cell<3> shape = cell_cast<uint64_t>(Cell<3, int64_t>{box.size[0], box.size[1], box.size[2]});
    check_against_box(MaskTable(box.inside.data(), box.axes, shape).maps(), box);
  }
  const std::array touching{26, 776, 124, 0, 426, 14976, 63};
  for (size_t i = 0; i < touching.size(); ++i)
    CHECK(check_against_box(table_of(named_rules()[i], 3).maps(), Boxed::fractal(named_rules()[i], 3)) ==
          touching[i]);
}

TEST_CASE("fractals are exact at every level that can be indexed, and the next is refused") {
  std::mt19937_64 random(2);
  const std::array highest{40, 21, 27, 31, 22, 14, 31};
  for (size_t i = 0; i < highest.size(); ++i) {
    const Rule rule = named_rules()[i];
    int wrong = 0;
    for (int level = 0; level <= highest[i]; ++level) {
      const FractalTable table = table_of(rule, level);
      const Fractal fractal = table.maps();
      for (uint64_t trial = 0, boundary = fractal.size(); trial < 100; ++trial) {
        const uint64_t index = trial % 2 == 0 || boundary == 0 ? random() % fractal.size() : boundary - 1;
        if (trial % 2 == 1) boundary /= rule.offsets.size();
        const Cell<3> cell = fractal.cell(index);
        wrong += std::to_array(cell.x) == lambda(rule, level, index) && fractal.index(cell) == index ? 0 : 1;
      }
    }
    CHECK(wrong == 0);
    expect_refusal({"cannot be indexed", "0 to " + std::to_string(highest[i])},
                   [&] { table_of(rule, highest[i] + 1); });
  }
  expect_refusal({"`koch`", "vicsek"}, [] { named_fractal("koch"); });
  expect_refusal({"(0, 0, 1)", "outside"}, [] { FractalTable({2, 2, {{0, 0, 1}}}, 1); });
}

TEST_CASE("the curves are bijections, and Hilbert's moves a cell at a time") {
  check_curves<2>();
  check_curves<3>();
  const std::vector<uint8_t> solid(size_t{32} * 32 * 32, 1);
  const MaskTable table(solid.data(), 3, {32, 32, 32});
  for (uint64_t tile = 0; tile < 512; tile += 37)
    CHECK(table.maps().tiles[tile].place == hilbert_cell<3>(tile, 3));
}

}  // namespace test
