/* The plugin ABI: one exported symbol in, a table of host services out. C99.
 *
 * A solver runs as one *part* on each device of its context. Keel makes every call on all parts at once,
 * each on its own thread with its device current; parts meet only through the exchange services.
 * One device is simply the case of one part. */
#ifndef KEEL_PLUGIN_H
#define KEEL_PLUGIN_H

#include <keel/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define KEEL_PLUGIN_ABI 1

typedef struct keel_part keel_part;

/* Each part has two ordered queues, so that transfers can overlap computation. */
enum { KEEL_STREAM_COMPUTE = 0, KEEL_STREAM_TRANSFER = 1 };

typedef struct keel_part_info {
  size_t struct_size;
  int32_t index; /* Among all parts, on all ranks. */
  int32_t count;
  int32_t first_local; /* The parts in this process. */
  int32_t local_count;
  const double* shares; /* `count` relative speeds, the same on every part, by which to divide work. */
  keel_device device;
  int32_t workers;       /* Threads that `launch` may use. */
  void* streams[2];      /* cudaStream_t on a CUDA device, else NULL. */
  const char* cache_dir; /* Where compiled kernels may be kept; empty if nowhere. */
  int32_t profiling;     /* Whether kernels are being timed. It may change between calls. */
  /* During `update`: whether the change comes by steering, and so must be valid by itself. */
  int32_t steered;
} keel_part_info;

/* An option's value; `type` is KEEL_TYPE_NONE if it is unset and has no default. */
typedef struct keel_value {
  int32_t type;
  int64_t integer;
  double real;
  const char* text;
} keel_value;

/* An input in C order, with explicit strides. Keel has checked it against the schema.
 * During `estimate`, one that is not geometry may have no data, and then its extremes are NaN. */
typedef struct keel_input {
  size_t struct_size;
  int32_t present;
  keel_tensor tensor;
  double minimum; /* Over all ranks. */
  double maximum;
} keel_input;

/* `rows` runs of `row_bytes`, `pitch` bytes apart, in this part's memory, going to or coming from `peer`. */
typedef struct keel_transfer {
  int32_t peer;
  void* data;
  size_t row_bytes;
  size_t rows;
  size_t pitch;
} keel_transfer;

enum { KEEL_REDUCE_SUM = 0, KEEL_REDUCE_MIN = 1, KEEL_REDUCE_MAX = 2 };

/* Works on items [begin, end). `worker` is below `workers`, and unique among the calls now running. */
typedef void (*keel_task_fn)(const void* data, int64_t begin, int64_t end, int32_t worker);

/* Services. Call them from the thread that Keel called the part on. */
typedef struct keel_host {
  size_t struct_size;

  /* The message of the service that last failed on this thread, and the one to go with a plugin's failure. */
  const char* (*last_error)(void);
  void (*set_error)(const char* message);
  void (*log)(keel_part* part, int32_t level, const char* message);
  const keel_part_info* (*info)(keel_part* part);

  keel_status (*option)(keel_part* part, const char* name, keel_value* value);
  /* Tells the host program which value was derived for an option. */
  keel_status (*resolve)(keel_part* part, const char* name, const keel_value* value);
  keel_status (*input)(keel_part* part, const char* name, keel_input* input);
  keel_status (*requested)(keel_part* part, const char* output, int32_t* requested);

  /* Pool memory on the part's device, uninitialised. Sizes are rounded up to KEEL_ALIGNMENT. */
  keel_status (*allocate)(keel_part* part, size_t bytes, void** memory);
  void (*release)(keel_part* part, void* memory);

  /* Copies between arrays of one shape, whatever their devices, strides and element types.
   * It follows the work on the compute stream and blocks until done. */
  keel_status (*copy)(keel_part* part, const keel_tensor* to, const keel_tensor* from);
  /* Queues a parallel loop on a CPU device. `data` is copied bytewise. CUDA plugins use `streams`. */
  keel_status (*launch)(keel_part* part, int32_t stream, int64_t count, keel_task_fn task, const void* data,
                        size_t data_bytes);
  /* Later work on stream `waiting` follows the work queued so far on the other stream. */
  keel_status (*join)(keel_part* part, int32_t waiting);
  keel_status (*synchronize)(keel_part* part);

  /* Queues sends and receives together. Between two parts they pair up in order, and must agree in rows and
   * row length. Later work on `stream` sees the received data and may overwrite what was sent. */
  keel_status (*exchange)(keel_part* part, int32_t stream, const keel_transfer* sends, size_t send_count,
                          const keel_transfer* receives, size_t receive_count);
  /* Combines `count` elements of pool memory over all parts, in place, always in the order of the parts.
   * Elements are float32, float64 or int64. */
  keel_status (*all_reduce)(keel_part* part, int32_t stream, void* data, size_t count, keel_dtype dtype,
                            int32_t operation);

  /* Pool memory for work on the compute stream alone. Neither this nor its `release` waits for a GPU, so it
   * suits temporaries, and arrays whose size depends on the data. */
  keel_status (*allocate_queued)(keel_part* part, size_t bytes, void** memory);

  /* While `profiling`, the work queued on `stream` between these two counts as one call of a kernel. Pairs
   * may nest: the outermost gives the name, and the inner ones add up to whatever else it leaves at zero. */
  void (*begin_kernel)(keel_part* part, int32_t stream, const keel_kernel* kernel);
  void (*end_kernel)(keel_part* part);
} keel_host;

