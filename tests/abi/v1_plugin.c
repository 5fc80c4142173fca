/* A plugin built from the frozen version 1 headers, which fills every slot and calls every service of theirs.
 * Each part holds all of x. A step takes x from the part before, scales it, and sums it over the parts. */
#include <keel/plugin.h>

#include <stdlib.h>
#include <string.h>

#define TRY(call)                           \
  do {                                      \
    const keel_status status_ = (call);     \
    if (status_ != KEEL_OK) return status_; \
  } while (0)

enum { LENGTH = 4 };
static const int64_t length = LENGTH;
static const keel_dtype float32 = {KEEL_DTYPE_FLOAT, 32, 1};

static const keel_item items[] = {
    {sizeof(keel_item), "gain", KEEL_ROLE_OPTION, KEEL_TYPE_REAL, KEEL_ITEM_REQUIRED, 0, 9, "", "", "",
     "Gain."},
    {sizeof(keel_item), "steps", KEEL_ROLE_OPTION, KEEL_TYPE_INT, 0, 0, 9, "", "", "1", "Steps."},
    {sizeof(keel_item), "sign", KEEL_ROLE_OPTION, KEEL_TYPE_CHOICE, 0, 0, 0, "", "plus|minus", "plus",
     "Sign."},
    {sizeof(keel_item), "parts", KEEL_ROLE_OPTION, KEEL_TYPE_INT, 0, 1, 99, "", "", "", "Derived."},
    {sizeof(keel_item), "start", KEEL_ROLE_INPUT, KEEL_TYPE_REAL, KEEL_ITEM_REQUIRED | KEEL_ITEM_LIVE, -99,
     99, "", "(4)", "", "The first x."},
    {sizeof(keel_item), "x", KEEL_ROLE_OUTPUT, KEEL_TYPE_REAL, KEEL_ITEM_ON_REQUEST, 0, 0, "", "(4)", "",
     "x."},
};

typedef struct Ring {
  const keel_host* host;
  keel_part* part;
  float gain;
  float *start, *x, *received;
  int64_t offered;
} Ring;

static keel_tensor list(float* data, const int64_t* count) {
  return (keel_tensor){data, {KEEL_DEVICE_CPU, 0}, 1, float32, count, NULL, 0};
}

static keel_status copy(const Ring* ring, float* to, keel_tensor from) {
  const keel_tensor target = list(to, &length);
  return ring->host->copy(ring->part, &target, &from);
}

static keel_status estimate(const keel_host* host, keel_part* part, uint64_t* bytes) {
  int32_t requested = 0;
  keel_value value;
  if (host->option(part, "gian", &value) != KEEL_ERROR_ARGUMENT || !strstr(host->last_error(), "gain"))
    return KEEL_ERROR_SOLVER;
  TRY(host->requested(part, "x", &requested));
  if (!requested) {
    host->set_error("nothing is requested");
    return KEEL_ERROR_ARGUMENT;
  }
  *bytes = UINT64_C(3) * KEEL_ALIGNMENT;
  return KEEL_OK;
}

static keel_status update(void* instance, const char* name) {
  const Ring* ring = instance;
  keel_input input = {.struct_size = sizeof input};
  TRY(ring->host->input(ring->part, name, &input));
  return input.present && input.minimum < input.maximum ? copy(ring, ring->start, input.tensor)
                                                        : KEEL_ERROR_SOLVER;
}

static keel_status reset(void* instance) {
  const Ring* ring = instance;
  return copy(ring, ring->x, list(ring->start, &length));
}

static keel_status prepare(const keel_host* host, keel_part* part, void** instance, int64_t* steps) {
  keel_value gain, sign, count;
  const keel_value parts = {KEEL_TYPE_INT, host->info(part)->count, 0, ""};
  void *start, *x, *received;
  TRY(host->option(part, "gain", &gain));
  TRY(host->option(part, "sign", &sign));
  TRY(host->option(part, "steps", &count));
  TRY(host->resolve(part, "parts", &parts));
  TRY(host->allocate(part, sizeof(float[LENGTH]), &start));
  TRY(host->allocate(part, sizeof(float[LENGTH]), &received));
  TRY(host->allocate_queued(part, sizeof(float[LENGTH]), &x));
  host->log(part, KEEL_LOG_WARNING, "version 1 is prepared");
  Ring ring = {host,     part, (float)(strcmp(sign.text, "minus") == 0 ? -gain.real : gain.real), start, x,
               received, 0};
  TRY(update(&ring, "start"));
  TRY(reset(&ring));
  if ((*instance = malloc(sizeof ring)) == NULL) return KEEL_ERROR_MEMORY;
  *(Ring*)*instance = ring;
  *steps = count.integer;
  return KEEL_OK;
}

