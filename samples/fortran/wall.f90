! Heat through a wall of 20 cm of brick and 10 cm of wool, from 20 C indoors to -5 C outdoors.
program wall
  use, intrinsic :: iso_fortran_env, only: real64
  use keel
  implicit none

  ! Squares of 1 cm, each cut into two triangles. Node (i, j) has the number i + (nx + 1) (j - 1).
  integer, parameter :: nx = 30, ny = 10, brick = 20
  real(real64), target :: nodes(2, (nx + 1) * (ny + 1)), conductivity(2 * nx * ny), temperatures(2 * (ny + 1))
  integer, target :: elements(3, 2 * nx * ny), faces(2 * (ny + 1))
  real(real64) :: u((nx + 1) * (ny + 1)), gradient(2, 2 * nx * ny)
  type(keel_context) :: context
  type(keel_solver) :: solver
  integer :: i, j, node, pair

  do j = 1, ny + 1
    do i = 1, nx + 1
      node = i + (nx + 1) * (j - 1)
      nodes(:, node) = [i - 1, j - 1] * 0.01d0
      if (i > nx .or. j > ny) cycle
      pair = 2 * (i + nx * (j - 1))
      elements(:, pair - 1) = [node, node + 1, node + nx + 2]
      elements(:, pair) = [node, node + nx + 2, node + nx + 1]
      conductivity(pair - 1:pair) = merge(0.8d0, 0.04d0, i <= brick)
    end do
    faces(2 * j - 1:2 * j) = [1, nx + 1] + (nx + 1) * (j - 1)
    temperatures(2 * j - 1:2 * j) = [20, -5]
  end do

  call keel_check(keel_context_create(context))
  call keel_check(keel_solver_create(context, "poisson", solver))
  call keel_check(keel_solver_set_input(solver, "nodes", nodes))
  call keel_check(keel_solver_set_input(solver, "elements", elements))
  call keel_check(keel_solver_set_input(solver, "conductivity", conductivity))
  call keel_check(keel_solver_set_input(solver, "dirichlet_nodes", faces))
  call keel_check(keel_solver_set_input(solver, "dirichlet_values", temperatures))
  call keel_check(keel_solver_run(solver))
  call keel_check(keel_solver_read_output(solver, "u", u))
  call keel_check(keel_solver_read_output(solver, "gradient", gradient))
  call keel_solver_destroy(solver)
  call keel_context_destroy(context)

  print "(a, f0.4, a, f0.4, a)", "The wall loses ", -conductivity(1) * gradient(1, 1), &
    " W/m^2, and the brick meets the wool at ", u(brick + 1), " C"
end program
