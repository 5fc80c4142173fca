// The ultrasound solver as a host drives it.
#include "ultrasound/scenarios.hpp"

#include <map>
#include <numeric>
#include <thread>

namespace test {
namespace {

/// 3D, with a power law, a many-signal source of each kind and a transducer.
const Scenario& busy() {
  static const Scenario scenario = random_scenario(93, {20, 18, 15});
  return scenario;
}

struct Fixture {
  Context context{config()};
  Solver solver = std::move(configured(context, busy()).request("p").request("p_rms").request("ux_max_all"));

  std::vector<std::vector<float>> results() const {
    return {solver.read("p"), solver.read("p_rms"), solver.read("ux_max_all"), solver.read("p_final")};
  }
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "the bits depend neither on the run nor on how it is advanced") {
  solver.run();
  const auto first = results();
  REQUIRE(peak(first[0]) > 0);
  solver.reset().advance(1).advance(0).advance(5).advance(1000);
  CHECK(results() == first);
  Fixture other;
  other.solver.run();
  CHECK(other.results() == first);
}

TEST_CASE("the bits depend neither on the transport nor on the order in which queues run") {
  std::vector<float> first;
  uint32_t seed = 0;
  for (const char* transport : {"auto", "host", "swap", "hybrid", "kernel"}) {
    keel_context_config chosen = config(seed++);
    chosen.transport = transport;
    const std::vector<float> found = configured(Context(chosen), busy()).run().read("p_final");
    if (first.empty()) first = found;
    CHECK(found == first);
  }
}

TEST_CASE("contexts work from several threads at once") {
  std::array<std::vector<std::vector<float>>, 3> results;
  {
    std::vector<std::jthread> threads;
    threads.reserve(results.size());
    for (auto& result : results) {
      threads.emplace_back([&result] {
        Fixture fixture;
        fixture.solver.run();
        result = fixture.results();
      });
    }
  }
  CHECK(results[0] == results[1]);
  CHECK(results[0] == results[2]);
}

TEST_CASE_FIXTURE(Fixture, "a cancelled run goes on where it stopped") {
  solver.run();
  const auto whole = results();
  solver.reset().on_progress([](int64_t, int64_t) { return false; });
  solver.prepare();
  CHECK(keel_solver_run(solver.get()) == KEEL_CANCELLED);
  CHECK(solver.steps_left().begin == 1);
  solver.on_progress([&](int64_t done, int64_t total) {
    CHECK(total == busy().steps);
    CHECK(solver.shape("p")[0] == std::max<int64_t>(0, done - busy().record_start));
    CHECK(keel_solver_reset(solver.get()) == KEEL_ERROR_STATE);
    return true;
  });
  solver.run();
  CHECK(results() == whole);
}

TEST_CASE_FIXTURE(Fixture, "the estimate is exact and takes nothing, and a run takes no more") {
  const std::vector<keel_device_info> before = context.devices();
  std::vector<uint64_t> estimates(before.size());
  for (int i = 0; i < std::ssize(before); ++i) estimates[i] = solver.estimate(i);
  CHECK(context.devices()[0].allocations == 0);
  solver.prepare();
  const std::vector<keel_device_info> prepared = context.devices();
  solver.run();
  results();
  for (size_t i = 0; i < before.size(); ++i) {
    CHECK(prepared[i].peak_bytes == before[i].used_bytes + estimates[i]);
    CHECK(context.devices()[i].allocations == prepared[i].allocations);
  }
  solver = ultrasound(context);
  CHECK(context.devices()[0].used_bytes == before[0].used_bytes);
}

TEST_CASE("full physics at 256^3 needs at most 76 bytes a point, shared evenly") {
  const Context context(config());
  Solver solver = ultrasound(context);
  const Shape shape{256, 256, 256};
  solver.set("Nx", 256)
      .set("Ny", 256)
      .set("Nz", 256)
      .set("dx", 1e-4)
      .set("Nt", 1000)
      .set("pml", "inside")
      .set("alpha_power", 1.5);
  for (const char* name : {"c0", "rho0", "BonA", "alpha_coeff", "p0_source_input"})
    solver.lend(name, keel::api::tensor_of<float>(nullptr, shape));
  const auto parts = static_cast<int>(context.devices().size());
  double bytes = 0;
  for (int i = 0; i < parts; ++i) bytes += static_cast<double>(solver.estimate(i)) / (1 << 24);
  // Several devices also hold the spectra a second time, transposed.
  CHECK(bytes <= (parts == 1 ? 76 : 89));
  if (context.devices().front().device.type != context.devices().back().device.type) return;
  for (int i = 0; i < parts; ++i)
    CHECK(static_cast<double>(solver.estimate(i)) / (1 << 24) < 1.05 * bytes / parts);
}

TEST_CASE("the efficiency report names the passes and counts their bytes, and changes no result") {
  const Context context(config());
  Solver solver = ultrasound(context);
  std::vector<float> start(size_t{16} * 24 * 32);
  start[1000] = 1;
  solver.set("Nx", 32)
      .set("Ny", 24)
      .set("Nz", 16)
      .set("dx", 1e-4)
      .set("Nt", 6)
      .set("c0", 1500)
      .set("rho0", 1000);
  solver.set("pml_x_size", 0)
      .set("pml_y_size", 0)
      .set("pml_z_size", 0)
      .lend("p0_source_input", start, {16, 24, 32});
  const std::vector<float> plain = solver.run().read("p_final");
  solver.reset().advance(1).set_profiling(true).run();
  std::map<std::string, double> bytes;
  for (int device = 0; device < std::ssize(context.devices()); ++device) {
    for (const keel_kernel_profile& kernel : solver.profile(device).kernels) {
      if (kernel.operations > 0) bytes[kernel.name] += kernel.bytes / 5;
      CHECK(kernel.useful_share <= 1);
    }
  }
  CHECK(solver.read("p_final") == plain);
  // A row of a half spectrum is padded to 20 complex numbers. The three velocities are read and written.
  constexpr double field = 4 * 32 * 24 * 16;
  constexpr double spectrum = 8 * 20 * 24 * 16;
  const bool fused = solver.text("executor") != "cufft";
  CHECK(bytes["velocity"] == doctest::Approx(6 * field + (fused ? 5 : 6) * spectrum));
  CHECK(bytes["divergence"] == doctest::Approx(6 * spectrum));
  CHECK(bytes["gradient"] == doctest::Approx((fused ? 3 : 6) * spectrum));
  CHECK(bytes.size() == (fused ? 4 : 6));
}

TEST_CASE_FIXTURE(Fixture, "a derived field follows the run, whatever was read before it") {
  solver.set("frequency", 1e5)
      .request("p_min_all")
      .request("peak_negative_pressure")
      .request("mechanical_index")
      .prepare();
  for (const int64_t steps : {busy().record_start + 1, busy().steps}) {
    const std::vector<float> first = solver.advance(steps).read("peak_negative_pressure");
    std::vector<float> expected = solver.read("p_min_all");
    for (float& p : expected) p = std::max(0.F, -p);
    CHECK(first == expected);
    CHECK(solver.read("mechanical_index") != expected);
    CHECK(solver.read("peak_negative_pressure") == expected);
  }
}

TEST_CASE_FIXTURE(Fixture, "a new signal needs no new plan") {
  Scenario louder = busy();
  for (double& sample : louder.p_signal.values) sample *= -3;
  const Shape shape{std::ssize(louder.p_signal.values) / louder.p_signal.columns, louder.p_signal.columns};
  solver.run();
  const uint64_t allocations = context.devices()[0].allocations;
  solver.lend("p_source_input", louder.p_signal.values, shape).reset().advance(1000);
  CHECK(context.devices()[0].allocations == allocations);
  const std::vector<float> refired = solver.read("p");

  const Field broken(louder.p_signal.values.size(), NAN);
  expect_refusal({"p_source_input", "NaN"}, [&] { solver.lend("p_source_input", broken, shape); });
  CHECK(solver.reset().advance(1000).read("p") == refired);
  CHECK(configured(context, louder).request("p").request("p_rms").request("ux_max_all").run().read("p") ==
        refired);
}

TEST_CASE_FIXTURE(Fixture, "a short history streams a long series") {
  const std::vector<float> whole = solver.run().read("p");
  const int64_t sensors = solver.shape("p")[1];
  solver.set("record_history", 4).prepare();
  std::vector<float> streamed(whole.size());
  for (int64_t row = 0; solver.steps_left().size() > 0; row = solver.shape("p")[0]) {
    solver.advance(3);
    solver.read_rows("p", {row, solver.shape("p")[0]}, streamed.data() + row * sensors);
  }
  CHECK(streamed == whole);
  expect_refusal({"record_history"}, [&] { solver.read("p"); });
}

TEST_CASE_FIXTURE(Fixture, "Fortran order, indices from 1, and any strides give the same bits") {
  const std::vector<float> expected = solver.run().read("p_final");
  const std::vector<float> expected_series = solver.read("p");
  const auto [nx, ny, nz] = busy().n;
  REQUIRE(busy().c0.size() > 1);
  // The speed, stored with z fastest and x backwards.
  std::vector<float> speed(busy().points());
  for (int i = 0; i < busy().points(); ++i)
    speed[i / (nx * ny) + nz * (i / nx % ny + ny * (nx - 1 - i % nx))] = static_cast<float>(busy().c0[i]);
  const Shape shape{nx, ny, nz};
  const Shape strides{-int64_t{ny} * nz, nz, 1};
  keel_tensor tensor = keel::api::tensor_of(speed.data(), shape);
  tensor.strides = strides.data();
  tensor.byte_offset = sizeof(float) * (nx - 1) * ny * nz;
  solver.set_order(KEEL_ORDER_FORTRAN);
  solver.lend("c0", tensor).set("index_base", 1);
  std::array<std::vector<int32_t>, 4> lists;
  size_t next = 0;
  for (const auto& [name, indices] : {std::pair{"sensor_mask_index", busy().sensors},
                                      {"p_source_index", busy().p_points},
                                      {"u_source_index", busy().u_points},
                                      {"delay_mask", busy().delays}}) {
    for (const int64_t index : indices) lists[next].push_back(static_cast<int32_t>(index + 1));
    solver.lend(name, lists[next++]);
  }
  solver.run();
  CHECK(solver.shape("p_final") == shape);

  for (const auto& output : {std::pair{"p_final", expected}, {"p", expected_series}}) {
    std::vector<double> values(output.second.size());
    const Shape lengths = solver.shape(output.first);
    tensor = keel::api::tensor_of(values.data(), lengths);
    solver.read(output.first, tensor);
    CHECK(largest_difference(values, output.second) == 0);
  }
}

TEST_CASE("a layer outside the grid is the same as one inside a grid whose edges continue") {
  constexpr int layer = 5;
  const Shape inner{7, 6, 9};
  const Shape outer{17, 16, 19};
  const auto padded = [&](const std::vector<float>& values, bool continued) {
    std::vector<float> result;
    for (int64_t i = 0; i < keel::api::element_count(outer); ++i) {
      const Shape at{i / (outer[1] * outer[2]) - layer, i / outer[2] % outer[1] - layer,
                     i % outer[2] - layer};
      Shape near(3);
      for (int a = 0; a < 3; ++a) near[a] = std::clamp<int64_t>(at[a], 0, inner[a] - 1);
      result.push_back(continued || near == at ? values[(near[0] * inner[1] + near[1]) * inner[2] + near[2]]
                                               : 0);
    }
    return result;
  };
  std::vector<float> medium(keel::api::element_count(inner));
  for (size_t i = 0; i < medium.size(); ++i) medium[i] = 1400 + static_cast<float>(i * i % 200);
  const Context context(config());
  const auto simulate = [&](const Shape& shape, const std::vector<float>& map, const std::vector<float>& p0,
                            int shift) {
    const std::vector<int> corners{shift, shift, shift, shift + 8, shift + 5, shift + 6};
    Solver solver = ultrasound(context);
    solver.set("Nx", shape[2])
        .set("Ny", shape[1])
        .set("Nz", shape[0])
        .set("dx", 1e-4)
        .set("Nt", 20)
        .set("pml", shift > 0 ? "inside" : "outside");
    solver.set("pml_x_size", layer)
        .set("pml_y_size", layer)
        .set("pml_z_size", layer)
        .lend("sensor_mask_corners", corners)
        .request("p_max");
    solver.lend("c0", map, shape)
        .lend("rho0", map, shape)
        .lend("p0_source_input", p0, shape)
        .request("p_max_all")
        .run();
    CHECK(solver.shape("p_max_all") == shape);
    if (shift == 0) CHECK(solver.read("p_max_all") == solver.read("p_max"));
    return solver.read("p_max");
  };
  CHECK(simulate(inner, medium, medium, 0) ==
        simulate(outer, padded(medium, true), padded(medium, false), layer));
}

}  // namespace test
