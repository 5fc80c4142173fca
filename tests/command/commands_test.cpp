// The other commands.
#include "command/workshop.hpp"

namespace test {
namespace {

bool says(const Outcome& outcome, const std::string& text) {
  return outcome.status == 0 && outcome.log.find(text) != std::string::npos;
}

}  // namespace

TEST_SUITE_BEGIN("commands");

TEST_CASE_FIXTURE(Workshop, "keel says what there is") {
  CHECK(says(run({kKeel, "devices"}), "default: "));
  CHECK(says(run({kKeel, "plugins"}), "ultrasound"));
  CHECK(says(run({kKeel, "--help"}), "describe"));
  CHECK(says(run({kKspace, "--version"}), keel_version()));
  expect_failure({"did you mean `ultrasound`?"}, {kKeel, "describe", "ultra_sound"});
  expect_failure({"frobnicate"}, {kKeel, "frobnicate"});
}

TEST_CASE_FIXTURE(Workshop, "each solver's reference page is what its schema says") {
  const Context context("cpu");
  for (const keel_solver_info& solver : context.solvers()) {
    INFO("to renew the page: keel describe ", std::string(solver.name), " > docs/reference/",
         std::string(solver.name), ".md");
    CHECK((run({kKeel, "describe", solver.name}).log ==
           read_text(std::string(KEEL_TEST_SOURCE "/docs/reference/") + solver.name + ".md")));
  }
}

TEST_CASE_FIXTURE(Workshop, "keel-kspace finds its libraries with no environment, as MATLAB needs") {
  write_input();
  const Outcome outcome = run(
      {"env", "-i", kKspace, "-i", path("in.h5"), "-o", path("out.h5"), "-t", "64", "--devices", devices()});
  CHECK_MESSAGE(says(outcome, "100%"), outcome.log);
  CHECK(outcome.log.find("arning") == std::string::npos);
}

TEST_CASE_FIXTURE(Workshop, "the demo finds its focus and draws it") {
  const Outcome outcome = run({kKeel, "demo", "-o", path("demo.png"), "--devices", devices()});
  REQUIRE_MESSAGE(says(outcome, "x = "), outcome.log);
  // The array aims at (42, 26) mm; diffraction and absorption draw the peak a little nearer.
  CHECK(std::stod(outcome.log.substr(outcome.log.find("x = ") + 4)) == doctest::Approx(41).epsilon(0.05));
  CHECK(std::stod(outcome.log.substr(outcome.log.find("y = ") + 4)) == doctest::Approx(26).epsilon(0.02));
  CHECK(read_text(path("demo.png")).starts_with("\x89PNG"));
}

TEST_CASE_FIXTURE(Workshop, "the benchmark runs beside a peer") {
  const Outcome outcome =
      run({kKeel, "bench", "ultrasound", "32x24x22:array", "--seconds", "0.01", "--peer", kKspace});
  CHECK_MESSAGE(says(outcome, "0.0e+00"), outcome.log);
}

TEST_CASE_FIXTURE(Workshop, "the exchange benchmark fits every transport, and marks its predictions") {
  const Outcome outcome =
      run({kKeel, "bench", "exchange", "--devices", devices() + "," + devices(), "--grid", "32x32x32"});
  for (const char* text :
       {"host ", "swap ", "hybrid ", "kernel ", "us + bytes /", "PREDICTIONS", "InfiniBand"})
    CHECK_MESSAGE(says(outcome, text), outcome.log);
}

TEST_CASE_FIXTURE(Workshop, "the benchmark of whole commands runs each of them") {
  const Outcome outcome = run({kKeel, "bench", "commands", "small", "--devices", devices()});
  for (const char* command : {"ultrasound", "view", "fem", "solve", "neighbors", "pairs", "fractal"})
    CHECK_MESSAGE(says(outcome, std::string("\n") + command + " "), outcome.log);
}

TEST_SUITE_END();

}  // namespace test
