/* A solver with no work to do, so that a call's time is Keel's own. It launches nothing, and so serves as the
 * module for either back end. */
#include <keel/plugin.h>

#include <float.h>
#include <stdlib.h>

static const int64_t kLength = 3;
static const keel_dtype kDouble = {KEEL_DTYPE_FLOAT, 64, 1};

typedef struct {
  const keel_host* host;
  keel_part* part;
  keel_tensor values;
} Idle;

static keel_status estimate(const keel_host* host, keel_part* part, uint64_t* bytes) {
  (void)host, (void)part;
  *bytes = KEEL_ALIGNMENT;
  return KEEL_OK;
}

static void destroy(void* instance) {
  Idle* self = instance;
  if (self->values.data != NULL) self->host->release(self->part, self->values.data);
  free(self);
}

static keel_status prepare(const keel_host* host, keel_part* part, void** instance, int64_t* steps) {
  Idle* self = malloc(sizeof *self);
  if (self == NULL) return host->set_error("no memory for the solver"), KEEL_ERROR_MEMORY;
  *self = (Idle){host, part, {NULL, host->info(part)->device, 1, kDouble, &kLength, NULL, 0}};
  keel_input load = {.struct_size = sizeof load};
  keel_status status = host->input(part, "load", &load);
  if (status == KEEL_OK) status = host->allocate(part, kLength * sizeof(double), &self->values.data);
  if (status == KEEL_OK) status = host->copy(part, &self->values, &load.tensor);
  if (status != KEEL_OK) return destroy(self), status;
  *instance = self;
  *steps = INT64_MAX;
  return KEEL_OK;
}

static keel_status advance(void* instance, int64_t steps, int64_t* taken) {
  (void)instance;
  *taken = steps;
  return KEEL_OK;
}

static keel_status update(void* instance, const char* item) {
  (void)instance, (void)item;
  return KEEL_OK;
}

static keel_status reset(void* instance) {
  (void)instance;
  return KEEL_OK;
}

static keel_status output_shape(void* instance, const char* output, int32_t* ndim, int64_t* shape) {
  (void)instance, (void)output;
  *ndim = 1;
  shape[0] = kLength;
  return KEEL_OK;
}

/* The benchmark reads the whole output, which the first part holds. */
static keel_status read_all(void* instance, const char* output, int64_t first, int64_t count,
                            keel_piece* piece) {
  const Idle* self = instance;
  (void)output, (void)first, (void)count;
  if (self->host->info(self->part)->index == 0) piece->tensor = self->values;
  piece->next = kLength;
  return KEEL_OK;
}

#define ITEM(name, role, flags, help) \
  { sizeof(keel_item), name, role, KEEL_TYPE_REAL, flags, -DBL_MAX, DBL_MAX, "", "", "", help }

const keel_plugin* keel_plugin_entry(void) {
  static const keel_item items[] = {
      ITEM("gain", KEEL_ROLE_OPTION, 0, "Unused."),
      ITEM("load", KEEL_ROLE_INPUT, KEEL_ITEM_REQUIRED | KEEL_ITEM_LIVE, "Three numbers."),
      ITEM("values", KEEL_ROLE_OUTPUT, 0, "The load that was prepared."),
  };
  static const keel_solver_class idle = {.struct_size = sizeof idle,
                                         .name = "idle",
                                         .help = "Does nothing.",
                                         .items = items,
                                         .item_count = sizeof items / sizeof *items,
                                         .estimate = estimate,
                                         .prepare = prepare,
                                         .advance = advance,
                                         .update = update,
                                         .reset = reset,
                                         .output_shape = output_shape,
                                         .read = read_all,
                                         .destroy = destroy};
  static const keel_solver_class* const solvers[] = {&idle};
  static const keel_plugin plugin = {sizeof plugin, KEEL_PLUGIN_ABI, solvers, 1, sizeof(keel_host)};
  return &plugin;
}
