/* Each call and each feature as a C host makes it: in C order, and with indices from 0.
 * through_fortran.f90 is the twin of this file. */
#include <keel/keel.h>

#include <stdio.h>
#include <stdlib.h>

static void check(keel_status status) {
  if (status == KEEL_OK) return;
  fprintf(stderr, "%s\n", keel_last_error());
  exit(1);
}

#define TENSOR(data, dtype, ...)                                                              \
  (keel_tensor[]) {                                                                           \
    keel_tensor_of(data, dtype, sizeof(int64_t[]){__VA_ARGS__} / 8, (int64_t[]){__VA_ARGS__}) \
  }

const char* idle_directory(void) { return IDLE_DIRECTORY; }

/* `which` is a place in `call_names` of through_fortran.f90. */
void calls_through_c(int32_t which, int32_t count, keel_solver* prepared, keel_solver* fresh, double* load) {
  double values[3];
  int64_t shape[KEEL_MAX_RANK];
  int32_t ndim = 0;
  for (int32_t i = 0; i < count; ++i) {
    switch (which) {
      case 1: check(keel_solver_set_real(fresh, "gain", i)); break;
      case 2: check(keel_solver_get_real(prepared, "gain", values)); break;
      case 3: check(keel_solver_set_input(fresh, "load", TENSOR(load, KEEL_FLOAT64, 3))); break;
      case 4: check(keel_solver_set_input(prepared, "load", TENSOR(load, KEEL_FLOAT64, 3))); break;
      case 5: check(keel_solver_steps(prepared, &shape[0], &shape[1])); break;
      case 6: check(keel_solver_advance(prepared, 0)); break;
      case 7: check(keel_solver_advance(prepared, 1)); break;
      case 8: check(keel_solver_output_shape(prepared, "values", &ndim, shape)); break;
      default: check(keel_solver_read_output(prepared, "values", TENSOR(values, KEEL_FLOAT64, 3)));
    }
  }
}

static keel_solver* create(keel_context* context, const char* name) {
  keel_solver* solver = NULL;
  check(keel_solver_create(context, name, &solver));
  return solver;
}

static void finish(keel_solver* solver, const char* output, const keel_tensor* result) {
  check(keel_solver_run(solver));
  check(keel_solver_read_output(solver, output, result));
  keel_solver_destroy(solver);
}

void ultrasound_through_c(keel_context* context, const int32_t n[3], const float* speed, const float* start,
                          int32_t sensor_count, const int32_t* sensors, int32_t steps, float* heard) {
  keel_solver* solver = create(context, "ultrasound");
  check(keel_solver_set_int(solver, "Nx", n[0]));
  check(keel_solver_set_int(solver, "Ny", n[1]));
  check(keel_solver_set_int(solver, "Nz", n[2]));
  check(keel_solver_set_int(solver, "Nt", steps));
  check(keel_solver_set_real(solver, "dx", 0.2e-3));
  check(keel_solver_set_real(solver, "rho0", 1000));
  check(keel_solver_set_input(solver, "c0", TENSOR(speed, KEEL_FLOAT32, n[2], n[1], n[0])));
  check(keel_solver_set_input(solver, "p0_source_input", TENSOR(start, KEEL_FLOAT32, n[2], n[1], n[0])));
  check(keel_solver_set_input(solver, "sensor_mask_index", TENSOR(sensors, KEEL_INT32, sensor_count)));
  check(keel_solver_request_output(solver, "p"));
  finish(solver, "p", TENSOR(heard, KEEL_FLOAT32, steps, sensor_count));
}

void poisson_through_c(keel_context* context, int32_t node_count, const double* nodes, int32_t element_count,
                       const int32_t* elements, int32_t fixed_count, const int32_t* fixed, double* u) {
  keel_solver* solver = create(context, "poisson");
  check(keel_solver_set_input(solver, "nodes", TENSOR(nodes, KEEL_FLOAT64, node_count, 3)));
  check(keel_solver_set_input(solver, "elements", TENSOR(elements, KEEL_INT32, element_count, 4)));
  check(keel_solver_set_input(solver, "dirichlet_nodes", TENSOR(fixed, KEEL_INT32, fixed_count)));
  check(keel_solver_set_real(solver, "source", 1));
  finish(solver, "u", TENSOR(u, KEEL_FLOAT64, node_count));
}

void neighbors_through_c(keel_context* context, int32_t count, const float* positions, int32_t k,
                         int32_t* ids) {
  keel_solver* solver = create(context, "neighbors");
  check(keel_solver_set_int(solver, "k", k));
  check(keel_solver_set_input(solver, "positions", TENSOR(positions, KEEL_FLOAT32, count, 3)));
  finish(solver, "ids", TENSOR(ids, KEEL_INT32, count, k));
}

void fractal_through_c(keel_context* context, int32_t level, int32_t steps, int32_t cells, const float* start,
                       float* state) {
  keel_solver* solver = create(context, "diffusion");
  check(keel_solver_set_text(solver, "domain", "sierpinski-carpet"));
  check(keel_solver_set_int(solver, "level", level));
  check(keel_solver_set_int(solver, "steps", steps));
  check(keel_solver_set_input(solver, "initial", TENSOR(start, KEEL_FLOAT32, cells)));
  finish(solver, "state", TENSOR(state, KEEL_FLOAT32, cells));
}