static void scale(const void* data, int64_t begin, int64_t end, int32_t worker) {
  const Ring* ring = data;
  (void)worker;
  for (int64_t i = begin; i < end; ++i) ring->x[i] = ring->gain * ring->received[i];
}

static keel_status advance(void* instance, int64_t steps, int64_t* taken) {
  const Ring* ring = instance;
  const keel_host* host = ring->host;
  const keel_part_info* info = host->info(ring->part);
  const size_t bytes = sizeof(float[LENGTH]);
  const keel_transfer send = {(info->index + 1) % info->count, ring->x, bytes, 1, bytes};
  const keel_transfer receive = {(info->index + info->count - 1) % info->count, ring->received, bytes, 1,
                                 bytes};
  for (*taken = 0; *taken < steps; ++*taken) {
    TRY(host->join(ring->part, KEEL_STREAM_TRANSFER));
    TRY(host->exchange(ring->part, KEEL_STREAM_TRANSFER, &send, 1, &receive, 1));
    TRY(host->join(ring->part, KEEL_STREAM_COMPUTE));
    TRY(host->launch(ring->part, KEEL_STREAM_COMPUTE, LENGTH, scale, ring, sizeof *ring));
    TRY(host->all_reduce(ring->part, KEEL_STREAM_COMPUTE, ring->x, LENGTH, float32, KEEL_REDUCE_SUM));
  }
  return host->synchronize(ring->part);
}

static keel_status output_shape(void* instance, const char* output, int32_t* ndim, int64_t* shape) {
  (void)instance, (void)output;
  *ndim = 1;
  *shape = LENGTH;
  return KEEL_OK;
}

static keel_status offer(void* instance, const char* output, int64_t first, int64_t count,
                         keel_piece* piece) {
  Ring* ring = instance;
  (void)output;
  ring->offered = count;
  float* rows = ring->host->info(ring->part)->index == 0 ? ring->x + first : NULL;
  *piece = (keel_piece){sizeof *piece, list(rows, &ring->offered), first, first + count};
  return KEEL_OK;
}

static void destroy(void* instance) {
  Ring* ring = instance;
  ring->host->release(ring->part, ring->start);
  ring->host->release(ring->part, ring->x);
  ring->host->release(ring->part, ring->received);
  free(ring);
}

static keel_status local_planes(const keel_host* host, keel_part* part, int64_t* first, int64_t* count) {
  *first = host->info(part)->first_local;
  *count = host->info(part)->local_count;
  return KEEL_OK;
}

static const char* state_name(void* instance, size_t index) {
  (void)instance;
  return index == 0 ? "x" : NULL;
}

static keel_status restore(void* instance, int64_t steps, const char* name, const keel_tensor* rows,
                           int64_t first, int64_t total) {
  const Ring* ring = instance;
  (void)steps;
  if (name == NULL) return KEEL_OK;
  return first == 0 && total == LENGTH ? copy(ring, ring->x, *rows) : KEEL_ERROR_SOLVER;
}

const keel_plugin* keel_plugin_entry(void) {
  /* Members added since version 1 lie where these tables are followed by rubbish. */
  static const struct {
    keel_solver_class table;
    size_t rubbish[2];
  } ring = {
      {sizeof ring.table, "ring", "A version 1 solver.", items, sizeof items / sizeof *items, estimate,
       prepare, advance, update, reset, output_shape, offer, destroy, local_planes, state_name, restore},
      {SIZE_MAX, SIZE_MAX}};
  static const keel_solver_class* const solvers[] = {&ring.table};
  static const struct {
    keel_plugin table;
    size_t rubbish[2];
  } plugin = {{sizeof plugin.table, KEEL_PLUGIN_ABI, solvers, 1}, {SIZE_MAX, SIZE_MAX}};
  return &plugin.table;
}
