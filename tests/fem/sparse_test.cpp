// The solver `sparse`. Answers come from dense elimination, or are chosen first and multiplied out.
// Runs end at a relative residual of 1e-10, and these matrices' condition numbers are below 1e4, so errors
// are below 1e-6.
#include "fem/problems.hpp"

#include <algorithm>
#include <climits>
#include <numeric>
#include <random>

namespace test {
namespace {

constexpr double kError = 1e-6;
constexpr const char* kMethods[] = {"amg", "cg", "jacobi"};

int64_t iterations(const Solver& solver) { return solver.read<int64_t>("iterations")[0]; }
bool is_divided() { return devices().find(',') != std::string::npos; }

/// Checks that the solver recovers a random solution, and reports its true residual.
void check_recovers(Solver& solver, const Csr& matrix, double error = kError) {
  const Reals wanted = random_values(matrix.rows(), 3);
  const Reals b = matrix.times(wanted);
  const Reals x = solver.lend("rhs", b).run().read<double>("x");
  CHECK(relative_error(x, wanted) < error);
  CHECK(matrix.residual(x, b) <= 1.001e-10);
  CHECK(std::abs(solver.read<double>("residual")[0] - matrix.residual(x, b)) < 1e-14);
}

/// Springs of very different strengths between random pairs, some of them pushing, on a well-held diagonal.
Entries random_matrix(std::mt19937& random) {
  const int size = 1 + static_cast<int>(random() % (random() % 3 == 0 ? 8 : 400));
  Entries matrix(size);
  for (uint32_t left = random() % (6UL * size); left > 0; --left) {
    const int i = static_cast<int>(random() % size);
    const int j = static_cast<int>(random() % size);
    const double weight = std::exp2(-static_cast<double>(random() % 6));
    if (i == j) continue;
    matrix.join(i, j, weight);
    if (random() % 5 == 0) matrix.rows[i][j] = matrix.rows[j][i] += 2 * weight;
  }
  for (int i = 0; i < size; ++i) matrix.rows[i][i] += 0.2;
  return matrix;
}

TEST_CASE("random matrices match dense elimination") {
  const Context context(config());
  for (uint32_t seed = 0; seed < 24; ++seed) {
    std::mt19937 random(seed);
    const Entries entries = random_matrix(random);
    const Csr matrix = entries.csr();
    const Reals b = random_values(matrix.rows(), seed);
    const Reals wanted = solve_dense(entries, b);
    for (const std::string method : kMethods) {
      INFO(seed, " ", method);
      Solver solver = sparse(context, matrix, method);
      solver.set("reorder", seed % 2 == 0 ? "yes" : "no").lend("rhs", b).run();
      CHECK(relative_error(solver.read<double>("x"), wanted) < kError);
    }
  }
}

TEST_CASE("multigrid takes few iterations and little memory, whatever the size and the numbering") {
  for (const Entries& entries : {laplacian(12, 11, 10), laplacian(45, 44, 43),
                                 renumbered(laplacian(45, 44, 43), 1), laplacian(250, 240, 1)}) {
    const Context context(config());
    const Csr matrix = entries.csr();
    Solver solver = sparse(context, matrix, "amg");
    check_recovers(solver, matrix);
    CHECK(iterations(solver) <= (is_divided() ? 24 : 18));
    const auto levels = solver.read<int64_t>("levels");
    CHECK(levels[1] == std::ssize(matrix.values));
    CHECK(levels[levels.size() - 2] <= 100);
    // Three times the matrix, and a little that does not grow with it.
    CHECK(context.devices()[0].peak_bytes <=
          3 * (12 * matrix.values.size() + 4 * matrix.starts.size()) + (1 << 19));
  }
}

TEST_CASE("columns that span more than 16 bits are read whole") {
  const Csr matrix = renumbered(laplacian(45, 44, 43), 2).csr();
  Solver solver = sparse(Context(config()), matrix, "cg");
  check_recovers(solver.set("reorder", "no"), matrix);
  check_recovers(solver.set("reorder", "auto"), matrix);
  CHECK(solver.text("reorder") == "yes");
}

TEST_CASE("columns that span more than 24 bits are read whole" * doctest::skip(devices() != "cuda:0")) {
  // Two neighbours are joined, one to the row after them and one to the last.
  constexpr int size = 17000000;
  Csr matrix;
  for (int i = 0; i < size; ++i) {
    const int partner = i == 0 || i == size - 1 ? size - 1 - i : i < 3 ? 3 - i : -1;
    matrix.columns.push_back(i);
    matrix.values.push_back(3);
    if (partner >= 0) matrix.columns.push_back(partner), matrix.values.push_back(-1);
    matrix.starts.push_back(static_cast<int>(matrix.columns.size()));
  }
  Solver solver = sparse(Context(config()), matrix, "cg");
  check_recovers(solver.set("reorder", "no"), matrix);
}

TEST_CASE("matrices unlike a mesh's are solved in bounded memory") {
  constexpr int size = 20000;
  std::mt19937 random(5);
  Entries arrow = laplacian(size, 1, 1);
  Entries expander(size);
  Entries islands(size);
  for (int i = 0; i < size; ++i) {
    if (i > 0) arrow.join(0, i, 0.01);
    for (int edge = 0; edge < 5; ++edge)
      expander.join(i, static_cast<int>(i + 1 + random() % (size - 1)) % size, 1);
    expander.rows[i][i] += 0.1;
    if (i % 7 > 1) islands.join(i, i - 1, 1);
    islands.rows[i][i] += 0.5;
  }
  arrow.rows[0][0] += 100;
  for (const Entries& entries : {arrow, expander, islands}) {
    const Context context(config());
    const Csr matrix = entries.csr();
    Solver solver = sparse(context, matrix, "amg");
    check_recovers(solver, matrix);
    // The tables for rows that are too long for a block's memory may take 32 MiB.
    CHECK(context.devices()[0].peak_bytes < 200 * matrix.values.size() + (34 << 20));
  }
}

TEST_CASE("indices may count from 1, be 64-bit, be unsorted and be repeated") {
  const Csr matrix = laplacian(9, 8, 7).csr();
  std::vector<int64_t> starts{1};
  std::vector<uint64_t> columns;
  std::vector<float> values;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (const float share : {0.25F, 0.75F}) {
      for (int entry = matrix.starts[row + 1] - 1; entry >= matrix.starts[row]; --entry) {
        columns.push_back(matrix.columns[entry] + 1);
        values.push_back(share * static_cast<float>(matrix.values[entry]));
      }
    }
    starts.push_back(std::ssize(columns) + 1);
  }
  for (const char* method : kMethods) {
    Solver solver(Context(config()), "sparse");
    solver.set("method", method)
        .set("index_base", 1)
        .lend("row_starts", starts)
        .lend("columns", columns)
        .lend("values", values);
    check_recovers(solver, matrix);
  }
}

TEST_CASE("a new right-hand side or guess restarts the run, and keeps the plan") {
  const Context context(config());
  Csr matrix = laplacian(10, 9, 8).csr();
  const Csr kept = matrix;
  const Reals b = random_values(matrix.rows(), 1);
  const Reals zeros(matrix.rows());
  for (const std::string method : kMethods) {
    INFO(method);
    matrix.values = kept.values;
    Solver solver = sparse(context, matrix, method);
    const Reals x = solver.lend("rhs", b).lend("guess", zeros).run().read<double>("x");
    const Reals history = solver.read<double>("history");
    CHECK(std::ssize(history) == iterations(solver) + 1);
    CHECK(history.front() == doctest::Approx(1));
    CHECK(history.back() == solver.read<double>("residual")[0]);
    // Another `prepare` would refuse these.
    std::ranges::fill(matrix.values, NAN);
    check_recovers(solver, kept);
    CHECK(solver.lend("rhs", zeros).run().read<double>("x") == zeros);
    CHECK(iterations(solver.lend("rhs", b).lend("guess", x).run()) == 0);

    solver.lend("guess", zeros).advance(3);
    CHECK(solver.read<double>("residual")[0] == doctest::Approx(kept.residual(solver.read<double>("x"), b)));
    CHECK(solver.read<double>("history")[3] == doctest::Approx(solver.read<double>("residual")[0]));
    // A refused load leaves the run where it was.
    expect_refusal({"overflows"}, [&] { solver.set("rhs", 1e308); });
    CHECK(iterations(solver) == 3);
    CHECK(solver.run().read<double>("x") == x);
  }
}

TEST_CASE("every run gives the same bits, and memory stays flat") {
  const Csr matrix = renumbered(laplacian(17, 16, 15), 4).csr();
  for (const char* method : kMethods) {
    const Context context(config());
    Solver solver = sparse(context, matrix, method);
    const Reals x = solver.set("reorder", "yes").set("tolerance", 1e-2).run().read<double>("x");
    const keel_device_info before = context.devices()[0];
    for (int repeat = 0; repeat < 3; ++repeat) CHECK(solver.prepare().run().read<double>("x") == x);
    CHECK(context.devices()[0].used_bytes == before.used_bytes);
    CHECK(context.devices()[0].peak_bytes == before.peak_bytes);

    keel_context_config one_thread = config(9);
    one_thread.threads = 1;
    Solver other = sparse(Context(one_thread), matrix, method);
    if (devices() != "cuda:0,cpu")
      CHECK(other.set("reorder", "yes").set("tolerance", 1e-2).run().read<double>("x") == x);
  }
}

TEST_CASE("the report names every kernel and counts the matrix, and profiling changes no bit") {
  const Context context(config());
  const Csr matrix = laplacian(20, 19, 18).csr();
  for (const std::string method : kMethods) {
    INFO(method);
    Solver solver = sparse(context, matrix, method);
    const Reals x = solver.set("reorder", "yes").set("tolerance", 1e-2).run().read<double>("x");
    CHECK(solver.set_profiling(true).prepare().run().read<double>("x") == x);
    double bytes = 0;
    for (int device = 0; device < std::ssize(context.devices()); ++device) {
      for (const keel_kernel_profile& kernel : solver.profile(device).kernels) {
        const std::string name = kernel.name;
        CHECK_MESSAGE(name.find("fem") == std::string::npos, name);
        CHECK(kernel.useful_share <= 1);
        if (name == "cg product" || name == "Jacobi sweep") bytes += kernel.bytes;
      }
    }
    // A product reads at least a double and 16 bits for each entry, and less than twice that with its
    // vectors.
    const auto entries = static_cast<double>(matrix.values.size() * iterations(solver));
    CHECK(bytes > 10 * entries);
    CHECK(bytes < 20 * entries);
  }
}

TEST_CASE("a thousand set-ups leave memory flat" * doctest::skip(is_divided())) {
  const Csr matrix = laplacian(9, 8, 7).csr();
  const Context context(config(0));
  Solver solver = sparse(context, matrix, "amg");
  solver.prepare();
  const keel_device_info before = context.devices()[0];
  for (int repeat = 0; repeat < 1000; ++repeat) solver.prepare();
  CHECK(context.devices()[0].used_bytes == before.used_bytes);
  CHECK(context.devices()[0].peak_bytes == before.peak_bytes);
}

TEST_CASE("the nine Jacobi variants take the same sweeps") {
  const Context context(config());
  const Csr matrix = laplacian(12, 11, 10).csr();
  Reals x(matrix.rows());
  const Reals b = random_values(x.size(), 2);
  constexpr int sweeps = 300;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    const Reals product = matrix.times(x);
    for (size_t i = 0; i < x.size(); ++i) x[i] += 0.5 * (b[i] - product[i]) / 6;
  }
  int64_t needed = 0;
  for (const std::string sum : {"atomic", "atomic_block", "butterfly"}) {
    for (const std::string loop : {"hybrid", "device", "grid"}) {
      INFO(sum, " ", loop);
      Solver solver = sparse(context, matrix, "jacobi");
      solver.set("sum", sum)
          .set("loop", loop)
          .set("omega", 0.5)
          .set("tolerance", 1e-6)
          .lend("rhs", b)
          .prepare()
          .advance(sweeps);
      CHECK(relative_error(solver.read<double>("x"), x) < 1e-13);
      CHECK(solver.read<double>("history").back() == doctest::Approx(matrix.residual(x, b)));
      needed = needed > 0 ? needed : iterations(solver.run());
      CHECK(iterations(solver.run()) == needed);
      CHECK(matrix.residual(solver.read<double>("x"), b) <= 1e-6);
    }
  }
}

