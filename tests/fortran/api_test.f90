! Strings, numbers, records, errors and indices.
module api_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use keel
  use testing
  implicit none
  private
  public :: test_api

contains

  subroutine test_api(context)
    type(keel_context), intent(in) :: context
    call values(context)
    call errors(context)
    call listings(context)
    call indices(context)
    call planning()
    call profile(context)
  end subroutine

  subroutine values(context)
    type(keel_context), intent(in) :: context
    character(32) :: name, choice
    character(:), allocatable :: text
    integer(int64) :: whole
    real(real64) :: number
    type(keel_solver) :: solver
    name = "probe"
    solver = new_solver(context, name)
    name = "operation"
    choice = "broadcast"
    call keel_check(keel_solver_set_text(solver, name, choice))
    call keel_check(keel_solver_get_text(solver, name, text))
    call expect(text == "broadcast" .and. len(text) == 9, "trailing blanks are dropped")
    call keel_check(keel_solver_unset(solver, name))
    call keel_check(keel_solver_get_text(solver, name(:9), text))
    call expect(text == "halo" .and. len(text) == 4, "text comes back at its own length")
    call keel_check(keel_solver_set_int(solver, "steps", 2_int64**40 + 1))
    call keel_check(keel_solver_get_int(solver, "steps", whole))
    call expect(whole == 2_int64**40 + 1, "64-bit integers")
    call keel_check(keel_solver_set_real(solver, "cfl", 0.1d0))
    call keel_check(keel_solver_get_real(solver, "cfl", number))
    call expect(number == 0.1d0, "double precision")
    call keel_check(keel_solver_set_real(solver, "cfl", 0.1))
    call keel_check(keel_solver_get_real(solver, "cfl", number))
    call expect(number == dble(0.1), "single precision")
    text = keel_version()
    call expect(len(text) >= 5 .and. verify(text, "0123456789.") == 0, "the version")
    call keel_solver_destroy(solver)
  end subroutine

  subroutine errors(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver
    type(keel_context) :: other
    character(:), allocatable :: text
    call expect_refusal(keel_solver_prepare(solver), "`solver` is NULL")
    call expect_refusal(keel_context_create(keel_context_config(devices="abacus  "), other), "abacus")
    call expect(.not. c_associated(other%handle), "a failure gives no context")
    solver = new_solver(context, "probe")
    call expect_refusal(keel_solver_set_real(solver, "cfl", 1.5), "option `cfl` is 1.5")
    call expect_refusal(keel_solver_set_int(solver, "", 1), "no option ``")
    call expect_error(keel_solver_advance(solver, 1), KEEL_ERROR_STATE, "not prepared")
    text = "kept"
    call expect_refusal(keel_solver_get_text(solver, "operatoin", text), "operation")
    call expect(text == "kept", "a failure leaves its outputs alone")
    call keel_solver_destroy(solver)
    call keel_solver_destroy(solver)
    call expect_refusal(keel_solver_run(solver), "`solver` is NULL")
    call expect_refusal(keel_context_wait_stream(context, 99, c_null_ptr), "cuda:99")
    call keel_set_last_error("mine  ")
    call expect(len(keel_last_error()) == 4, "a message of the caller's")
  end subroutine

  subroutine listings(context)
    type(keel_context), intent(in) :: context
    type(keel_device_info) :: device
    type(keel_solver_info) :: offer
    type(keel_item) :: item
    type(keel_solver) :: solver
    character(:), allocatable :: devices
    integer :: count, i, found
    devices = setting("KEEL_TEST_DEVICES", "cpu")
    call keel_check(keel_context_device_count(context, count))
    call keel_check(keel_context_device_info(context, count, device))
    call expect(device%name == devices(index(devices, ",", back=.true.) + 1:), "the last device")
    call expect(device%device%type == merge(KEEL_DEVICE_CPU, KEEL_DEVICE_CUDA, device%name == "cpu"), "its type")
    call expect(device%available_bytes > 0 .and. len(device%description) > 0, "its particulars")
    call expect_refusal(keel_context_device_info(context, 0, device), "`index` is 0 and counts from 1")

    call keel_check(keel_context_solver_count(context, count))
    found = 0
    do i = 1, count
      call keel_check(keel_context_solver_info(context, i, offer))
      if (offer%name == "probe" .and. index(offer%path, "probe.cpu.so") > 0) found = found + 1
    end do
    call expect(found == 1, "the solvers on offer")

    solver = new_solver(context, "probe")
    call keel_check(keel_solver_item_count(solver, count))
    call keel_check(keel_solver_item(solver, 2, item))
    call expect(item%name == "reach" .and. item%role == KEEL_ROLE_OPTION .and. item%type == KEEL_TYPE_INT .and. &
                item%minimum == 1 .and. item%maximum == 100 .and. item%fallback == "1" .and. &
                len(item%unit) == 0 .and. item%help == "Width of the halo.", "the second item")
    call keel_check(keel_solver_item(solver, count, item))
    call expect(item%name == "gathered" .and. item%flags == KEEL_ITEM_ON_REQUEST, "the last item")
    call keel_solver_destroy(solver)
  end subroutine

  subroutine indices(context)
    type(keel_context), intent(in) :: context
    integer, target :: starts(3) = [1, 3, 5], columns(4) = [1, 2, 1, 2], first(1) = 1
    real, target :: entries(4) = [2, -1, -1, 2], rhs(2) = [0, 3]
    real :: x(2)
    integer :: corner(2)
    type(keel_solver) :: solver
    solver = new_solver(context, "sparse")
    call keel_check(keel_solver_set_input(solver, "row_starts", starts))
    call keel_check(keel_solver_set_input(solver, "columns", columns))
    call keel_check(keel_solver_set_input(solver, "values", entries))
    call keel_check(keel_solver_set_input(solver, "rhs", rhs))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "x", x))
    ! The solver's tolerance is far below single precision.
    call expect(all(x == [1, 2]), "a matrix with indices from 1")
    call keel_solver_destroy(solver)

    solver = new_solver(context, "domain_map")
    call keel_check(keel_solver_set_text(solver, "domain", "morton"))
    call keel_check(keel_solver_set_int(solver, "level", 2))
    call keel_check(keel_solver_set_input(solver, "indices", first))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "cell_coordinates", corner))
    call expect(all(corner == 1), "cell 1 is at (1, 1)")
    call keel_solver_destroy(solver)
  end subroutine

  subroutine planning()
    type(keel_context_config) :: config
    type(keel_context) :: context
    type(keel_solver) :: solver
    integer(int64) :: bytes, first, count
    config = test_config()
    config%memory_budget = 1000000
    call keel_check(keel_context_create(config, context))
    solver = new_solver(context, "fft")
    call keel_check(keel_solver_set_int(solver, "Nx", 512))
    call keel_check(keel_solver_set_int(solver, "Ny", 512))
    call keel_check(keel_solver_set_int(solver, "Nz", 6))
    call keel_check(keel_solver_set_input(solver, "values", keel_tensor_of(c_null_ptr, KEEL_COMPLEX64, [512, 512, 6])))
    call keel_check(keel_solver_estimate(solver, 1, bytes))
    call expect(bytes > config%memory_budget, "an estimate from a shape alone")
    call expect_error(keel_solver_check(solver), KEEL_ERROR_MEMORY, "within the budget")
    call keel_check(keel_solver_local_planes(solver, first, count))
    call expect(first == 1 .and. count == 6, "planes count from 1")
    call keel_solver_destroy(solver)
    call keel_context_destroy(context)
  end subroutine

  subroutine profile(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver
    type(keel_profile) :: report
    type(keel_kernel_profile) :: kernel
    real(real64) :: seconds
    complex, target :: field(8, 4) = 1
    integer :: i
    solver = new_solver(context, "fft")
    call keel_check(keel_solver_set_int(solver, "Nx", 8))
    call keel_check(keel_solver_set_int(solver, "Ny", 4))
    call keel_check(keel_solver_set_input(solver, "values", field))
    call keel_check(keel_solver_set_profiling(solver, .true.))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_get_profile(solver, 1, report))
    call expect(report%kernel_count > 0 .and. report%peak_bandwidth > 0 .and. len(report%limit) > 0, "a report")
    seconds = 0
    do i = 1, report%kernel_count
      call keel_check(keel_solver_get_kernel_profile(solver, i, kernel))
      call expect(kernel%calls > 0 .and. len(kernel%name) > 0, "a kernel's entry")
      seconds = seconds + kernel%seconds
    end do
    ! They differ by the order of a sum at most.
    call expect(abs(seconds - report%kernel_seconds) <= 1d-12 * seconds, "the kernels' times add up")
    call keel_solver_destroy(solver)
  end subroutine

end module
