// Runs that stop at checkpoints.
#include "command/workshop.hpp"

#include <fstream>

namespace test {
namespace {

namespace fs = std::filesystem;

struct Interrupted : Workshop {
  Words flags{"-p", "--p_rms", "--u_max_all", "--p_final", "-s", "9"};

  Words in_legs(const Words& limit) const {
    Words words = flags;
    words.insert(words.end(), {"--checkpoint_file", path("state")});
    words.insert(words.end(), limit.begin(), limit.end());
    return words;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Interrupted,
                  "a run in legs leaves k-Wave's partial output each time, and ends with the same bits") {
  const Contents whole = simulate(flags);
  const Words legs = in_legs({"--checkpoint_timesteps", "7", "-c", "1"});
  CHECK(simulate(legs).at("t_index").values[0] == 7);
  const Contents partial = simulate(legs);
  CHECK(partial.at("t_index").values[0] == 14);
  CHECK_FALSE(partial.contains("p_final"));
  std::vector<double> series = whole.at("p").values;
  std::fill(series.begin() + 18, series.end(), 0);
  CHECK(partial.at("p").values == series);
  double squares = 0;
  for (size_t row = 0; row < 6; ++row) squares += series[3 * row] * series[3 * row];
  CHECK(partial.at("p_rms").values[0] == doctest::Approx(squares).scale(0));

  // As if the program had died after writing its output and before its checkpoint.
  const std::string earlier = read_text(path("state"));
  simulate(legs);
  std::ofstream(path("state")) << earlier;
  for (int leg = 0; leg < 2; ++leg) simulate(legs);
  CHECK(simulate(legs) == whole);
  CHECK(files() == Words{"in.h5", "out.h5"});
}

TEST_CASE_FIXTURE(Interrupted, "a checkpoint is used only with its own problem and its own output") {
  const Words legs = in_legs({"--checkpoint_timesteps", "20"});
  simulate(legs);
  const std::string state = read_text(path("state"));
  fs::rename(path("out.h5"), path("kept.h5"));
  CHECK(run(command(legs)).log.find("no output") != std::string::npos);
  input["c0"].values[7] += 1;
  expect_refusal({"cannot resume", "another problem"}, legs);
  simulate(flags);
  input["c0"].values[7] -= 1;
  write_input();
  CHECK(run(command(legs)).log.find("not the output of the run") != std::string::npos);
  CHECK(read_text(path("state")) == state);

  std::ofstream(path("state")) << "some other file that the user cares about, named by mistake";
  expect_refusal({"cannot resume", "not a state"}, legs);
  expect_refusal({"--checkpoint_timesteps"}, in_legs({}));
  expect_refusal({"--checkpoint_file"}, {"--checkpoint_interval", "5"});
  expect_refusal({"different files"}, {"--checkpoint_interval", "5", "--checkpoint_file", path("out.h5")});
}

TEST_CASE_FIXTURE(Interrupted, "a time limit stops a run, and a kill loses only the work since" *
                                   doctest::skip(std::getenv("KEEL_TEST_RANKS") != nullptr)) {
  flags = {"--p_max", "--benchmark", "900000000"};
  const double first = simulate(in_legs({"--checkpoint_interval", "1"})).at("t_index").values[0];
  CHECK(first > 0);
  Words words{
      "sh", "-c",
      R"sh("$@" & until [ -n "$(find "$0" -name '*.part')" ]; do sleep 0.05; done; kill -9 $!; wait)sh",
      path("")};
  for (const std::string& word : command(in_legs({"--checkpoint_interval", "600"}))) words.push_back(word);
  run(words);
  CHECK(simulate(in_legs({"--checkpoint_timesteps", "3"})).at("t_index").values[0] == first + 3);
  CHECK(files() == Words{"in.h5", "out.h5", "state"});
}

}  // namespace test
