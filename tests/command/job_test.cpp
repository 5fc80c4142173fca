// `keel ultrasound JOB.json`.
#include "command/workshop.hpp"

#include <fstream>

namespace test {
namespace {

struct JobShop : Workshop {
  const std::string start =
      R"("Nx": 30, "Ny": 20, "dx": 5e-4, "origin": [0, -0.005], "frequency": 5e5, "duration": 2e-5, "element_pressure": 1e4,
      "elements": [{"shape": "arc", "position": [0, 0], "width": 0.008, "radius": 0.01}, {"shape": "point", "position": [0.01, 0], "apodisation": 0}],
      "outputs": ["p_amplitude", "p_elements"], )";
  const std::string tissues =
      R"("tissues": [{"name": "water", "c0": 1500, "rho0": 1000}, {"name": "bone", "label": 9, "c0": 2800, "rho0": 1850}])";

  Words job(const std::string& text, Words flags = {}) const {
    std::ofstream(path("job.json")) << text;
    flags.insert(flags.end(), {"-i", "", path("job.json")});
    return command(flags);
  }

  Contents results(const std::string& medium, const Words& flags = {}) const {
    const Outcome outcome = run(job("{" + start + medium + "}", flags));
    REQUIRE_MESSAGE(outcome.status == 0, outcome.log);
    CHECK(outcome.log.find("6 points per wavelength") != std::string::npos);
    return read_contents(path("out.h5"));
  }

  template <class T>
  void write_npy(const std::string& name, const std::string& header, const std::vector<T>& values) const {
    std::string text = "{" + header + ", }";
    text.resize(117, ' ');
    std::ofstream(path(name)) << "\x93NUMPY\x01" << '\0' << char{118} << '\0' << text << '\n'
                              << std::string_view(reinterpret_cast<const char*>(values.data()),
                                                  values.size() * sizeof(T));
  }
};

}  // namespace

TEST_CASE_FIXTURE(JobShop, "regions, labels and maps, from NPY or HDF5, are the same medium") {
  const Contents painted = results(
      tissues +
      R"(, "regions": [{"tissue": "bone", "from": [0.004, -1], "to": [0.006, 0.002]}, {"tissue": "bone", "centre": [0.01, 0.003], "radius": 0.001}])");
  CHECK(painted.at("p_amplitude").shape == Shape{20, 30});
  CHECK(painted.at("p_elements").shape == Shape{static_cast<int64_t>(painted.at("Nt").values[0]), 2});
  CHECK(painted.at("origin").values == std::vector{0, -0.005});
  CHECK(peak(painted.at("p_amplitude").values) > 1e4);
  CHECK(hdf5::File::open(path("out.h5")).dataset("p_amplitude").attribute("unit") == "Pa");

  std::vector<uint8_t> labels;
  std::vector<double> speed_by_columns(600);
  input = {{"maps/density", {{20, 30}, {}}}};
  for (int y = 0; y < 20; ++y) {
    for (int x = 0; x < 30; ++x) {
      const bool bone = (x >= 8 && x < 12 && y < 14) || std::hypot(x - 20, y - 16) <= 2;
      labels.push_back(bone ? 9 : 0);
      speed_by_columns[x * 20 + y] = bone ? 2800 : 1500;
      input["maps/density"].values.push_back(bone ? 1850 : 1000);
    }
  }
  write_input();
  write_npy("labels.npy", "'descr': '|u1', 'fortran_order': False, 'shape': (20, 30)", labels);
  write_npy("speed.npy", "'descr': '<f8', 'fortran_order': True, 'shape': (20, 30)", speed_by_columns);
  CHECK(results(tissues + R"(, "labels": "labels.npy")") == painted);
  CHECK(results(R"(/* A comment. */ "c0": "speed.npy", "rho0": "in.h5:maps/density")") == painted);

  const Words legs{"--checkpoint_file", path("state"), "--checkpoint_timesteps", "300"};
  CHECK_FALSE(results(tissues + R"(, "labels": "labels.npy")", legs).contains("p_amplitude"));
  CHECK(results(tissues + R"(, "labels": "labels.npy")", legs).at("p_amplitude") ==
        painted.at("p_amplitude"));
}

TEST_CASE_FIXTURE(JobShop,
                  "bad jobs are refused by name" * doctest::skip(std::getenv("KEEL_TEST_RANKS") != nullptr)) {
  const auto expect = [&](const std::string& rest, const Words& words) {
    expect_failure(words, job("{" + start + rest + "}"));
  };
  const std::string water = R"("c0": 1500, "rho0": 1000)";
  expect(water + R"(, "alpha_coef": 1)", {"`alpha_coef`", "did you mean `alpha_coeff`?"});
  expect(water + R"(, "tissue": [])", {"did you mean `tissues`?"});
  expect(water + R"(, "c0": 1600)", {"`c0` is given twice"});
  expect(water + ",", {"job.json", "line 3"});
  expect(water + R"(, "dy": "0,5")", {"`dy` is 0,5"});
  expect(water + R"(, "focus": [[1, 2], [3]])", {"`focus`", "a list of 2"});
  expect(water + R"(, "focus": )" + std::string(100000, '['), {"nested"});
  expect(water + "," + tissues, {"`c0` twice"});
  expect(R"("tissues": [{"c0": 1500, "density": 1000}])", {"entry 1 of `tissues`", "`density`"});
  expect(tissues + R"(, "regions": [{"tissue": "skull"}])", {"entry 1 of `regions`", "skull"});
  expect(tissues + R"(, "regions": [{"tissue": "bone", "from": [4, -1], "to": [6, 2]}])",
         {"entry 1 of `regions`", "metres"});
  expect(R"("c0": "nowhere.npy", "rho0": 1000)", {"nowhere.npy", "No such file"});

  const std::string labelled = tissues + R"(, "labels": "labels.npy")";
  const std::vector<int16_t> fours(600, 4);
  write_npy("labels.npy", "'descr': '<i2', 'fortran_order': False, 'shape': (20, 30)", fours);
  expect(labelled, {"label 4", "missing"});
  write_npy("labels.npy", "'descr': '<i2', 'fortran_order': False, 'shape': (30, 20)", fours);
  expect(labelled, {"`labels` has shape (30, 20)", "(Ny, Nx)"});
  write_npy("labels.npy", "'descr': '<i4', 'fortran_order': False, 'shape': (20, 30)", fours);
  expect(labelled, {"labels.npy", "shorter"});
  write_npy("labels.npy", "'descr': '|S2', 'fortran_order': False, 'shape': (20, 30)", fours);
  expect(labelled, {"labels.npy", "astype"});
  expect_failure({"job file"}, job("{" + start + water + "}", {"--p_max"}));
}

TEST_CASE_FIXTURE(JobShop, "the skull sample heats the skull most" * doctest::test_suite("commands")) {
  const Outcome outcome =
      run(command({"-i", "", KEEL_TEST_SOURCE + std::string("/samples/jobs/skull_bowl.json")}));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.log);
  const std::vector<double> heat = read_contents(path("out.h5")).at("heat").values;
  const auto hottest =
      static_cast<double>((std::max_element(heat.begin(), heat.end()) - heat.begin()) % 100) / 2;
  CHECK((hottest >= 10 && hottest <= 16));
}

}  // namespace test
