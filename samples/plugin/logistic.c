/* A plugin in plain C, for CPUs: the logistic map x -> r x (1 - x), for evenly spaced growth rates r. */
#include <keel/plugin.h>

#include <stdlib.h>

static const keel_item items[] = {
    {sizeof(keel_item), "count", KEEL_ROLE_OPTION, KEEL_TYPE_INT, 0, 1, 1e9, "", "", "1000",
     "The number of rates. Rate i, from 0, is 4 (i + 1) / count."},
    {sizeof(keel_item), "steps", KEEL_ROLE_OPTION, KEEL_TYPE_INT, 0, 0, 1e9, "", "", "100",
     "The length of the run."},
    {sizeof(keel_item), "x", KEEL_ROLE_OUTPUT, KEEL_TYPE_REAL, 0, 0, 1, "", "(count)", "",
     "The population at each rate, which starts at 0.25."},
};

/* One part's share: `own` of the `count` rates, from `first` on. */
typedef struct Share {
  const keel_host* host;
  keel_part* part;
  int64_t count, first, own;
  double* x;
  int64_t offered; /* The shape of the latest piece. */
} Share;

static keel_status divide(const keel_host* host, keel_part* part, Share* share) {
  const keel_part_info* info = host->info(part);
  keel_value count;
  const keel_status status = host->option(part, "count", &count);
  if (status != KEEL_OK) return status;
  const int64_t first = count.integer * info->index / info->count;
  const int64_t end = count.integer * (info->index + 1) / info->count;
  *share = (Share){host, part, count.integer, first, end - first, NULL, 0};
  return KEEL_OK;
}

static keel_status estimate(const keel_host* host, keel_part* part, uint64_t* bytes) {
  Share share;
  const keel_status status = divide(host, part, &share);
  if (status != KEEL_OK) return status;
  *bytes = (share.own * sizeof(double) + KEEL_ALIGNMENT - 1) / KEEL_ALIGNMENT * KEEL_ALIGNMENT;
  return KEEL_OK;
}

/* Loops are queued, and run later on the device's threads with a copy of their data. */
typedef struct Loop {
  Share share;
  int64_t steps;
} Loop;

static void start(const void* data, int64_t begin, int64_t end, int32_t worker) {
  const Share* share = data;
  (void)worker;
  for (int64_t i = begin; i < end; ++i) share->x[i] = 0.25;
}

static void iterate(const void* data, int64_t begin, int64_t end, int32_t worker) {
  const Loop* loop = data;
  double* x = loop->share.x;
  (void)worker;
  for (int64_t i = begin; i < end; ++i) {
    const double r = 4.0 * (double)(loop->share.first + i + 1) / (double)loop->share.count;
    for (int64_t step = 0; step < loop->steps; ++step) x[i] = r * x[i] * (1 - x[i]);
  }
}

static keel_status reset(void* instance) {
  const Share* share = instance;
  return share->host->launch(share->part, KEEL_STREAM_COMPUTE, share->own, start, share, sizeof *share);
}

static keel_status advance(void* instance, int64_t steps, int64_t* taken) {
  const Share* share = instance;
  const Loop loop = {*share, steps};
  *taken = steps;
  return share->host->launch(share->part, KEEL_STREAM_COMPUTE, share->own, iterate, &loop, sizeof loop);
}

static void destroy(void* instance) {
  Share* share = instance;
  if (share->x != NULL) share->host->release(share->part, share->x);
  free(share);
}

static keel_status prepare(const keel_host* host, keel_part* part, void** instance, int64_t* steps) {
  Share* share = calloc(1, sizeof *share);
  if (share == NULL) {
    host->set_error("the host is out of memory");
    return KEEL_ERROR_MEMORY;
  }
  keel_value length;
  void* memory = NULL;
  keel_status status = divide(host, part, share);
  if (status == KEEL_OK) status = host->option(part, "steps", &length);
  if (status == KEEL_OK) status = host->allocate(part, share->own * sizeof(double), &memory);
  share->x = memory;
  if (status == KEEL_OK) status = reset(share);
  if (status != KEEL_OK) {
    destroy(share); /* Keel has no instance to destroy yet. */
    return status;
  }
  *instance = share;
  *steps = length.integer;
  return KEEL_OK;
}

static keel_status output_shape(void* instance, const char* output, int32_t* ndim, int64_t* shape) {
  (void)output;
  *ndim = 1;
  shape[0] = ((const Share*)instance)->count;
  return KEEL_OK;
}

/* Gives those of the wanted rows that this part holds. */
static keel_status offer(void* instance, const char* output, int64_t first, int64_t count,
                         keel_piece* piece) {
  Share* share = instance;
  const keel_dtype float64 = {KEEL_DTYPE_FLOAT, 64, 1};
  const int64_t own_end = share->first + share->own;
  (void)output;
  piece->first = first > share->first ? first : share->first;
  piece->next = first + count;
  share->offered = (piece->next < own_end ? piece->next : own_end) - piece->first;
  double* x = share->offered > 0 ? share->x + (piece->first - share->first) : NULL;
  piece->tensor = (keel_tensor){x, {KEEL_DEVICE_CPU, 0}, 1, float64, &share->offered, NULL, 0};
  return KEEL_OK;
}

const keel_plugin* keel_plugin_entry(void) {
  static const keel_solver_class logistic = {.struct_size = sizeof logistic,
                                             .name = "logistic",
                                             .help = "The logistic map, over a range of growth rates.",
                                             .items = items,
                                             .item_count = sizeof items / sizeof *items,
                                             .estimate = estimate,
                                             .prepare = prepare,
                                             .advance = advance,
                                             .reset = reset,
                                             .output_shape = output_shape,
                                             .read = offer,
                                             .destroy = destroy};
  static const keel_solver_class* const solvers[] = {&logistic};
  static const keel_plugin plugin = {sizeof plugin, KEEL_PLUGIN_ABI, solvers, 1, sizeof(keel_host)};
  return &plugin;
}
