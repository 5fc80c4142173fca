! The handles, and the functions that capi/generate.py has no rule for.
module keel_special
  use, intrinsic :: iso_c_binding
  use keel_c
  use keel_values
  use keel_callbacks
  implicit none

  ! `handle` is C's pointer, for programs in both languages.
  type, bind(c) :: keel_context
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: closures = c_null_ptr
  end type

  type, bind(c) :: keel_solver
    type(c_ptr) :: handle = c_null_ptr
    type(c_ptr) :: closures = c_null_ptr
  end type

  type, bind(c) :: keel_steering
    type(c_ptr) :: handle = c_null_ptr
  end type

  ! What is left unallocated, null or zero takes its default.
  type :: keel_context_config
    character(:), allocatable :: devices, plugin_path, cache_dir, transport
    integer(c_int64_t) :: memory_budget = 0
    integer(c_int32_t) :: threads = 0
    integer(c_int32_t) :: check_seed = 0
    procedure(keel_log_fn), pointer, nopass :: log => null()
    class(*), pointer :: log_data => null()
    procedure(keel_allocate_fn), pointer, nopass :: allocate => null()
    procedure(keel_release_fn), pointer, nopass :: release => null()
    class(*), pointer :: allocator_data => null()
    type(c_ptr) :: mpi_comm = c_null_ptr
    integer(c_int32_t), allocatable :: mpi_comm_fortran
  end type

  interface keel_context_create
    module procedure create_configured, create_by_default
  end interface

  interface keel_solver_save
    module procedure save_by_callback, save_to_unit
  end interface

  interface keel_solver_restore
    module procedure restore_by_callback, restore_from_unit
  end interface

  type :: unit_transfer
    integer :: unit
    character(256) :: failure = ""
  end type

