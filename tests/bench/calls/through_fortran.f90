! Each call and each feature as a Fortran host makes it. through_c.c is the twin of this file.
module through_fortran
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use keel
  implicit none

  character(*), parameter :: call_names(*) = [character(24) :: "set_real", "get_real", "set_input", &
    "set_input, live", "steps", "advance(0)", "advance(1)", "output_shape", "read_output, 3 values"]

contains

  subroutine calls_through_fortran(which, count, prepared, fresh, load)
    integer, intent(in) :: which, count
    type(keel_solver), intent(in) :: prepared, fresh
    real(real64), target, intent(in) :: load(3)
    real(real64) :: values(3)
    integer(int64) :: done, total
    integer(int64), allocatable :: lengths(:)
    integer :: i
    do i = 1, count
      select case (which)
      case (1); call keel_check(keel_solver_set_real(fresh, "gain", dble(i)))
      case (2); call keel_check(keel_solver_get_real(prepared, "gain", values(1)))
      case (3); call keel_check(keel_solver_set_input(fresh, "load", load))
      case (4); call keel_check(keel_solver_set_input(prepared, "load", load))
      case (5); call keel_check(keel_solver_steps(prepared, done, total))
      case (6); call keel_check(keel_solver_advance(prepared, 0))
      case (7); call keel_check(keel_solver_advance(prepared, 1))
      case (8); call keel_check(keel_solver_output_shape(prepared, "values", lengths))
      case default; call keel_check(keel_solver_read_output(prepared, "values", values))
      end select
    end do
  end subroutine

  subroutine ultrasound_through_fortran(context, speed, start, sensors, heard)
    type(keel_context), intent(in) :: context
    real, target, intent(in) :: speed(:, :, :), start(:, :, :)
    integer, target, intent(in) :: sensors(:)
    real, intent(inout) :: heard(:, :)
    type(keel_solver) :: solver
    call keel_check(keel_solver_create(context, "ultrasound", solver))
    call keel_check(keel_solver_set_int(solver, "Nx", size(speed, 1)))
    call keel_check(keel_solver_set_int(solver, "Ny", size(speed, 2)))
    call keel_check(keel_solver_set_int(solver, "Nz", size(speed, 3)))
    call keel_check(keel_solver_set_int(solver, "Nt", size(heard, 2)))
    call keel_check(keel_solver_set_real(solver, "dx", 0.2d-3))
    call keel_check(keel_solver_set_real(solver, "rho0", 1000.0))
    call keel_check(keel_solver_set_input(solver, "c0", speed))
    call keel_check(keel_solver_set_input(solver, "p0_source_input", start))
    call keel_check(keel_solver_set_input(solver, "sensor_mask_index", sensors))
    call keel_check(keel_solver_request_output(solver, "p"))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "p", heard))
    call keel_solver_destroy(solver)
  end subroutine

  subroutine poisson_through_fortran(context, nodes, elements, fixed, u)
    type(keel_context), intent(in) :: context
    real(real64), target, intent(in) :: nodes(:, :)
    integer, target, intent(in) :: elements(:, :), fixed(:)
    real(real64), intent(inout) :: u(:)
    type(keel_solver) :: solver
    call keel_check(keel_solver_create(context, "poisson", solver))
    call keel_check(keel_solver_set_input(solver, "nodes", nodes))
    call keel_check(keel_solver_set_input(solver, "elements", elements))
    call keel_check(keel_solver_set_input(solver, "dirichlet_nodes", fixed))
    call keel_check(keel_solver_set_real(solver, "source", 1.0))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "u", u))
    call keel_solver_destroy(solver)
  end subroutine

  subroutine neighbors_through_fortran(context, positions, ids)
    type(keel_context), intent(in) :: context
    real, target, intent(in) :: positions(:, :)
    integer, intent(inout) :: ids(:, :)
    type(keel_solver) :: solver
    call keel_check(keel_solver_create(context, "neighbors", solver))
    call keel_check(keel_solver_set_int(solver, "k", size(ids, 1)))
    call keel_check(keel_solver_set_input(solver, "positions", positions))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "ids", ids))
    call keel_solver_destroy(solver)
  end subroutine

  subroutine fractal_through_fortran(context, level, steps, start, state)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: level, steps
    real, target, intent(in) :: start(:)
    real, intent(inout) :: state(:)
    type(keel_solver) :: solver
    call keel_check(keel_solver_create(context, "diffusion", solver))
    call keel_check(keel_solver_set_text(solver, "domain", "sierpinski-carpet"))
    call keel_check(keel_solver_set_int(solver, "level", level))
    call keel_check(keel_solver_set_int(solver, "steps", steps))
    call keel_check(keel_solver_set_input(solver, "initial", start))
    call keel_check(keel_solver_run(solver))
    call keel_check(keel_solver_read_output(solver, "state", state))
    call keel_solver_destroy(solver)
  end subroutine

end module
