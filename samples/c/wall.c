/* Heat through a wall of 20 cm of brick and 10 cm of wool, from 20 C indoors to -5 C outdoors. */
#include "check.h"

/* Squares of 1 cm, each cut into two triangles. Node (i, j) has the number i + (NX + 1) j. */
enum {
  NX = 30,
  NY = 10,
  BRICK = 20,
  NODES = (NX + 1) * (NY + 1),
  ELEMENTS = 2 * NX * NY,
  FIXED = 2 * (NY + 1)
};

/* Keel copies the shape, and borrows the values. */
static void lend(keel_solver* solver, const char* name, const void* values, keel_dtype dtype, int64_t rows,
                 int64_t columns) {
  const int64_t shape[] = {rows, columns};
  const keel_tensor tensor = keel_tensor_of(values, dtype, columns > 1 ? 2 : 1, shape);
  check(keel_solver_set_input(solver, name, &tensor));
}

int main(void) {
  static double nodes[NODES][2], conductivity[ELEMENTS], temperatures[NY + 1][2];
  static int32_t elements[ELEMENTS][3], faces[NY + 1][2];
  for (int node = 0, element = 0; node < NODES; ++node) {
    const int i = node % (NX + 1);
    const int j = node / (NX + 1);
    nodes[node][0] = 0.01 * i;
    nodes[node][1] = 0.01 * j;
    if (i == 0 || i == NX) {
      faces[j][i / NX] = node;
      temperatures[j][i / NX] = i == 0 ? 20 : -5;
    }
    for (int half = 0; half < 2 && i < NX && j < NY; ++half, ++element) {
      elements[element][0] = node;
      elements[element][1] = half == 0 ? node + 1 : node + NX + 1;
      elements[element][2] = node + NX + 2;
      conductivity[element] = i < BRICK ? 0.8 : 0.04;
    }
  }
  static double u[NODES], gradient[ELEMENTS][2];
  const keel_tensor u_tensor = keel_tensor_of(u, KEEL_FLOAT64, 1, (int64_t[]){NODES});
  const keel_tensor gradient_tensor = keel_tensor_of(gradient, KEEL_FLOAT64, 2, (int64_t[]){ELEMENTS, 2});

  keel_context* context;
  keel_solver* solver;
  check(keel_context_create(NULL, &context));
  check(keel_solver_create(context, "poisson", &solver));
  lend(solver, "nodes", nodes, KEEL_FLOAT64, NODES, 2);
  lend(solver, "elements", elements, KEEL_INT32, ELEMENTS, 3);
  lend(solver, "conductivity", conductivity, KEEL_FLOAT64, ELEMENTS, 1);
  lend(solver, "dirichlet_nodes", faces, KEEL_INT32, FIXED, 1);
  lend(solver, "dirichlet_values", temperatures, KEEL_FLOAT64, FIXED, 1);
  check(keel_solver_run(solver));
  check(keel_solver_read_output(solver, "u", &u_tensor));
  check(keel_solver_read_output(solver, "gradient", &gradient_tensor));
  keel_solver_destroy(solver);
  keel_context_destroy(context);

  printf("The wall loses %.4f W/m^2, and the brick meets the wool at %.4f C\n",
         -conductivity[0] * gradient[0][0], u[BRICK]);
  return 0;
}