enum { KEEL_ALIGNMENT = 256 };

/* A part's contribution to an output: rows [first, first + tensor.shape[0]) of its slowest axis, or none if
 * `tensor.data` is NULL. Together the parts cover every row from the one asked for up to `next`. */
typedef struct keel_piece {
  size_t struct_size;
  keel_tensor tensor;
  int64_t first;
  int64_t next;
} keel_piece;

typedef struct keel_solver_class {
  size_t struct_size;
  const char* name;
  const char* help;
  const keel_item* items;
  size_t item_count;

  /* Checks options and shapes, and gives the pool bytes that `prepare` would take: a guess, where that
   * depends on the data. It takes none. */
  keel_status (*estimate)(const keel_host* host, keel_part* part, uint64_t* bytes);
  /* Plans, allocates and copies the inputs. `steps` is the length of the whole run. */
  keel_status (*prepare)(const keel_host* host, keel_part* part, void** instance, int64_t* steps);
  /* Takes `steps` steps, never past the end; taking fewer ends the run. Keel waits for the streams.
   * A run that ends short of its goal sets `taken`, and returns KEEL_ERROR_CONVERGENCE on every part. */
  keel_status (*advance)(void* instance, int64_t steps, int64_t* taken);
  /* A live input or option has changed. NULL if the solver has none. To refuse the change, return
   * KEEL_ERROR_ARGUMENT on every part, having changed nothing. */
  keel_status (*update)(void* instance, const char* item);
  keel_status (*reset)(void* instance);
  /* `shape` has room for KEEL_MAX_RANK lengths. */
  keel_status (*output_shape)(void* instance, const char* output, int32_t* ndim, int64_t* shape);
  /* Offers rows from `first`, at most `count` of them. The piece stays valid until the next call. */
  keel_status (*read)(void* instance, const char* output, int64_t first, int64_t count, keel_piece* piece);
  void (*destroy)(void* instance);
  /* The planes of field inputs that this process's parts read, from the options alone. May be NULL. */
  keel_status (*local_planes)(const keel_host* host, keel_part* part, int64_t* first, int64_t* count);

  /* Saved states; both are NULL if the solver has none. A state is the number of steps taken, and some
   * float32 arrays that `output_shape` and `read` give under the names listed here. It must not depend on the
   * parts or the back end. `state_name` gives NULL past the last; a name lives as long as the instance. */
  const char* (*state_name)(void* instance, size_t index);
  /* After `reset`, every part is given all rows of each array, in host memory: `rows` from `first` on, of
   * `total`. A last call has a NULL name. */
  keel_status (*restore)(void* instance, int64_t steps, const char* name, const keel_tensor* rows,
                         int64_t first, int64_t total);
} keel_solver_class;

typedef struct keel_plugin {
  size_t struct_size;
  int32_t abi; /* KEEL_PLUGIN_ABI */
  const keel_solver_class* const* solvers;
  size_t solver_count;
  /* sizeof(keel_host), or as much of it as the plugin uses. A Keel with fewer services refuses the plugin. */
  size_t host_size;
} keel_plugin;

/* The one symbol that a plugin module exports. */
KEEL_EXPORT const keel_plugin* keel_plugin_entry(void);

#ifdef __cplusplus
}
#endif
#endif
