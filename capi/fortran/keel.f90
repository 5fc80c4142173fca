! Made from keel.h and types.h by capi/generate.py; do not edit.
! Keel's C API with Fortran's arrays, strings, order and indices.
module keel
  use, intrinsic :: iso_c_binding
  use keel_c
  use keel_values
  use keel_special
  implicit none
  private

  public :: KEEL_OK, KEEL_CANCELLED, KEEL_ERROR_ARGUMENT, KEEL_ERROR_STATE, KEEL_ERROR_UNAVAILABLE, &
      KEEL_ERROR_MEMORY, KEEL_ERROR_IO, KEEL_ERROR_CONVERGENCE, KEEL_ERROR_SOLVER, KEEL_ERROR_DEVICE_LOST, &
      KEEL_DEVICE_CPU, KEEL_DEVICE_CUDA, KEEL_DEVICE_CUDA_HOST, KEEL_DEVICE_CUDA_MANAGED, KEEL_DTYPE_INT, &
      KEEL_DTYPE_UINT, KEEL_DTYPE_FLOAT, KEEL_DTYPE_COMPLEX, KEEL_MAX_RANK, KEEL_ROLE_OPTION, &
      KEEL_ROLE_INPUT, KEEL_ROLE_OUTPUT, KEEL_TYPE_NONE, KEEL_TYPE_INT, KEEL_TYPE_REAL, KEEL_TYPE_CHOICE, &
      KEEL_ITEM_REQUIRED, KEEL_ITEM_ABOVE_MINIMUM, KEEL_ITEM_LIVE, KEEL_ITEM_ON_REQUEST, KEEL_ITEM_GEOMETRY, &
      KEEL_ITEM_INCIDENTAL, KEEL_ITEM_RESTARTS, KEEL_ITEM_RESIZABLE, KEEL_ITEM_SELF_CHECKED, &
      KEEL_ITEM_STEERABLE, KEEL_LOG_WARNING, KEEL_LOG_INFO, KEEL_LOG_DEBUG, KEEL_FLOAT32, KEEL_FLOAT64, &
      KEEL_COMPLEX64, KEEL_INT32, KEEL_INT64, KEEL_UINT64, KEEL_ORDER_C, KEEL_ORDER_FORTRAN, KEEL_NEXT_STEP
  public :: keel_device, keel_dtype, keel_tensor, keel_item, keel_kernel, keel_context, keel_solver, &
      keel_version, keel_last_error, keel_set_last_error, keel_tensor_of, keel_log_fn, keel_allocate_fn, &
      keel_release_fn, keel_context_config, keel_context_defaults, keel_context_create, &
      keel_context_destroy, keel_device_info, keel_context_device_count, keel_context_device_info, &
      keel_context_wait_stream, keel_solver_info, keel_context_solver_count, keel_context_solver_info, &
      keel_solver_create, keel_solver_destroy, keel_solver_item_count, keel_solver_item, &
      keel_solver_set_order, keel_solver_set_int, keel_solver_set_real, keel_solver_set_text, &
      keel_solver_unset, keel_solver_get_int, keel_solver_get_real, keel_solver_get_text, &
      keel_solver_set_input, keel_solver_request_output, keel_solver_local_planes, keel_solver_estimate, &
      keel_solver_check, keel_solver_prepare, keel_progress_fn, keel_solver_set_progress, &
      keel_solver_advance, keel_solver_run, keel_solver_steps, keel_solver_reset, keel_solver_output_shape, &
      keel_solver_output_type, keel_solver_read_output, keel_solver_read_rows, keel_rows_fn, &
      keel_solver_stream_output, keel_write_fn, keel_read_fn, keel_solver_fingerprint, keel_solver_save, &
      keel_solver_restore, keel_steering, keel_steering_create, keel_steering_destroy, keel_steering_pause, &
      keel_steering_step, keel_steering_resume, keel_steering_cancel, keel_steering_state, &
      keel_steering_get_state, keel_steering_set_real, keel_steering_set_text, keel_steering_set_input, &
      keel_change, keel_steering_get_change, keel_steering_output_shape, keel_steering_snapshot, &
      keel_solver_set_profiling, keel_profile, keel_kernel_profile, keel_solver_get_profile, &
      keel_solver_get_kernel_profile
  public :: keel_check

  type :: keel_item
    character(:), allocatable :: name
    integer(c_int32_t) :: role
    integer(c_int32_t) :: type
    integer(c_int32_t) :: flags
    real(c_double) :: minimum
    real(c_double) :: maximum
    character(:), allocatable :: unit
    character(:), allocatable :: form
    character(:), allocatable :: fallback
    character(:), allocatable :: help
  end type

  type :: keel_kernel
    character(:), allocatable :: name
    real(c_double) :: bytes
    real(c_double) :: operations
    real(c_double) :: useful_threads
    real(c_double) :: launched_threads
    integer(c_int32_t) :: bits
  end type

  type :: keel_device_info
    type(keel_device) :: device
    integer(c_int32_t) :: threads
    character(:), allocatable :: name
    character(:), allocatable :: description
    character(:), allocatable :: reason
    integer(c_int64_t) :: available_bytes
    integer(c_int64_t) :: used_bytes
    integer(c_int64_t) :: peak_bytes
    integer(c_int64_t) :: allocations
  end type

  type :: keel_solver_info
    character(:), allocatable :: name
    character(:), allocatable :: help
    character(:), allocatable :: path
    logical :: has_cuda
  end type

  type :: keel_steering_state
    integer(c_int64_t) :: steps_done
    integer(c_int64_t) :: steps_total
    integer(c_int64_t) :: queued
    integer(c_int64_t) :: logged
    logical :: advancing
    logical :: paused
  end type

  type :: keel_change
    integer(c_int64_t) :: step
    character(:), allocatable :: name
    character(:), allocatable :: text
    type(keel_tensor) :: tensor
    character(:), allocatable :: refusal
  end type

  type :: keel_profile
    real(c_double) :: seconds
    real(c_double) :: kernel_seconds
    real(c_double) :: peak_bandwidth
    real(c_double) :: peak_operations_32
    real(c_double) :: peak_operations_64
    integer(c_int64_t) :: bytes_from_host
    integer(c_int64_t) :: bytes_to_host
    integer(c_int64_t) :: bytes_to_devices
    integer(c_int32_t) :: kernel_count
    character(:), allocatable :: limit
  end type

  type :: keel_kernel_profile
    character(:), allocatable :: name
    integer(c_int64_t) :: calls
    real(c_double) :: seconds
    real(c_double) :: bytes
    real(c_double) :: operations
    real(c_double) :: intensity
    real(c_double) :: roofline_share
    real(c_double) :: useful_share
    integer(c_int32_t) :: bits
  end type

  interface keel_tensor_of
    module procedure tensor_of, tensor_of_int32, tensor_of_int8_array, tensor_of_int16_array, &
        tensor_of_int32_array, tensor_of_int64_array, tensor_of_float_array, tensor_of_double_array, &
        tensor_of_float_complex_array, tensor_of_double_complex_array
  end interface

  interface keel_solver_set_int
    module procedure solver_set_int, solver_set_int_int32
  end interface

  interface keel_solver_set_real
    module procedure solver_set_real, solver_set_real_float
  end interface

  interface keel_solver_set_input
    module procedure solver_set_input, solver_set_input_int8, solver_set_input_int16, &
        solver_set_input_int32, solver_set_input_int64, solver_set_input_float, solver_set_input_double, &
        solver_set_input_float_complex, solver_set_input_double_complex
  end interface

  interface keel_solver_advance
    module procedure solver_advance, solver_advance_int32
  end interface

  interface keel_solver_read_output
    module procedure solver_read_output, solver_read_output_int8, solver_read_output_int16, &
        solver_read_output_int32, solver_read_output_int64, solver_read_output_float, &
        solver_read_output_double, solver_read_output_float_complex, solver_read_output_double_complex
  end interface

  interface keel_solver_read_rows
    module procedure solver_read_rows, solver_read_rows_as_c_int8, solver_read_rows_as_c_int16, &
        solver_read_rows_as_c_int32, solver_read_rows_as_c_int64, solver_read_rows_as_c_float, &
        solver_read_rows_as_c_double, solver_read_rows_as_c_float_complex, &
        solver_read_rows_as_c_double_complex, solver_read_rows_int32_as_c, solver_read_rows_int32_int8, &
        solver_read_rows_int32_int16, solver_read_rows_int32_int32, solver_read_rows_int32_int64, &
        solver_read_rows_int32_float, solver_read_rows_int32_double, solver_read_rows_int32_float_complex, &
        solver_read_rows_int32_double_complex
  end interface

  interface keel_solver_stream_output
    module procedure solver_stream_output, solver_stream_output_int8, solver_stream_output_int16, &
        solver_stream_output_int32, solver_stream_output_int64, solver_stream_output_float, &
        solver_stream_output_double, solver_stream_output_float_complex, solver_stream_output_double_complex
  end interface

  interface keel_steering_step
    module procedure steering_step, steering_step_int32
  end interface

  interface keel_steering_set_real
    module procedure steering_set_real, steering_set_real_as_c_int32, steering_set_real_float_as_c, &
        steering_set_real_float_int32
  end interface

  interface keel_steering_set_text
    module procedure steering_set_text, steering_set_text_int32
  end interface

  interface keel_steering_set_input
    module procedure steering_set_input, steering_set_input_as_c_int32, steering_set_input_int8_as_c, &
        steering_set_input_int8_int32, steering_set_input_int16_as_c, steering_set_input_int16_int32, &
        steering_set_input_int32_as_c, steering_set_input_int32_int32, steering_set_input_int64_as_c, &
        steering_set_input_int64_int32, steering_set_input_float_as_c, steering_set_input_float_int32, &
        steering_set_input_double_as_c, steering_set_input_double_int32, &
        steering_set_input_float_complex_as_c, steering_set_input_float_complex_int32, &
        steering_set_input_double_complex_as_c, steering_set_input_double_complex_int32
  end interface

  interface keel_steering_get_change
    module procedure steering_get_change, steering_get_change_int32
  end interface

  interface keel_steering_snapshot
    module procedure steering_snapshot, steering_snapshot_as_c_as_c_int8, steering_snapshot_as_c_as_c_int16, &
        steering_snapshot_as_c_as_c_int32, steering_snapshot_as_c_as_c_int64, &
        steering_snapshot_as_c_as_c_float, steering_snapshot_as_c_as_c_double, &
        steering_snapshot_as_c_as_c_float_complex, steering_snapshot_as_c_as_c_double_complex, &
        steering_snapshot_as_c_int32_as_c, steering_snapshot_as_c_int32_int8, &
        steering_snapshot_as_c_int32_int16, steering_snapshot_as_c_int32_int32, &
        steering_snapshot_as_c_int32_int64, steering_snapshot_as_c_int32_float, &
        steering_snapshot_as_c_int32_double, steering_snapshot_as_c_int32_float_complex, &
        steering_snapshot_as_c_int32_double_complex, steering_snapshot_int32_as_c_as_c, &
        steering_snapshot_int32_as_c_int8, steering_snapshot_int32_as_c_int16, &
        steering_snapshot_int32_as_c_int32, steering_snapshot_int32_as_c_int64, &
        steering_snapshot_int32_as_c_float, steering_snapshot_int32_as_c_double, &
        steering_snapshot_int32_as_c_float_complex, steering_snapshot_int32_as_c_double_complex, &
        steering_snapshot_int32_int32_as_c, steering_snapshot_int32_int32_int8, &
        steering_snapshot_int32_int32_int16, steering_snapshot_int32_int32_int32, &
        steering_snapshot_int32_int32_int64, steering_snapshot_int32_int32_float, &
        steering_snapshot_int32_int32_double, steering_snapshot_int32_int32_float_complex, &
        steering_snapshot_int32_int32_double_complex
  end interface

