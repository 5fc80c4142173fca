// Devices, memory pools and the plugin loader.
#include "support/backend.hpp"

#include <keel/disk_cache.hpp>

#include <unistd.h>

#include <cfenv>
#include <map>

namespace test {
namespace {

namespace fs = std::filesystem;

/// A host's allocator for CPU devices that can fail its Nth call.
struct Allocator {
  int calls = 0;
  int failing_call = -1;
  std::map<void*, size_t> held;

  keel_context_config config(const char* devices) {
    keel_context_config chosen = test::config();
    chosen.devices = devices;
    chosen.allocator_data = this;
    chosen.allocate = [](void* data, keel_device, size_t bytes) -> void* {
      auto& self = *static_cast<Allocator*>(data);
      if (self.calls++ == self.failing_call) return nullptr;
      return self.held.emplace(std::aligned_alloc(256, bytes), bytes).first->first;
    };
    chosen.release = [](void* data, keel_device, void* memory, size_t bytes) {
      CHECK(static_cast<Allocator*>(data)->held.extract(memory).mapped() == bytes);
      std::free(memory);
    };
    return chosen;
  }
};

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

TEST_CASE("whichever allocation fails, nothing leaks and the next attempt works") {
  for (const char* devices : {"cpu", "cpu,cpu"}) {
    Allocator allocator;
    {
      const Context context(allocator.config(devices));
      const size_t idle = allocator.held.size();
      const int before = allocator.calls;
      const std::vector<float> expected = small_ultrasound(context).run().read("p");
      const int allocations = allocator.calls - before;
      REQUIRE(allocations > 10);
      for (int n = 0; n < allocations; ++n) {
        Solver solver = small_ultrasound(context);
        allocator.failing_call = allocator.calls + n;
        expect_error(KEEL_ERROR_MEMORY, {"allocator"}, [&] { solver.prepare(); });
        CHECK(allocator.held.size() == idle);
        CHECK(solver.run().read("p") == expected);
      }
    }
    CHECK(allocator.held.empty());
  }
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

TEST_CASE_FIXTURE(Folder, "a plugin that cannot be used is named, and the others still work") {
  std::ofstream(path / "corrupt.cpu.so") << "not a module";
  const std::string search = path.string() + ":relative/folder:" KEEL_TEST_PLUGINS "/too-new";
  keel_context_config broken = config();
  broken.plugin_path = search.c_str();
  const Context context(broken);
  expect_error(KEEL_ERROR_UNAVAILABLE,
               {"corrupt.cpu.so", "relative/folder", "too_new.cpu.so has plugin ABI 2"},
               [&] { const Solver solver(context, "other"); });
  CHECK(peak(small_ultrasound(context).run().read("p")) > 0);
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
