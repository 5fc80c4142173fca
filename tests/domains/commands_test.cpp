// The point reader, and `keel pairs`, `keel fractal` and `keel bench maps`.
#include "domains/life_rule.hpp"
#include "io/npy.hpp"
#include "io/points.hpp"
#include "io/system.hpp"
#include "support/backend.hpp"

#include <fstream>
#include <sstream>

namespace test {
namespace {

using Words = std::vector<std::string>;
using Values = std::vector<double>;

struct Folder {
  tools::ScratchDirectory folder;

  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(folder / name, std::ios::binary) << bytes;
    return folder / name;
  }

  template <class T>
  std::string write(const std::string& name, const std::vector<T>& values, const Shape& shape) const {
    return write(name,
                 tools::npy_header(keel::dtype_of<T>(), shape) +
                     std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)));
  }

  std::string read(const std::string& name) const {
    return (std::ostringstream() << std::ifstream(folder / name).rdbuf()).str();
  }
  Values array(const std::string& name) const { return tools::NpyArray(folder / name).values<double>(); }

  static Values points(const std::string& path) {
    const tools::PointFile file(path);
    REQUIRE(file.view().dtype.bits == 64);
    const auto* values = reinterpret_cast<const double*>(file.view().data);
    return {values, values + file.view().size()};
  }

  /// Checks the status, and that all of `said` is printed.
  void keel(int status, const Words& said, Words words) const {
    words.insert(words.begin(), KEEL_TEST_BIN "/keel");
    words.insert(words.end(), {"--devices", devices()});
    const int found = tools::run_program(words, folder / "log");
    const std::string log = read("log");
    INFO(log);
    CHECK(found == status);
    for (const std::string& word : said) CHECK_MESSAGE(log.find(word) != std::string::npos, word);
  }
};

}  // namespace

TEST_CASE_FIXTURE(Folder, "points are read as people save them") {
  for (const char* text :
       {"x,y,z\n1.5,2,-3\n0.1,5e2,6\n", "\xEF\xBB\xBFX, Y, Z\r\n\r\n1.5, 2, -3\r\n,,\r\n+.1, 5E+2, 6",
        "My survey of x and y\n\n\"x\";\"y\";\"z\";\r1,5;2;-3;\r0,1;500;6;\r",
        "name,Z (mm),vx,y (mm),X (mm)\n\"a, b\",-3,9,2,\"1.5\"\n,6,,500,0.1\n",
        "\tx\ty\tz\tmass\n0\t1.5\t2\t-3\t7\n1\t0.1\t500\t6\n",
        "# made by savetxt\n# x y z q\n1.5 2 -3 1\n# more\n0.1 500 6 1\n",
        "Points\n  1.5   2 \t-3  \n\n1.0D-01 500 6\n", "1.5,2,-3\n0.1,500,6\n",
        "#id,z,y,x\n#1,-3,2,1.5\n#2,6,500,0.1\n", "2\n1 2 3\nC 1.5 2 -3\n8 0.1 500 6 0.25\n\n",
        " 2\r\n\r\nC 1.5 2 -3\r\nO 0.1 500 6\r\n"}) {
    CAPTURE(std::string(text));
    CHECK(points(write("p.txt", text)) == Values{1.5, 2, -3, 0.1, 500, 6});
  }
  CHECK(tools::PointFile(write("p.csv", "id,x,y\n7,1,2\n")).view().shape_text() == "(1, 2)");
  CHECK(tools::PointFile(write("p.npy", std::vector<float>{1, 2, 3, 4}, {2, 2})).view().dtype.bits == 32);
  CHECK(points(write("p.npy", std::vector<int16_t>{1, -2, 3, 4}, {2, 2})) == Values{1, -2, 3, 4});
  std::string columns = read("p.npy");
  CHECK(points(write("p.npy", columns.replace(columns.find("False"), 5, "True "))) == Values{1, 3, -2, 4});
}

TEST_CASE_FIXTURE(Folder, "a file that is read in pieces keeps its order and its line numbers") {
  std::string text = "x,y\r\n";
  Values expected;
  for (int i = 0; i < 200000; ++i) {
    text += std::to_string(i) + ",0.03125\r\n";
    expected.insert(expected.end(), {1.0 * i, 0.03125});
  }
  CHECK((points(write("p.csv", text)) == expected));
  expect_refusal({"line 200002"}, [&] { points(write("p.csv", text + "1,inf")); });
}

TEST_CASE_FIXTURE(Folder, "points that are doubtful or not finite are refused, naming the line") {
  const auto refused = [&](const std::string& text, std::initializer_list<std::string> words) {
    expect_refusal(words, [&] { points(write("p.csv", text)); });
  };
  refused("x,y\n1,2\n\n3,nan\n", {"line 4", "y = `nan`"});
  refused("x,y\n1,2\n1e999,4\n", {"line 3", "x = `1e999`"});
  refused("x,y\n1,2\n#N/A,4\n", {"line 3", "#N/A"});
  refused("#N/A,2\n3,4\n", {"line 1", "#N/A"});
  refused("x,y,z\n1,,3\n", {"line 2", "y = ``"});
  refused("x,y\n1,5,2,5\n", {"line 2", "4 values", "expected 2"});
  refused("1 2 3\n4 5\n", {"line 2", "expected 3"});
  refused("1,2,3,4\n", {"line 1", "no header"});
  refused("id,lat,lon\n1,2,3\n", {"line 1", "name the columns"});
  refused("1,oops,3\n4,5,6\n", {"line 1", "oops"});
  refused("x,y,X\n1,2,3\n", {"line 1", "`x` and `X`"});
  refused("x;y\n1,5;2\n1.250;4\n", {"line 2", "line 3", "one decimal mark"});
  refused("x\ty\n1,250\t4\n", {"line 2", "thousands"});
  refused("3\nwater\nO 0 0 0\nH 1 0 0\n", {"3 atoms", "2 follow"});
  refused("1\n\nO 0 0 0\n1\n\nO 1 0 0\n", {"line 4", "frame"});
  refused("x,y\n", {"no points"});
  refused(std::string("x\0,\0y\0", 6), {"UTF-8"});
  expect_refusal({"row 1", "y = inf"}, [&] {
    points(write("p.npy", std::vector<float>{1, 2, 3, INFINITY}, {2, 2}));
  });
  expect_refusal({"(1, 4)", "(N, 3)"}, [&] { points(write("p.npy", Values(4), {1, 4})); });
}

