// `keel ultrasound` on bad files and flags. Each failure must leave an earlier output whole, and nothing
// else.
#include "command/workshop.hpp"

#include <fstream>

namespace test {

TEST_CASE_FIXTURE(Workshop, "bad datasets are named") {
  const Contents good = input;
  const auto expect = [&](const std::string& name, const Array& array, Words words = {}) {
    input = good;
    input[name] = array;
    words.push_back("`" + name + "`");
    expect_refusal(words);
  };
  Array speed = good.at("c0");
  speed.values[900] = NAN;
  expect("c0", speed, {"NaN"});
  speed.values[900] = -1;
  expect("c0", speed, {"-1", "above 0"});
  expect("c0", {{12, 10, 8}, good.at("c0").values}, {"(12, 10, 8)", "(8, 10, 12)"});
  expect("rho0_sgx", good.at("c0"));
  expect("p0_source_input", real(1));
  expect("dt", real(0));
  expect("Nx", whole(0));
  expect("Nt", whole(1e18));
  expect("Ny", list({10, 10}));
  expect("pml_z_size", whole(5), {"overlap"});
  expect("sensor_mask_index", list({5, 0}), {"entry 2"});
  expect("p_source_index", list({5, 961}), {"entry 2"});
  expect("p_source_input", {{1, 3, 1}, {1, 2, 3}}, {"(1, 4, 1)"});
  expect("p_source_mode", whole(3));
  for (const char* flag : {"elastic_flag", "sxx_source_flag", "nonuniform_grid_flag"}) expect(flag, whole(1));
  input = good;
  input["nonlinear_flag"] = whole(1);
  expect_refusal({"`BonA` is missing"});
}

TEST_CASE_FIXTURE(Workshop, "bad corners and delays are named") {
  input["transducer_source_flag"] = whole(2);
  input["transducer_source_input"] = {{1, 1, 4}, {1, 2, 3, 4}};
  input["u_source_index"] = list({7, 8});
  input["delay_mask"] = list({1, 4});
  expect_refusal({"`delay_mask` is 4 at entry 2"});
  input["delay_mask"] = list({1, 3});
  input["sensor_mask_type"] = whole(1);
  input["sensor_mask_corners"] = list({1, 1, 1, 13, 2, 2});
  expect_refusal({"`sensor_mask_corners`", "box 1"});
}

TEST_CASE_FIXTURE(Workshop, "an absurd problem is refused before its arrays are read") {
  input["Nx"] = input["Ny"] = input["Nz"] = whole(9000);
  input["c0"] = input["p0_source_input"] = {{9000, 9000, 9000}, {}};
  expect_refusal({"needs", "TiB of memory", "available"});
}

TEST_CASE_FIXTURE(Workshop, "an unstable run stops") {
  input["c0"].values[500] = 9000;
  input["Nt"] = whole(5000);
  expect_refusal({"unstable", "time step"});
}

TEST_CASE_FIXTURE(Workshop, "bad files are named") {
  expect_failure({"in.h5", "No such file"}, command({}));
  std::ofstream(path("in.h5")) << "text";
  expect_failure({"in.h5", "HDF5"}, command({}));
  write_input();
  expect_failure({"also an input"}, command({"-o", path("in.h5")}));
  expect_failure({"no/out.h5", "No such file"}, command({"-o", path("no/out.h5")}));
  expect_failure({"not a regular file"}, command({"-o", path("")}));
  std::filesystem::resize_file(path("in.h5"), 9000);
  expect_failure({"in.h5", "truncated"}, command({}));
  attributes["file_type"] = "output";
  expect_refusal({"`file_type` is output"});
}

TEST_CASE_FIXTURE(Workshop, "bad flags are named") {
  expect_refusal({"-s is 31"}, {"-s", "31"});
  expect_refusal({"-s is 0"}, {"-s", "0"});
  expect_refusal({"-c is 4x"}, {"-c", "4x"});
  expect_refusal({"--p_m is unknown or ambiguous"}, {"--p_m"});
  expect_refusal({"-t needs a value"}, {"-t"});
  expect_refusal({"cuda:99"}, {"-g", "99"});
}

TEST_CASE_FIXTURE(Workshop, "a full disk or a signal leaves the earlier output" *
                                doctest::skip(std::getenv("KEEL_TEST_RANKS") != nullptr)) {
  const auto in_shell = [&](const char* script, const Words& flags) {
    Words words{"sh", "-c", script, path("")};
    for (const std::string& word : command(flags)) words.push_back(word);
    return words;
  };
  write_input();
  expect_failure({"out.h5", "File too large"},
                 in_shell(R"(ulimit -f 100; exec "$@")", {"--benchmark", "9000"}));
  // The shell waits until the command has begun to write, and maps death by SIGTERM to status 1.
  expect_failure(
      {},
      in_shell(
          R"sh("$@" & until [ -n "$(find "$0" -name '*.part')" ]; do sleep 0.05; done; kill $!; wait $!; exit $(($? - 142)))sh",
          {"--benchmark", "100000000", "--p_max"}));
}

}  // namespace test
