// Bad problems get an error that names their cause.
#include "support/backend.hpp"

namespace test {
namespace {

struct Small {
  Small() {
    solver.set("Nx", 12).set("Ny", 10).set("dx", 1e-4).set("Nt", 400).set("c0", 1500).set("rho0", 1000);
    solver.set("pml", "inside").set("pml_x_size", 2).set("pml_y_size", 2);
  }

  void expect(std::initializer_list<std::string> words) {
    expect_refusal(words, [&] { solver.prepare(); });
  }

  Context context{config()};
  Solver solver = ultrasound(context);
  const Shape shape{10, 12};
  std::vector<float> field = std::vector<float>(120, 1500);
  std::vector<int64_t> points{5, 17, 119};
  std::vector<float> signal = std::vector<float>(6, 1);
};

}  // namespace

TEST_CASE_FIXTURE(Small, "a medium must be finite and positive") {
  solver.lend("c0", field, shape);
  field[77] = NAN;
  expect({"`c0` is NaN at entry 78"});
  field[77] = -1500;
  expect({"`c0` is -1500 at entry 78", "above 0"});
  field[77] = INFINITY;
  expect({"`c0` is inf"});
  field[77] = 1500;
  solver.prepare();
  expect_refusal({"`rho0` is 0"}, [&] { solver.set("rho0", 0); });
  expect_refusal({"`alpha_coeff` is -1"}, [&] { solver.set("alpha_coeff", -1); });
}

TEST_CASE_FIXTURE(Small, "a field with its axes swapped is refused") {
  for (const char* name : {"BonA", "p0_source_input", "rho0_sgy"}) {
    solver.lend(name, field, {12, 10});
    expect({name, "(12, 10)", "(10, 12)"});
    solver.lend(name, field, shape);
  }
}

TEST_CASE_FIXTURE(Small, "indices must lie in the grid") {
  solver.lend("sensor_mask_index", points);
  points[2] = 120;
  expect({"`sensor_mask_index` is 120 at entry 3", "0 to 119"});
  points[2] = -1;
  expect({"`sensor_mask_index` is -1 at entry 3"});
  points[2] = 0;
  solver.set("index_base", 1);
  expect({"`sensor_mask_index` is 0 at entry 3", "1 to 120"});
  expect_refusal({"integers"}, [&] { solver.lend("sensor_mask_index", field); });
}

TEST_CASE_FIXTURE(Small, "boxes must lie in the grid, the right way round") {
  std::vector<int> corners{0, 0, 0, 3, 3, 0, 4, 9, 0, 5, 10, 0};
  solver.lend("sensor_mask_corners", corners, {2, 6});
  expect({"sensor_mask_corners", "along y in box 2"});
  corners[10] = 8;
  expect({"from 9 to 8"});
  solver.lend("sensor_mask_corners", corners, {6, 2});
  expect({"(boxes, 6)"});
}

TEST_CASE_FIXTURE(Small, "sources must be whole") {
  solver.lend("p_source_index", points);
  expect({"p_source_input"});
  solver.lend("p_source_input", signal, {3, 2});
  expect({"p_source_input", "(3, 2)", "(samples, 3)"});
  solver.lend("p_source_input", signal, {2, 3}).prepare();
  points[2] = 5;
  expect({"p_source_index", "entries 1 and 3"});
  points[2] = 6;
  solver.lend("ux_source_input", signal);
  expect({"u_source_index"});
  const std::vector<int> delays{0, 4, 1};
  solver.lend("u_source_index", points)
      .lend("transducer_source_input", signal)
      .lend("delay_mask", delays)
      .set("transducer_steps", 3);
  expect({"`delay_mask` is 4 at entry 2", "0 to 3"});
  solver.set("transducer_steps", 2).prepare().lend("uz_source_input", signal);
  expect({"uz_source_input", "3D"});
}

TEST_CASE_FIXTURE(Small, "outputs must be possible") {
  solver.request("p_rms");
  expect({"sensor_mask_index"});
  solver.lend("sensor_mask_index", points).set("record_start", 400);
  expect({"record_start", "400"});
  solver.set("record_start", 5).prepare().advance(5);
  expect_error(KEEL_ERROR_STATE, {"p_rms", "recorded"}, [&] { solver.read("p_rms"); });
  expect_error(KEEL_ERROR_STATE, {"p_max", "not requested"}, [&] { solver.read("p_max"); });
  solver.request("uz");
  expect({"`uz`", "3D"});
}

TEST_CASE_FIXTURE(Small, "the layers must fit") {
  solver.set("pml_y_size", 5).prepare().set("pml_y_size", 6);
  expect({"`pml_y_size` is 6", "at most 5"});
}

TEST_CASE_FIXTURE(Small, "dispersion is refused at and near an exponent of 1, naming the way out") {
  solver.set("alpha_coeff", 0.5);
  expect({"alpha_power"});
  for (const double exponent : {1.0, 1.005, 0.995}) {
    solver.set("absorption", "power_law").set("alpha_power", exponent);
    expect({"alpha_power", "no_dispersion"});
    solver.set("absorption", "no_dispersion").prepare();
  }
}

TEST_CASE_FIXTURE(Small, "an absorption law is refused where it would not give the loss asked for") {
  solver.set("c0", 2800).set("alpha_coeff", 8).set("alpha_power", 1.1).set("absorption", "stokes");
  expect({"`alpha_power` is 1.1", "Stokes"});
  solver.set("absorption", "power_law").set("alpha_coeff", 20).set("alpha_power", 0.95);
  expect({"unstable at any time step", "no_dispersion"});
  solver.set("alpha_coeff", 8).set("alpha_power", 1.1).set("frequency", 5e5);
  expect({"sound speed", "no_dispersion"});
  solver.set("alpha_coeff", 0.5).prepare();
}

TEST_CASE_FIXTURE(Small, "an input that would have no effect is refused") {
  const std::vector<int64_t> labels(120);
  solver.lend("labels", labels, shape);
  expect({"`labels`", "table"});
  keel::api::check(keel_solver_set_input(solver.get(), "labels", nullptr));
  solver.lend("delay_mask", points);
  expect({"`delay_mask`", "`transducer_source_input`"});
}

TEST_CASE_FIXTURE(Small, "an unstable run is refused or stopped, and the solver recovers") {
  std::vector<float> start(120);
  start[50] = 1;
  solver.lend("p0_source_input", start, shape).set("c_ref", 1000).set("dt", 6e-8);
  expect({"time step", "unstable"});
  for (size_t i = 60; i < 120; ++i) field[i] = 900;
  solver.lend("c0", field, shape).prepare();
  expect_error(KEEL_ERROR_SOLVER, {"unstable", "time step"}, [&] { solver.run(); });
  expect_error(KEEL_ERROR_STATE, {"failed"}, [&] { solver.read("p_final"); });
  CHECK(peak(solver.reset().advance(1).read("p_final")) == 1);
  CHECK(peak(solver.set("dt", 1e-8).run().read("p_final")) < 1);
}

TEST_CASE_FIXTURE(Small,
                  "a problem too large says what it needs and what there is, and spares the run before it") {
  solver.lend("p0_source_input", field, shape).prepare().advance(1);
  keel::api::check(keel_solver_set_input(solver.get(), "p0_source_input", nullptr));
  solver.set("Nx", 20000).set("Ny", 20000).set("Nz", 20000);
  expect_error(KEEL_ERROR_MEMORY, {"needs", "TiB", "available"}, [&] { solver.prepare(); });
  CHECK(solver.read("p_final") == field);
  expect_refusal({"`Nx` is 100000"}, [&] { solver.set("Nx", 100000); });
}

TEST_CASE("more devices than planes are refused") {
  const Context context("cpu,cpu,cpu");
  Solver solver(context, "ultrasound");
  solver.set("Nx", 8)
      .set("Ny", 8)
      .set("Nz", 2)
      .set("pml_z_size", 0)
      .set("dx", 1)
      .set("Nt", 1)
      .set("c0", 1)
      .set("rho0", 1);
  expect_refusal({"2 planes", "3 devices"}, [&] { solver.prepare(); });
}

}  // namespace test