contains

  recursive function keel_context_defaults() result(answer)
    type(keel_context_config) :: answer
    answer%threads = 0
  end function

  recursive function create_by_default(context) result(answer)
    type(keel_context), intent(inout) :: context
    integer(c_int32_t) :: answer
    type(keel_context_config) :: defaults
    answer = create_configured(defaults, context)
  end function

  recursive function create_configured(config, context) result(answer)
    type(keel_context_config), target, intent(in) :: config
    type(keel_context), intent(inout) :: context
    integer(c_int32_t) :: answer
    character(:, c_char), allocatable, target :: devices, plugin_path, cache_dir, transport
    type(c_keel_context_config) :: given
    type(closure), pointer :: logger, allocator
    type(c_ptr) :: closures

    closures = c_null_ptr
    logger => closure_for(closures, "log")
    logger%log => config%log
    if (associated(config%log_data)) call attach(logger, config%log_data)
    allocator => closure_for(closures, "allocator")
    allocator%allocate => config%allocate
    allocator%release => config%release
    if (associated(config%allocator_data)) call attach(allocator, config%allocator_data)

    ! This lists every member, so it stops compiling when keel.h adds one.
    given = c_keel_context_config(c_sizeof(given), c_null_ptr, c_null_ptr, c_null_ptr, c_null_ptr, &
                                  config%memory_budget, config%threads, config%check_seed, &
                                  c_null_funptr, c_loc(logger), c_null_funptr, c_null_funptr, c_loc(allocator), &
                                  config%mpi_comm, c_null_ptr)
    call lend_text(config%devices, devices, given%devices)
    call lend_text(config%plugin_path, plugin_path, given%plugin_path)
    call lend_text(config%cache_dir, cache_dir, given%cache_dir)
    call lend_text(config%transport, transport, given%transport)
    if (associated(config%log)) given%log = c_funloc(relay_log)
    if (associated(config%allocate)) given%allocate = c_funloc(relay_allocate)
    if (associated(config%release)) given%release = c_funloc(relay_release)
    if (allocated(config%mpi_comm_fortran)) given%mpi_comm_fortran = c_loc(config%mpi_comm_fortran)

    answer = c_keel_context_create(given, context%handle)
    if (answer == KEEL_OK) context%closures = shared(closures)
    call drop(closures)
  end function

  recursive subroutine lend_text(text, terminated, address)
    character(:), allocatable, intent(in) :: text
    character(:, c_char), allocatable, target, intent(out) :: terminated
    type(c_ptr), intent(inout) :: address
    if (.not. allocated(text)) return
    terminated = trim(text)//c_null_char
    address = c_loc(terminated)
  end subroutine

  recursive subroutine keel_context_destroy(context)
    type(keel_context), intent(inout) :: context
    call c_keel_context_destroy(context%handle)
    context%handle = c_null_ptr
    call drop(context%closures)
  end subroutine

  ! The solver starts in Fortran's order, with indices from 1.
  recursive function keel_solver_create(context, name, solver) result(answer)
    type(keel_context), intent(in) :: context
    character(*), intent(in) :: name
    type(keel_solver), intent(inout) :: solver
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    character(:), allocatable :: base
    type(c_ptr) :: handle
    call to_c(name, c_name)
    answer = c_keel_solver_create(context%handle, c_name, handle)
    if (answer /= KEEL_OK) return
    base = "index_base"
    if (name == "domain_map") base = "base"
    answer = c_keel_solver_set_order(handle, KEEL_ORDER_FORTRAN)
    if (has_option(handle, base)) answer = c_keel_solver_set_int(handle, base//c_null_char, 1_c_int64_t)
    if (answer == KEEL_OK) then
      solver = keel_solver(handle, shared(context%closures))
    else
      call c_keel_solver_destroy(handle)
    end if
  end function

  recursive function has_option(handle, name) result(answer)
    type(c_ptr), intent(in) :: handle
    character(*), intent(in) :: name
    logical :: answer
    integer(c_int32_t) :: count, i
    type(c_ptr) :: address
    type(c_keel_item), pointer :: item
    character(:), allocatable :: found
    answer = .false.
    if (c_keel_solver_item_count(handle, count) /= KEEL_OK) return
    do i = 0, count - 1_c_int32_t
      if (c_keel_solver_item(handle, i, address) /= KEEL_OK) return
      call c_f_pointer(address, item)
      call from_c(item%name, found)
      answer = answer .or. (found == name .and. item%role == KEEL_ROLE_OPTION)
    end do
  end function

  recursive subroutine keel_solver_destroy(solver)
    type(keel_solver), intent(inout) :: solver
    call c_keel_solver_destroy(solver%handle)
    solver%handle = c_null_ptr
    call drop(solver%closures)
  end subroutine

  recursive subroutine keel_steering_destroy(steering)
    type(keel_steering), intent(inout) :: steering
    call c_keel_steering_destroy(steering%handle)
    steering%handle = c_null_ptr
  end subroutine

  recursive function keel_solver_set_progress(solver, progress, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    procedure(keel_progress_fn), optional :: progress
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    type(closure), pointer :: listener
    listener => closure_for(solver%closures, "progress")
    answer = c_keel_solver_set_progress(solver%handle, c_funloc(relay_progress), c_loc(listener))
    if (answer /= KEEL_OK) return
    listener%progress => null()
    if (present(progress)) listener%progress => progress
    call attach(listener, user_data)
  end function

  recursive function solver_stream_output(solver, name, buffer, arrived, user_data) result(answer)
    type(keel_solver), intent(inout) :: solver
    character(*), intent(in) :: name
    type(keel_tensor), target, intent(in), optional :: buffer
    procedure(keel_rows_fn), optional :: arrived
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    type(c_keel_tensor), allocatable :: c_buffer
    type(closure), pointer :: listener
    call to_c(name, c_name)
    if (present(buffer)) c_buffer = tensor_to_c(buffer)
    listener => closure_for(solver%closures, "rows of "//name)
    answer = c_keel_solver_stream_output(solver%handle, c_name, c_buffer, c_funloc(relay_rows), c_loc(listener))
    if (answer /= KEEL_OK) return
    listener%arrived => null()
    if (present(arrived)) listener%arrived => arrived
    call attach(listener, user_data)
  end function

  recursive function steering_snapshot(steering, name, first, stride, tensor, step) result(answer)
    type(keel_steering), intent(in) :: steering
    character(*), intent(in) :: name
    integer(c_int64_t), intent(in) :: first(:)
    integer(c_int64_t), intent(in) :: stride(:)
    type(keel_tensor), target, intent(in) :: tensor
    integer(c_int64_t), intent(inout), optional :: step
    integer(c_int32_t) :: answer
    character(len(name) + 1) :: c_name
    character(:), allocatable :: message
    if (size(first) /= tensor%ndim .or. size(stride) /= tensor%ndim) then
      answer = refusal("`first` has "//trim(digits_of(size(first, kind=c_int64_t)))//" values and `stride` "// &
                       trim(digits_of(size(stride, kind=c_int64_t)))//"; expected one for each of the "// &
                       trim(digits_of(int(tensor%ndim, c_int64_t)))//" axes of the array for `"//trim(name)//"`")
      return
    end if
    call to_c(name, c_name)
    answer = c_keel_steering_snapshot(steering%handle, c_name, first - 1, stride, tensor_to_c(tensor), step)
    if (answer /= KEEL_ERROR_ARGUMENT) return
    call from_c(c_keel_last_error(), message)
    if (index(message, "from 0") > 0) answer = refusal(message//" (as C counts; in Fortran, `first` counts from 1)")
  end function

  recursive function save_by_callback(solver, write, user_data) result(answer)
    type(keel_solver), intent(in) :: solver
    procedure(keel_write_fn) :: write
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    type(closure), target :: writer
    writer%write => write
    call attach(writer, user_data)
    answer = c_keel_solver_save(solver%handle, c_funloc(relay_write), c_loc(writer))
  end function

  recursive function restore_by_callback(solver, read, user_data) result(answer)
    type(keel_solver), intent(in) :: solver
    procedure(keel_read_fn) :: read
    class(*), target, intent(inout), optional :: user_data
    integer(c_int32_t) :: answer
    type(closure), target :: reader
    reader%read => read
    call attach(reader, user_data)
    answer = c_keel_solver_restore(solver%handle, c_funloc(relay_read), c_loc(reader))
  end function

  recursive function save_to_unit(solver, unit) result(answer)
    type(keel_solver), intent(in) :: solver
    integer, intent(in) :: unit
    integer(c_int32_t) :: answer
    type(unit_transfer), target :: job
    job%unit = unit
    answer = save_by_callback(solver, write_unit, job)
    call explain_transfer(job)
  end function

  recursive function restore_from_unit(solver, unit) result(answer)
    type(keel_solver), intent(in) :: solver
    integer, intent(in) :: unit
    integer(c_int32_t) :: answer
    type(unit_transfer), target :: job
    job%unit = unit
    answer = restore_by_callback(solver, read_unit, job)
    call explain_transfer(job)
  end function

  recursive integer(c_int32_t) function write_unit(job, data) result(status)
    class(*), intent(inout) :: job
    integer(c_int8_t), intent(in) :: data(:)
    status = 1
    select type (job)
    type is (unit_transfer)
      if (is_stream(job)) write (job%unit, iostat=status, iomsg=job%failure) data
      if (status == 0) flush (job%unit, iostat=status, iomsg=job%failure)
    end select
  end function

  recursive integer(c_int32_t) function read_unit(job, data) result(status)
    class(*), intent(inout) :: job
    integer(c_int8_t), intent(out) :: data(:)
    status = 1
    select type (job)
    type is (unit_transfer)
      if (is_stream(job)) read (job%unit, iostat=status, iomsg=job%failure) data
    end select
  end function

  ! Any other unit would put record marks between the pieces, or open a file of its own.
  recursive logical function is_stream(job)
    type(unit_transfer), intent(inout) :: job
    character(16) :: access
    integer :: status
    access = ""
    inquire (job%unit, access=access, iostat=status)
    is_stream = status == 0 .and. access == "STREAM"
    if (.not. is_stream) job%failure = 'expected a unit that is open with access="stream"'
  end function

  recursive subroutine explain_transfer(job)
    type(unit_transfer), intent(in) :: job
    character(:), allocatable :: message
    if (job%failure == "") return
    call from_c(c_keel_last_error(), message)
    call c_keel_set_last_error(message//" (unit "//trim(digits_of(int(job%unit, c_int64_t)))//": "// &
                               trim(job%failure)//")"//c_null_char)
  end subroutine

end module
