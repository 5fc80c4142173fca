! Made from keel.h and types.h by capi/generate.py; do not edit.
! The C API as it is: C's strings, C's order, and indices from 0. An absent argument is NULL.
module keel_c
  use, intrinsic :: iso_c_binding
  implicit none

  integer(c_int32_t), parameter :: KEEL_OK = 0
  integer(c_int32_t), parameter :: KEEL_CANCELLED = 1
  integer(c_int32_t), parameter :: KEEL_ERROR_ARGUMENT = 2
  integer(c_int32_t), parameter :: KEEL_ERROR_STATE = 3
  integer(c_int32_t), parameter :: KEEL_ERROR_UNAVAILABLE = 4
  integer(c_int32_t), parameter :: KEEL_ERROR_MEMORY = 5
  integer(c_int32_t), parameter :: KEEL_ERROR_IO = 6
  integer(c_int32_t), parameter :: KEEL_ERROR_CONVERGENCE = 7
  integer(c_int32_t), parameter :: KEEL_ERROR_SOLVER = 100
  integer(c_int32_t), parameter :: KEEL_ERROR_DEVICE_LOST = 200

  integer(c_int32_t), parameter :: KEEL_DEVICE_CPU = 1
  integer(c_int32_t), parameter :: KEEL_DEVICE_CUDA = 2
  integer(c_int32_t), parameter :: KEEL_DEVICE_CUDA_HOST = 3
  integer(c_int32_t), parameter :: KEEL_DEVICE_CUDA_MANAGED = 13

  type, bind(c) :: keel_device
    integer(c_int32_t) :: type
    integer(c_int32_t) :: id
  end type

  integer(c_int32_t), parameter :: KEEL_DTYPE_INT = 0
  integer(c_int32_t), parameter :: KEEL_DTYPE_UINT = 1
  integer(c_int32_t), parameter :: KEEL_DTYPE_FLOAT = 2
  integer(c_int32_t), parameter :: KEEL_DTYPE_COMPLEX = 5

  type, bind(c) :: keel_dtype
    integer(c_int8_t) :: code
    integer(c_int8_t) :: bits
    integer(c_int16_t) :: lanes
  end type

  integer(c_int32_t), parameter :: KEEL_MAX_RANK = 6

  type, bind(c) :: c_keel_tensor
    type(c_ptr) :: data
    type(keel_device) :: device
    integer(c_int32_t) :: ndim
    type(keel_dtype) :: dtype
    type(c_ptr) :: shape
    type(c_ptr) :: strides
    integer(c_int64_t) :: byte_offset
  end type

  integer(c_int32_t), parameter :: KEEL_ROLE_OPTION = 0
  integer(c_int32_t), parameter :: KEEL_ROLE_INPUT = 1
  integer(c_int32_t), parameter :: KEEL_ROLE_OUTPUT = 2

  integer(c_int32_t), parameter :: KEEL_TYPE_NONE = 0
  integer(c_int32_t), parameter :: KEEL_TYPE_INT = 1
  integer(c_int32_t), parameter :: KEEL_TYPE_REAL = 2
  integer(c_int32_t), parameter :: KEEL_TYPE_CHOICE = 3

  integer(c_int32_t), parameter :: KEEL_ITEM_REQUIRED = 1
  integer(c_int32_t), parameter :: KEEL_ITEM_ABOVE_MINIMUM = 2
  integer(c_int32_t), parameter :: KEEL_ITEM_LIVE = 4
  integer(c_int32_t), parameter :: KEEL_ITEM_ON_REQUEST = 8
  integer(c_int32_t), parameter :: KEEL_ITEM_GEOMETRY = 16
  integer(c_int32_t), parameter :: KEEL_ITEM_INCIDENTAL = 32
  integer(c_int32_t), parameter :: KEEL_ITEM_RESTARTS = 64
  integer(c_int32_t), parameter :: KEEL_ITEM_RESIZABLE = 128
  integer(c_int32_t), parameter :: KEEL_ITEM_SELF_CHECKED = 256
  integer(c_int32_t), parameter :: KEEL_ITEM_STEERABLE = 512

  type, bind(c) :: c_keel_item
    integer(c_size_t) :: struct_size
    type(c_ptr) :: name
    integer(c_int32_t) :: role
    integer(c_int32_t) :: type
    integer(c_int32_t) :: flags
    real(c_double) :: minimum
    real(c_double) :: maximum
    type(c_ptr) :: unit
    type(c_ptr) :: form
    type(c_ptr) :: fallback
    type(c_ptr) :: help
  end type

  type, bind(c) :: c_keel_kernel
    integer(c_size_t) :: struct_size
    type(c_ptr) :: name
    real(c_double) :: bytes
    real(c_double) :: operations
    real(c_double) :: useful_threads
    real(c_double) :: launched_threads
    integer(c_int32_t) :: bits
  end type

  integer(c_int32_t), parameter :: KEEL_LOG_WARNING = 1
  integer(c_int32_t), parameter :: KEEL_LOG_INFO = 2
  integer(c_int32_t), parameter :: KEEL_LOG_DEBUG = 3

  type(keel_dtype), parameter :: KEEL_FLOAT32 = keel_dtype(KEEL_DTYPE_FLOAT, 32, 1)

  type(keel_dtype), parameter :: KEEL_FLOAT64 = keel_dtype(KEEL_DTYPE_FLOAT, 64, 1)

  type(keel_dtype), parameter :: KEEL_COMPLEX64 = keel_dtype(KEEL_DTYPE_COMPLEX, 64, 1)

  type(keel_dtype), parameter :: KEEL_INT32 = keel_dtype(KEEL_DTYPE_INT, 32, 1)

  type(keel_dtype), parameter :: KEEL_INT64 = keel_dtype(KEEL_DTYPE_INT, 64, 1)

  type(keel_dtype), parameter :: KEEL_UINT64 = keel_dtype(KEEL_DTYPE_UINT, 64, 1)

  type, bind(c) :: c_keel_context_config
    integer(c_size_t) :: struct_size
    type(c_ptr) :: devices
    type(c_ptr) :: plugin_path
    type(c_ptr) :: cache_dir
    type(c_ptr) :: transport
    integer(c_int64_t) :: memory_budget
    integer(c_int32_t) :: threads
    integer(c_int32_t) :: check_seed
    type(c_funptr) :: log
    type(c_ptr) :: log_data
    type(c_funptr) :: allocate
    type(c_funptr) :: release
    type(c_ptr) :: allocator_data
    type(c_ptr) :: mpi_comm
    type(c_ptr) :: mpi_comm_fortran
  end type

  type, bind(c) :: c_keel_device_info
    integer(c_size_t) :: struct_size
    type(keel_device) :: device
    integer(c_int32_t) :: threads
    type(c_ptr) :: name
    type(c_ptr) :: description
    type(c_ptr) :: reason
    integer(c_int64_t) :: available_bytes
    integer(c_int64_t) :: used_bytes
    integer(c_int64_t) :: peak_bytes
    integer(c_int64_t) :: allocations
  end type

  type, bind(c) :: c_keel_solver_info
    integer(c_size_t) :: struct_size
    type(c_ptr) :: name
    type(c_ptr) :: help
    type(c_ptr) :: path
    integer(c_int32_t) :: has_cuda
  end type

  integer(c_int32_t), parameter :: KEEL_ORDER_C = 0
  integer(c_int32_t), parameter :: KEEL_ORDER_FORTRAN = 1

  type, bind(c) :: c_keel_steering_state
    integer(c_size_t) :: struct_size
    integer(c_int64_t) :: steps_done
    integer(c_int64_t) :: steps_total
    integer(c_int64_t) :: queued
    integer(c_int64_t) :: logged
    integer(c_int32_t) :: advancing
    integer(c_int32_t) :: paused
  end type

  integer(c_int32_t), parameter :: KEEL_NEXT_STEP = -1

  type, bind(c) :: c_keel_change
    integer(c_size_t) :: struct_size
    integer(c_int64_t) :: step
    type(c_ptr) :: name
    type(c_ptr) :: text
    type(c_keel_tensor) :: tensor
    type(c_ptr) :: refusal
  end type

  type, bind(c) :: c_keel_profile
    integer(c_size_t) :: struct_size
    real(c_double) :: seconds
    real(c_double) :: kernel_seconds
    real(c_double) :: peak_bandwidth
    real(c_double) :: peak_operations_32
    real(c_double) :: peak_operations_64
    integer(c_int64_t) :: bytes_from_host
    integer(c_int64_t) :: bytes_to_host
    integer(c_int64_t) :: bytes_to_devices
    integer(c_int32_t) :: kernel_count
    type(c_ptr) :: limit
  end type

  type, bind(c) :: c_keel_kernel_profile
    integer(c_size_t) :: struct_size
    type(c_ptr) :: name
    integer(c_int64_t) :: calls
    real(c_double) :: seconds
    real(c_double) :: bytes
    real(c_double) :: operations
    real(c_double) :: intensity
    real(c_double) :: roofline_share
    real(c_double) :: useful_share
    integer(c_int32_t) :: bits
  end type

  abstract interface
    subroutine c_keel_log_fn(user_data, level, message) bind(c)
      import
      type(c_ptr), value :: user_data
      integer(c_int32_t), value :: level
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    function c_keel_allocate_fn(user_data, device, bytes) result(answer) bind(c)
      import
      type(c_ptr), value :: user_data
      type(keel_device), value :: device
      integer(c_size_t), value :: bytes
      type(c_ptr) :: answer
    end function

    subroutine c_keel_release_fn(user_data, device, memory, bytes) bind(c)
      import
      type(c_ptr), value :: user_data
      type(keel_device), value :: device
      type(c_ptr), value :: memory
      integer(c_size_t), value :: bytes
    end subroutine

    function c_keel_progress_fn(user_data, steps_done, steps_total) result(answer) bind(c)
      import
      type(c_ptr), value :: user_data
      integer(c_int64_t), value :: steps_done
      integer(c_int64_t), value :: steps_total
      integer(c_int32_t) :: answer
    end function

    subroutine c_keel_rows_fn(user_data, first, count) bind(c)
      import
      type(c_ptr), value :: user_data
      integer(c_int64_t), value :: first
      integer(c_int64_t), value :: count
    end subroutine

    function c_keel_write_fn(user_data, data, bytes) result(answer) bind(c)
      import
      type(c_ptr), value :: user_data
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      integer(c_int32_t) :: answer
    end function

    function c_keel_read_fn(user_data, data, bytes) result(answer) bind(c)
      import
      type(c_ptr), value :: user_data
      type(c_ptr), value :: data
      integer(c_size_t), value :: bytes
      integer(c_int32_t) :: answer
    end function
  end interface

  interface
    function c_keel_version() result(answer) bind(c, name="keel_version")
      import
      type(c_ptr) :: answer
    end function

    function c_keel_last_error() result(answer) bind(c, name="keel_last_error")
      import
      type(c_ptr) :: answer
    end function

    subroutine c_keel_set_last_error(message) bind(c, name="keel_set_last_error")
      import
      character(kind=c_char), intent(in) :: message(*)
    end subroutine

    function c_keel_context_create(config, context) result(answer) bind(c, name="keel_context_create")
      import
      type(c_keel_context_config), intent(in), optional :: config
      type(c_ptr), intent(inout) :: context
      integer(c_int32_t) :: answer
    end function

    subroutine c_keel_context_destroy(context) bind(c, name="keel_context_destroy")
      import
      type(c_ptr), value :: context
    end subroutine

    function c_keel_context_device_count(context, count) result(answer) bind(c, &
        name="keel_context_device_count")
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(inout), optional :: count
      integer(c_int32_t) :: answer
    end function

    function c_keel_context_device_info(context, index, info) result(answer) bind(c, &
        name="keel_context_device_info")
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: index
      type(c_keel_device_info), intent(inout), optional :: info
      integer(c_int32_t) :: answer
    end function

    function c_keel_context_wait_stream(context, device_id, stream) result(answer) bind(c, &
        name="keel_context_wait_stream")
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: device_id
      type(c_ptr), value :: stream
      integer(c_int32_t) :: answer
    end function

    function c_keel_context_solver_count(context, count) result(answer) bind(c, &
        name="keel_context_solver_count")
      import
      type(c_ptr), value :: context
      integer(c_int32_t), intent(inout), optional :: count
      integer(c_int32_t) :: answer
    end function

    function c_keel_context_solver_info(context, index, info) result(answer) bind(c, &
        name="keel_context_solver_info")
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: index
      type(c_keel_solver_info), intent(inout), optional :: info
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_create(context, name, solver) result(answer) bind(c, name="keel_solver_create")
      import
      type(c_ptr), value :: context
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: solver
      integer(c_int32_t) :: answer
    end function

    subroutine c_keel_solver_destroy(solver) bind(c, name="keel_solver_destroy")
      import
      type(c_ptr), value :: solver
    end subroutine

    function c_keel_solver_item_count(solver, count) result(answer) bind(c, name="keel_solver_item_count")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), intent(inout), optional :: count
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_item(solver, index, item) result(answer) bind(c, name="keel_solver_item")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: index
      type(c_ptr), intent(inout) :: item
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_order(solver, order) result(answer) bind(c, name="keel_solver_set_order")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: order
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_int(solver, name, value) result(answer) bind(c, name="keel_solver_set_int")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: value
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_real(solver, name, value) result(answer) bind(c, name="keel_solver_set_real")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_text(solver, name, value) result(answer) bind(c, name="keel_solver_set_text")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: value(*)
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_unset(solver, name) result(answer) bind(c, name="keel_solver_unset")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_get_int(solver, name, value) result(answer) bind(c, name="keel_solver_get_int")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(inout), optional :: value
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_get_real(solver, name, value) result(answer) bind(c, name="keel_solver_get_real")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), intent(inout), optional :: value
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_get_text(solver, name, value) result(answer) bind(c, name="keel_solver_get_text")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      type(c_ptr), intent(inout) :: value
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_input(solver, name, tensor) result(answer) bind(c, &
        name="keel_solver_set_input")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      type(c_keel_tensor), intent(in), optional :: tensor
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_request_output(solver, name) result(answer) bind(c, &
        name="keel_solver_request_output")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_local_planes(solver, first, count) result(answer) bind(c, &
        name="keel_solver_local_planes")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), intent(inout), optional :: first
      integer(c_int64_t), intent(inout), optional :: count
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_estimate(solver, device_index, bytes) result(answer) bind(c, &
        name="keel_solver_estimate")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: device_index
      integer(c_int64_t), intent(inout), optional :: bytes
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_check(solver) result(answer) bind(c, name="keel_solver_check")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_prepare(solver) result(answer) bind(c, name="keel_solver_prepare")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_progress(solver, progress, user_data) result(answer) bind(c, &
        name="keel_solver_set_progress")
      import
      type(c_ptr), value :: solver
      type(c_funptr), value :: progress
      type(c_ptr), value :: user_data
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_advance(solver, steps) result(answer) bind(c, name="keel_solver_advance")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), value :: steps
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_run(solver) result(answer) bind(c, name="keel_solver_run")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_steps(solver, done, total) result(answer) bind(c, name="keel_solver_steps")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), intent(inout), optional :: done
      integer(c_int64_t), intent(inout), optional :: total
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_reset(solver) result(answer) bind(c, name="keel_solver_reset")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_output_shape(solver, name, ndim, shape) result(answer) bind(c, &
        name="keel_solver_output_shape")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(inout), optional :: ndim
      integer(c_int64_t), intent(inout), optional :: shape(*)
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_output_type(solver, name, dtype) result(answer) bind(c, &
        name="keel_solver_output_type")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      type(keel_dtype), intent(inout), optional :: dtype
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_read_output(solver, name, tensor) result(answer) bind(c, &
        name="keel_solver_read_output")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      type(c_keel_tensor), intent(in), optional :: tensor
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_read_rows(solver, name, first, tensor) result(answer) bind(c, &
        name="keel_solver_read_rows")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), value :: first
      type(c_keel_tensor), intent(in), optional :: tensor
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_stream_output(solver, name, buffer, arrived, user_data) result(answer) bind(c, &
        name="keel_solver_stream_output")
      import
      type(c_ptr), value :: solver
      character(kind=c_char), intent(in) :: name(*)
      type(c_keel_tensor), intent(in), optional :: buffer
      type(c_funptr), value :: arrived
      type(c_ptr), value :: user_data
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_fingerprint(solver, fingerprint) result(answer) bind(c, &
        name="keel_solver_fingerprint")
      import
      type(c_ptr), value :: solver
      integer(c_int64_t), intent(inout), optional :: fingerprint
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_save(solver, write, user_data) result(answer) bind(c, name="keel_solver_save")
      import
      type(c_ptr), value :: solver
      type(c_funptr), value :: write
      type(c_ptr), value :: user_data
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_restore(solver, read, user_data) result(answer) bind(c, &
        name="keel_solver_restore")
      import
      type(c_ptr), value :: solver
      type(c_funptr), value :: read
      type(c_ptr), value :: user_data
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_create(solver, steering) result(answer) bind(c, name="keel_steering_create")
      import
      type(c_ptr), value :: solver
      type(c_ptr), intent(inout) :: steering
      integer(c_int32_t) :: answer
    end function

    subroutine c_keel_steering_destroy(steering) bind(c, name="keel_steering_destroy")
      import
      type(c_ptr), value :: steering
    end subroutine

    function c_keel_steering_pause(steering) result(answer) bind(c, name="keel_steering_pause")
      import
      type(c_ptr), value :: steering
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_step(steering, steps) result(answer) bind(c, name="keel_steering_step")
      import
      type(c_ptr), value :: steering
      integer(c_int64_t), value :: steps
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_resume(steering) result(answer) bind(c, name="keel_steering_resume")
      import
      type(c_ptr), value :: steering
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_cancel(steering) result(answer) bind(c, name="keel_steering_cancel")
      import
      type(c_ptr), value :: steering
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_get_state(steering, state) result(answer) bind(c, &
        name="keel_steering_get_state")
      import
      type(c_ptr), value :: steering
      type(c_keel_steering_state), intent(inout), optional :: state
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_set_real(steering, name, value, step) result(answer) bind(c, &
        name="keel_steering_set_real")
      import
      type(c_ptr), value :: steering
      character(kind=c_char), intent(in) :: name(*)
      real(c_double), value :: value
      integer(c_int64_t), value :: step
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_set_text(steering, name, value, step) result(answer) bind(c, &
        name="keel_steering_set_text")
      import
      type(c_ptr), value :: steering
      character(kind=c_char), intent(in) :: name(*)
      character(kind=c_char), intent(in) :: value(*)
      integer(c_int64_t), value :: step
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_set_input(steering, name, tensor, step) result(answer) bind(c, &
        name="keel_steering_set_input")
      import
      type(c_ptr), value :: steering
      character(kind=c_char), intent(in) :: name(*)
      type(c_keel_tensor), intent(in), optional :: tensor
      integer(c_int64_t), value :: step
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_get_change(steering, index, change) result(answer) bind(c, &
        name="keel_steering_get_change")
      import
      type(c_ptr), value :: steering
      integer(c_int64_t), value :: index
      type(c_keel_change), intent(inout), optional :: change
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_output_shape(steering, name, ndim, shape) result(answer) bind(c, &
        name="keel_steering_output_shape")
      import
      type(c_ptr), value :: steering
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int32_t), intent(inout), optional :: ndim
      integer(c_int64_t), intent(inout), optional :: shape(*)
      integer(c_int32_t) :: answer
    end function

    function c_keel_steering_snapshot(steering, name, first, stride, tensor, step) result(answer) bind(c, &
        name="keel_steering_snapshot")
      import
      type(c_ptr), value :: steering
      character(kind=c_char), intent(in) :: name(*)
      integer(c_int64_t), intent(in), optional :: first(*)
      integer(c_int64_t), intent(in), optional :: stride(*)
      type(c_keel_tensor), intent(in), optional :: tensor
      integer(c_int64_t), intent(inout), optional :: step
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_set_profiling(solver, on) result(answer) bind(c, &
        name="keel_solver_set_profiling")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: on
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_get_profile(solver, device_index, profile) result(answer) bind(c, &
        name="keel_solver_get_profile")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: device_index
      type(c_keel_profile), intent(inout), optional :: profile
      integer(c_int32_t) :: answer
    end function

    function c_keel_solver_get_kernel_profile(solver, index, kernel) result(answer) bind(c, &
        name="keel_solver_get_kernel_profile")
      import
      type(c_ptr), value :: solver
      integer(c_int32_t), value :: index
      type(c_keel_kernel_profile), intent(inout), optional :: kernel
      integer(c_int32_t) :: answer
    end function
  end interface
end module
