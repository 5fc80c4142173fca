! What the Fortran tests share. As in the other suites, the environment names the back end.
module testing
  use, intrinsic :: iso_fortran_env, only: error_unit
  use keel
  implicit none

  integer, private :: checks = 0, failures = 0

contains

  subroutine expect(condition, claim)
    logical, intent(in) :: condition
    character(*), intent(in) :: claim
    checks = checks + 1
    if (condition) return
    failures = failures + 1
    write (error_unit, "(2a)") "failed: ", claim
  end subroutine

  subroutine expect_error(status, expected, words)
    integer, intent(in) :: status, expected
    character(*), intent(in) :: words
    character(:), allocatable :: message
    message = keel_last_error()
    call expect(status == expected .and. index(message, words) > 0, "'"//words//"' in '"//message//"'")
  end subroutine

  subroutine expect_refusal(status, words)
    integer, intent(in) :: status
    character(*), intent(in) :: words
    call expect_error(status, KEEL_ERROR_ARGUMENT, words)
  end subroutine

  subroutine conclude()
    print "(i0, a, i0, a)", checks, " checks, ", failures, " failed"
    if (failures > 0 .or. checks == 0) stop 1
  end subroutine

  function setting(name, otherwise) result(value)
    character(*), intent(in) :: name, otherwise
    character(:), allocatable :: value
    character(4096) :: text
    call get_environment_variable(name, text)
    if (text == "") text = otherwise
    value = trim(text)
  end function

  function test_config() result(config)
    type(keel_context_config) :: config
    config = keel_context_defaults()
    config%devices = setting("KEEL_TEST_DEVICES", "cpu")
    config%plugin_path = setting("KEEL_TEST_PLUGINS", "")
  end function

  ! Skips the suite if it needs a GPU and there is none.
  function test_context() result(context)
    type(keel_context) :: context
    type(keel_context_config) :: config
    integer :: status
    config = test_config()
    status = keel_context_create(config, context)
    if (status == KEEL_ERROR_UNAVAILABLE .and. index(config%devices, "cuda") > 0) then
      print "(2a)", "skipped: ", keel_last_error()
      stop 77
    end if
    call keel_check(status)
  end function

  function new_solver(context, name) result(solver)
    type(keel_context), intent(in) :: context
    character(*), intent(in) :: name
    type(keel_solver) :: solver
    call keel_check(keel_solver_create(context, name, solver))
  end function

  ! Diffusion on the 81 cells of a triangle, from a random start.
  function new_diffusion(context, steps) result(solver)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: steps
    type(keel_solver) :: solver
    solver = new_solver(context, "diffusion")
    call keel_check(keel_solver_set_text(solver, "domain", "sierpinski-triangle"))
    call keel_check(keel_solver_set_int(solver, "level", 4))
    call keel_check(keel_solver_set_int(solver, "steps", steps))
    call keel_check(keel_solver_set_real(solver, "diffusivity", 0.125))
    call keel_check(keel_solver_prepare(solver))
  end function

  function state_of(solver) result(state)
    type(keel_solver), intent(in) :: solver
    real :: state(81)
    state = -1
    call keel_check(keel_solver_read_output(solver, "state", state))
  end function

end module
