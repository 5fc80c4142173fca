// `keel ultrasound` on good k-Wave files.
#include "command/workshop.hpp"

#include <fstream>

namespace test {

TEST_CASE_FIXTURE(Workshop, "outputs have k-Wave's names, shapes and attributes") {
  attributes["file_description"] = std::string(70000, 'd');
  const Contents plain = simulate();
  CHECK(plain.at("p").shape == Shape{1, 30, 3});
  CHECK(plain.at("p").values[0] == doctest::Approx(std::sin(499)));
  CHECK(plain.at("t_index").values[0] == 30);
  CHECK((plain.contains("p_source_mode") && !plain.contains("u_source_mode") && !plain.contains("p_final")));
  {
    const hdf5::File file = hdf5::File::open(path("out.h5"));
    CHECK(file.attribute("file_type") == "output");
    CHECK((file.attribute("file_description") == attributes["file_description"]));
    CHECK(file.attribute("simulation_phase_execution_time")->size() == 9);
    CHECK(file.dataset("p").attribute("data_type") == "float");
    CHECK(file.dataset("Nx").attribute("data_type") == "long");
  }

  // Abbreviations, joined values and stray words, as getopt takes them.
  const Contents more = simulate(
      {"-pu", "", "--p_rm", "--u_final", "--p_max_all", "--copy", "-s11", "--benchmark=40", "-c", "4"});
  CHECK(more.at("uz").shape == Shape{1, 30, 3});
  CHECK(more.at("p_rms").shape == Shape{1, 1, 3});
  CHECK(more.at("uy_final").shape == Shape{8, 10, 12});
  CHECK(more.at("Nt").values[0] == 40);
  CHECK(more.at("sensor_mask_index").values == input["sensor_mask_index"].values);
  CHECK(
      std::equal(plain.at("p").values.begin() + 30, plain.at("p").values.end(), more.at("p").values.begin()));
}

TEST_CASE_FIXTURE(Workshop, "cuboids stream to disk over many blocks, and equal the same points as a list") {
  // Forty copies of the whole grid make a block of about a hundred steps.
  constexpr int copies = 40;
  input["Nt"] = whole(250);
  input["sensor_mask_index"] = list({398, 399, 410, 411});
  const Contents listed = simulate({"-p", "--p_max"});
  input["sensor_mask_type"] = whole(1);
  Array& corners = input["sensor_mask_corners"] = {{1, copies + 1, 6}, {}, true};
  for (int i = 0; i < copies; ++i) corners.values.insert(corners.values.end(), {1, 1, 1, 12, 10, 8});
  corners.values.insert(corners.values.end(), {2, 4, 4, 3, 5, 4});
  const Contents boxed = simulate({"-p", "--p_max", "--p_final"});
  CHECK(boxed.at("p/41").shape == Shape{250, 1, 2, 2});
  CHECK(boxed.at("p/41").values == listed.at("p").values);
  CHECK(boxed.at("p_max/41").values == listed.at("p_max").values);
  CHECK(std::equal(boxed.at("p/7").values.end() - 960, boxed.at("p/7").values.end(),
                   boxed.at("p_final").values.begin()));
}

TEST_CASE_FIXTURE(Workshop, "a file as other writers save it gives the same result") {
  const std::vector<double> expected = simulate().at("p").values;
  input["sensor_mask_index"].shape = {3, 1, 1};
  input["p_source_index"].shape = {2};
  input["p_source_index"].whole = input["Nx"].whole = false;
  input["p_source_input"].shape = {1, 1, 4};
  input["dt"].shape = {};
  input["elastic_flag"] = input["sxy_source_flag"] = whole(0);
  input["axisymmetric_flag"] = whole(1);
  input["something_else"] = real(5);
  attributes["minor_version"] = "1";
  CHECK(simulate().at("p").values == expected);

  input.erase("sensor_mask_type");
  input.erase("axisymmetric_flag");
  attributes = {{"minor_version", "0"}};
  write_input();
  // One string of variable length, as h5py writes them, and one with no room for a terminator.
  const hid_t file = H5Fopen(path("in.h5").c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const char* const type_name = "input";
  for (const bool variable : {true, false}) {
    const hid_t type = H5Tcopy(H5T_C_S1);
    H5Tset_size(type, variable ? H5T_VARIABLE : 1);
    H5Tset_cset(type, H5T_CSET_UTF8);
    const hid_t space = H5Screate(H5S_SCALAR);
    const hid_t attribute =
        H5Acreate2(file, variable ? "file_type" : "major_version", type, space, H5P_DEFAULT, H5P_DEFAULT);
    H5Awrite(attribute, type, variable ? static_cast<const void*>(&type_name) : "1");
    for (const hid_t id : {attribute, space, type}) H5Idec_ref(id);
  }
  H5Fclose(file);
  REQUIRE(run(command({})).status == 0);
  CHECK(read_contents(path("out.h5")).at("p").values == expected);
}

TEST_CASE_FIXTURE(Workshop, "an output that is a symbolic link stays one") {
  std::ofstream(path("real.h5")) << "old";
  std::filesystem::create_symlink("real.h5", path("out.h5"));
  simulate();
  CHECK(std::filesystem::is_symlink(path("out.h5")));
  CHECK(read_contents(path("real.h5")).contains("p"));
}

TEST_CASE_FIXTURE(Workshop, "the reference cases agree with k-Wave" * doctest::test_suite("reference")) {
  const std::filesystem::path cases =
      std::filesystem::path(setting("KEEL_REFERENCE_DIR", "")) / "ultrasound" / "cases";
  int checked = 0;
  for (const auto& folder : std::filesystem::directory_iterator(cases)) {
    if (!folder.is_directory()) continue;
    INFO(folder.path().filename().string());
    Words flags{"-i", folder.path() / "input.h5"};
    std::ifstream listed(folder.path() / "flags.txt");
    for (std::string flag; listed >> flag;) flags.push_back(flag);
    const Contents found = simulate(flags);
    const Contents expected = read_contents(folder.path() / "expected.h5");
    CHECK(found.size() == expected.size());
    for (const auto& entry : expected) {
      INFO(entry.first);
      const Array& array = found.at(entry.first);
      CHECK((array.shape == entry.second.shape && array.whole == entry.second.whole));
      CHECK(relative_error(array.values, entry.second.values) <=
            (array.shape == Shape{1, 1, 1} && entry.first.find('/') == std::string::npos ? 0 : 1e-4));
    }
    // Interrupted and resumed, it gives the same bits.
    flags.insert(flags.end(), {"--checkpoint_file", path("state"), "--checkpoint_timesteps",
                               std::to_string(std::lround(found.at("Nt").values[0] * 0.6))});
    CHECK(simulate(flags).at("t_index").values[0] < found.at("Nt").values[0]);
    CHECK(simulate(flags) == found);
    ++checked;
  }
  CHECK(checked > 0);
}

}  // namespace test
