/* The value of every public constant, and the place and size of every member, on 64-bit Linux.
 * Compiled hosts and plugins hold these numbers, so lines are added here and never changed. */
#include <keel/keel.h>
#include <keel/plugin.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name " has changed")
#define SIZE(type, bytes) \
  _Static_assert(sizeof(type) == (bytes), #type " has no struct_size, and cannot grow")
#define AT_LEAST(type, bytes) _Static_assert(sizeof(type) >= (bytes), #type " has shrunk")
#define MEMBER(type, name, offset, bytes)                                                             \
  _Static_assert(offsetof(type, name) == (offset) && sizeof(__typeof__(((type*)0)->name)) == (bytes), \
                 #type "." #name " has moved")

/* types.h */
VALUE(KEEL_OK, 0);
VALUE(KEEL_CANCELLED, 1);
VALUE(KEEL_ERROR_ARGUMENT, 2);
VALUE(KEEL_ERROR_STATE, 3);
VALUE(KEEL_ERROR_UNAVAILABLE, 4);
VALUE(KEEL_ERROR_MEMORY, 5);
VALUE(KEEL_ERROR_IO, 6);
VALUE(KEEL_ERROR_CONVERGENCE, 7);
VALUE(KEEL_ERROR_SOLVER, 100);
VALUE(KEEL_ERROR_DEVICE_LOST, 200);
VALUE(KEEL_DEVICE_CPU, 1);
VALUE(KEEL_DEVICE_CUDA, 2);
VALUE(KEEL_DEVICE_CUDA_HOST, 3);
VALUE(KEEL_DEVICE_CUDA_MANAGED, 13);
VALUE(KEEL_DTYPE_INT, 0);
VALUE(KEEL_DTYPE_UINT, 1);
VALUE(KEEL_DTYPE_FLOAT, 2);
VALUE(KEEL_DTYPE_COMPLEX, 5);
VALUE(KEEL_MAX_RANK, 6);
VALUE(KEEL_ROLE_OPTION, 0);
VALUE(KEEL_ROLE_INPUT, 1);
VALUE(KEEL_ROLE_OUTPUT, 2);
VALUE(KEEL_TYPE_NONE, 0);
VALUE(KEEL_TYPE_INT, 1);
VALUE(KEEL_TYPE_REAL, 2);
VALUE(KEEL_TYPE_CHOICE, 3);
VALUE(KEEL_ITEM_REQUIRED, 1);
VALUE(KEEL_ITEM_ABOVE_MINIMUM, 2);
VALUE(KEEL_ITEM_LIVE, 4);
VALUE(KEEL_ITEM_ON_REQUEST, 8);
VALUE(KEEL_ITEM_GEOMETRY, 16);
VALUE(KEEL_ITEM_INCIDENTAL, 32);
VALUE(KEEL_ITEM_RESTARTS, 64);
VALUE(KEEL_ITEM_RESIZABLE, 128);
VALUE(KEEL_ITEM_SELF_CHECKED, 256);
VALUE(KEEL_ITEM_STEERABLE, 512);
VALUE(KEEL_LOG_WARNING, 1);
VALUE(KEEL_LOG_INFO, 2);
VALUE(KEEL_LOG_DEBUG, 3);

SIZE(keel_device, 8);
MEMBER(keel_device, type, 0, 4);
MEMBER(keel_device, id, 4, 4);

SIZE(keel_dtype, 4);
MEMBER(keel_dtype, code, 0, 1);
MEMBER(keel_dtype, bits, 1, 1);
MEMBER(keel_dtype, lanes, 2, 2);

SIZE(keel_tensor, 48);
MEMBER(keel_tensor, data, 0, 8);
MEMBER(keel_tensor, device, 8, 8);
MEMBER(keel_tensor, ndim, 16, 4);
MEMBER(keel_tensor, dtype, 20, 4);
MEMBER(keel_tensor, shape, 24, 8);
MEMBER(keel_tensor, strides, 32, 8);
MEMBER(keel_tensor, byte_offset, 40, 8);

AT_LEAST(keel_item, 80);
MEMBER(keel_item, struct_size, 0, 8);
MEMBER(keel_item, name, 8, 8);
MEMBER(keel_item, role, 16, 4);
MEMBER(keel_item, type, 20, 4);
MEMBER(keel_item, flags, 24, 4);
MEMBER(keel_item, minimum, 32, 8);
MEMBER(keel_item, maximum, 40, 8);
MEMBER(keel_item, unit, 48, 8);
MEMBER(keel_item, form, 56, 8);
MEMBER(keel_item, fallback, 64, 8);
MEMBER(keel_item, help, 72, 8);

AT_LEAST(keel_kernel, 56);
MEMBER(keel_kernel, struct_size, 0, 8);
MEMBER(keel_kernel, name, 8, 8);
MEMBER(keel_kernel, bytes, 16, 8);
MEMBER(keel_kernel, operations, 24, 8);
MEMBER(keel_kernel, useful_threads, 32, 8);
MEMBER(keel_kernel, launched_threads, 40, 8);
MEMBER(keel_kernel, bits, 48, 4);

/* keel.h */
VALUE(KEEL_ORDER_C, 0);
VALUE(KEEL_ORDER_FORTRAN, 1);
VALUE(KEEL_NEXT_STEP, -1);

AT_LEAST(keel_context_config, 112);
MEMBER(keel_context_config, struct_size, 0, 8);
MEMBER(keel_context_config, devices, 8, 8);
MEMBER(keel_context_config, plugin_path, 16, 8);
MEMBER(keel_context_config, cache_dir, 24, 8);
MEMBER(keel_context_config, transport, 32, 8);
MEMBER(keel_context_config, memory_budget, 40, 8);
MEMBER(keel_context_config, threads, 48, 4);
MEMBER(keel_context_config, check_seed, 52, 4);
MEMBER(keel_context_config, log, 56, 8);
MEMBER(keel_context_config, log_data, 64, 8);
MEMBER(keel_context_config, allocate, 72, 8);
MEMBER(keel_context_config, release, 80, 8);
MEMBER(keel_context_config, allocator_data, 88, 8);
MEMBER(keel_context_config, mpi_comm, 96, 8);
MEMBER(keel_context_config, mpi_comm_fortran, 104, 8);

AT_LEAST(keel_device_info, 80);
MEMBER(keel_device_info, struct_size, 0, 8);
MEMBER(keel_device_info, device, 8, 8);
MEMBER(keel_device_info, threads, 16, 4);
MEMBER(keel_device_info, name, 24, 8);
MEMBER(keel_device_info, description, 32, 8);
MEMBER(keel_device_info, reason, 40, 8);
MEMBER(keel_device_info, available_bytes, 48, 8);
MEMBER(keel_device_info, used_bytes, 56, 8);
MEMBER(keel_device_info, peak_bytes, 64, 8);
MEMBER(keel_device_info, allocations, 72, 8);

AT_LEAST(keel_solver_info, 40);
MEMBER(keel_solver_info, struct_size, 0, 8);
MEMBER(keel_solver_info, name, 8, 8);
MEMBER(keel_solver_info, help, 16, 8);
MEMBER(keel_solver_info, path, 24, 8);
MEMBER(keel_solver_info, has_cuda, 32, 4);

AT_LEAST(keel_steering_state, 48);
MEMBER(keel_steering_state, struct_size, 0, 8);
MEMBER(keel_steering_state, steps_done, 8, 8);
MEMBER(keel_steering_state, steps_total, 16, 8);
MEMBER(keel_steering_state, queued, 24, 8);
MEMBER(keel_steering_state, logged, 32, 8);
MEMBER(keel_steering_state, advancing, 40, 4);
MEMBER(keel_steering_state, paused, 44, 4);

AT_LEAST(keel_change, 88);
MEMBER(keel_change, struct_size, 0, 8);
MEMBER(keel_change, step, 8, 8);
MEMBER(keel_change, name, 16, 8);
MEMBER(keel_change, text, 24, 8);
MEMBER(keel_change, tensor, 32, 48);
MEMBER(keel_change, refusal, 80, 8);

AT_LEAST(keel_profile, 88);
MEMBER(keel_profile, struct_size, 0, 8);
MEMBER(keel_profile, seconds, 8, 8);
MEMBER(keel_profile, kernel_seconds, 16, 8);
MEMBER(keel_profile, peak_bandwidth, 24, 8);
MEMBER(keel_profile, peak_operations_32, 32, 8);
MEMBER(keel_profile, peak_operations_64, 40, 8);
MEMBER(keel_profile, bytes_from_host, 48, 8);
MEMBER(keel_profile, bytes_to_host, 56, 8);
MEMBER(keel_profile, bytes_to_devices, 64, 8);
MEMBER(keel_profile, kernel_count, 72, 4);
MEMBER(keel_profile, limit, 80, 8);

AT_LEAST(keel_kernel_profile, 80);
MEMBER(keel_kernel_profile, struct_size, 0, 8);
MEMBER(keel_kernel_profile, name, 8, 8);
MEMBER(keel_kernel_profile, calls, 16, 8);
MEMBER(keel_kernel_profile, seconds, 24, 8);
MEMBER(keel_kernel_profile, bytes, 32, 8);
MEMBER(keel_kernel_profile, operations, 40, 8);
MEMBER(keel_kernel_profile, intensity, 48, 8);
MEMBER(keel_kernel_profile, roofline_share, 56, 8);
MEMBER(keel_kernel_profile, useful_share, 64, 8);
MEMBER(keel_kernel_profile, bits, 72, 4);

/* plugin.h */
VALUE(KEEL_STREAM_COMPUTE, 0);
VALUE(KEEL_STREAM_TRANSFER, 1);
VALUE(KEEL_REDUCE_SUM, 0);
VALUE(KEEL_REDUCE_MIN, 1);
VALUE(KEEL_REDUCE_MAX, 2);
VALUE(KEEL_ALIGNMENT, 256);
VALUE(KEEL_PLUGIN_ABI, 1);

AT_LEAST(keel_part_info, 80);
MEMBER(keel_part_info, struct_size, 0, 8);
MEMBER(keel_part_info, index, 8, 4);
MEMBER(keel_part_info, count, 12, 4);
MEMBER(keel_part_info, first_local, 16, 4);
MEMBER(keel_part_info, local_count, 20, 4);
MEMBER(keel_part_info, shares, 24, 8);
MEMBER(keel_part_info, device, 32, 8);
MEMBER(keel_part_info, workers, 40, 4);
MEMBER(keel_part_info, streams, 48, 16);
MEMBER(keel_part_info, cache_dir, 64, 8);
MEMBER(keel_part_info, profiling, 72, 4);
MEMBER(keel_part_info, steered, 76, 4);

SIZE(keel_value, 32);
MEMBER(keel_value, type, 0, 4);
MEMBER(keel_value, integer, 8, 8);
MEMBER(keel_value, real, 16, 8);
MEMBER(keel_value, text, 24, 8);

AT_LEAST(keel_input, 80);
MEMBER(keel_input, struct_size, 0, 8);
MEMBER(keel_input, present, 8, 4);
MEMBER(keel_input, tensor, 16, 48);
MEMBER(keel_input, minimum, 64, 8);
MEMBER(keel_input, maximum, 72, 8);

SIZE(keel_transfer, 40);
MEMBER(keel_transfer, peer, 0, 4);
MEMBER(keel_transfer, data, 8, 8);
MEMBER(keel_transfer, row_bytes, 16, 8);
MEMBER(keel_transfer, rows, 24, 8);
MEMBER(keel_transfer, pitch, 32, 8);

AT_LEAST(keel_host, 160);
MEMBER(keel_host, struct_size, 0, 8);
MEMBER(keel_host, last_error, 8, 8);
MEMBER(keel_host, set_error, 16, 8);
MEMBER(keel_host, log, 24, 8);
MEMBER(keel_host, info, 32, 8);
MEMBER(keel_host, option, 40, 8);
MEMBER(keel_host, resolve, 48, 8);
MEMBER(keel_host, input, 56, 8);
MEMBER(keel_host, requested, 64, 8);
MEMBER(keel_host, allocate, 72, 8);
MEMBER(keel_host, release, 80, 8);
MEMBER(keel_host, copy, 88, 8);
MEMBER(keel_host, launch, 96, 8);
MEMBER(keel_host, join, 104, 8);
MEMBER(keel_host, synchronize, 112, 8);
MEMBER(keel_host, exchange, 120, 8);
MEMBER(keel_host, all_reduce, 128, 8);
MEMBER(keel_host, allocate_queued, 136, 8);
MEMBER(keel_host, begin_kernel, 144, 8);
MEMBER(keel_host, end_kernel, 152, 8);

AT_LEAST(keel_piece, 72);
MEMBER(keel_piece, struct_size, 0, 8);
MEMBER(keel_piece, tensor, 8, 48);
MEMBER(keel_piece, first, 56, 8);
MEMBER(keel_piece, next, 64, 8);

AT_LEAST(keel_solver_class, 128);
MEMBER(keel_solver_class, struct_size, 0, 8);
MEMBER(keel_solver_class, name, 8, 8);
MEMBER(keel_solver_class, help, 16, 8);
MEMBER(keel_solver_class, items, 24, 8);
MEMBER(keel_solver_class, item_count, 32, 8);
MEMBER(keel_solver_class, estimate, 40, 8);
MEMBER(keel_solver_class, prepare, 48, 8);
MEMBER(keel_solver_class, advance, 56, 8);
MEMBER(keel_solver_class, update, 64, 8);
MEMBER(keel_solver_class, reset, 72, 8);
MEMBER(keel_solver_class, output_shape, 80, 8);
MEMBER(keel_solver_class, read, 88, 8);
MEMBER(keel_solver_class, destroy, 96, 8);
MEMBER(keel_solver_class, local_planes, 104, 8);
MEMBER(keel_solver_class, state_name, 112, 8);
MEMBER(keel_solver_class, restore, 120, 8);

AT_LEAST(keel_plugin, 40);
MEMBER(keel_plugin, struct_size, 0, 8);
MEMBER(keel_plugin, abi, 8, 4);
MEMBER(keel_plugin, solvers, 16, 8);
MEMBER(keel_plugin, solver_count, 24, 8);
MEMBER(keel_plugin, host_size, 32, 8);