TEST_CASE("rules are read in their usual spellings") {
  const auto counts = [](const std::string& text) {
    const std::vector<uint8_t> table = tools::life_rule(text);
    std::vector<int> found;
    for (int i = 0; i < std::ssize(table); ++i) {
      if (table[i] != 0) found.push_back(i < 27 ? i : 100 + i - 27);
    }
    return found;
  };
  for (const char* text : {"B3/S23", "s23/b3", "life", "B3/S2-3"})
    CHECK(counts(text) == std::vector{3, 102, 103});
  CHECK(counts("B5-7/S4,10,26") == std::vector{5, 6, 7, 104, 110, 126});
  CHECK(counts("B2/S") == std::vector{2});
  for (const char* text : {"23/3", "B3", "B3/B2", "B10/S2", "B3/S27,", "B3-/S2", "B4-2/S", "B3x/S2", "/"})
    expect_refusal({"--rule", text}, [&] { tools::life_rule(text); });
}

TEST_CASE_FIXTURE(Folder, "keel pairs writes a histogram, in double precision for text") {
  const std::string square = write("p.csv", "x,y\n100000000,0\n100000003,0\n100000000,4\n100000003,4\n");
  const std::string out = folder / "out.csv";
  keel(0, {"4 of the 6 pairs", "float64"}, {"pairs", square, "--bins", "5", "--max", "5", "-o", out});
  const std::string table = "low,high,count\n0,1,0\n1,2,0\n2,3,0\n3,4,2\n4,5,2\n";
  CHECK(read("out.csv") == table);
  keel(1, {"line 3", "NaN"},
       {"pairs", write("bad.csv", "x,y\n1,2\nNaN,3\n"), "--bins", "5", "--max", "5", "-o", out});
  keel(1, {"`bins` is 0"}, {"pairs", square, "--bins", "0", "--max", "5", "-o", out});
  keel(1, {"--max is -1"}, {"pairs", square, "--bins", "5", "--max", "-1", "-o", out});
  keel(1, {"also an input"}, {"pairs", square, "--bins", "5", "--max", "5", "-o", square});
  CHECK(read("out.csv") == table);
}

TEST_CASE_FIXTURE(Folder, "keel fractal writes cells, boxes and pictures") {
  const std::string out = folder / "out.npy";
  const std::string hot = write("hot.npy", Values{8, 0, 0}, {3});
  keel(0, {"sierpinski-triangle", "3 cells", "Total: 8"},
       {"fractal", "Sierpinski", "--level", "1", "--steps", "2", "--diffusivity", "0.25", "--initial", hot,
        "-o", out, "--coordinates", folder / "at.npy"});
  CHECK(array("out.npy") == Values{5, 2.5, 0.5});
  CHECK(array("at.npy") == Values{0, 0, 0, 1, 1, 1});
  keel(0, {},
       {"fractal", "--replicas", write("r.csv", "x,y\n1,0\n0,0\n0,1\n"), "--level", "1", "--steps", "1",
        "--diffusivity", "0.25", "--initial", hot, "--box", "-o", out});
  CHECK(array("out.npy") == Values{2, 6, 0, 0});
  const std::string solid = write("mask.npy", std::vector<uint8_t>(9, 1), {3, 3});
  const std::string blinker = write("start.npy", std::vector<int>{0, 0, 0, 1, 1, 1, 0, 0, 0}, {3, 3});
  keel(0, {"Live cells: 3"},
       {"fractal", "--mask", solid, "--rule", "B3/S23", "--initial", blinker, "--steps", "1", "--box", "-o",
        out});
  CHECK(array("out.npy") == Values{0, 1, 0, 0, 1, 0, 0, 1, 0});
  keel(0, {"Colours"},
       {"fractal", "menger", "--level", "2", "--steps", "3", "--pixels", "64", "-o", folder / "out.png"});
  CHECK(read("out.png").starts_with("\x89PNG"));

  const std::string earlier = read("out.npy");
  keel(1, {"koch", "vicsek"}, {"fractal", "koch", "--level", "2", "--steps", "1", "-o", out});
  keel(1, {"level 30", "too many to store"},
       {"fractal", "sierpinski", "--level", "30", "--steps", "1", "-o", out});
  keel(1, {"overlap at (1, 0)"},
       {"fractal", "--replicas", write("r.csv", "1 0\n1 0\n"), "--level", "2", "--steps", "1", "-o", out});
  keel(1, {"out.txt", ".png or .npy"},
       {"fractal", "vicsek", "--level", "2", "--steps", "1", "-o", folder / "out.txt"});
  CHECK(read("out.npy") == earlier);
}

TEST_CASE_FIXTURE(Folder, "keel bench maps gets the same results from the maps and from the boxes") {
  keel(0, {"launched / useful", "Tetrahedron", "best box", "of copy speed", "of write speed"},
       {"bench", "maps", "--size", "tiny", "--seconds", "0"});
}

}  // namespace test
