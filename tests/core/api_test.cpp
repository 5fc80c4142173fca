// The C API's contracts, with the probe plugin.
#include "support/backend.hpp"

#include <numeric>

namespace test {
namespace {

struct Fixture {
  Fixture() { std::iota(values.begin(), values.end(), 1); }
  Context context{config()};
  Solver solver{context, "probe"};
  std::vector<double> values = std::vector<double>(24);
};

}  // namespace

TEST_CASE_FIXTURE(Fixture, "an unknown name suggests the nearest") {
  expect_refusal({"`raech`", "did you mean `reach`?"}, [&] { solver.set("raech", 1); });
  expect_refusal({"did you mean `cfl`?"}, [&] { solver.set("CFL", 1); });
  expect_refusal({"expected one of", "operation"}, [&] { solver.set("something else", 1); });
  expect_refusal({"`reach` is an option, not an input"}, [&] { solver.lend("reach", values); });
  expect_error(KEEL_ERROR_UNAVAILABLE, {"did you mean `ultrasound`?"},
               [&] { const Solver other(context, "ultrasond"); });
}

TEST_CASE_FIXTURE(Fixture, "an option takes what its schema allows, and keeps its value otherwise") {
  CHECK(solver.integer("reach") == 1);
  CHECK(solver.set("reach", "7").integer("reach") == 7);
  CHECK(solver.set("reach", 3.0).real("reach") == 3);
  CHECK(solver.set("cfl", "2.5e-1").real("cfl") == 0.25);
  expect_refusal({"option `cfl` is 1.7; expected a finite number above 0 and at most 1"},
                 [&] { solver.set("cfl", 1.7); });
  expect_refusal({"`cfl` is 0"}, [&] { solver.set("cfl", 0); });
  expect_refusal({"`cfl` is nan"}, [&] { solver.set("cfl", NAN); });
  expect_refusal({"`cfl` is 0,5"}, [&] { solver.set("cfl", "0,5"); });
  expect_refusal({"whole number"}, [&] { solver.set("reach", 2.5); });
  expect_refusal({"one of: halo, ring"}, [&] { solver.set("operation", "hallo"); });
  expect_refusal({"not a choice"}, [&] { solver.text("reach"); });
  expect_error(KEEL_ERROR_STATE, {"no value"}, [&] { solver.integer("failing_part"); });
  CHECK(solver.real("cfl") == 0.25);
  CHECK(solver.text("operation") == "halo");
}

TEST_CASE_FIXTURE(Fixture, "calls out of order are errors that change nothing") {
  expect_refusal({"`values` is required"}, [&] { solver.prepare(); });
  solver.lend("values", values, {12, 2});
  expect_error(KEEL_ERROR_STATE, {"not prepared"}, [&] { solver.advance(1); });
  expect_error(KEEL_ERROR_STATE, {"not prepared"}, [&] { solver.reset(); });
  expect_error(KEEL_ERROR_STATE, {"not prepared"}, [&] { solver.read("values"); });
  solver.prepare().set("reach", 2);
  expect_error(KEEL_ERROR_STATE, {"prepare again"}, [&] { solver.advance(1); });
  CHECK(solver.read<double>("values") == values);
  expect_refusal({"steps is -1"}, [&] { solver.prepare().advance(-1); });
}

TEST_CASE_FIXTURE(Fixture, "malformed tensors are refused") {
  const Shape shape{12, 2};
  const Shape negative{-1, 2};
  const Shape vast{int64_t{1} << 40, int64_t{1} << 40};
  const auto expect = [&](const std::string& word, auto spoil) {
    keel_tensor tensor = keel::api::tensor_of(values.data(), shape);
    spoil(tensor);
    expect_refusal({"`values`", word}, [&] { solver.lend("values", tensor).prepare(); });
  };
  expect("axes", [](keel_tensor& tensor) { tensor.ndim = 7; });
  expect("shape", [](keel_tensor& tensor) { tensor.shape = nullptr; });
  expect("length -1", [&](keel_tensor& tensor) { tensor.shape = negative.data(); });
  expect("2^48", [&](keel_tensor& tensor) { tensor.shape = vast.data(); });
  expect("element type", [](keel_tensor& tensor) { tensor.dtype.bits = 16; });
  expect("aligned", [](keel_tensor& tensor) { tensor.byte_offset = 2; });
  expect("device type 0", [](keel_tensor& tensor) { tensor.device.type = 0; });
  expect("cuda:63", [](keel_tensor& tensor) { tensor.device = {KEEL_DEVICE_CUDA, 63}; });
  expect("no data", [](keel_tensor& tensor) { tensor.data = nullptr; });
}

TEST_CASE_FIXTURE(Fixture, "an output goes only into an array of its shape, whole or by rows") {
  solver.lend("values", values, {12, 2}).prepare();
  std::vector<int16_t> rows(8, -1);
  solver.read_rows("values", {3, 6}, rows.data());
  CHECK(rows == std::vector<int16_t>{7, 8, 9, 10, 11, 12, -1, -1});
  expect_refusal({"outside output `values`"}, [&] { solver.read_rows("values", {10, 13}, rows.data()); });
  const Shape swapped{2, 12};
  const keel_tensor tensor = keel::api::tensor_of(values.data(), swapped);
  expect_refusal({"(2, 12)", "(12, 2)"}, [&] { solver.read("values", tensor); });
}

TEST_CASE_FIXTURE(Fixture, "an output is refused by an integer type that cannot hold it") {
  const auto holding = [&](double value) -> Solver& {
    values[23] = value;
    return solver.lend("values", values).prepare();
  };
  CHECK(holding(127).read<int8_t>("values")[23] == 127);
  CHECK(holding(-128).read<int8_t>("values")[23] == -128);
  CHECK(holding(4e9).read<uint32_t>("values")[23] == 4'000'000'000);
  expect_refusal({"`values` holds 128", "int8"}, [&] { holding(128).read<int8_t>("values"); });
  expect_refusal({"holds -1", "uint16"}, [&] { holding(-1).read<uint16_t>("values"); });
  expect_refusal({"holds 1e+19", "int64"}, [&] { holding(1e19).read<int64_t>("values"); });

  Solver map(context, "domain_map");
  map.set("domain", "sierpinski-triangle").set("level", 21).prepare();
  expect_refusal({"holds 10460353203", "int32"}, [&] { map.read<int32_t>("cell_count"); });
  const std::vector<int> outside{-5, 0};
  CHECK(map.lend("coordinates", outside, {1, 2}).run().read<int32_t>("cell_indices")[0] == -1);
}

TEST_CASE_FIXTURE(Fixture, "a solver outlives its context's handle") {
  solver.lend("values", values, {12, 2});
  context = Context("cpu");
  CHECK(solver.prepare().read<double>("values") == values);
}

TEST_CASE_FIXTURE(Fixture, "a plugin's exception becomes a status, and the solver can be reset") {
  const auto last = static_cast<int>(context.devices().size()) - 1;
  solver.lend("values", values, {12, 2}).set("steps", 5).set("failing_part", last).prepare();
  expect_error(KEEL_ERROR_SOLVER, {"part " + std::to_string(last) + " gave up"}, [&] { solver.run(); });
  expect_error(KEEL_ERROR_STATE, {"failed"}, [&] { solver.advance(1); });
  CHECK(solver.reset().advance(1).read<double>("values")[2] == values[0] + values[4]);
}

TEST_CASE("a struct from an older header is read only as far as it goes") {
  keel_context_config older = Context::on("cpu");
  older.struct_size = offsetof(keel_context_config, threads);
  older.threads = -5;
  const Context context(older);
  keel_device_info info{};
  info.struct_size = offsetof(keel_device_info, name);
  keel::api::check(keel_context_device_info(context.get(), 0, &info));
  CHECK((info.threads >= 1 && info.name == nullptr));
  older.struct_size = 0;
  expect_refusal({"struct_size"}, [&] { const Context other(older); });
}

}  // namespace test
