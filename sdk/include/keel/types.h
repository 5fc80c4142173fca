/* Types shared by hosts (keel.h) and plugins (plugin.h). C99.
 * A struct that starts with `struct_size` only ever grows at its end. */
#ifndef KEEL_TYPES_H
#define KEEL_TYPES_H

#include <stddef.h>
#include <stdint.h>

#define KEEL_EXPORT __attribute__((visibility("default")))

/* What a call did. Below KEEL_ERROR_SOLVER, every object is still usable and holds the settings it had. */
typedef int32_t keel_status;
enum {
  KEEL_OK = 0,
  KEEL_CANCELLED = 1,          /* The progress callback asked to stop; the run can go on later. */
  KEEL_ERROR_ARGUMENT = 2,     /* A name, value, shape or pointer is wrong. */
  KEEL_ERROR_STATE = 3,        /* The call came out of order. */
  KEEL_ERROR_UNAVAILABLE = 4,  /* A device, plugin or module is missing or cannot be loaded. */
  KEEL_ERROR_MEMORY = 5,       /* The problem does not fit the device or the budget. */
  KEEL_ERROR_IO = 6,           /* A callback failed to write or to read. */
  KEEL_ERROR_CONVERGENCE = 7,  /* The run ended short of its tolerance. Its outputs can be read. */
  KEEL_ERROR_SOLVER = 100,     /* This solver failed; reset or prepare it. The context is fine. */
  KEEL_ERROR_DEVICE_LOST = 200 /* The device is unusable; destroy the context. */
};

/* Where memory lives. The values are DLPack's. */
enum { KEEL_DEVICE_CPU = 1, KEEL_DEVICE_CUDA = 2, KEEL_DEVICE_CUDA_HOST = 3, KEEL_DEVICE_CUDA_MANAGED = 13 };
typedef struct keel_device {
  int32_t type;
  int32_t id;
} keel_device;

/* An element type. The values are DLPack's; `lanes` is always 1. */
enum { KEEL_DTYPE_INT = 0, KEEL_DTYPE_UINT = 1, KEEL_DTYPE_FLOAT = 2, KEEL_DTYPE_COMPLEX = 5 };
typedef struct keel_dtype {
  uint8_t code;
  uint8_t bits;
  uint16_t lanes;
} keel_dtype;

enum { KEEL_MAX_RANK = 6 };

/* A borrowed array, laid out as DLPack's DLTensor. Strides count elements; NULL means densely packed.
 * A complex array counts as a real one with an extra, fastest axis of length 2. */
typedef struct keel_tensor {
  void* data;
  keel_device device;
  int32_t ndim;
  keel_dtype dtype;
  const int64_t* shape;
  const int64_t* strides;
  uint64_t byte_offset;
} keel_tensor;

enum { KEEL_ROLE_OPTION = 0, KEEL_ROLE_INPUT = 1, KEEL_ROLE_OUTPUT = 2 };
enum { KEEL_TYPE_NONE = 0, KEEL_TYPE_INT = 1, KEEL_TYPE_REAL = 2, KEEL_TYPE_CHOICE = 3 };
enum {
  KEEL_ITEM_REQUIRED = 1,      /* `prepare` fails without it. */
  KEEL_ITEM_ABOVE_MINIMUM = 2, /* The minimum itself is excluded. */
  /* It may change during a run: an option by steering, and an input, at the same shape, also by
   * keel_solver_set_input. */
  KEEL_ITEM_LIVE = 4,
  KEEL_ITEM_ON_REQUEST = 8,  /* An output that exists only if requested before `prepare`. */
  KEEL_ITEM_GEOMETRY = 16,   /* An input whose values decide how much memory the problem needs. */
  KEEL_ITEM_INCIDENTAL = 32, /* An option that is no part of the problem: a saved state suits any value. */
  KEEL_ITEM_RESTARTS = 64,   /* A live item whose change takes the solver back to step 0. */
  /* A live input that may be replaced at another shape, or first be given after `prepare`. */
  KEEL_ITEM_RESIZABLE = 128,
  /* An input whose values only the solver reads and checks. They have no extremes, and no part in the
   * fingerprint. */
  KEEL_ITEM_SELF_CHECKED = 256,
  /* A live input that only steering may resize. To keel_solver_set_input, another shape is a new problem. */
  KEEL_ITEM_STEERABLE = 512
};

/* One option, input or output of a solver. Strings are UTF-8, never NULL, and live as long as the process. */
typedef struct keel_item {
  size_t struct_size;
  const char* name;
  int32_t role;
  int32_t type;
  uint32_t flags;
  double minimum; /* The range of an option, or of every element of an input. */
  double maximum;
  const char* unit;
  const char* form;     /* For a choice, its values as "a|b|c"; for an array, its shape in words. */
  const char* fallback; /* An option's default, as text; empty if there is none or the solver derives it. */
  const char* help;
} keel_item;

/* Some work on a device, as its plugin declares it to the efficiency report. Zero means not declared. */
typedef struct keel_kernel {
  size_t struct_size;
  const char* name;
  double bytes;            /* The least that it must read from and write to the device's memory. */
  double operations;       /* Arithmetic ones; a fused multiply-add is two. */
  double useful_threads;   /* Those with something to do, */
  double launched_threads; /* and all of them. */
  int32_t bits;            /* Of the operands: 32 or 64. */
} keel_kernel;

enum { KEEL_LOG_WARNING = 1, KEEL_LOG_INFO = 2, KEEL_LOG_DEBUG = 3 };

#endif
