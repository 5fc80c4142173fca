#include "fem/matrix_market.hpp"
#include "fem/solving.hpp"
#include "fem/threads.hpp"
#include "io/system.hpp"

namespace tools {
namespace {

std::vector<double> read_columns(const std::string& path, int64_t rows) {
  const auto [bytes, size] = map_file(path);
  return parse_columns(path, {bytes.get(), size}, rows);
}

}  // namespace

void solve_command(const Placement& placement, const SolveRequest& request) {
  file_threads = placement.wanted_threads();
  std::future<CsrMatrix> reading = read_ahead(request.matrix, parse_matrix);
  const bool small = is_small({request.matrix, request.rhs}, request.options);
  Session::run(placement.quickest(small), [&](const Session& session) {
    keel::api::Solver solver = make_solver(session, "sparse", request.options);
    std::optional<StagedFile> staged;
    CsrMatrix matrix;
    std::vector<double> columns;
    std::vector<double> guesses;
    session.together([&] {
      if (session.leads()) staged.emplace(request.output, std::vector{request.matrix, request.rhs});
      matrix = reading.get();
      columns = request.rhs.empty() ? std::vector<double>(matrix.rows(), 1)
                                    : read_columns(request.rhs, matrix.rows());
      if (request.guess.empty()) return;
      guesses = read_columns(request.guess, matrix.rows());
      if (guesses.size() != columns.size())
        keel::refuse(request.guess + " must have a column for each right-hand side");
    });
    const int64_t rows = matrix.rows();
    if (session.leads())
      fmt::print("{} rows, {} entries, on {}\n", rows, matrix.values.size(), session.device_summary());
    solver.set("index_base", 1)
        .lend("row_starts", matrix.row_starts)
        .lend("columns", matrix.columns)
        .lend("values", matrix.values);
    LongRun run(session, solver, "sparse", request.output, {request.matrix, request.rhs, request.guess});
    show_solution(run.scene(), {.output = "x", .axes = {{"row", "", 1}}});
    run.scene().keeps_inputs = true;
    run.scene().runs = columns.size() / rows;
    if (request.rhs.empty()) run.scene().tell("rhs", 1);
    // Each solution takes the place of its right-hand side.
    for (int64_t first = 0; first < std::ssize(columns); first += rows) {
      solver.lend("rhs", keel::api::tensor_of(&columns[first], {rows}));
      if (!guesses.empty()) solver.lend("guess", keel::api::tensor_of(&guesses[first], {rows}));
      if (first == 0) solver.prepare();
      run_and_report(session, solver, run, first + rows == std::ssize(columns));
      solver.read_rows("x", {0, rows}, &columns[first]);
    }
    session.together([&] {
      if (!staged) return;
      TextOutput out(staged->path(), request.output);
      write_columns(out, columns, rows);
      out.close();
      staged->commit();
    });
    run.report();
  });
}

}  // namespace tools
