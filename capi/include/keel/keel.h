/* Keel's C API. C99; link with -lkeel.
 *
 *     context -> solver -> set options and inputs -> prepare -> advance -> read outputs -> reset or destroy
 *
 * Every call blocks until its work is done. A context and its solvers belong to one thread at a time;
 * different contexts are independent, and any thread may steer. A call that fails leaves its output arguments
 * alone. Strings are UTF-8, and Keel copies those that it is given. In a context that spans MPI ranks, calls
 * marked "collective" must be made by every rank in the same order, and give every rank the same status. */
#ifndef KEEL_H
#define KEEL_H

#include <keel/types.h>

#ifdef __cplusplus
extern "C" {
#endif
/* NOLINTBEGIN(modernize-use-nullptr): this is C. */

typedef struct keel_context keel_context;
typedef struct keel_solver keel_solver;

/* The library's version, as "major.minor.patch". */
KEEL_EXPORT const char* keel_version(void);

/* Why the latest failed call on this thread failed. Valid until the thread's next failure. */
KEEL_EXPORT const char* keel_last_error(void);
/* Sets that message. It is for language bindings, which refuse some calls themselves. NULL clears it. */
KEEL_EXPORT void keel_set_last_error(const char* message);

/* ---- Tensors ---- */

static const keel_dtype KEEL_FLOAT32 = {KEEL_DTYPE_FLOAT, 32, 1};
static const keel_dtype KEEL_FLOAT64 = {KEEL_DTYPE_FLOAT, 64, 1};
static const keel_dtype KEEL_COMPLEX64 = {KEEL_DTYPE_COMPLEX, 64, 1};
static const keel_dtype KEEL_INT32 = {KEEL_DTYPE_INT, 32, 1};
static const keel_dtype KEEL_INT64 = {KEEL_DTYPE_INT, 64, 1};
static const keel_dtype KEEL_UINT64 = {KEEL_DTYPE_UINT, 64, 1};

/* Describes a densely packed array in host memory. For device memory, set `device` afterwards. */
static inline keel_tensor keel_tensor_of(const void* data, keel_dtype dtype, int32_t ndim,
                                         const int64_t* shape) {
  const keel_tensor tensor = {(void*)data, {KEEL_DEVICE_CPU, 0}, ndim, dtype, shape, NULL, 0};
  return tensor;
}

/* ---- Contexts ---- */

/* These three may be called from Keel's threads, one at a time, and must not call Keel.
 * An allocator returns memory aligned to 256 bytes, or NULL. Keel is done with memory when it releases it. */
typedef void (*keel_log_fn)(void* user_data, int32_t level, const char* message);
typedef void* (*keel_allocate_fn)(void* user_data, keel_device device, size_t bytes);
typedef void (*keel_release_fn)(void* user_data, keel_device device, void* memory, size_t bytes);

/* Zero or NULL selects the default of any member but `struct_size`. */
typedef struct keel_context_config {
  size_t struct_size;
  /* Such as "cpu", "cuda", "cuda:0,cuda:1" or "cpu,cpu". "cuda:0*9,cpu*1" also fixes the shares of the work.
   * Default: a GPU if there is one, else the CPU. */
  const char* devices;
  /* Absolute plugin directories, separated by colons, searched before KEEL_PLUGIN_PATH and Keel's own. */
  const char* plugin_path;
  /* Where compiled kernels are kept; "" keeps none. Default: $XDG_CACHE_HOME/keel. */
  const char* cache_dir;
  /* Between devices: "auto", "host", "swap", "hybrid" or "kernel". */
  const char* transport;
  /* The most pool memory to take on each device, in bytes. Default: whatever is free. */
  uint64_t memory_budget;
  /* CPU threads. Default and upper limit: the processors that this process may use. */
  int32_t threads;
  /* For testing plugins. If not 0, fresh memory holds NaN, and CPU devices run their queues as late as
   * they may, in an order shuffled by this seed. */
  uint32_t check_seed;
  keel_log_fn log;
  void* log_data;
  /* Both or neither. They supply all pool memory, on every device. */
  keel_allocate_fn allocate;
  keel_release_fn release;
  void* allocator_data;
  /* To span the ranks of a communicator, which makes creation and destruction collective: a pointer to
   * its MPI_Comm, or to its Fortran handle. Each rank lists its own devices. */
  const void* mpi_comm;
  const int32_t* mpi_comm_fortran;
} keel_context_config;

static inline keel_context_config keel_context_defaults(void) {
  const keel_context_config config = {sizeof config, NULL, NULL, NULL, NULL, 0,    0,   0,
                                      NULL,          NULL, NULL, NULL, NULL, NULL, NULL};
  return config;
}

/* `config` may be NULL. */
KEEL_EXPORT keel_status keel_context_create(const keel_context_config* config, keel_context** context);
/* Accepts NULL. Solvers of the context stay usable until they are destroyed. */
KEEL_EXPORT void keel_context_destroy(keel_context* context);

/* The caller sets `struct_size`. Strings live as long as the context. */
typedef struct keel_device_info {
  size_t struct_size;
  keel_device device;
  int32_t threads;
  const char* name;         /* As written in a device list. */
  const char* description;  /* The hardware. */
  const char* reason;       /* Why this device was taken. */
  uint64_t available_bytes; /* What the pool could still take, within its budget. */
  uint64_t used_bytes;
  uint64_t peak_bytes;
  uint64_t allocations; /* Since the context was created. */
} keel_device_info;

/* The context's devices in this process. */
KEEL_EXPORT keel_status keel_context_device_count(const keel_context* context, int32_t* count);
KEEL_EXPORT keel_status keel_context_device_info(const keel_context* context, int32_t index,
                                                 keel_device_info* info);

/* Keel's later work follows the work queued so far on `stream`, a cudaStream_t of GPU `device_id`.
 * This call does not block. Keel's own results are complete when its calls return. */
KEEL_EXPORT keel_status keel_context_wait_stream(keel_context* context, int32_t device_id, void* stream);

/* The caller sets `struct_size`. Strings live as long as the context. */
typedef struct keel_solver_info {
  size_t struct_size;
  const char* name;
  const char* help;
  const char* path; /* The plugin's CPU module. */
  int32_t has_cuda; /* Whether a CUDA module lies beside it. */
} keel_solver_info;

/* The solvers that the context's plugins offer. Listing them makes no CUDA call. */
KEEL_EXPORT keel_status keel_context_solver_count(keel_context* context, int32_t* count);
KEEL_EXPORT keel_status keel_context_solver_info(keel_context* context, int32_t index,
                                                 keel_solver_info* info);

/* ---- Solvers ---- */

KEEL_EXPORT keel_status keel_solver_create(keel_context* context, const char* name, keel_solver** solver);
/* Accepts NULL. */
KEEL_EXPORT void keel_solver_destroy(keel_solver* solver);

/* The solver's options, inputs and outputs. The item lives as long as the process. */
KEEL_EXPORT keel_status keel_solver_item_count(const keel_solver* solver, int32_t* count);
KEEL_EXPORT keel_status keel_solver_item(const keel_solver* solver, int32_t index, const keel_item** item);

/* How later calls list the axes of arrays. In C order, the default, the last axis is the fastest.
 * In Fortran order the first is, and every documented shape is reversed. */
enum { KEEL_ORDER_C = 0, KEEL_ORDER_FORTRAN = 1 };
KEEL_EXPORT keel_status keel_solver_set_order(keel_solver* solver, int32_t order);

/* Set an option, or give an input one uniform value. Text is parsed for numeric items, whatever the locale.
 * After a change, `advance` needs a new `prepare`; earlier outputs stay readable until then. */
KEEL_EXPORT keel_status keel_solver_set_int(keel_solver* solver, const char* name, int64_t value);
KEEL_EXPORT keel_status keel_solver_set_real(keel_solver* solver, const char* name, double value);
KEEL_EXPORT keel_status keel_solver_set_text(keel_solver* solver, const char* name, const char* value);

/* Gives an option its default again, takes back an input, or withdraws the request for an output. */
KEEL_EXPORT keel_status keel_solver_unset(keel_solver* solver, const char* name);

/* An option's value in effect, including one that `prepare` derived. Text lives until the next change. */
KEEL_EXPORT keel_status keel_solver_get_int(const keel_solver* solver, const char* name, int64_t* value);
KEEL_EXPORT keel_status keel_solver_get_real(const keel_solver* solver, const char* name, double* value);
KEEL_EXPORT keel_status keel_solver_get_text(const keel_solver* solver, const char* name, const char** value);

/* Lends an array in host memory or on one of the context's GPUs; NULL takes it back. Keel copies the shape
 * and strides now. It reads the data during each `prepare`, `estimate` and `check`, and
 * never writes it. Replacing a live input of a prepared solver, at the same shape, reads the data at once
 * and keeps the plan; that is collective. If the input is KEEL_ITEM_RESTARTS, it also resets the run; see
 * KEEL_ITEM_RESIZABLE too. If the solver refuses the new array, it goes on with the former. */
KEEL_EXPORT keel_status keel_solver_set_input(keel_solver* solver, const char* name,
                                              const keel_tensor* tensor);

/* Asks for an output that costs time or memory to keep. */
KEEL_EXPORT keel_status keel_solver_request_output(keel_solver* solver, const char* name);

/* The planes of the slowest grid axis that this process holds, once the grid's options are set.
 * A field input may cover just these, so that no rank needs the whole grid. */
KEEL_EXPORT keel_status keel_solver_local_planes(keel_solver* solver, int64_t* first, int64_t* count);

/* The pool memory that `prepare` would take on one of this process's devices. Takes none itself. It is exact
 * for grids, and a guess where sizes depend on the data. Inputs that are not geometry need only their shapes:
 * their data may be NULL. Collective. */
KEEL_EXPORT keel_status keel_solver_estimate(keel_solver* solver, int32_t device_index, uint64_t* bytes);
/* Whether the options and shapes are valid and the problem fits, on the same terms. Collective. */
KEEL_EXPORT keel_status keel_solver_check(keel_solver* solver);

/* Checks everything, plans, allocates, and copies the inputs. Any earlier run is dropped once the options
 * and inputs have passed their checks. Collective. */
KEEL_EXPORT keel_status keel_solver_prepare(keel_solver* solver);

/* Called between steps, several times a second, on the thread that called `advance`. It may read outputs.
 * Returning anything but 0 cancels. */
typedef int32_t (*keel_progress_fn)(void* user_data, int64_t steps_done, int64_t steps_total);
KEEL_EXPORT keel_status keel_solver_set_progress(keel_solver* solver, keel_progress_fn progress,
                                                 void* user_data);

/* Takes `steps` steps, or as many as are left. An iterative solver ends its run when it has converged.
 * Collective. */
KEEL_EXPORT keel_status keel_solver_advance(keel_solver* solver, int64_t steps);
/* Advances to the end, preparing first if that is due and no output is being streamed. Collective. */
KEEL_EXPORT keel_status keel_solver_run(keel_solver* solver);
KEEL_EXPORT keel_status keel_solver_steps(const keel_solver* solver, int64_t* done, int64_t* total);
/* Goes back to step 0, keeping the plan and the inputs. Collective. */
KEEL_EXPORT keel_status keel_solver_reset(keel_solver* solver);

/* An output's present shape; `shape` has room for KEEL_MAX_RANK lengths. */
KEEL_EXPORT keel_status keel_solver_output_shape(keel_solver* solver, const char* name, int32_t* ndim,
                                                 int64_t* shape);
/* The element type in which the solver holds an output, and so one that loses nothing. Collective. */
KEEL_EXPORT keel_status keel_solver_output_type(keel_solver* solver, const char* name, keel_dtype* dtype);
/* Copies an output into the caller's array, converting its type. Collective: only rank 0 receives the
 * values, and the data pointers of other ranks may be NULL. */
KEEL_EXPORT keel_status keel_solver_read_output(keel_solver* solver, const char* name,
                                                const keel_tensor* tensor);
/* The same for as many rows of the output's slowest axis as `tensor` has, starting at row `first` (from 0).
 */
KEEL_EXPORT keel_status keel_solver_read_rows(keel_solver* solver, const char* name, int64_t first,
                                              const keel_tensor* tensor);

/* Tells that rows [first, first + count) of an output have arrived. It is called like the progress callback.
 */
typedef void (*keel_rows_fn)(void* user_data, int64_t first, int64_t count);
/* From now on, copies each new row of a growing output into `buffer` during `advance`. The buffer, in host or
 * device memory, is a ring of any number of rows: row r goes to row r modulo that number, and the rows of one
 * call to `arrived` are adjacent. The solver need keep no more rows than the buffer has. `arrived` may be
 * NULL; a NULL `buffer` ends the streaming. The solver must be prepared, and `prepare` ends the streaming
 * too. */
KEEL_EXPORT keel_status keel_solver_stream_output(keel_solver* solver, const char* name,
                                                  const keel_tensor* buffer, keel_rows_fn arrived,
                                                  void* user_data);

/* ---- Saved states ---- */

/* Each moves exactly `bytes` bytes and returns 0, or fails. Under MPI only rank 0's is called. */
typedef int32_t (*keel_write_fn)(void* user_data, const void* data, size_t bytes);
typedef int32_t (*keel_read_fn)(void* user_data, void* data, size_t bytes);

/* A hash of the prepared problem: its options, the values of its inputs, and the outputs requested. */
KEEL_EXPORT keel_status keel_solver_fingerprint(keel_solver* solver, uint64_t* fingerprint);
/* Writes the state of the run, with a format version, the fingerprint and checksums. Collective. */
KEEL_EXPORT keel_status keel_solver_save(keel_solver* solver, keel_write_fn write, void* user_data);
/* Goes on from a saved state of the same problem: to the same bits on the same devices, and to rounding on
 * others. Another problem's state is refused, and changes nothing. One that turns out to be damaged leaves
 * the solver failed. Collective. */
KEEL_EXPORT keel_status keel_solver_restore(keel_solver* solver, keel_read_fn read, void* user_data);

/* ---- Steering ---- */

/* A handle by which any threads watch and change a run, while another is inside `advance`. Its orders take
 * effect between steps, within about 25 ms or one step. Axes are listed in the order that the solver had when
 * the handle was made. */
typedef struct keel_steering keel_steering;

/* A solver has at most one, and only in a context within one process. Either may be destroyed first. */
KEEL_EXPORT keel_status keel_steering_create(keel_solver* solver, keel_steering** steering);
/* Accepts NULL. Drops the changes that are still queued, and lets a paused run go on. */
KEEL_EXPORT void keel_steering_destroy(keel_steering* steering);

/* A paused run waits inside `advance`, and still takes changes and snapshots. These four do not block. */
KEEL_EXPORT keel_status keel_steering_pause(keel_steering* steering);
/* Pauses after `steps` more steps. */
KEEL_EXPORT keel_status keel_steering_step(keel_steering* steering, int64_t steps);
/* Lets a paused run go on. */
KEEL_EXPORT keel_status keel_steering_resume(keel_steering* steering);
/* Makes the present call of `advance`, or else the next, return KEEL_CANCELLED. */
KEEL_EXPORT keel_status keel_steering_cancel(keel_steering* steering);

/* The caller sets `struct_size`. */
typedef struct keel_steering_state {
  size_t struct_size;
  int64_t steps_done;
  int64_t steps_total;
  int64_t queued;    /* Changes that wait for their step. */
  int64_t logged;    /* Changes that have been applied or refused. */
  int32_t advancing; /* Whether a thread is inside `advance`. */
  int32_t paused;    /* Whether the run has been told to pause, and takes no more steps. */
} keel_steering_state;
KEEL_EXPORT keel_status keel_steering_get_state(const keel_steering* steering, keel_steering_state* state);

/* Queue a change to a KEEL_ITEM_LIVE option or input, and do not block. `advance` applies it once `step`
 * steps are done and the changes queued earlier for a step have been applied, or with KEEL_NEXT_STEP as soon
 * as it can. A change to a run that has converged lets it go on. An array must be in host memory, and is
 * copied. */
enum { KEEL_NEXT_STEP = -1 };
KEEL_EXPORT keel_status keel_steering_set_real(keel_steering* steering, const char* name, double value,
                                               int64_t step);
KEEL_EXPORT keel_status keel_steering_set_text(keel_steering* steering, const char* name, const char* value,
                                               int64_t step);
KEEL_EXPORT keel_status keel_steering_set_input(keel_steering* steering, const char* name,
                                                const keel_tensor* tensor, int64_t step);

/* An entry of the log. The caller sets `struct_size`. What it points to lives as long as the handle.
 * To replay a run, prepare the same problem and queue each entry for its step: that gives the same bits. The
 * log does not mark `reset` or `prepare`: take the entries of one run. */
typedef struct keel_change {
  size_t struct_size;
  int64_t step; /* The steps that were done when it was applied. */
  const char* name;
  const char* text;    /* The value, exactly; NULL if it is an array. */
  keel_tensor tensor;  /* The array, densely packed. */
  const char* refusal; /* NULL, or why the solver refused the change and went on without it. */
} keel_change;
KEEL_EXPORT keel_status keel_steering_get_change(const keel_steering* steering, int64_t index,
                                                 keel_change* change);

/* As keel_solver_output_shape. It blocks until the present steps are done. */
KEEL_EXPORT keel_status keel_steering_output_shape(keel_steering* steering, const char* name, int32_t* ndim,
                                                   int64_t* shape);
/* Copies a slice or a sample of an output, as it is after `*step` steps. `tensor` has the output's rank, and
 * its element i along an axis is the output's `first + i * stride`, counting from 0. NULL means zeros for
 * `first` and ones for `stride`; `step` may be NULL too. It blocks until the present steps are done. Only the
 * elements asked for leave the device. */
KEEL_EXPORT keel_status keel_steering_snapshot(keel_steering* steering, const char* name,
                                               const int64_t* first, const int64_t* stride,
                                               const keel_tensor* tensor, int64_t* step);

/* ---- The efficiency report ---- */

/* Starts timing the solver's kernels and transfers afresh, or stops and keeps the report. Off, the default,
 * costs nothing. */
KEEL_EXPORT keel_status keel_solver_set_profiling(keel_solver* solver, int32_t on);

/* What a solver did on one device. The caller sets `struct_size`. */
typedef struct keel_profile {
  size_t struct_size;
  double seconds;        /* Inside the solver's calls. */
  double kernel_seconds; /* Of those, in its kernels. */
  /* The device's roofline, as measured: bytes a second, and operations a second on 32 and 64 bits. */
  double peak_bandwidth;
  double peak_operations_32;
  double peak_operations_64;
  uint64_t bytes_from_host;
  uint64_t bytes_to_host;
  uint64_t bytes_to_devices;
  int32_t kernel_count;
  const char* limit; /* A sentence on what limits the run. */
} keel_profile;

/* All calls of one kernel. The caller sets `struct_size`. What was not declared, or follows from it, is 0. */
typedef struct keel_kernel_profile {
  size_t struct_size;
  const char* name;
  int64_t calls;
  double seconds;
  double bytes;
  double operations;
  double intensity;      /* Operations a byte. */
  double roofline_share; /* The least time that the roofline allows, over the time taken. */
  double useful_share;   /* Of the threads launched. */
  int32_t bits;
} keel_kernel_profile;

/* The report so far, for one of this process's devices. The first for a device measures its roofline.
 * Strings, and the kernels' entries, last until the next call of this function. */
KEEL_EXPORT keel_status keel_solver_get_profile(keel_solver* solver, int32_t device_index,
                                                keel_profile* profile);
/* A kernel of the latest report, the slowest first. */
KEEL_EXPORT keel_status keel_solver_get_kernel_profile(const keel_solver* solver, int32_t index,
                                                       keel_kernel_profile* kernel);

/* NOLINTEND(modernize-use-nullptr) */
#ifdef __cplusplus
}
#endif
#endif
