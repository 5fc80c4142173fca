// The Gmsh and Matrix Market readers, on files as people save them and on damaged ones.
#include "fem/files.hpp"
#include "fem/gmsh.hpp"
#include "fem/matrix_market.hpp"
#include "support/backend.hpp"

#include <algorithm>
#include <random>

namespace test {
namespace {

using Reals = std::vector<double>;

Reals dense_matrix(const std::string& text) {
  const tools::CsrMatrix matrix = tools::parse_matrix("A.mtx", text);
  Reals dense(matrix.rows() * matrix.rows());
  for (int64_t row = 0; row < matrix.rows(); ++row) {
    for (int64_t entry = matrix.row_starts[row] - 1; entry < matrix.row_starts[row + 1] - 1; ++entry)
      dense.at(row * matrix.rows() + matrix.columns.at(entry) - 1) += matrix.values.at(entry);
  }
  return dense;
}

TEST_CASE("Gmsh's four formats hold the same mesh") {
  for (const std::string& text :
       {MshWriter(2, false).text, MshWriter(2, true).text, MshWriter(4, false).text, MshWriter(4, true).text,
        "\xef\xbb\xbfMy mesh\r\n\r\n" + replaced(MshWriter(2, false).text, "\n", " \r\n\r\n"),
        replaced(MshWriter(4, false).text, " \n", "\t")}) {
    const tools::GmshMesh mesh = tools::parse_gmsh("mesh.msh", text);
    const tools::GmshMesh::Cells& domain = mesh.domain();
    CHECK(mesh.dimension == 2);
    CHECK(mesh.coordinates == Reals{0, 0, 0, 1, 0, 0, 2, 0, 0, 0, 1, 0, 1, 1, 0, 2, 1, 0});
    CHECK(domain.nodes == std::vector{0, 1, 4, 0, 3, 4, 1, 2, 5, 1, 4, 5});
    CHECK(domain.tags == std::vector<uint64_t>{3, 4, 5, 6});
    CHECK(domain.group_sets[domain.regions[3]] == std::set{2, 3});
    CHECK(mesh.cells[1].group_sets[mesh.cells[1].regions[1]] == std::set{2});
    CHECK(mesh.cells[1].group_names.at(1) == "cold side");
  }
}

TEST_CASE("a mesh long enough for several threads is read as a short one is") {
  // A strip of triangles, whose later half is in another group.
  constexpr int count = 40000;
  std::string tags;
  std::string points;
  std::string nodes;
  std::string cells[2];
  Reals coordinates;
  std::vector<int> corners;
  for (int i = 1; i <= count + 2; ++i) {
    tags += fmt::format("{}\n", i);
    points += fmt::format("{} {} 0\n", i, i % 2);
    nodes += fmt::format("{0} {0} {1} 0\n", i, i % 2);
    coordinates.insert(coordinates.end(), {1.0 * i, 1.0 * (i % 2), 0});
    if (i > count) continue;
    cells[0] += fmt::format("{0} 2 1 {1} {0} {2} {3}\n", i, i > count / 2 ? 7 : 5, i + 1, i + 2);
    cells[1] += fmt::format("{0} {0} {1} {2}\n", i, i + 1, i + 2);
    corners.insert(corners.end(), {i - 1, i, i + 1});
  }
  const std::string old = fmt::format(
      "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n{}\n{}$EndNodes\n$Elements\n{}\n{}$EndElements\n",
      count + 2, nodes, count, cells[0]);
  const std::string modern = fmt::format(
      "$MeshFormat\n4.1 0 8\n$EndMeshFormat\n$Nodes\n1 {0} 1 {0}\n2 1 0 {0}\n{1}{2}$EndNodes\n"
      "$Elements\n1 {3} 1 {3}\n2 1 2 {3}\n{4}$EndElements\n",
      count + 2, tags, points, count, cells[1]);
  for (const std::string& text : {old, modern, replaced(modern, "\n777 777 ", " 777 777 "),
                                  replaced(modern, "\n777 777 ", "\n777\n777 ")}) {
    const tools::GmshMesh mesh = tools::parse_gmsh("mesh.msh", text);
    CHECK((mesh.coordinates == coordinates));
    CHECK((mesh.domain().nodes == corners));
    CHECK(std::ranges::is_sorted(mesh.domain().tags));
  }
  const tools::GmshMesh mesh = tools::parse_gmsh("mesh.msh", old);
  CHECK(mesh.domain().group_sets == std::vector{std::set{5}, std::set{7}});
  CHECK(std::ranges::count(mesh.domain().regions, 1) == count / 2);
  expect_refusal({"line 70010", "element 30000 uses node 0"},
                 [&] { tools::parse_gmsh("mesh.msh", replaced(old, " 7 30000 ", " 7 0 ")); });
  expect_refusal({"line 40785", "too few coordinates"},
                 [&] { tools::parse_gmsh("mesh.msh", replaced(modern, "\n777 1 0\n", "\n777 1\n")); });
  expect_refusal({"line 80791", "too few nodes"},
                 [&] { tools::parse_gmsh("mesh.msh", replaced(modern, "\n777 777 ", "\n777 ")); });
}

TEST_CASE("a bad mesh is refused by its cause") {
  const auto refused = [](std::initializer_list<std::string> words, const std::string& former,
                          const std::string& next) {
    expect_refusal(words,
                   [&] { tools::parse_gmsh("mesh.msh", replaced(MshWriter(2, false).text, former, next)); });
  };
  refused({"mesh.msh", "version is `4`", "2.2 or 4.1"}, "2.2 0", "4 0");
  refused({"no $MeshFormat"}, "$", "#");
  refused({"second-order", "type 9"}, "\n3 2 2", "\n3 9 2");
  refused({"line 34", "element 1 uses node 11"}, "1 1 10 2000000000", "1 1 11 2000000000");
  refused({"node 7 is defined twice"}, "\n99 ", "\n7 ");
  refused({"line 18", "finite number", "`0,000000`"}, "0.000000", "0,000000");
  refused({"`$Elements` goes on past the count"}, "$Elements\n8", "$Elements\n7");
  refused({"truncated", "`$Nodes`"}, "$Nodes\n7", "$Nodes\n7000000000000");
}

TEST_CASE("Matrix Market is read as people write it") {
  const Reals wanted{2, -1, 0, -1, 2, -1, 0, -1, 2};
  for (const std::string& text :
       {std::string(kMarket), "\xef\xbb\xbf\n" + replaced(kMarket, "\n", " \r\n\r\n"),
        replaced(kMarket, " ", "\t "),
        std::string("%%MATRIXMARKET Matrix Coordinate Integer General\n3 3 8\n3 3 +2\n1 2 -1\n% note\n2 1 "
                    "-1\n2 2 1\n2 2 1\n2 3 -1\n3 2 -1\n1 1 2"),
        std::string("%%MatrixMarket matrix coordinate real symmetric\n3 3 5\n1 1 .2D+01\n1 2 -1.\n2 2 "
                    "20e-1\n2 3 -1 % upper\n3 3 2\n"),
        std::string("%%MatrixMarket matrix array real symmetric\n3 3\n2\n-1\n0\n2\n-1\n2\n"),
        std::string("%%MatrixMarket matrix array real general\n3 3\n2\n-1\n0\n-1\n2\n-1\n0\n-1\n2\n")}) {
    CHECK(dense_matrix(text) == wanted);
  }
  CHECK(tools::parse_columns("b.mtx", "%%MatrixMarket matrix coordinate real general\n3 2 2\n3 1 5\n1 2 6\n",
                             3) == Reals{0, 0, 5, 6, 0, 0});
  CHECK(tools::parse_columns("b.mtx", "%%MatrixMarket matrix array real general\n1 3\n4\n0\n6\n", 3) ==
        Reals{4, 0, 6});

  CHECK(tools::parse_columns("b.mtx",
                             "%%MatrixMarket matrix array real general\n3 1\n1e-400\n-1D-400\n5e-324",
                             3) == Reals{0, 0, 5e-324});

  // Long enough for several threads.
  std::string text = "%%MatrixMarket matrix array real general\n400000 1\n";
  Reals values;
  for (int i = 0; i < 400000; ++i) text += std::to_string(values.emplace_back(i)) + "\n";
  CHECK(tools::parse_columns("b.mtx", text, 400000) == values);
}

TEST_CASE("a bad matrix file is refused by its cause") {
  const auto refused = [](std::initializer_list<std::string> words, const std::string& former,
                          const std::string& next) {
    expect_refusal(words, [&] { tools::parse_matrix("A.mtx", replaced(kMarket, former, next)); });
  };
  refused({"A.mtx", "line 1", "starts with"}, "%%MatrixMarket", "rows");
  refused({"`pattern`"}, "real", "pattern");
  refused({"truncated", "promises 6", "after 5"}, "3 3 5", "3 3 6");
  refused({"promises 4", "there are 5"}, "3 3 5", "3 3 4");
  refused({"line 4", "(0, 1)", "count from 1"}, "1 1 2", "0 1 2");
  refused({"line 4", "`2,5`"}, "1 1 2", "1 1 2,5");
  refused({"line 4", "`nan`"}, "1 1 2", "1 1 nan");
  refused({"line 4", "`1e400`"}, "1 1 2", "1 1 1e400");
  refused({"line 8", "`two`"}, "3 3 2\n", "3 3 two");
  refused({"line 8", "`2e`", "truncated"}, "3 3 2\n", "3 3 2e");
  refused({"line 4", "too few"}, "1 1 2", "1 1");
  refused({"line 4", "too many"}, "1 1 2", "1 1 2 0");
  refused({"both sides of the diagonal"}, "2 1 -1", "1 2 -1");
  refused({"no diagonal entry"}, "3 3 5", "2000000000 2000000000 5");
  refused({"expected a square"}, "symmetric\n% a chain\n3 3", "general\n3 4");
}

/// Cuts, overwrites, removes or repeats a piece, or puts an awkward number in.
std::string damaged(std::string text, std::mt19937& random) {
  const char* const numbers[] = {"-1",    "0",   "2147483648", "-2147483648", "18446744073709551615",
                                 "1e999", "nan", "$",          "\n"};
  for (uint32_t changes = 1 + random() % 3; changes > 0 && !text.empty(); --changes) {
    const size_t at = random() % text.size();
    switch (random() % 6) {
      case 0: text.resize(at); break;
      case 1: text[at] = static_cast<char>(random()); break;
      case 2: text[at] = static_cast<char>('0' + random() % 10); break;
      case 3: text.erase(at, random() % 9); break;
      case 4: text.insert(at, text.substr(random() % text.size(), random() % 200)); break;
      default: text.replace(at, 1, numbers[random() % std::size(numbers)]);
    }
  }
  return text;
}

TEST_CASE("damaged files are read consistently, or refused") {
  const int rounds = std::atoi(setting("KEEL_TEST_FUZZ", "3000"));
  std::mt19937 random(1);
  int accepted = 0;
  const auto attempt = [&](const std::string& text, const auto& read) {
    // An exact copy on the heap, so that a sanitizer sees any read past its end.
    const std::string damage = damaged(text, random);
    const std::vector<char> bytes(damage.begin(), damage.end());
    const keel_status status =
        keel::status_of([](const char*) {}, [&] { read(std::string_view(bytes.data(), bytes.size())); });
    REQUIRE_MESSAGE((status == KEEL_OK || status == KEEL_ERROR_ARGUMENT), damage);
    accepted += status == KEEL_OK ? 1 : 0;
  };
  for (int round = 0; round < rounds; ++round) {
    attempt(MshWriter(round % 2 == 0 ? 2 : 4, round % 4 < 2).text, [](std::string_view text) {
      const tools::GmshMesh mesh = tools::parse_gmsh("mesh.msh", text);
      const tools::GmshMesh::Cells& domain = mesh.domain();
      CHECK(domain.nodes.size() == domain.tags.size() * (mesh.dimension + 1));
      CHECK(std::ranges::min(domain.nodes) == 0);
      CHECK(std::ranges::max(domain.nodes) == mesh.node_count() - 1);
      CHECK(std::ranges::max(domain.regions) < std::ssize(domain.group_sets));
    });
    attempt(round % 2 == 0 ? kMarket : "%%MatrixMarket matrix array real symmetric\n2 2\n1\n2\n3\n",
            [](std::string_view text) {
              const tools::CsrMatrix matrix = tools::parse_matrix("A.mtx", text);
              CHECK(matrix.row_starts.back() == std::ssize(matrix.values) + 1);
              CHECK(std::ranges::all_of(matrix.columns,
                                        [&](int column) { return column >= 1 && column <= matrix.rows(); }));
              tools::parse_columns("b.mtx", text, matrix.rows());
            });
  }
  CHECK(accepted > rounds / 20);
}

}  // namespace
}  // namespace test
