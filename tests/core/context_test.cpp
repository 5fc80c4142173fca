// Devices, memory pools and the plugin loader.
#include "support/backend.hpp"

#include <keel/disk_cache.hpp>

#include <unistd.h>

#include <cfenv>

namespace test {
namespace {

namespace fs = std::filesystem;

struct Folder {
  Folder() { fs::create_directories(path); }
  ~Folder() { fs::remove_all(path); }
  fs::path path = fs::temp_directory_path() / ("keel-test-" + std::to_string(getpid()));
};

Solver small_ultrasound(const Context& context) {
  static const std::vector<int> point{70};
  Solver solver(context, "ultrasound");
  solver.set("Nx", 12).set("Ny", 12).set("dx", 1e-4).set("Nt", 5).set("c0", 1500).set("rho0", 1000);
  solver.lend("p_source_index", point).set("p_source_input", 1).lend("sensor_mask_index", point).request("p");
  return solver;
}

}  // namespace

TEST_CASE("device lists") {
  CHECK(Context(" CPU , cpu").devices().size() == 2);
  CHECK(std::string(Context().devices()[0].reason).find("GPU") != std::string::npos);
  for (const char* list : {"gpu", "cpu,", "cuda:x", "cuda:-1", "cpu:0"})
    expect_refusal({"unknown"}, [&] { const Context context(list); });
  for (const char* list : {"cpu*0", "cpu*x", "cpu*2,cpu"})
    expect_refusal({"share"}, [&] { const Context context(list); });
  expect_error(KEEL_ERROR_UNAVAILABLE, {"cuda:99", "not available"},
               [] { const Context context("cuda:99"); });
}

TEST_CASE("the log says which device was taken") {
  std::string log;
  keel_context_config logged = config();
  logged.log_data = &log;
  logged.log = [](void* text, int32_t, const char* message) { *static_cast<std::string*>(text) += message; };
  const Context context(logged);
  CHECK(log.find(context.devices()[0].description) != std::string::npos);
}

TEST_CASE("a budget is never passed, and its refusal gives both figures") {
  keel_context_config limited = config();
  limited.memory_budget = 1 << 20;
  const Context context(limited);
  Solver solver(context, "probe");
  const std::vector<float> values(1 << 20);
  solver.lend("values", values);
  expect_error(KEEL_ERROR_MEMORY, {"needs", "MiB", "within the budget"}, [&] { solver.prepare(); });
  solver.lend("values", keel::api::tensor_of(values.data(), {20000})).prepare().prepare();
  const keel_device_info device = context.devices()[0];
  CHECK(device.peak_bytes <= limited.memory_budget);
  CHECK(device.available_bytes == limited.memory_budget - device.used_bytes);
}

TEST_CASE("the caller's floating-point mode is left alone") {
  const Context context(config());
  std::fesetround(FE_TOWARDZERO);
  small_ultrasound(context).run();
  const int rounding = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(rounding == FE_TOWARDZERO);
  volatile float tiny = 1e-38F;
  CHECK(tiny / 4 > 0);
}

TEST_CASE("plugins come from KEEL_PLUGIN_PATH, and never from the working directory") {
  const fs::path former = fs::current_path();
  fs::current_path(KEEL_TEST_PLUGINS);
  setenv("KEEL_PLUGIN_PATH", ".:", 1);
  expect_error(KEEL_ERROR_UNAVAILABLE, {"probe"}, [] { const Solver solver(Context("cpu"), "probe"); });
  setenv("KEEL_PLUGIN_PATH", KEEL_TEST_PLUGINS, 1);
  CHECK(Solver(Context("cpu"), "probe").items().size() == 8);
  unsetenv("KEEL_PLUGIN_PATH");
  fs::current_path(former);
}

TEST_CASE_FIXTURE(Folder, "a cache that is corrupt or cannot be written costs only the work") {
  int made = 0;
  const auto fetch = [&](const fs::path& directory) {
    return keel::cached(directory, "key\n", [&] { return ++made, std::string("a\nb\0c", 5); });
  };
  const std::string value = fetch(path);
  CHECK((fetch(path) == value && made == 1));
  const fs::path entry = fs::directory_iterator(path)->path();
  fs::resize_file(entry, fs::file_size(entry) - 1);
  CHECK((fetch(path) == value && fetch(path) == value && made == 2));
  CHECK((fetch(entry / "below a file") == value && fetch("") == value && made == 4));
}

}  // namespace test
