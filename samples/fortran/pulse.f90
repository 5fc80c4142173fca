! A ball of pressure in water, and one sensor that hears it.
program pulse
  use, intrinsic :: iso_fortran_env, only: real64
  use keel
  implicit none

  integer, parameter :: n = 48, steps = 120
  ! Keel borrows its inputs, so they must be targets.
  real, allocatable, target :: ball(:, :, :)
  integer, target :: sensor
  real :: heard(steps)
  real(real64) :: dt
  type(keel_context) :: context
  type(keel_solver) :: solver
  integer :: x, y, z, crest, middle

  allocate (ball(n, n, n))
  do concurrent (x = 1:n, y = 1:n, z = 1:n)
    ball(x, y, z) = 1e6 * exp(-((x - 15)**2 + (y - 25)**2 + (z - 25)**2) / 8.0)
  end do
  sensor = 35 + n * (24 + n * 24) ! The place of ball(35, 25, 25) in the array, from 1.

  call keel_check(keel_context_create(context)) ! A GPU if there is one, else the CPU.
  call keel_check(keel_solver_create(context, "ultrasound", solver))
  call keel_check(keel_solver_set_int(solver, "Nx", n))
  call keel_check(keel_solver_set_int(solver, "Ny", n))
  call keel_check(keel_solver_set_int(solver, "Nz", n))
  call keel_check(keel_solver_set_int(solver, "Nt", steps))
  call keel_check(keel_solver_set_real(solver, "dx", 0.2d-3))
  call keel_check(keel_solver_set_real(solver, "c0", 1500.0))
  call keel_check(keel_solver_set_real(solver, "rho0", 1000.0))
  call keel_check(keel_solver_set_input(solver, "p0_source_input", ball))
  call keel_check(keel_solver_set_input(solver, "sensor_mask_index", sensor))
  call keel_check(keel_solver_request_output(solver, "p"))
  call keel_check(keel_solver_run(solver))
  call keel_check(keel_solver_read_output(solver, "p", heard))
  call keel_check(keel_solver_get_real(solver, "dt", dt))
  call keel_solver_destroy(solver)
  call keel_context_destroy(context)
  deallocate (ball)

  ! The wave is a crest followed by a trough; its middle passes where the pressure changes sign.
  ! Sample i is at the time (i - 1) dt.
  crest = maxloc(heard, 1)
  middle = crest + findloc(heard(crest:) <= 0, .true., 1) - 1
  print "(a, f0.1, a, f0.2, a)", "A pulse of ", heard(crest) / 1e3, " kPa arrives after ", &
    (middle - 1.5) * dt * 1e6, " us"
end program