TEST_CASE("Jacobi's own damping converges where none diverges") {
  // The eigenvalues are 1 + 2 c, and 1 - c twice. At the second c, undamped sweeps grow by only 0.4%.
  for (const double coupling : {0.8, 0.502}) {
    Entries entries(3);
    for (int i = 0; i < 9; ++i) entries.rows[i / 3][i % 3] = i % 4 == 0 ? 1 : coupling;
    const Csr matrix = entries.csr();
    Solver solver = sparse(Context(config()), matrix, "jacobi");
    check_recovers(solver, matrix);
    CHECK(solver.real("omega") < 2 / (1 + 2 * coupling));
    solver.set("omega", 1).set("rhs", 1);
    expect_error(KEEL_ERROR_SOLVER, {"diverges", "cg"}, [&] { solver.run(); });
    CHECK(solver.steps_left().begin < 30);
  }
}

TEST_CASE("Jacobi takes a dominant diagonal of either sign, with no symmetry") {
  Entries entries = laplacian(20, 10, 1);
  for (int i = 0; i < 200; ++i) {
    entries.rows[i][i] += 1;
    if (i > 0) entries.rows[i][i - 1] -= 0.9;
    for (auto& [column, value] : entries.rows[i]) value *= i % 3 == 0 ? -2 : 1;
  }
  const Csr matrix = entries.csr();
  Solver solver = sparse(Context(config()), matrix, "jacobi");
  check_recovers(solver, matrix);
}

