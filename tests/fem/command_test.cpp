// `keel fem`, `keel solve` and their benchmarks, on problems whose answers are worked out by hand.
#include "fem/files.hpp"
#include "fem/folder.hpp"

#include <cstring>

namespace test {
namespace {

using Reals = std::vector<double>;

void check_says(const std::string& message, const Words& words) {
  for (const std::string& word : words)
    CHECK_MESSAGE(message.find(word) != std::string::npos, word, " in ", message);
}

TEST_CASE_FIXTURE(Folder, "keel fem solves a wall of two layers") {
  const std::string mesh = write("wall.msh", MshWriter(4, true).text);
  Words words{"fem",
              mesh,
              "--dirichlet",
              "Cold Side = 1",
              "--neumann",
              "2=6",
              "--conductivity",
              "right=9",
              "--conductivity",
              "k=<&>=3",
              "--conductivity",
              "2",
              "--gradient"};
  const std::string vtu = result(words);
  const Reals u = vtu_array(vtu, "u");
  CHECK(relative_error(u, Reals{1, 4, 6, 1, 4, 6}) < 1e-9);
  CHECK(relative_error(vtu_array(vtu, "gradient"), Reals{3, 0, 0, 3, 0, 0, 2, 0, 0, 2, 0, 0}) < 1e-9);
  CHECK(vtu_array(vtu, "offsets") == Reals{3, 6, 9, 12});
  CHECK(vtu_array(vtu, "types") == Reals(4, 5));
  CHECK(vtu_array(vtu, "group") == Reals{1, 1, 2, 2});
  check_says(log(), {"6 nodes, 4 triangles", "relative residual"});

  words.emplace_back("--binary");
  const std::string binary = result(words);
  const size_t offset = std::stoul(binary.substr(binary.find("offset=\"", binary.find("Name=\"u\"")) + 8));
  Reals stored(u.size());
  std::memcpy(stored.data(), &binary.at(binary.find("\n_") + 2 + offset + 8), stored.size() * sizeof(double));
  CHECK(stored == u);

  CHECK(relative_error(vtu_array(result({"fem", mesh, "--reaction", "2", "--source", "-5"}), "u"),
                       Reals(6, -2.5)) < 1e-9);
}

TEST_CASE_FIXTURE(Folder, "keel fem names what is wrong") {
  const std::string text = MshWriter(2, false).text;
  const std::string mesh = write("wall.msh", text);
  check_says(failure({"fem", mesh, "--dirichlet", "left=0"}),
             {"no point or curve group", "`left` (surface:1)", "`cold side` (curve:1)"});
  check_says(failure({"fem", mesh, "--dirichlet", "hot"}), {"GROUP=NUMBER"});
  check_says(failure({"fem", mesh, "--dirichlet", "hot=0", "--conductivity", "left=0"}),
             {"must be positive"});
  check_says(failure({"fem", mesh, "--source", "1"}), {"no Dirichlet", "total 2"});
  check_says(failure({"fem", mesh, "--solver", "gmres"}), {"amg, cg, jacobi"});
  check_says(failure({"fem", mesh, "--dirichlet", "1=0", "--source", "1", "--solver", "jacobi",
                      "--max-iterations", "3"}),
             {"not converged"});
  write("wall.msh", replaced(text, "10 2000000000 7 ", "10 20 5 "));
  check_says(failure({"fem", mesh, "--dirichlet", "hot=0"}), {"element 4 of `left`", "zero area"});
}

TEST_CASE_FIXTURE(Folder, "keel solve takes several right-hand sides, and a guess") {
  const std::string matrix = write("A.mtx", kMarket);
  CHECK(relative_error(market_values(result({"solve", matrix})), Reals{1.5, 2, 1.5}) < 1e-9);
  const std::string rhs = write("b.mtx", "%%MatrixMarket matrix array real general\n3 2\n0\n0\n4\n1\n0\n1\n");
  const std::string x = result({"solve", matrix, "--rhs", rhs, "--solver", "jacobi"});
  CHECK(relative_error(market_values(x), Reals{1, 2, 3, 1, 1, 1}) < 1e-9);
  result({"solve", matrix, "--rhs", rhs, "--guess", write("x.mtx", x), "--solver", "cg"});
  check_says(log(), {"cg: 0 iterations"});
  check_says(failure({"solve", matrix, "--rhs",
                      write("c.mtx", "%%MatrixMarket matrix array real general\n2 1\n1\n1\n")}),
             {"c.mtx", "2 rows"});
  check_says(failure({"solve", write("tiny.mtx", "%%MatrixMarket matrix array real general\n1 1\n1e-200\n"),
                      "--rhs", write("huge.mtx", "%%MatrixMarket matrix array real general\n1 1\n1e200\n")}),
             {"beyond the range"});
  check_says(failure({"solve", write("B.mtx", replaced(kMarket, "symmetric", "general"))}),
             {"not symmetric"});
}

TEST_CASE_FIXTURE(Folder, "the benchmarks print their rows" *
                              doctest::skip(std::getenv("KEEL_TEST_RANKS") != nullptr)) {
  REQUIRE_MESSAGE(run_plain({"bench", "jacobi", "24"}) == 0, log());
  check_says(log(),
             {"10648 rows", "sequential CPU", "atomic, hybrid", "atomic_block, device", "butterfly, grid"});
  REQUIRE_MESSAGE(
      run_plain({"bench", "fem", "9:shuffled", "9:contrast", "20:square", "--solver", "amg"}) == 0, log());
  check_says(log(), {"343 rows", "324 rows", "a further solve"});
}

}  // namespace
}  // namespace test
