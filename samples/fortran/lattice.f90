! The first two shells of neighbours in a cubic crystal, in a periodic box.
program lattice
  use keel
  implicit none

  integer, parameter :: side = 8, atoms = side**3, k = 18
  real, target :: positions(3, atoms)
  real :: distances(k, atoms)
  integer :: ids(k, atoms)
  type(keel_context) :: context
  type(keel_solver) :: solver
  integer :: x, y, z

  positions = reshape([(((x, y, z, x = 0, side - 1), y = 0, side - 1), z = 0, side - 1)], shape(positions))

  call keel_check(keel_context_create(context))
  call keel_check(keel_solver_create(context, "neighbors", solver))
  call keel_check(keel_solver_set_int(solver, "k", k))
  call keel_check(keel_solver_set_int(solver, "periods", side))
  call keel_check(keel_solver_set_input(solver, "positions", positions))
  call keel_check(keel_solver_run(solver))
  call keel_check(keel_solver_read_output(solver, "ids", ids))
  call keel_check(keel_solver_read_output(solver, "distances", distances))
  call keel_solver_destroy(solver)
  call keel_context_destroy(context)

  print "(a, 6(1x, i0))", "Atom 1 touches", ids(:6, 1)
  print "(2(a, f0.3))", "The shells lie at ", sum(dble(distances(:6, :))) / (6 * atoms), &
    " and ", sum(dble(distances(7:, :))) / (12 * atoms)
end program