TEST_CASE("units and penalties do not change the answer") {
  const Context context(config());
  const Entries plain = laplacian(16, 15, 1, true);
  for (const double unit : {1e-40, 1.0, 1e40}) {
    // u = 1 on the first row of points, by a penalty that swamps the norm of b. So u = 1 everywhere.
    Entries entries = plain;
    Reals b(entries.rows.size());
    for (int i = 0; i < 16; ++i) entries.rows[i][i] += b[i] = 1e30;
    Csr matrix = entries.csr();
    for (double& value : matrix.values) value *= unit;
    for (const std::string method : {"amg", "cg"}) {
      INFO(unit, " ", method);
      const Reals x = sparse(context, matrix, method).lend("rhs", b).run().read<double>("x");
      CHECK(relative_error(x, Reals(x.size(), 1 / unit)) < kError);
    }
  }
}

TEST_CASE("a run ends at the rounding floor, or says that it has not converged") {
  const Context context(config());
  const Csr matrix = laplacian(13, 12, 1).csr();
  for (const std::string method : kMethods) {
    INFO(method);
    Solver solver = sparse(context, matrix, method);
    CHECK(solver.set("tolerance", 0).run().read<double>("residual")[0] < 1e-13);
    solver.set("max_iterations", 2);
    for (int call = 0; call < 2; ++call)
      expect_error(KEEL_ERROR_CONVERGENCE, {"not converged", "after 2 iterations", "max_iterations"},
                   [&] { solver.run(); });
    CHECK(solver.read<double>("residual")[0] ==
          doctest::Approx(matrix.residual(solver.read<double>("x"), Reals(matrix.rows(), 1))));
  }
}

