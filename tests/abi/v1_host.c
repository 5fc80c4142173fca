/* A host built from the frozen version 1 headers. It runs the version 1 plugin, in the directory that it is
 * given, and one of today's. All the numbers are small integers, so the results are exact. */
#include <keel/keel.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void expect(int holds, int line, const char* text) {
  if (holds) return;
  fprintf(stderr, "line %d: %s is false; the last error was: %s\n", line, text, keel_last_error());
  exit(1);
}
#define EXPECT(condition) expect(condition, __LINE__, #condition)
#define OK(call) EXPECT((call) == KEEL_OK)

/* A struct followed by bytes that a library with a longer one must neither use nor change. */
#define FENCED(Type, name)   \
  struct {                   \
    Type value;              \
    size_t fence;            \
  }(name) = {{0}, SIZE_MAX}; \
  (name).value.struct_size = sizeof(Type)

static int greetings, blocks;

static void hear(void* data, int32_t level, const char* message) {
  *(int*)data += level == KEEL_LOG_WARNING && strstr(message, "version 1") != NULL;
}

static void* allocate(void* data, keel_device device, size_t bytes) {
  *(int*)data += device.type == KEEL_DEVICE_CPU;
  return aligned_alloc(256, (bytes + 255) / 256 * 256);
}

static void release(void* data, keel_device device, void* memory, size_t bytes) {
  *(int*)data -= device.type == KEEL_DEVICE_CPU && bytes > 0;
  free(memory);
}

static int32_t note(void* data, int64_t done, int64_t total) {
  *(int64_t*)data = total - done;
  return 0;
}

static int32_t put(void* file, const void* data, size_t bytes) {
  return fwrite(data, 1, bytes, file) != bytes;
}
static int32_t get(void* file, void* data, size_t bytes) { return fread(data, 1, bytes, file) != bytes; }

static double last_x(keel_solver* solver) {
  int32_t rank = 0;
  int64_t shape[KEEL_MAX_RANK];
  double all[4] = {0}, last = -1;
  OK(keel_solver_output_shape(solver, "x", &rank, shape));
  EXPECT(rank == 1 && shape[0] == 4);
  const keel_tensor whole = keel_tensor_of(all, KEEL_FLOAT64, rank, shape);
  const keel_tensor row = keel_tensor_of(&last, KEEL_FLOAT64, 0, NULL);
  OK(keel_solver_read_output(solver, "x", &whole));
  OK(keel_solver_read_rows(solver, "x", 3, &row));
  EXPECT(last == all[3]);
  return last;
}

static void pose_ring(keel_solver* solver, const keel_tensor* start) {
  int32_t count;
  const keel_item* item;
  OK(keel_solver_item_count(solver, &count));
  OK(keel_solver_item(solver, 2, &item));
  EXPECT(count == 6 && strcmp(item->form, "plus|minus") == 0 && strcmp(item->help, "Sign.") == 0);
  EXPECT(keel_solver_set_real(solver, "gain", 10) == KEEL_ERROR_ARGUMENT);
  OK(keel_solver_set_order(solver, KEEL_ORDER_FORTRAN));
  OK(keel_solver_set_real(solver, "gain", 2));
  OK(keel_solver_set_int(solver, "steps", 3));
  OK(keel_solver_set_text(solver, "sign", "minus"));
  OK(keel_solver_set_input(solver, "start", start));
  EXPECT(keel_solver_check(solver) == KEEL_ERROR_ARGUMENT &&
         strstr(keel_last_error(), "nothing is requested"));
  OK(keel_solver_request_output(solver, "x"));
}

/* On three devices, with a gain of -2, each step multiplies x by -6. */
static void run_ring(keel_context* context) {
  int32_t values[] = {1, 2, 3, 4};
  const int64_t length = 4;
  const keel_tensor start = keel_tensor_of(values, KEEL_INT32, 1, &length);
  keel_solver* solver;
  OK(keel_solver_create(context, "ring", &solver));
  pose_ring(solver, &start);

  uint64_t bytes, fingerprint;
  int64_t first, count, parts, done, total, left = -1;
  double gain;
  const char* sign;
  FENCED(keel_device_info, device);
  OK(keel_solver_local_planes(solver, &first, &count));
  OK(keel_solver_estimate(solver, 1, &bytes));
  OK(keel_solver_prepare(solver));
  OK(keel_context_device_info(context, 1, &device.value));
  EXPECT(first == 0 && count == 3 && greetings > 0 && blocks > 0);
  EXPECT(bytes == 768 && device.value.used_bytes >= bytes && device.fence == SIZE_MAX);
  OK(keel_solver_get_int(solver, "parts", &parts));
  OK(keel_solver_get_real(solver, "gain", &gain));
  OK(keel_solver_get_text(solver, "sign", &sign));
  OK(keel_solver_fingerprint(solver, &fingerprint));
  EXPECT(parts == 3 && gain == 2 && strcmp(sign, "minus") == 0);

  FILE* saved = tmpfile();
  OK(keel_solver_set_progress(solver, note, &left));
  OK(keel_solver_advance(solver, 2));
  OK(keel_solver_save(solver, put, saved));
  OK(keel_solver_run(solver));
  EXPECT(last_x(solver) == 4 * -216 && left >= 0);
  rewind(saved);
  OK(keel_solver_restore(solver, get, saved));
  OK(keel_solver_steps(solver, &done, &total));
  EXPECT(last_x(solver) == 4 * 36 && done == 2 && total == 3);
  fclose(saved);

  values[3] = 5;
  OK(keel_solver_set_input(solver, "start", &start));
  OK(keel_solver_reset(solver));
  OK(keel_solver_advance(solver, 1));
  EXPECT(last_x(solver) == 5 * -6);
  keel_solver_destroy(solver);
}

static void run_bundled(keel_context* context) {
  const float corners[3][2] = {{0, 0}, {3, 0}, {0, 4}};
  const int64_t shape[] = {3, 2};
  float sides[3];
  const keel_tensor points = keel_tensor_of(corners, KEEL_FLOAT32, 2, shape);
  const keel_tensor distances = keel_tensor_of(sides, KEEL_FLOAT32, 1, shape);
  keel_solver* solver;
  OK(keel_solver_create(context, "pdist", &solver));
  OK(keel_solver_set_input(solver, "points", &points));
  OK(keel_solver_run(solver));
  OK(keel_solver_read_output(solver, "distances", &distances));
  EXPECT(sides[0] == 3 && sides[1] == 4 && sides[2] == 5);
  keel_solver_destroy(solver);
}

int main(int argc, char** argv) {
  EXPECT(argc == 2);
  FENCED(keel_context_config, config);
  config.value.devices = "cpu,cpu,cpu";
  config.value.plugin_path = argv[1];
  config.value.check_seed = 1;
  config.value.log = hear;
  config.value.log_data = &greetings;
  config.value.allocate = allocate;
  config.value.release = release;
  config.value.allocator_data = &blocks;
  keel_context* context;
  OK(keel_context_create(&config.value, &context));

  int32_t devices, solvers;
  FENCED(keel_solver_info, solver);
  OK(keel_context_device_count(context, &devices));
  OK(keel_context_solver_count(context, &solvers));
  OK(keel_context_solver_info(context, 0, &solver.value));
  EXPECT(devices == 3 && solvers > 1);
  EXPECT(strcmp(solver.value.name, "ring") == 0 && !solver.value.has_cuda && solver.fence == SIZE_MAX);

  run_ring(context);
  run_bundled(context);
  keel_context_destroy(context);
  EXPECT(blocks == 0);
  printf("Version 1 runs on Keel %s\n", keel_version());
  return 0;
}
