// Contexts that span MPI ranks. Every rank runs every test, and only rank 0 receives outputs.
#include "ultrasound/scenarios.hpp"

#include <mpi.h>

#include <numeric>

namespace test {
namespace {

struct Ranks {
  Ranks() {
    int threading = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &threading);
    MPI_Comm_rank(world, &rank);
    MPI_Comm_size(world, &size);
  }
  ~Ranks() { MPI_Finalize(); }

  MPI_Comm world = MPI_COMM_WORLD;
  int rank = 0;
  int size = 0;
};

const Ranks& ranks() {
  static const Ranks started;
  return started;
}

keel_context_config spanning() {
  keel_context_config chosen = config();
  chosen.mpi_comm = &ranks().world;
  return chosen;
}

}  // namespace

TEST_CASE("a communicator before MPI_Init is an error") {
  const int32_t handle = 0;
  keel_context_config early = config();
  early.mpi_comm_fortran = &handle;
  expect_error(KEEL_ERROR_STATE, {"MPI_Init"}, [&] { const Context context(early); });
}

TEST_CASE("ranks that were given different problems refuse together") {
  const Context context(spanning());
  const Scenario scenario = random_scenario(93, {20, 18, 15});
  Solver solver = configured(context, scenario);
  expect_refusal({"different problems"}, [&] { solver.set("Nt", 60 + ranks().rank).prepare(); });
  expect_refusal({"different problems"},
                 [&] { solver.set("Nt", 60).set("c0", 1500 + ranks().rank).prepare(); });
}

TEST_CASE("each rank gives only its own planes, and rank 0 gets the whole result") {
  const Scenario scenario = random_scenario(93, {20, 18, 15});
  REQUIRE(scenario.c0.size() > 1);
  // Ranks may list unequal numbers of devices, and name their communicator by its Fortran handle.
  const std::string list = devices() + (ranks().rank == 1 && devices() == "cpu" ? ",cpu" : "");
  const int32_t handle = MPI_Comm_c2f(ranks().world);
  keel_context_config uneven = config();
  uneven.devices = list.c_str();
  uneven.threads = ranks().rank == 1 ? 2 : 1;
  uneven.mpi_comm_fortran = &handle;
  const Context context(uneven);
  Solver solver = configured(context, scenario);
  const keel::Interval planes = solver.local_planes();
  CHECK(planes.size() < scenario.n[2]);
  const Field own(scenario.c0.begin() + planes.begin * 360, scenario.c0.begin() + planes.end * 360);
  solver.lend("c0", own, {planes.size(), 18, 20});
  const std::map<std::string, Field> expected = simulate(scenario);
  for (const char* name : {"p", "p_rms", "uz_non_staggered", "p_max_all"}) solver.request(name);
  solver.run();
  for (const char* name : {"p", "p_rms", "uz_non_staggered", "p_max_all", "ux_final"}) {
    const std::vector<float> found = solver.read(name);
    // As on one device: float32 rounding over a few steps.
    if (ranks().rank == 0) CHECK(relative_error(found, expected.at(name)) < 2e-5);
  }
}

TEST_CASE("a failure on one rank is the same error on all, and the context goes on") {
  const Context context(spanning());
  const int last = ranks().size * static_cast<int>(context.devices().size()) - 1;
  // Rows too long for MPI to send before they are asked for.
  std::vector<double> values(12 * size_t{40000});
  std::iota(values.begin(), values.end(), 0);
  Solver solver(context, "probe");
  solver.lend("values", values, {12, 40000}).set("steps", 50).set("operation", "ring");
  for (const int failing : {last, 0}) {
    solver.set("failing_part", failing).prepare();
    expect_error(KEEL_ERROR_SOLVER, {"part " + std::to_string(failing) + " gave up"}, [&] { solver.run(); });
    const std::vector<double> found = solver.reset().advance(1).read<double>("values");
    if (ranks().rank == 0) CHECK(found[7] == values[40007] + values[440007]);
  }

  if (ranks().rank == ranks().size - 1) values[5] = NAN;
  expect_refusal({"NaN at entry 6"}, [&] { solver.prepare(); });
  keel_context_config bad = spanning();
  if (ranks().rank == 1) bad.devices = "cuda:99";
  expect_error(KEEL_ERROR_UNAVAILABLE, {"cuda:99"}, [&] { const Context other(bad); });
}

TEST_CASE("one rank's cancel stops all at the same step, and sums are the same everywhere") {
  const Context context(spanning());
  const int64_t parts = ranks().size * std::ssize(context.devices());
  const std::vector<double> ones(parts, 1);
  Solver solver(context, "probe");
  solver.lend("values", ones).set("operation", "sum").set("steps", 3).on_progress([](int64_t, int64_t) {
    return ranks().rank != 1;
  });
  CHECK(keel_solver_run(solver.get()) == KEEL_CANCELLED);
  CHECK(solver.steps_left().begin == 1);
  const std::vector<double> found = solver.on_progress(nullptr).run().read<double>("values");
  if (ranks().rank == 0) CHECK(found == std::vector<double>(parts, std::pow(parts, 3)));
}

}  // namespace test