TEST_CASE("the rounding floor allows for a very long row") {
  Entries star(90000);
  for (int i = 0; i < 90000; ++i) {
    if (i > 0) star.join(0, i, 1);
    star.rows[i][i] += 0.01;
  }
  const Csr matrix = star.csr();
  for (const char* method : {"cg", "amg"}) {
    Solver solver = sparse(Context(config()), matrix, method);
    const auto [least, most] = std::ranges::minmax(solver.run().read<double>("x"));
    CHECK(least == doctest::Approx(100).epsilon(1e-6));
    CHECK(most == doctest::Approx(100).epsilon(1e-6));
  }
}

TEST_CASE("a looser tolerance ends a run that fell short, and steering stays prompt afterwards") {
  const Csr matrix = laplacian(60, 60, 1).csr();
  Solver solver = sparse(Context(config()), matrix, "jacobi");
  keel::api::Steering steering(solver.set("max_iterations", 200).prepare());
  CHECK(keel_solver_run(solver.get()) == KEEL_ERROR_CONVERGENCE);
  steering.set("tolerance", 0.99);
  CHECK(keel_solver_run(solver.get()) == KEEL_OK);

  Solver other = sparse(Context(config()), matrix, "jacobi");
  keel::api::Steering loosening(other.set("tolerance", 0.98).prepare());
  const int64_t converged = other.run().steps_left().begin;
  for (const double tolerance : {0.985, 0.99, 0.995}) {
    loosening.set("tolerance", tolerance);
    other.run();
  }
  loosening.set("tolerance", 1e-10);
  other.on_progress([](int64_t /*done*/, int64_t /*total*/) { return false; });
  CHECK(keel_solver_run(other.get()) == KEEL_CANCELLED);
  CHECK(other.steps_left().begin <= 17 * converged);
}

TEST_CASE("a matrix whose rows sum to zero gets the solution with no mean") {
  const Context context(config());
  const Csr matrix = laplacian(11, 10, 9, true).csr();
  Reals wanted = random_values(matrix.rows(), 1);
  const double mean = std::accumulate(wanted.begin(), wanted.end(), 0.0) / matrix.rows();
  for (double& value : wanted) value -= mean;
  const Reals b = matrix.times(wanted);
  for (const char* method : kMethods) {
    Solver solver = sparse(context, matrix, method);
    expect_refusal({"singular", "balance", "990"}, [&] { solver.prepare(); });
    solver.lend("rhs", b).prepare();
    // A refused load leaves the one before.
    expect_refusal({"balance"}, [&] { solver.set("rhs", 1); });
    CHECK(relative_error(solver.advance(INT_MAX).read<double>("x"), wanted) < kError);
  }
}

