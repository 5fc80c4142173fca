#include "command/workshop.hpp"

#include <fstream>
#include <sstream>

namespace test {

Array real(double value) { return {{1, 1, 1}, {value}, false}; }
Array whole(double value) { return {{1, 1, 1}, {value}, true}; }
Array list(const std::vector<double>& values) { return {{1, 1, std::ssize(values)}, values, true}; }

Contents read_contents(const std::string& path) {
  const hdf5::File file = hdf5::File::open(path);
  Words names;
  const hid_t root = H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT);
  const auto collect = [](hid_t group, const char* name, const H5L_info_t*, void* found) -> herr_t {
    const hid_t object = H5Oopen(group, name, H5P_DEFAULT);
    if (H5Iget_type(object) == H5I_DATASET) static_cast<Words*>(found)->emplace_back(name);
    return H5Oclose(object);
  };
  H5Lvisit(root, H5_INDEX_NAME, H5_ITER_INC, collect, &names);
  H5Fclose(root);
  Contents contents;
  for (const std::string& name : names) {
    const hdf5::Dataset dataset = file.dataset(name);
    contents[name] = {dataset.shape(), dataset.read_all<double>(), dataset.holds_integers()};
  }
  return contents;
}

std::string read_text(const std::string& path) {
  return (std::ostringstream() << std::ifstream(path).rdbuf()).str();
}

Workshop::Workshop() {
  for (const char* name :
       {"axisymmetric_flag", "nonuniform_grid_flag", "nonlinear_flag", "absorbing_flag", "ux_source_flag",
        "uy_source_flag", "uz_source_flag", "transducer_source_flag", "sensor_mask_type", "p_source_many"}) {
    input[name] = whole(0);
  }
  for (const auto& [axis, length] : {std::pair<std::string, int>{"x", 12}, {"y", 10}, {"z", 8}}) {
    input["N" + axis] = whole(length);
    input["d" + axis] = real(1e-4);
    input["rho0_sg" + axis] = real(1000);
    input["pml_" + axis + "_size"] = whole(2);
    input["pml_" + axis + "_alpha"] = real(2);
  }
  input.insert({{"Nt", whole(30)},
                {"dt", real(2e-8)},
                {"c_ref", real(1600)},
                {"rho0", real(1000)},
                {"p0_source_flag", whole(1)},
                {"p_source_flag", whole(4)},
                {"p_source_mode", whole(2)},
                {"p_source_index", list({400, 530})},
                {"p_source_input", {{1, 4, 1}, {1e-7, 2e-7, -2e-7, -1e-7}}},
                {"sensor_mask_index", list({500, 1, 960})}});
  input["c0"].shape = input["p0_source_input"].shape = {8, 10, 12};
  for (int i = 0; i < 960; ++i) {
    input["c0"].values.push_back(1500 + i % 97);
    input["p0_source_input"].values.push_back(std::sin(i));
  }
}

void Workshop::write_input() const {
  const hdf5::File file = hdf5::File::create(path("in.h5"), "the input");
  for (const auto& [name, text] : attributes) file.set_attribute(name, text);
  for (const auto& [name, array] : input) {
    // With no values, a dataset takes no room, however large it claims to be.
    const hdf5::Dataset dataset = tools::kwave::add_dataset(file, name, array.whole, array.shape);
    if (!array.values.empty()) dataset.write(array.values.data());
  }
}

Outcome Workshop::run(const Words& words) const {
  const int status = tools::run_program(words, logs_ / "log");
  return {status, read_text(logs_ / "log")};
}

Words Workshop::command(const Words& flags) const {
  Words words{kKeel,        "ultrasound",   "-i",          path("in.h5"),
              "-o",         path("out.h5"), "--devices",   devices(),
              "--executor", executor(),     "--transport", setting("KEEL_TEST_TRANSPORT", "auto")};
  if (const char* ranks = std::getenv("KEEL_TEST_RANKS")) {
    words.insert(words.begin(), {setting("KEEL_TEST_MPIRUN", "mpirun"), "-np", ranks});
    words.emplace_back("--mpi");
  }
  words.insert(words.end(), flags.begin(), flags.end());
  return words;
}

Contents Workshop::simulate(const Words& flags) const {
  write_input();
  const Outcome outcome = run(command(flags));
  REQUIRE_MESSAGE(outcome.status == 0, outcome.log);
  return read_contents(path("out.h5"));
}

Words Workshop::files() const {
  Words names;
  for (const auto& file : std::filesystem::directory_iterator(path("")))
    names.push_back(file.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

void Workshop::expect_failure(const Words& words, const Words& command) const {
  std::ofstream(path("out.h5")) << "an earlier result";
  const Words before = files();
  const Outcome outcome = run(command);
  INFO(outcome.log);
  CHECK(outcome.status == 1);
  for (const std::string& word : words) CHECK_MESSAGE(outcome.log.find(word) != std::string::npos, word);
  CHECK(read_text(path("out.h5")) == "an earlier result");
  CHECK(files() == before);
}

void Workshop::expect_refusal(const Words& words, const Words& flags) const {
  write_input();
  expect_failure(words, command(flags));
}

}  // namespace test
