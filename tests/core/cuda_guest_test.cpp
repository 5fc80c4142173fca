// Keel beside a host that uses CUDA itself.
#include "support/backend.hpp"

#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <numeric>
#include <thread>

namespace test {
namespace {

using DeviceMemory = std::unique_ptr<float, cudaError_t (*)(void*)>;

DeviceMemory device_array(size_t count) {
  void* memory = nullptr;
  REQUIRE(cudaMalloc(&memory, count * sizeof(float)) == cudaSuccess);
  return {static_cast<float*>(memory), cudaFree};
}

keel_tensor on_device(const float* data, const Shape& shape, const int64_t* strides = nullptr) {
  keel_tensor tensor = keel::api::tensor_of(data, shape);
  tensor.device = {KEEL_DEVICE_CUDA, 0};
  tensor.strides = strides;
  return tensor;
}

struct Fixture {
  Fixture() {
    std::iota(values.begin(), values.end(), 1);
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  }
  ~Fixture() { cudaStreamDestroy(stream); }

  Context context{config()};
  Solver solver{context, "probe"};
  const Shape shape{12, 5};
  std::vector<float> values = std::vector<float>(60);
  const size_t bytes = values.size() * sizeof(float);
  DeviceMemory memory = device_array(values.size());
  cudaStream_t stream = nullptr;
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "arrays in device memory go in and out, with any strides, and are checked there") {
  const Shape by_columns{1, 12};
  cudaMemcpy(memory.get(), values.data(), bytes, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  solver.lend("values", on_device(memory.get(), shape, by_columns.data())).prepare();
  const std::vector<float> transposed = solver.read("values");
  CHECK((transposed[1] == values[12] && transposed[5] == values[1] && transposed[59] == values[59]));

  const keel_tensor target = on_device(memory.get(), shape);
  solver.read("values", target);
  cudaMemcpy(values.data(), memory.get(), bytes, cudaMemcpyDeviceToHost);
  CHECK(values == transposed);

  cudaMemset(memory.get() + 41, 0xff, sizeof(float));
  cudaDeviceSynchronize();
  expect_refusal({"NaN at entry 42"}, [&] { solver.lend("values", target); });
}

TEST_CASE_FIXTURE(Fixture, "a series streams into device memory") {
  const std::vector<int> points{70, 71, 72, 80, 90};
  Solver wave = ultrasound(context);
  wave.set("Nx", 12).set("Ny", 12).set("dx", 1e-4).set("Nt", 12).set("c0", 1500).set("rho0", 1000);
  const std::vector<float> expected = wave.lend("p_source_index", points)
                                          .set("p_source_input", 1)
                                          .lend("sensor_mask_index", points)
                                          .request("p")
                                          .run()
                                          .read("p");
  const keel_tensor buffer = on_device(memory.get(), shape);
  keel::api::check(keel_solver_stream_output(wave.reset().get(), "p", &buffer, nullptr, nullptr));
  wave.run();
  cudaMemcpy(values.data(), memory.get(), bytes, cudaMemcpyDeviceToHost);
  CHECK(values == expected);
}

TEST_CASE_FIXTURE(Fixture, "Keel follows a stream that it is told to") {
  const DeviceMemory late = device_array(values.size());
  cudaMemset(memory.get(), 0, bytes);
  cudaMemcpy(late.get(), values.data(), bytes, cudaMemcpyHostToDevice);
  cudaDeviceSynchronize();
  solver.lend("values", on_device(memory.get(), shape)).prepare();
  cudaLaunchHostFunc(
      stream, [](void*) { std::this_thread::sleep_for(std::chrono::milliseconds(200)); }, nullptr);
  cudaMemcpyAsync(memory.get(), late.get(), bytes, cudaMemcpyDeviceToDevice, stream);
  context.wait_stream(0, stream);
  CHECK(solver.lend("values", on_device(memory.get(), shape)).reset().read("values") == values);
}

TEST_CASE_FIXTURE(Fixture, "a run does not wait for the host's own streams") {
  solver.lend("values", values, shape).set("steps", 3).run().reset();
  enum { kBlocked, kReleased, kGaveUp };
  std::atomic<int> state = kBlocked;
  const auto block = [](void* data) {
    auto& shared = *static_cast<std::atomic<int>*>(data);
    for (int i = 0; i < 2000 && shared == kBlocked; ++i)
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    int expected = kBlocked;
    shared.compare_exchange_strong(expected, kGaveUp);
  };
  cudaLaunchHostFunc(stream, block, &state);
  solver.run().read("values");
  CHECK(state.exchange(kReleased) == kBlocked);
  cudaStreamSynchronize(stream);
}

TEST_CASE_FIXTURE(Fixture, "the host's own work and its last error are left alone") {
  void* none = nullptr;
  REQUIRE(cudaMalloc(&none, SIZE_MAX / 2) == cudaErrorMemoryAllocation);
  std::atomic<bool> done = false;
  int wrong = 0;
  std::jthread host([&] {
    for (int round = 0; round < 10 || !done; ++round) {
      const DeviceMemory own = device_array(1 << 20);
      unsigned char last = 0;
      cudaMemsetAsync(own.get(), round % 256, sizeof(float) << 20, stream);
      cudaMemcpyAsync(&last, own.get() + (1 << 20) - 1, 1, cudaMemcpyDeviceToHost, stream);
      wrong += cudaDeviceSynchronize() != cudaSuccess || last != round % 256 ? 1 : 0;
    }
  });
  const auto solve = [&] {
    Solver wave = ultrasound(context);
    wave.set("Nx", 40).set("Ny", 40).set("dx", 1e-4).set("Nt", 50).set("c0", 1500).set("rho0", 1000);
    return wave.set("p_source_index", 70).set("p_source_input", 1).run().read("p_final");
  };
  std::vector<float> beside;
  CHECK_NOTHROW(beside = solve());
  done = true;
  host.join();
  CHECK((wrong == 0 && beside == solve() && peak(beside) > 0));
  CHECK(cudaGetLastError() == cudaErrorMemoryAllocation);
}

// These two spoil the GPU for others, so each has a process to itself.
TEST_CASE_FIXTURE(Fixture, "a full GPU is an error from which a solver recovers" * doctest::skip()) {
  std::vector<float> points(3 * size_t{12'000});
  for (size_t i = 0; i < points.size(); ++i) points[i] = static_cast<float>(i * 7919 % 10007) / 10007;
  // The lists take a gigabyte, which only the run finds out.
  Solver search(context, "neighbors");
  search.lend("positions", points, {12'000, 3}).set("radius", 2).prepare();
  const std::vector<float> many(size_t{1} << 25, 1);
  solver.lend("values", many);

  size_t free = 0;
  size_t total = 0;
  REQUIRE(cudaMemGetInfo(&free, &total) == cudaSuccess);
  DeviceMemory hoard = device_array((free - (size_t{256} << 20)) / sizeof(float));
  expect_error(KEEL_ERROR_MEMORY, {"needs", "available"}, [&] { solver.prepare(); });
  expect_error(KEEL_ERROR_MEMORY, {"too large for memory"}, [&] { search.run(); });
  hoard.reset();
  CHECK(solver.run().read("values")[1000] == 2);
  CHECK(search.run().read<int64_t>("offsets").back() == int64_t{12'000} * 11'999);
}

TEST_CASE_FIXTURE(Fixture, "a lost GPU is reported as lost" * doctest::skip()) {
  Solver other(context, "probe");
  Solver wave = ultrasound(context);
  other.lend("values", values, shape).prepare();
  wave.set("Nx", 12).set("Ny", 12).set("dx", 1e-4).set("Nt", 12).set("c0", 1500).set("rho0", 1000).prepare();
  solver.lend("values", values, shape).set("operation", "trap").prepare();
  const auto expect_lost = [](auto call) { expect_error(KEEL_ERROR_DEVICE_LOST, {}, call); };
  expect_lost([&] { solver.run(); });
  expect_lost([&] { solver.advance(1); });
  expect_lost([&] { solver.reset(); });
  expect_lost([&] { solver.prepare(); });
  expect_lost([&] { other.read("values"); });
  expect_lost([&] { other.lend("values", values, shape); });
  expect_lost([&] { wave.run(); });
  expect_lost([&] { context.devices(); });
  expect_error(KEEL_ERROR_UNAVAILABLE, {"launch failure"}, [&] { const Context again(config()); });
  // The process can go on without it.
  CHECK(Solver(Context("cpu"), "domain_map")
            .set("domain", "vicsek")
            .set("level", 2)
            .run()
            .read("cell_count")[0] == 25);
}

TEST_CASE("a thread with no CUDA context is left with none") {
  using GetContext = int (*)(void**);
  const auto get_context =
      reinterpret_cast<GetContext>(dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent"));
  void* current = &current;
  std::jthread([&] {
    {
      const Context context(config());
      const std::vector<float> values(12, 1);
      Solver(context, "probe").lend("values", values).run().read("values");
      context.devices();
    }
    get_context(&current);
  }).join();
  CHECK(current == nullptr);
}

}  // namespace test
