/* Molecular dynamics: a Lennard-Jones crystal melts in a periodic box, and its energy is conserved.
 * Usage: dynamics [CELLS [STEPS]], for 4 CELLS^3 atoms. */
#include "check.h"

#include <math.h>

static const double kDensity = 0.8442;
static const double kTemperature = 1.44;
static const double kTimeStep = 0.002;

/* Puts the atoms on a face-centred lattice. Pairs get opposite velocities, so that the whole is at rest. */
static void start(int64_t cells, double side, double* positions, double* velocities) {
  uint64_t random = 1;
  for (int64_t atom = 0; atom < 4 * cells * cells * cells; ++atom) {
    int64_t cell = atom / 4;
    for (int axis = 0; axis < 3; ++axis, cell /= cells) {
      const double within = atom % 4 == 3 || atom % 4 == axis ? 0 : 0.5;
      positions[3 * atom + axis] = ((double)(cell % cells) + within) * side / (double)cells;
      random = random * 6364136223846793005U + 1442695040888963407U;
      const double speed = sqrt(3 * kTemperature) * ((double)(random >> 11) * 0x1p-52 - 1);
      velocities[3 * atom + axis] = atom % 2 == 0 ? speed : -velocities[3 * (atom - 1) + axis];
    }
  }
}

int main(int argc, char** argv) {
  const int64_t cells = argc > 1 ? atoi(argv[1]) : 7;
  const int steps = argc > 2 ? atoi(argv[2]) : 500;
  if (cells < 3 || cells > 500) return fputs("expected 3 to 500 cells\n", stderr), 1;
  const int64_t atoms = 4 * cells * cells * cells;
  const double side = cbrt((double)atoms / kDensity);
  double* const positions = calloc(10 * atoms, sizeof(double));
  if (positions == NULL) return fputs("out of memory\n", stderr), 1;
  double* const velocities = positions + 3 * atoms;
  double* const forces = positions + 6 * atoms;
  double* const energies = positions + 9 * atoms;
  start(cells, side, positions, velocities);

  const int64_t shape[] = {atoms, 3};
  const keel_tensor position_tensor = keel_tensor_of(positions, KEEL_FLOAT64, 2, shape);
  const keel_tensor force_tensor = keel_tensor_of(forces, KEEL_FLOAT64, 2, shape);
  const keel_tensor energy_tensor = keel_tensor_of(energies, KEEL_FLOAT64, 1, shape);
  keel_context* context = NULL;
  keel_solver* solver = NULL;
  check(keel_context_create(NULL, &context));
  check(keel_solver_create(context, "lennard_jones", &solver));
  check(keel_solver_set_real(solver, "periods", side));

  /* Velocity Verlet. The first run builds the forest; after that, new positions only update it. */
  double first = 0;
  double drift = 0;
  for (int step = 0; step <= steps; ++step) {
    check(keel_solver_set_input(solver, "positions", &position_tensor));
    check(keel_solver_run(solver));
    check(keel_solver_read_output(solver, "forces", &force_tensor));
    check(keel_solver_read_output(solver, "energies", &energy_tensor));
    double kinetic = 0;
    double potential = 0;
    for (int64_t i = 0; i < 3 * atoms; ++i) {
      if (step > 0) velocities[i] += forces[i] * kTimeStep / 2;
      kinetic += velocities[i] * velocities[i] / 2 / (double)atoms;
      velocities[i] += forces[i] * kTimeStep / 2;
      positions[i] += velocities[i] * kTimeStep;
    }
    for (int64_t atom = 0; atom < atoms; ++atom) potential += energies[atom] / (double)atoms;
    if (step == 0) first = kinetic + potential;
    drift = fmax(drift, fabs((kinetic + potential) / first - 1));
    if (step % 100 == 0)
      printf("step %4d: temperature %.4f, energy per atom %.6f\n", step, 2 * kinetic / 3,
             kinetic + potential);
  }
  printf("the energy of %ld atoms stayed within %.1e of its start\n", (long)atoms, drift);

  keel_solver_destroy(solver);
  keel_context_destroy(context);
  free(positions);
  return 0;
}
