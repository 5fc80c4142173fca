/* A small solver in plain C, with one fault that the name of its file chooses: a copy named crash.cpu.so
 * crashes. It holds 1000 values, divided among the parts, and multiplies them by `rate` at each step. */
#define _GNU_SOURCE
#include <keel/plugin.h>

#include <dlfcn.h>
#include <fenv.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void throw_exception(const char* message);

enum { LENGTH = 1000 };

static const char* file_name;

static int has(const char* fault) {
  return strncmp(file_name, fault, strlen(fault)) == 0 && file_name[strlen(fault)] == '.';
}

/* Past any sanitizer, which would make it an exit. */
static void crash(void) {
  signal(SIGSEGV, SIG_DFL);
  raise(SIGSEGV);
}

static void may_throw(const char* fault) {
  if (has(fault)) throw_exception(fault);
}

typedef struct Decay {
  const keel_host* host;
  keel_part* part;
  int64_t first;
  int64_t count;
  float* start;
  float* values;
  float rate;
  keel_tensor lent;
  int64_t rows;
} Decay;

static int64_t first_row(const keel_part_info* info, int32_t part) {
  return (int64_t)LENGTH * part / info->count;
}

static keel_tensor floats(float* data, const int64_t* length) {
  const keel_tensor tensor = {data, {KEEL_DEVICE_CPU, 0}, 1, {KEEL_DTYPE_FLOAT, 32, 1}, length, NULL, 0};
  return tensor;
}

static keel_status estimate(const keel_host* host, keel_part* part, uint64_t* bytes) {
  may_throw("throwing_estimate");
  keel_input start = {.struct_size = sizeof start};
  host->input(part, "start", &start);
  if (start.present && (start.tensor.ndim != 1 || start.tensor.shape[0] != LENGTH)) {
    host->set_error("input `start` has another shape than (1000)");
    return KEEL_ERROR_ARGUMENT;
  }
  const keel_part_info* info = host->info(part);
  const uint64_t rows = first_row(info, info->index + 1) - first_row(info, info->index);
  *bytes = has("low_estimate") ? 256 : 2 * ((rows * sizeof(float) + 255) / 256 * 256);
  return KEEL_OK;
}

static int64_t steps_of(const Decay* self) {
  keel_value steps;
  self->host->option(self->part, "steps", &steps);
  return steps.integer;
}

static keel_status copy_start(Decay* self) {
  if (self->lent.data == NULL) return KEEL_OK;
  keel_tensor from = self->lent;
  from.byte_offset += self->first * from.strides[0] * from.dtype.bits / 8;
  from.shape = &self->count;
  const keel_tensor to = floats(self->start, &self->count);
  return self->host->copy(self->part, &to, &from);
}

static keel_status load(Decay* self) {
  keel_value rate;
  self->host->option(self->part, "rate", &rate);
  self->rate = (float)rate.real;
  keel_input start = {.struct_size = sizeof start};
  self->host->input(self->part, "start", &start);
  self->lent = start.tensor;
  const int64_t first = has("one_device") ? 0 : self->first;
  for (int64_t i = has("unwritten") ? 1 : 0; i < self->count; ++i) self->start[i] = (float)(first + i);
  return copy_start(self);
}

static keel_status update(void* instance, const char* item) {
  may_throw("throwing_update");
  Decay* self = instance;
  const keel_status status = load(self);
  if (has("version_1") || (has("lone_refusal") && self->first == 0)) {
    self->host->set_error("it is refused, too late");
    return KEEL_ERROR_ARGUMENT;
  }
  if (has("bad_update") && strcmp(item, "rate") == 0) self->rate /= 2;
  return status;
}

static keel_status reset(void* instance) {
  may_throw("throwing_reset");
  Decay* self = instance;
  if (!has("no_reset")) memcpy(self->values, self->start, self->count * sizeof(float));
  return KEEL_OK;
}

static void destroy(void* instance) {
  Decay* self = instance;
  self->host->release(self->part, self->values);
  if (!has("pool_leak")) self->host->release(self->part, self->start);
  if (!has("heap_leak")) free(self);
  may_throw("throwing_destroy");
}

static keel_status prepare(const keel_host* host, keel_part* part, void** instance, int64_t* steps) {
  may_throw("throwing_prepare");
  const keel_part_info* info = host->info(part);
  const int64_t first = first_row(info, info->index);
  Decay* self = calloc(1, sizeof *self);
  if (self == NULL) return KEEL_ERROR_MEMORY;
  *self =
      (Decay){.host = host, .part = part, .first = first, .count = first_row(info, info->index + 1) - first};
  const size_t bytes = self->count * sizeof(float);
  keel_status status = host->allocate(part, bytes, (void**)&self->start);
  if (status == KEEL_OK) status = host->allocate(part, bytes, (void**)&self->values);
  if (status != KEEL_OK && has("unchecked_allocation")) crash();
  if (status != KEEL_OK && has("failure_leak")) self->start = NULL;
  if (status == KEEL_OK) status = load(self);
  if (status != KEEL_OK) {
    destroy(self);
    return has("wrong_status") ? KEEL_ERROR_ARGUMENT : status;
  }
  memcpy(self->values, self->start, bytes);
  if (has("overrun")) self->values[-1] = 0;
  *steps = steps_of(self);
  *instance = self;
  return KEEL_OK;
}

