/* The first two shells of neighbours in a cubic crystal, in a periodic box. */
#include "check.h"

enum { SIDE = 8, ATOMS = SIDE * SIDE * SIDE, K = 18 };

int main(void) {
  static float positions[ATOMS][3], distances[ATOMS][K];
  static int32_t ids[ATOMS][K];
  for (int atom = 0; atom < ATOMS; ++atom) {
    for (int axis = 0, rest = atom; axis < 3; ++axis, rest /= SIDE)
      positions[atom][axis] = (float)(rest % SIDE);
  }
  const int64_t points[] = {ATOMS, 3};
  const int64_t lists[] = {ATOMS, K};
  const keel_tensor position_tensor = keel_tensor_of(positions, KEEL_FLOAT32, 2, points);
  const keel_tensor id_tensor = keel_tensor_of(ids, KEEL_INT32, 2, lists);
  const keel_tensor distance_tensor = keel_tensor_of(distances, KEEL_FLOAT32, 2, lists);

  keel_context* context;
  keel_solver* solver;
  check(keel_context_create(NULL, &context));
  check(keel_solver_create(context, "neighbors", &solver));
  check(keel_solver_set_int(solver, "k", K));
  check(keel_solver_set_int(solver, "periods", SIDE));
  check(keel_solver_set_input(solver, "positions", &position_tensor));
  check(keel_solver_run(solver));
  check(keel_solver_read_output(solver, "ids", &id_tensor));
  check(keel_solver_read_output(solver, "distances", &distance_tensor));
  keel_solver_destroy(solver);
  keel_context_destroy(context);

  double sums[2] = {0, 0};
  for (int atom = 0; atom < ATOMS; ++atom) {
    for (int i = 0; i < K; ++i) sums[i >= 6] += distances[atom][i];
  }
  printf("Atom 0 touches");
  for (int i = 0; i < 6; ++i) printf(" %d", (int)ids[0][i]);
  printf("\nThe shells lie at %.3f and %.3f\n", sums[0] / (6 * ATOMS), sums[1] / (12 * ATOMS));
  return 0;
}
