! Fortran procedures as callbacks, and saved states.
module callbacks_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int64
  use keel
  use testing
  implicit none
  private
  public :: test_callbacks

  type :: diary
    character(:), allocatable :: text
    integer(int64) :: held = 0, most = 0
  end type

  type :: recording
    real :: ring(2, 5) = 0, series(2, 12) = 0
  end type

  type :: tape
    integer(int8), allocatable :: bytes(:)
  end type

  interface
    type(c_ptr) function aligned_alloc(alignment, bytes) bind(c)
      import
      integer(c_size_t), value :: alignment, bytes
    end function

    subroutine c_free(memory) bind(c, name="free")
      import
      type(c_ptr), value :: memory
    end subroutine
  end interface

contains

  subroutine test_callbacks(context)
    type(keel_context), intent(in) :: context
    call log_and_allocator()
    call progress(context)
    call streaming(context)
    call saved_states(context)
  end subroutine

  subroutine note(user_data, level, message)
    class(*), intent(inout) :: user_data
    integer, intent(in) :: level
    character(*), intent(in) :: message
    select type (user_data)
    type is (diary)
      if (level == KEEL_LOG_WARNING) user_data%text = user_data%text//"["//message//"]"
    end select
  end subroutine

  type(c_ptr) function take(user_data, device, bytes)
    class(*), intent(inout) :: user_data
    type(keel_device), intent(in) :: device
    integer(c_size_t), intent(in) :: bytes
    take = c_null_ptr
    select type (user_data)
    type is (diary)
      if (device%type == KEEL_DEVICE_CPU) take = aligned_alloc(256_c_size_t, bytes)
      user_data%held = user_data%held + bytes
      user_data%most = max(user_data%most, user_data%held)
    end select
  end function

  subroutine give_back(user_data, device, memory, bytes)
    class(*), intent(inout) :: user_data
    type(keel_device), intent(in) :: device
    type(c_ptr), intent(in) :: memory
    integer(c_size_t), intent(in) :: bytes
    select type (user_data)
    type is (diary)
      if (device%type == KEEL_DEVICE_CPU) call c_free(memory)
      user_data%held = user_data%held - bytes
    end select
  end subroutine

  function new_water(context) result(solver)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver
    solver = new_solver(context, "ultrasound")
    call keel_check(keel_solver_set_int(solver, "Nx", 24))
    call keel_check(keel_solver_set_int(solver, "Ny", 20))
    call keel_check(keel_solver_set_int(solver, "Nt", 12))
    call keel_check(keel_solver_set_real(solver, "dx", 1d-4))
    call keel_check(keel_solver_set_real(solver, "c0", 1500.0))
    call keel_check(keel_solver_set_real(solver, "rho0", 1000.0))
  end function

  subroutine log_and_allocator()
    type(diary), target :: book
    type(keel_context_config) :: config
    type(keel_context) :: context
    type(keel_solver) :: solver
    book%text = ""
    config%devices = "cpu"
    config%log => note
    config%log_data => book
    config%allocate => take
    config%allocator_data => book
    call expect_refusal(keel_context_create(config, context), "must be given together")
    config%release => give_back
    call keel_check(keel_context_create(config, context))
    solver = new_water(context)
    ! The solver goes on using its context's callbacks.
    call keel_context_destroy(context)
    call keel_check(keel_solver_prepare(solver))
    call keel_solver_destroy(solver)
    call expect(book%text == "[there is no source, or it is zero: every result will be zero]", "log: "//book%text)
    call expect(book%most > 0 .and. book%held == 0, "the allocator gets back what it gave")
  end subroutine

  ! Cancels once it has been called as often as `user_data` says, and at once if that is no integer.
  integer function count_down(user_data, steps_done, steps_total)
    class(*), intent(inout) :: user_data
    integer(int64), intent(in) :: steps_done, steps_total
    call expect(steps_done >= 1 .and. steps_total == 5000, "the steps that progress is told")
    count_down = 1
    select type (user_data)
    type is (integer)
      user_data = user_data - 1
      if (user_data > 0) count_down = 0
    end select
  end function

  subroutine progress(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver
    integer, target :: calls_left
    integer(int64) :: done, total
    solver = new_diffusion(context, 5000)
    call keel_check(keel_solver_set_progress(solver, count_down))
    call expect_error(keel_solver_run(solver), KEEL_CANCELLED, "cancelled")
    calls_left = 2
    call keel_check(keel_solver_set_progress(solver, count_down, calls_left))
    call expect_error(keel_solver_run(solver), KEEL_CANCELLED, "cancelled")
    call keel_check(keel_solver_steps(solver, done, total))
    call expect(calls_left == 0 .and. done < total, "progress cancels")
    call keel_check(keel_solver_set_progress(solver))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_steps(solver, done, total))
    call expect(calls_left == 0 .and. done == 5000, "without it, the run goes on")
    call keel_solver_destroy(solver)
  end subroutine

  subroutine keep_rows(user_data, first, count)
    class(*), intent(inout) :: user_data
    integer(int64), intent(in) :: first, count
    integer(int64) :: slot
    select type (user_data)
    type is (recording)
      slot = modulo(first - 1, 5_int64) + 1
      user_data%series(:, first:first + count - 1) = user_data%ring(:, slot:slot + count - 1)
    end select
  end subroutine

  subroutine streaming(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver
    type(recording), target :: pressure, velocity
    real, target :: start(24, 20)
    integer, target :: sensors(2) = [200, 230]
    real :: whole(2, 12)
    call random_number(start)
    solver = new_water(context)
    call keel_check(keel_solver_set_input(solver, "p0_source_input", start))
    call keel_check(keel_solver_set_input(solver, "sensor_mask_index", sensors))
    call keel_check(keel_solver_request_output(solver, "p"))
    call keel_check(keel_solver_request_output(solver, "ux"))
    call keel_check(keel_solver_prepare(solver))
    call keel_check(keel_solver_stream_output(solver, "p", pressure%ring, keep_rows, pressure))
    call keel_check(keel_solver_stream_output(solver, "ux", velocity%ring, keep_rows, velocity))
    call expect_refusal(keel_solver_stream_output(solver, "p", start), "has shape")
    call keel_check(keel_solver_advance(solver, 8))
    call keel_check(keel_solver_stream_output(solver, "ux"))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "p", whole))
    call expect(all(pressure%series == whole) .and. all(whole /= 0), "every row arrives, counted from 1")
    call keel_check(keel_solver_read_output(solver, "ux", whole))
    whole(:, 9:) = 0
    call expect(all(velocity%series == whole), "each stream has its own data, and can be ended")
    call keel_solver_destroy(solver)
  end subroutine

  integer function record(user_data, data)
    class(*), intent(inout) :: user_data
    integer(int8), intent(in) :: data(:)
    record = 1
    select type (user_data)
    type is (tape)
      user_data%bytes = [user_data%bytes, data]
      record = 0
    end select
  end function

  integer function play(user_data, data)
    class(*), intent(inout) :: user_data
    integer(int8), intent(out) :: data(:)
    play = 1
    select type (user_data)
    type is (tape)
      if (size(user_data%bytes) < size(data)) return
      data = user_data%bytes(:size(data))
      user_data%bytes = user_data%bytes(size(data) + 1:)
      play = 0
    end select
  end function

  subroutine saved_states(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: first, second
    type(tape), target :: memory
    integer(int64) :: prints(2)
    integer :: unit
    first = new_diffusion(context, 9)
    second = new_diffusion(context, 9)
    call keel_check(keel_solver_fingerprint(first, prints(1)))
    call keel_check(keel_solver_fingerprint(second, prints(2)))
    call expect(prints(1) == prints(2) .and. prints(1) /= 0, "equal problems have one fingerprint")

    call keel_check(keel_solver_advance(first, 4))
    allocate (memory%bytes(0))
    call expect_error(keel_solver_save(first, record), KEEL_ERROR_IO, "cannot be written")
    call keel_check(keel_solver_save(first, record, memory))
    call expect(any(state_of(first) /= state_of(second)), "the states differ at first")
    call keel_check(keel_solver_restore(second, play, memory))
    call expect(all(state_of(first) == state_of(second)), "a state through callbacks")

    call keel_check(keel_solver_run(first))
    open (newunit=unit, status="scratch", access="stream")
    call keel_check(keel_solver_save(first, unit))
    rewind (unit)
    call keel_check(keel_solver_restore(second, unit))
    call expect(all(state_of(first) == state_of(second)), "a state through a unit")
    call expect_error(keel_solver_restore(second, unit), KEEL_ERROR_IO, "(unit ")
    close (unit)
    open (newunit=unit, status="scratch", form="unformatted")
    call expect_error(keel_solver_save(first, unit), KEEL_ERROR_IO, 'access="stream"')
    close (unit)
    call expect_error(keel_solver_save(first, 93), KEEL_ERROR_IO, "unit 93: expected a unit that is open")
    call keel_solver_destroy(first)
    call keel_solver_destroy(second)
  end subroutine

end module
