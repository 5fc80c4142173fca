/* A ball of pressure in water, and one sensor that hears it. */
#include "check.h"

#include <math.h>

enum { N = 48, STEPS = 120 };

int main(void) {
  static float ball[N][N][N];
  for (int z = 0; z < N; ++z) {
    for (int y = 0; y < N; ++y) {
      for (int x = 0; x < N; ++x) {
        ball[z][y][x] = (float)(1e6 * exp(-(pow(x - 14, 2) + pow(y - 24, 2) + pow(z - 24, 2)) / 8));
      }
    }
  }
  const int32_t sensor = 34 + N * (24 + N * 24);
  const int64_t grid[] = {N, N, N};
  const int64_t steps = STEPS;
  float heard[STEPS];
  const keel_tensor initial = keel_tensor_of(ball, KEEL_FLOAT32, 3, grid);
  const keel_tensor sensors = keel_tensor_of(&sensor, KEEL_INT32, 0, NULL);
  const keel_tensor series = keel_tensor_of(heard, KEEL_FLOAT32, 1, &steps);

  keel_context* context;
  keel_solver* solver;
  double dt;
  check(keel_context_create(NULL, &context)); /* A GPU if there is one, else the CPU. */
  check(keel_solver_create(context, "ultrasound", &solver));
  check(keel_solver_set_int(solver, "Nx", N));
  check(keel_solver_set_int(solver, "Ny", N));
  check(keel_solver_set_int(solver, "Nz", N));
  check(keel_solver_set_int(solver, "Nt", STEPS));
  check(keel_solver_set_real(solver, "dx", 0.2e-3));
  check(keel_solver_set_real(solver, "c0", 1500));
  check(keel_solver_set_real(solver, "rho0", 1000));
  check(keel_solver_set_input(solver, "p0_source_input", &initial));
  check(keel_solver_set_input(solver, "sensor_mask_index", &sensors));
  check(keel_solver_request_output(solver, "p"));
  check(keel_solver_run(solver));
  check(keel_solver_read_output(solver, "p", &series));
  check(keel_solver_get_real(solver, "dt", &dt));
  keel_solver_destroy(solver);
  keel_context_destroy(context);

  /* The wave is a crest followed by a trough; its middle passes where the pressure changes sign. */
  int crest = 0;
  for (int step = 0; step < STEPS; ++step) crest = heard[step] > heard[crest] ? step : crest;
  int middle = crest;
  while (middle + 1 < STEPS && heard[middle + 1] > 0) ++middle;
  printf("A pulse of %.1f kPa arrives after %.2f us\n", heard[crest] / 1e3, (middle + 0.5) * dt * 1e6);
  return 0;
}