TEST_CASE("matrices that cg and amg cannot take are refused by their cause") {
  const Context context(config());
  const auto refused = [&](std::initializer_list<std::string> words, const auto& change) {
    for (const std::string method : {"amg", "cg"}) {
      Entries entries = laplacian(15, 14, 1);
      change(entries.rows);
      const Csr matrix = entries.csr();
      std::string message;
      CHECK(keel::status_of([&](const char* text) { message = text; },
                            [&] { sparse(context, matrix, method).run(); }) != KEEL_OK);
      INFO(method, ": ", message);
      for (const std::string& word : words) CHECK(message.find(word) != std::string::npos);
    }
  };
  refused({"row 17 has no diagonal"}, [](auto& rows) { rows[17].erase(17); });
  refused({"row 209 has a zero"}, [](auto& rows) { rows[209][209] = 0; });
  refused({"indefinite", "row 5 has -4"}, [](auto& rows) { rows[5][5] = -4; });
  // A pair of entries is named only if one device holds both.
  refused({"not symmetric", is_divided() ? "" : "entry (4, 3)"}, [](auto& rows) { rows[3][4] = -1.01; });
  refused({"not symmetric"}, [](auto& rows) {
    for (int i = 0; i < 210; ++i) rows[i].erase(rows[i].upper_bound(i), rows[i].end());
  });
  refused({"indefinite"}, [](auto& rows) { rows[3][4] = rows[4][3] = 5; });
  for (const double shift : {2.0, 0.12}) {
    refused({"indefinite"}, [&](auto& rows) {
      for (int i = 0; i < 210; ++i) rows[i][i] -= shift;
    });
  }
}

TEST_CASE("malformed arrays are refused by name") {
  const Context context(config());
  const auto refused = [&](std::initializer_list<std::string> words, const auto& change) {
    Csr matrix = laplacian(5, 1, 1).csr();
    change(matrix);
    expect_refusal(words, [&] { sparse(context, matrix, "amg").prepare(); });
  };
  refused({"`columns` holds 5", "0 to 4"}, [](Csr& matrix) { matrix.columns[3] = 5; });
  refused({"`columns` is -1"}, [](Csr& matrix) { matrix.columns[3] = -1; });
  refused({"`row_starts` goes from 9 to 8 at row 2"}, [](Csr& matrix) { matrix.starts[2] = 9; });
  refused({"`row_starts` runs from 1", "index_base"}, [](Csr& matrix) { matrix.starts[0] = 1; });
  refused({"`values` has shape (12)", "13"}, [](Csr& matrix) { matrix.values.pop_back(); });
  refused({"`values` is NaN at entry 3"}, [](Csr& matrix) { matrix.values[2] = NAN; });
  refused({"`row_starts` has shape (1)"}, [](Csr& matrix) { matrix.starts.resize(1); });
  const Csr matrix = laplacian(5, 1, 1).csr();
  const Reals short_rhs(4);
  expect_refusal({"`rhs` has shape (4)", "5"},
                 [&] { sparse(context, matrix, "cg").lend("rhs", short_rhs).prepare(); });
  expect_refusal({"`omega`", "jacobi"}, [&] { sparse(context, matrix, "cg").set("omega", 1).prepare(); });
}

TEST_CASE("running out of memory anywhere in the set-up leaks nothing") {
  const Csr matrix = laplacian(20, 19, 18).csr();
  const Context roomy(config());
  Solver whole = sparse(roomy, matrix, "amg");
  whole.set("reorder", "yes").prepare();
  const uint64_t peak = roomy.devices()[0].peak_bytes;
  CHECK(whole.estimate() > peak / 3);
  CHECK(whole.estimate() < peak * 3);
  for (const uint64_t percent : {60, 80, 90, 99}) {
    keel_context_config limited = config();
    limited.memory_budget = peak * percent / 100;
    const Context context(limited);
    const uint64_t before = context.devices()[0].used_bytes;
    Solver solver = sparse(context, matrix, "amg");
    expect_error(KEEL_ERROR_MEMORY, {"budget"}, [&] { solver.set("reorder", "yes").prepare(); });
    CHECK(context.devices()[0].used_bytes == before);
  }
}

}  // namespace
}  // namespace test
