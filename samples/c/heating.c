/* A focused beam warms perfused tissue. The ultrasound solver's heat goes straight into the Poisson solver,
 * which finds the steady rise in temperature: -div(k grad T) + c T = heat. On a GPU the heat never leaves the
 * device. */
#include "check.h"

#ifdef WITH_CUDA
#include <cuda_runtime_api.h>
#endif

enum { NX = 56, NY = 36, NZ = 36, NODES = NX * NY * NZ, CELLS = (NX - 1) * (NY - 1) * (NZ - 1) };
static const double spacing = 0.75e-3;

static void deposit_heat(keel_context* context, const keel_tensor* heat) {
  static const double position[] = {2e-3, 13.5e-3, 13.5e-3};
  const int64_t three = 3;
  const keel_tensor apex = keel_tensor_of(position, KEEL_FLOAT64, 1, &three);
  keel_solver* wave;
  check(keel_solver_create(context, "ultrasound", &wave));
  check(keel_solver_set_int(wave, "Nx", NX));
  check(keel_solver_set_int(wave, "Ny", NY));
  check(keel_solver_set_int(wave, "Nz", NZ));
  check(keel_solver_set_real(wave, "dx", spacing));
  check(keel_solver_set_real(wave, "duration", 45e-6));
  check(keel_solver_set_real(wave, "frequency", 0.5e6));
  check(keel_solver_set_real(wave, "c0", 1540));
  check(keel_solver_set_real(wave, "rho0", 1050));
  check(keel_solver_set_real(wave, "alpha_coeff", 1));
  check(keel_solver_set_real(wave, "alpha_power", 2));
  check(keel_solver_set_text(wave, "element_shape", "bowl"));
  check(keel_solver_set_input(wave, "element_position", &apex));
  check(keel_solver_set_real(wave, "element_width", 22e-3));
  check(keel_solver_set_real(wave, "element_radius", 20e-3));
  check(keel_solver_set_real(wave, "element_pressure", 60e3));
  check(keel_solver_request_output(wave, "heat"));
  check(keel_solver_run(wave));
  check(keel_solver_read_output(wave, "heat", heat));
  keel_solver_destroy(wave);
}

/* The mesh's nodes are the grid's points, and each cell is six tetrahedra. The faces stay at body
 * temperature. */
static void find_rise(keel_context* context, const keel_tensor* heat, const keel_tensor* rise) {
  static const int paths[6][2] = {{1, NX}, {1, NX * NY}, {NX, 1}, {NX, NX * NY}, {NX * NY, 1}, {NX * NY, NX}};
  static double nodes[NODES][3];
  static int32_t elements[6 * CELLS][4];
  static int32_t faces[NODES];
  int64_t element_shape[] = {0, 4};
  int64_t face_count = 0;
  for (int node = 0; node < NODES; ++node) {
    const int at[] = {node % NX, node / NX % NY, node / (NX * NY)};
    const int last = at[0] == NX - 1 || at[1] == NY - 1 || at[2] == NZ - 1;
    for (int axis = 0; axis < 3; ++axis) nodes[node][axis] = at[axis] * spacing;
    if (last || at[0] == 0 || at[1] == 0 || at[2] == 0) faces[face_count++] = node;
    for (int path = 0; path < 6 && !last; ++path) {
      int32_t* corners = elements[element_shape[0]++];
      corners[0] = node;
      corners[1] = corners[0] + paths[path][0];
      corners[2] = corners[1] + paths[path][1];
      corners[3] = node + 1 + NX + NX * NY;
    }
  }
  const int64_t node_shape[] = {NODES, 3};
  const keel_tensor node_table = keel_tensor_of(nodes, KEEL_FLOAT64, 2, node_shape);
  const keel_tensor element_table = keel_tensor_of(elements, KEEL_INT32, 2, element_shape);
  const keel_tensor face_list = keel_tensor_of(faces, KEEL_INT32, 1, &face_count);

  keel_solver* tissue;
  check(keel_solver_create(context, "poisson", &tissue));
  check(keel_solver_set_input(tissue, "nodes", &node_table));
  check(keel_solver_set_input(tissue, "elements", &element_table));
  check(keel_solver_set_input(tissue, "dirichlet_nodes", &face_list));
  check(keel_solver_set_real(tissue, "conductivity", 0.5)); /* W/(m K) */
  check(
      keel_solver_set_real(tissue, "reaction", 3e4)); /* Perfusion times blood's heat capacity, W/(m^3 K). */
  check(keel_solver_set_input(tissue, "source_by_node", heat));
  check(keel_solver_run(tissue));
  check(keel_solver_read_output(tissue, "u", rise));
  keel_solver_destroy(tissue);
}

int main(void) {
  static float heat_on_host[NODES];
  static double rise[NODES];
  const int64_t grid[] = {NZ, NY, NX};
  const int64_t node_count = NODES;
  keel_tensor heat = keel_tensor_of(heat_on_host, KEEL_FLOAT32, 3, grid);
  const keel_tensor rise_list = keel_tensor_of(rise, KEEL_FLOAT64, 1, &node_count);

  keel_context* context;
  keel_device_info info = {.struct_size = sizeof info};
  check(keel_context_create(NULL, &context));
  check(keel_context_device_info(context, 0, &info));
#ifdef WITH_CUDA
  if (info.device.type == KEEL_DEVICE_CUDA) {
    if (cudaSetDevice(info.device.id) != cudaSuccess ||
        cudaMalloc(&heat.data, sizeof heat_on_host) != cudaSuccess)
      return 1;
    heat.device = info.device;
  }
#endif
  deposit_heat(context, &heat);
  find_rise(context, &heat, &rise_list);
  keel_context_destroy(context);
#ifdef WITH_CUDA
  if (heat.device.type == KEEL_DEVICE_CUDA) cudaFree(heat.data);
#endif

  int hottest = 0;
  for (int node = 0; node < NODES; ++node) hottest = rise[node] > rise[hottest] ? node : hottest;
  printf("The tissue warms by %.2f K at x = %.1f mm; the heat stayed in %s memory\n", rise[hottest],
         hottest % NX * spacing * 1e3, heat.device.type == KEEL_DEVICE_CUDA ? "GPU" : "host");
  return 0;
}