contains

  recursive subroutine convert_keel_item(given, native)
    type(c_keel_item), intent(in) :: given
    type(keel_item), intent(out) :: native
    call from_c(given%name, native%name)
    native%role = given%role
    native%type = given%type
    native%flags = given%flags
    native%minimum = given%minimum
    native%maximum = given%maximum
    call from_c(given%unit, native%unit)
    call from_c(given%form, native%form)
    call from_c(given%fallback, native%fallback)
    call from_c(given%help, native%help)
  end subroutine

  recursive subroutine convert_keel_device_info(given, native)
    type(c_keel_device_info), intent(in) :: given
    type(keel_device_info), intent(out) :: native
    native%device = given%device
    native%threads = given%threads
    call from_c(given%name, native%name)
    call from_c(given%description, native%description)
    call from_c(given%reason, native%reason)
    native%available_bytes = given%available_bytes
    native%used_bytes = given%used_bytes
    native%peak_bytes = given%peak_bytes
    native%allocations = given%allocations
  end subroutine

  recursive subroutine convert_keel_solver_info(given, native)
    type(c_keel_solver_info), intent(in) :: given
    type(keel_solver_info), intent(out) :: native
    call from_c(given%name, native%name)
    call from_c(given%help, native%help)
    call from_c(given%path, native%path)
    native%has_cuda = given%has_cuda /= 0
  end subroutine

  recursive subroutine convert_keel_steering_state(given, native)
    type(c_keel_steering_state), intent(in) :: given
    type(keel_steering_state), intent(out) :: native
    native%steps_done = given%steps_done
    native%steps_total = given%steps_total
    native%queued = given%queued
    native%logged = given%logged
    native%advancing = given%advancing /= 0
    native%paused = given%paused /= 0
  end subroutine

  recursive subroutine convert_keel_change(given, native)
    type(c_keel_change), intent(in) :: given
    type(keel_change), intent(out) :: native
    native%step = given%step
    call from_c(given%name, native%name)
    call from_c(given%text, native%text)
    native%tensor = tensor_from_c(given%tensor)
    call from_c(given%refusal, native%refusal)
  end subroutine

  recursive subroutine convert_keel_profile(given, native)
    type(c_keel_profile), intent(in) :: given
    type(keel_profile), intent(out) :: native
    native%seconds = given%seconds
    native%kernel_seconds = given%kernel_seconds
    native%peak_bandwidth = given%peak_bandwidth
    native%peak_operations_32 = given%peak_operations_32
    native%peak_operations_64 = given%peak_operations_64
    native%bytes_from_host = given%bytes_from_host
    native%bytes_to_host = given%bytes_to_host
    native%bytes_to_devices = given%bytes_to_devices
    native%kernel_count = given%kernel_count
    call from_c(given%limit, native%limit)
  end subroutine

  recursive subroutine convert_keel_kernel_profile(given, native)
    type(c_keel_kernel_profile), intent(in) :: given
    type(keel_kernel_profile), intent(out) :: native
    call from_c(given%name, native%name)
    native%calls = given%calls
    native%seconds = given%seconds
    native%bytes = given%bytes
    native%operations = given%operations
    native%intensity = given%intensity
    native%roofline_share = given%roofline_share
    native%useful_share = given%useful_share
    native%bits = given%bits
  end subroutine

  recursive function describe_int8(array) result(answer)
    integer(c_int8_t), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    integer(c_int8_t), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_INT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_int8_array(array) result(answer) bind(c, name="")
    integer(c_int8_t), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_int8(array)
  end function

  recursive function describe_int16(array) result(answer)
    integer(c_int16_t), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    integer(c_int16_t), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_INT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_int16_array(array) result(answer) bind(c, name="")
    integer(c_int16_t), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_int16(array)
  end function

  recursive function describe_int32(array) result(answer)
    integer(c_int32_t), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    integer(c_int32_t), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_INT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_int32_array(array) result(answer) bind(c, name="")
    integer(c_int32_t), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_int32(array)
  end function

  recursive function describe_int64(array) result(answer)
    integer(c_int64_t), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    integer(c_int64_t), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_INT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_int64_array(array) result(answer) bind(c, name="")
    integer(c_int64_t), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_int64(array)
  end function

  recursive function describe_float(array) result(answer)
    real(c_float), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    real(c_float), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_FLOAT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_float_array(array) result(answer) bind(c, name="")
    real(c_float), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_float(array)
  end function

  recursive function describe_double(array) result(answer)
    real(c_double), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    real(c_double), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_FLOAT, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_double_array(array) result(answer) bind(c, name="")
    real(c_double), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_double(array)
  end function

  recursive function describe_float_complex(array) result(answer)
    complex(c_float_complex), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    complex(c_float_complex), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), &
        a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_COMPLEX, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_float_complex_array(array) result(answer) bind(c, name="")
    complex(c_float_complex), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_float_complex(array)
  end function

  recursive function describe_double_complex(array) result(answer)
    complex(c_double_complex), target, intent(in) :: array(..)
    type(keel_tensor) :: answer
    complex(c_double_complex), pointer :: a1(:), a2(:,:), a3(:,:,:), a4(:,:,:,:), a5(:,:,:,:,:), &
        a6(:,:,:,:,:,:)
    integer(c_int64_t) :: n(KEEL_MAX_RANK)
    integer :: axis
    answer%dtype = dtype_of(KEEL_DTYPE_COMPLEX, storage_size(array, c_int32_t))
    answer%ndim = int(rank(array), c_int32_t)
    do axis = 1, min(rank(array), 6)
      answer%shape(axis) = size(array, axis, c_int64_t)
      n(axis) = min(answer%shape(axis), 2_c_int64_t)
    end do
    if (size(array, kind=c_int64_t) < 1) return
    select rank (array)
    rank (0)
      answer%data = c_loc(array)
    rank (1)
      a1(1:) => array
      call place(answer, [c_loc(a1(1)), c_loc(a1(n(1)))])
    rank (2)
      a2(1:,1:) => array
      call place(answer, [c_loc(a2(1,1)), c_loc(a2(n(1),1)), c_loc(a2(1,n(2)))])
    rank (3)
      a3(1:,1:,1:) => array
      call place(answer, [c_loc(a3(1,1,1)), c_loc(a3(n(1),1,1)), c_loc(a3(1,n(2),1)), c_loc(a3(1,1,n(3)))])
    rank (4)
      a4(1:,1:,1:,1:) => array
      call place(answer, [c_loc(a4(1,1,1,1)), c_loc(a4(n(1),1,1,1)), c_loc(a4(1,n(2),1,1)), &
          c_loc(a4(1,1,n(3),1)), c_loc(a4(1,1,1,n(4)))])
    rank (5)
      a5(1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a5(1,1,1,1,1)), c_loc(a5(n(1),1,1,1,1)), c_loc(a5(1,n(2),1,1,1)), &
          c_loc(a5(1,1,n(3),1,1)), c_loc(a5(1,1,1,n(4),1)), c_loc(a5(1,1,1,1,n(5)))])
    rank (6)
      a6(1:,1:,1:,1:,1:,1:) => array
      call place(answer, [c_loc(a6(1,1,1,1,1,1)), c_loc(a6(n(1),1,1,1,1,1)), c_loc(a6(1,n(2),1,1,1,1)), &
          c_loc(a6(1,1,n(3),1,1,1)), c_loc(a6(1,1,1,n(4),1,1)), c_loc(a6(1,1,1,1,n(5),1)), &
          c_loc(a6(1,1,1,1,1,n(6)))])
    end select
  end function

  recursive function tensor_of_double_complex_array(array) result(answer) bind(c, name="")
    complex(c_double_complex), pointer, intent(in) :: array(..)
    type(keel_tensor) :: answer
    answer = keel_tensor()
    if (associated(array)) answer = describe_double_complex(array)
  end function

  recursive function keel_version() result(answer)
    character(:), allocatable :: answer
    call from_c(c_keel_version(), answer)
  end function

  recursive subroutine keel_set_last_error(message)
    character(*, c_char), intent(in) :: message
    character(len(message) + 1) :: c_message
    call to_c(message, c_message)
    call c_keel_set_last_error(c_message)
  end subroutine

  recursive function tensor_of_int32(data, dtype, shape) result(answer)
    type(c_ptr), intent(in) :: data
    type(keel_dtype), intent(in) :: dtype
    integer(c_int32_t), intent(in) :: shape(:)
    type(keel_tensor) :: answer
    answer = tensor_of(data, dtype, int(shape, c_int64_t))
  end function

  recursive function keel_context_device_count(context, count) result(answer)
    type(keel_context), intent(in) :: context
    integer(c_int32_t), intent(inout) :: count
    integer(c_int32_t) :: answer
    answer = c_keel_context_device_count(context%handle, count)
  end function

  recursive function keel_context_device_info(context, index, info) result(answer)
    type(keel_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: index
    type(keel_device_info), intent(inout) :: info
    integer(c_int32_t) :: answer
    type(c_keel_device_info) :: c_info
    c_info%struct_size = c_sizeof(c_info)
    answer = c_keel_context_device_info(context%handle, index - 1_c_int32_t, c_info)
    if (answer /= KEEL_OK) call explain_position("index", int(index, c_int64_t))
    if (answer == KEEL_OK) call convert_keel_device_info(c_info, info)
  end function

  recursive function keel_context_wait_stream(context, device_id, stream) result(answer)
    type(keel_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: device_id
    type(c_ptr), intent(in) :: stream
    integer(c_int32_t) :: answer
    answer = c_keel_context_wait_stream(context%handle, device_id, stream)
  end function

  recursive function keel_context_solver_count(context, count) result(answer)
    type(keel_context), intent(in) :: context
    integer(c_int32_t), intent(inout) :: count
    integer(c_int32_t) :: answer
    answer = c_keel_context_solver_count(context%handle, count)
  end function

  recursive function keel_context_solver_info(context, index, info) result(answer)
    type(keel_context), intent(in) :: context
    integer(c_int32_t), intent(in) :: index
    type(keel_solver_info), intent(inout) :: info
    integer(c_int32_t) :: answer
    type(c_keel_solver_info) :: c_info
    c_info%struct_size = c_sizeof(c_info)
    answer = c_keel_context_solver_info(context%handle, index - 1_c_int32_t, c_info)
    if (answer /= KEEL_OK) call explain_position("index", int(index, c_int64_t))
    if (answer == KEEL_OK) call convert_keel_solver_info(c_info, info)
  end function

  recursive function keel_solver_item_count(solver, count) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(inout) :: count
    integer(c_int32_t) :: answer
    answer = c_keel_solver_item_count(solver%handle, count)
  end function

  recursive function keel_solver_item(solver, index, item) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: index
    type(keel_item), intent(inout) :: item
    integer(c_int32_t) :: answer
    type(c_ptr) :: c_item
    type(c_keel_item), pointer :: found
    answer = c_keel_solver_item(solver%handle, index - 1_c_int32_t, c_item)
    if (answer /= KEEL_OK) call explain_position("index", int(index, c_int64_t))
    if (answer == KEEL_OK) call c_f_pointer(c_item, found)
    if (answer == KEEL_OK) call convert_keel_item(found, item)
  end function

  recursive function keel_solver_set_order(solver, order) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: order
    integer(c_int32_t) :: answer
    answer = c_keel_solver_set_order(solver%handle, order)
  end function

  recursive function solver_set_int(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_set_int(solver%handle, c_name, value)
  end function

  recursive function solver_set_int_int32(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: value
    integer(c_int32_t) :: answer
    answer = solver_set_int(solver, name, int(value, c_int64_t))
  end function

  recursive function solver_set_real(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_double), intent(in) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_set_real(solver%handle, c_name, value)
  end function

  recursive function solver_set_real_float(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_float), intent(in) :: value
    integer(c_int32_t) :: answer
    answer = solver_set_real(solver, name, real(value, c_double))
  end function

  recursive function keel_solver_set_text(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    character(*, c_char), intent(in) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    character(len(value) + 1) :: c_value
    call to_c(name, c_name)
    call to_c(value, c_value)
    answer = c_keel_solver_set_text(solver%handle, c_name, c_value)
  end function

  recursive function keel_solver_unset(solver, name) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_unset(solver%handle, c_name)
  end function

  recursive function keel_solver_get_int(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(inout) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_get_int(solver%handle, c_name, value)
  end function

  recursive function keel_solver_get_real(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_double), intent(inout) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_get_real(solver%handle, c_name, value)
  end function

  recursive function keel_solver_get_text(solver, name, value) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    character(:), allocatable, intent(inout) :: value
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    type(c_ptr) :: c_value
    call to_c(name, c_name)
    answer = c_keel_solver_get_text(solver%handle, c_name, c_value)
    if (answer == KEEL_OK) call from_c(c_value, value)
  end function

  recursive function solver_set_input(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_set_input(solver%handle, c_name, tensor_to_c(tensor))
  end function

  recursive function solver_set_input_int8(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int8_t), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_int8(tensor))
  end function

  recursive function solver_set_input_int16(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int16_t), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_int16(tensor))
  end function

  recursive function solver_set_input_int32(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_int32(tensor))
  end function

  recursive function solver_set_input_int64(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_int64(tensor))
  end function

  recursive function solver_set_input_float(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_float), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_float(tensor))
  end function

  recursive function solver_set_input_double(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_double), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_double(tensor))
  end function

  recursive function solver_set_input_float_complex(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    complex(c_float_complex), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_float_complex(tensor))
  end function

  recursive function solver_set_input_double_complex(solver, name, tensor) result(answer) bind(c, name="")
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    complex(c_double_complex), pointer, intent(in) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(tensor))
    if (answer /= KEEL_OK) return
    answer = solver_set_input(solver, name, describe_double_complex(tensor))
  end function

  recursive function keel_solver_request_output(solver, name) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_request_output(solver%handle, c_name)
  end function

  recursive function keel_solver_local_planes(solver, first, count) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int64_t), intent(inout) :: first
    integer(c_int64_t), intent(inout) :: count
    integer(c_int32_t) :: answer
    answer = c_keel_solver_local_planes(solver%handle, first, count)
    if (answer == KEEL_OK) first = first + 1
  end function

  recursive function keel_solver_estimate(solver, device_index, bytes) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: device_index
    integer(c_int64_t), intent(inout) :: bytes
    integer(c_int32_t) :: answer
    answer = c_keel_solver_estimate(solver%handle, device_index - 1_c_int32_t, bytes)
    if (answer /= KEEL_OK) call explain_position("device_index", int(device_index, c_int64_t))
  end function

  recursive function keel_solver_check(solver) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t) :: answer
    answer = c_keel_solver_check(solver%handle)
  end function

  recursive function keel_solver_prepare(solver) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t) :: answer
    answer = c_keel_solver_prepare(solver%handle)
  end function

  recursive function solver_advance(solver, steps) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int64_t), intent(in) :: steps
    integer(c_int32_t) :: answer
    answer = c_keel_solver_advance(solver%handle, steps)
  end function

  recursive function solver_advance_int32(solver, steps) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: steps
    integer(c_int32_t) :: answer
    answer = solver_advance(solver, int(steps, c_int64_t))
  end function

  recursive function keel_solver_run(solver) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t) :: answer
    answer = c_keel_solver_run(solver%handle)
  end function

  recursive function keel_solver_steps(solver, done, total) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int64_t), intent(inout) :: done
    integer(c_int64_t), intent(inout) :: total
    integer(c_int32_t) :: answer
    answer = c_keel_solver_steps(solver%handle, done, total)
  end function

  recursive function keel_solver_reset(solver) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t) :: answer
    answer = c_keel_solver_reset(solver%handle)
  end function

  recursive function keel_solver_output_shape(solver, name, shape) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), allocatable, intent(inout) :: shape(:)
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    integer(c_int32_t) :: ndim
    integer(c_int64_t) :: c_shape(KEEL_MAX_RANK)
    call to_c(name, c_name)
    answer = c_keel_solver_output_shape(solver%handle, c_name, ndim, c_shape)
    if (answer == KEEL_OK) shape = c_shape(:ndim)
  end function

  recursive function keel_solver_output_type(solver, name, dtype) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    type(keel_dtype), intent(inout) :: dtype
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_output_type(solver%handle, c_name, dtype)
  end function

  recursive function solver_read_output(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_read_output(solver%handle, c_name, tensor_to_c(tensor))
  end function

  recursive function solver_read_output_int8(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_int8(tensor))
  end function

  recursive function solver_read_output_int16(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_int16(tensor))
  end function

  recursive function solver_read_output_int32(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_int32(tensor))
  end function

  recursive function solver_read_output_int64(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_int64(tensor))
  end function

  recursive function solver_read_output_float(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_float(tensor))
  end function

  recursive function solver_read_output_double(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_double(tensor))
  end function

  recursive function solver_read_output_float_complex(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_float_complex(tensor))
  end function

  recursive function solver_read_output_double_complex(solver, name, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_output(solver, name, describe_double_complex(tensor))
  end function

  recursive function solver_read_rows(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_solver_read_rows(solver%handle, c_name, first - 1_c_int32_t, tensor_to_c(tensor))
    if (answer /= KEEL_OK) call explain_position("first", int(first, c_int64_t))
  end function

  recursive function solver_read_rows_as_c_int8(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_int8(tensor))
  end function

  recursive function solver_read_rows_as_c_int16(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_int16(tensor))
  end function

  recursive function solver_read_rows_as_c_int32(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_int32(tensor))
  end function

  recursive function solver_read_rows_as_c_int64(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_int64(tensor))
  end function

  recursive function solver_read_rows_as_c_float(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_float(tensor))
  end function

  recursive function solver_read_rows_as_c_double(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_double(tensor))
  end function

  recursive function solver_read_rows_as_c_float_complex(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_float_complex(tensor))
  end function

  recursive function solver_read_rows_as_c_double_complex(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), intent(in) :: first
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, first, describe_double_complex(tensor))
  end function

  recursive function solver_read_rows_int32_as_c(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), tensor)
  end function

  recursive function solver_read_rows_int32_int8(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_int8(tensor))
  end function

  recursive function solver_read_rows_int32_int16(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_int16(tensor))
  end function

  recursive function solver_read_rows_int32_int32(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_int32(tensor))
  end function

  recursive function solver_read_rows_int32_int64(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_int64(tensor))
  end function

  recursive function solver_read_rows_int32_float(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_float(tensor))
  end function

  recursive function solver_read_rows_int32_double(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_double(tensor))
  end function

  recursive function solver_read_rows_int32_float_complex(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_float_complex(tensor))
  end function

  recursive function solver_read_rows_int32_double_complex(solver, name, first, tensor) result(answer)
    type(keel_solver), intent(in) :: solver
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), intent(in) :: first
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int32_t) :: answer
    answer = solver_read_rows(solver, name, int(first, c_int64_t), describe_double_complex(tensor))
  end function

  recursive function solver_stream_output_int8(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    integer(c_int8_t), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_int8(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_int16(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    integer(c_int16_t), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_int16(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_int32(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    integer(c_int32_t), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_int32(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_int64(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    integer(c_int64_t), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_int64(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_float(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    real(c_float), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_float(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_double(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    real(c_double), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_double(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_float_complex(solver, name, buffer, arrived, user_data) &
      result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    complex(c_float_complex), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_float_complex(buffer), arrived, user_data)
  end function

  recursive function solver_stream_output_double_complex(solver, name, buffer, arrived, user_data) &
      result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    complex(c_double_complex), pointer, contiguous, intent(in) :: buffer(..)
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    answer = require_array(name, associated(buffer))
    if (answer /= KEEL_OK) return
    answer = solver_stream_output(solver, name, describe_double_complex(buffer), arrived, user_data)
  end function

  recursive function keel_solver_fingerprint(solver, fingerprint) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int64_t), intent(inout) :: fingerprint
    integer(c_int32_t) :: answer
    answer = c_keel_solver_fingerprint(solver%handle, fingerprint)
  end function

  recursive function keel_steering_create(solver, steering) result(answer)
    type(keel_solver), intent(in) :: solver
    type(keel_steering), intent(inout) :: steering
    integer(c_int32_t) :: answer
    answer = c_keel_steering_create(solver%handle, steering%handle)
  end function

  recursive function keel_steering_pause(steering) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int32_t) :: answer
    answer = c_keel_steering_pause(steering%handle)
  end function

  recursive function steering_step(steering, steps) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int64_t), intent(in) :: steps
    integer(c_int32_t) :: answer
    answer = c_keel_steering_step(steering%handle, steps)
  end function

  recursive function steering_step_int32(steering, steps) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int32_t), intent(in) :: steps
    integer(c_int32_t) :: answer
    answer = steering_step(steering, int(steps, c_int64_t))
  end function

  recursive function keel_steering_resume(steering) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int32_t) :: answer
    answer = c_keel_steering_resume(steering%handle)
  end function

  recursive function keel_steering_cancel(steering) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int32_t) :: answer
    answer = c_keel_steering_cancel(steering%handle)
  end function

  recursive function keel_steering_get_state(steering, state) result(answer)
    type(keel_steering), intent(in) :: steering
    type(keel_steering_state), intent(inout) :: state
    integer(c_int32_t) :: answer
    type(c_keel_steering_state) :: c_state
    c_state%struct_size = c_sizeof(c_state)
    answer = c_keel_steering_get_state(steering%handle, c_state)
    if (answer == KEEL_OK) call convert_keel_steering_state(c_state, state)
  end function

  recursive function steering_set_real(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_double), intent(in) :: value
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_steering_set_real(steering%handle, c_name, value, step)
  end function

  recursive function steering_set_real_as_c_int32(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_double), intent(in) :: value
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_real(steering, name, value, int(step, c_int64_t))
  end function

  recursive function steering_set_real_float_as_c(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_float), intent(in) :: value
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_real(steering, name, real(value, c_double), step)
  end function

  recursive function steering_set_real_float_int32(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_float), intent(in) :: value
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_real(steering, name, real(value, c_double), int(step, c_int64_t))
  end function

  recursive function steering_set_text(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    character(*, c_char), intent(in) :: value
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    character(len(value) + 1) :: c_value
    call to_c(name, c_name)
    call to_c(value, c_value)
    answer = c_keel_steering_set_text(steering%handle, c_name, c_value, step)
  end function

  recursive function steering_set_text_int32(steering, name, value, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    character(*, c_char), intent(in) :: value
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_text(steering, name, value, int(step, c_int64_t))
  end function

  recursive function steering_set_input(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    call to_c(name, c_name)
    answer = c_keel_steering_set_input(steering%handle, c_name, tensor_to_c(tensor), step)
  end function

  recursive function steering_set_input_as_c_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, tensor, int(step, c_int64_t))
  end function

  recursive function steering_set_input_int8_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int8_t), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int8(tensor), step)
  end function

  recursive function steering_set_input_int8_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int8_t), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int8(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_int16_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int16_t), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int16(tensor), step)
  end function

  recursive function steering_set_input_int16_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int16_t), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int16(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_int32_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int32(tensor), step)
  end function

  recursive function steering_set_input_int32_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int32_t), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int32(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_int64_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int64(tensor), step)
  end function

  recursive function steering_set_input_int64_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_int64(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_float_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_float), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_float(tensor), step)
  end function

  recursive function steering_set_input_float_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_float), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_float(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_double_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_double), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_double(tensor), step)
  end function

  recursive function steering_set_input_double_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    real(c_double), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_double(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_float_complex_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    complex(c_float_complex), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_float_complex(tensor), step)
  end function

  recursive function steering_set_input_float_complex_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    complex(c_float_complex), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_float_complex(tensor), int(step, c_int64_t))
  end function

  recursive function steering_set_input_double_complex_as_c(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    complex(c_double_complex), target, intent(in) :: tensor(..)
    integer(c_int64_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_double_complex(tensor), step)
  end function

  recursive function steering_set_input_double_complex_int32(steering, name, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    complex(c_double_complex), target, intent(in) :: tensor(..)
    integer(c_int32_t), intent(in) :: step
    integer(c_int32_t) :: answer
    answer = steering_set_input(steering, name, describe_double_complex(tensor), int(step, c_int64_t))
  end function

  recursive function steering_get_change(steering, index, change) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int64_t), intent(in) :: index
    type(keel_change), intent(inout) :: change
    integer(c_int32_t) :: answer
    type(c_keel_change) :: c_change
    c_change%struct_size = c_sizeof(c_change)
    answer = c_keel_steering_get_change(steering%handle, index - 1_c_int32_t, c_change)
    if (answer /= KEEL_OK) call explain_position("index", int(index, c_int64_t))
    if (answer == KEEL_OK) call convert_keel_change(c_change, change)
  end function

  recursive function steering_get_change_int32(steering, index, change) result(answer)
    type(keel_steering), intent(in) :: steering
    integer(c_int32_t), intent(in) :: index
    type(keel_change), intent(inout) :: change
    integer(c_int32_t) :: answer
    answer = steering_get_change(steering, int(index, c_int64_t), change)
  end function

  recursive function keel_steering_output_shape(steering, name, shape) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*, c_char), intent(in) :: name
    integer(c_int64_t), allocatable, intent(inout) :: shape(:)
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    integer(c_int32_t) :: ndim
    integer(c_int64_t) :: c_shape(KEEL_MAX_RANK)
    call to_c(name, c_name)
    answer = c_keel_steering_output_shape(steering%handle, c_name, ndim, c_shape)
    if (answer == KEEL_OK) shape = c_shape(:ndim)
  end function

  recursive function steering_snapshot_as_c_as_c_int8(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_int8(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_int16(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_int16(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_int32(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_int32(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_int64(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_int64(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_float(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_float(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_double(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_double(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_float_complex(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_float_complex(tensor), step)
  end function

  recursive function steering_snapshot_as_c_as_c_double_complex(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, stride, describe_double_complex(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_as_c(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), tensor, step)
  end function

  recursive function steering_snapshot_as_c_int32_int8(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_int8(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_int16(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_int16(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_int32(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_int32(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_int64(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_int64(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_float(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_float(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_double(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), describe_double(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_float_complex(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), &
        describe_float_complex(tensor), step)
  end function

  recursive function steering_snapshot_as_c_int32_double_complex(steering, name, first, stride, tensor, &
      step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, first, int(stride, c_int64_t), &
        describe_double_complex(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_as_c(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, tensor, step)
  end function

  recursive function steering_snapshot_int32_as_c_int8(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_int8(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_int16(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_int16(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_int32(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_int32(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_int64(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_int64(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_float(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_float(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_double(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, describe_double(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_float_complex(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, &
        describe_float_complex(tensor), step)
  end function

  recursive function steering_snapshot_int32_as_c_double_complex(steering, name, first, stride, tensor, &
      step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), stride, &
        describe_double_complex(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_as_c(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), tensor, step)
  end function

  recursive function steering_snapshot_int32_int32_int8(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int8_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_int8(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_int16(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int16_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_int16(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_int32(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int32_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_int32(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_int64(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    integer(c_int64_t), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_int64(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_float(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    real(c_float), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_float(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_double(steering, name, first, stride, tensor, step) &
      result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    real(c_double), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_double(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_float_complex(steering, name, first, stride, tensor, &
      step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    complex(c_float_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_float_complex(tensor), step)
  end function

  recursive function steering_snapshot_int32_int32_double_complex(steering, name, first, stride, tensor, &
      step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int32_t), intent(in) :: first(:)
    integer(c_int32_t), intent(in) :: stride(:)
    complex(c_double_complex), target, intent(inout) :: tensor(..)
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    answer = steering_snapshot(steering, name, int(first, c_int64_t), int(stride, c_int64_t), &
        describe_double_complex(tensor), step)
  end function

  recursive function keel_solver_set_profiling(solver, on) result(answer)
    type(keel_solver), intent(in) :: solver
    logical, intent(in) :: on
    integer(c_int32_t) :: answer
    answer = c_keel_solver_set_profiling(solver%handle, merge(1_c_int32_t, 0_c_int32_t, on))
  end function

  recursive function keel_solver_get_profile(solver, device_index, profile) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: device_index
    type(keel_profile), intent(inout) :: profile
    integer(c_int32_t) :: answer
    type(c_keel_profile) :: c_profile
    c_profile%struct_size = c_sizeof(c_profile)
    answer = c_keel_solver_get_profile(solver%handle, device_index - 1_c_int32_t, c_profile)
    if (answer /= KEEL_OK) call explain_position("device_index", int(device_index, c_int64_t))
    if (answer == KEEL_OK) call convert_keel_profile(c_profile, profile)
  end function

  recursive function keel_solver_get_kernel_profile(solver, index, kernel) result(answer)
    type(keel_solver), intent(in) :: solver
    integer(c_int32_t), intent(in) :: index
    type(keel_kernel_profile), intent(inout) :: kernel
    integer(c_int32_t) :: answer
    type(c_keel_kernel_profile) :: c_kernel
    c_kernel%struct_size = c_sizeof(c_kernel)
    answer = c_keel_solver_get_kernel_profile(solver%handle, index - 1_c_int32_t, c_kernel)
    if (answer /= KEEL_OK) call explain_position("index", int(index, c_int64_t))
    if (answer == KEEL_OK) call convert_keel_kernel_profile(c_kernel, kernel)
  end function

end module