static void multiply(const void* data, int64_t begin, int64_t end, int32_t worker) {
  (void)worker;
  may_throw("throwing_task");
  const Decay* self = data;
  for (int64_t i = begin; i < end; ++i) self->values[i] *= self->rate;
}

static keel_status advance(void* instance, int64_t steps, int64_t* taken) {
  may_throw("throwing_advance");
  Decay* self = instance;
  if (has("crash")) crash();
  if (has("exit")) _exit(0);
  if (has("hang")) pause();
  if (has("rounding")) fesetround(FE_TOWARDZERO);
  void* hoard = NULL;
  if (has("greedy")) return self->host->allocate(self->part, (size_t)steps_of(self) << 20, &hoard);
  if (has("odd_status")) return -1;
  if (has("kept_input") && copy_start(self) == KEEL_OK) reset(self);
  *taken = has("too_many_steps") ? steps + 1 : steps;
  keel_status status = KEEL_OK;
  for (int64_t i = 0; i < (has("one_step_a_call") ? 1 : steps) && status == KEEL_OK; ++i)
    status = self->host->launch(self->part, KEEL_STREAM_COMPUTE, self->count, multiply, self, sizeof *self);
  return status;
}

static keel_status output_shape(void* instance, const char* output, int32_t* ndim, int64_t* shape) {
  (void)instance, (void)output;
  may_throw("throwing_shape");
  *ndim = has("odd_rank") ? 100 : 1;
  shape[0] = LENGTH;
  return KEEL_OK;
}

static keel_status read_rows(void* instance, const char* output, int64_t first, int64_t count,
                             keel_piece* piece) {
  (void)output;
  may_throw("throwing_read");
  Decay* self = instance;
  const int64_t end = self->first + self->count;
  piece->next = first + count;
  piece->first = first > self->first ? first : self->first;
  self->rows = (piece->next < end ? piece->next : end) - piece->first - has("missing_row");
  const int64_t skipped = has("first_rows") ? 0 : piece->first - self->first;
  if (self->rows > 0) piece->tensor = floats(self->values + skipped, &self->rows);
  if (has("no_lanes")) piece->tensor.dtype.lanes = 0;
  return KEEL_OK;
}

static const char* state_name(void* instance, size_t index) {
  (void)instance;
  may_throw("throwing_state_name");
  return index == 0 ? "values" : NULL;
}

static keel_status restore(void* instance, int64_t steps, const char* name, const keel_tensor* rows,
                           int64_t first, int64_t total) {
  (void)steps, (void)first, (void)total;
  may_throw("throwing_restore");
  Decay* self = instance;
  if (name != NULL && !has("no_restore"))
    memcpy(self->values, (const float*)rows->data + self->first, self->count * sizeof(float));
  return KEEL_OK;
}

static keel_item items[] = {{sizeof(keel_item), "steps", KEEL_ROLE_OPTION, KEEL_TYPE_INT, 0, 0, 1e9, "", "",
                             "6", "The length of the run."},
                            {sizeof(keel_item), "rate", KEEL_ROLE_OPTION, KEEL_TYPE_REAL, KEEL_ITEM_LIVE, 0,
                             1, "1/step", "", "0.5", "A factor |r|."},
                            {sizeof(keel_item), "start", KEEL_ROLE_INPUT, KEEL_TYPE_REAL, KEEL_ITEM_LIVE,
                             -1e9, 1e9, "", "(1000)", "", "By default 0, 1, 2 and so on."},
                            {sizeof(keel_item), "values", KEEL_ROLE_OUTPUT, KEEL_TYPE_REAL, 0, 0, 0, "",
                             "(1000)", "", "What is left."}};

static keel_solver_class decay = {
    sizeof decay, "decay", "Geometric decay.", items,     4,       estimate, prepare,    advance,
    update,       reset,   output_shape,       read_rows, destroy, NULL,     state_name, restore};
static const keel_solver_class* const solvers[] = {&decay};
static keel_plugin plugin = {sizeof plugin, KEEL_PLUGIN_ABI, solvers, 1, sizeof(keel_host)};

const keel_plugin* keel_plugin_entry(void) {
  Dl_info module;
  dladdr(&plugin, &module);
  file_name = strrchr(module.dli_fname, '/') + 1;
  may_throw("throwing_entry");
  if (has("crashing_entry")) crash();
  if (has("later_abi")) plugin.abi = KEEL_PLUGIN_ABI + 1;
  if (has("later_host") || has("version_1")) plugin.host_size = sizeof(keel_host) + 8;
  if (has("version_1")) plugin.struct_size = offsetof(keel_plugin, host_size);
  if (has("no_advance")) decay.advance = NULL;
  if (has("item_size")) items[0].struct_size = 0;
  if (has("null_unit")) items[1].unit = NULL;
  if (has("twice")) items[2].name = "rate";
  if (has("empty_range")) items[1].minimum = 2;
  if (has("bad_default")) items[1].fallback = "0,5";
  if (has("no_help")) items[1].help = "";
  if (has("unlike.cuda")) items[1].fallback = "0.25";
  return has("null_entry") ? NULL : &plugin;
}
