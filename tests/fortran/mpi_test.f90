! A context that spans the ranks of a Fortran communicator. Each rank gives only its own planes.
program test_fortran_mpi
  use, intrinsic :: iso_fortran_env, only: int64
  use mpi_f08
  use keel
  use testing
  implicit none

  complex, target :: field(4, 3, 8)
  complex :: spectrum(4, 3, 8)
  type(keel_context_config) :: config
  type(keel_context) :: context
  type(keel_solver) :: fft
  integer(int64) :: first, count
  integer :: rank, threading

  call MPI_Init_thread(MPI_THREAD_SERIALIZED, threading)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  config = test_config()
  config%mpi_comm_fortran = MPI_COMM_WORLD%mpi_val
  call keel_check(keel_context_create(config, context))
  fft = new_solver(context, "fft")
  call keel_check(keel_solver_set_int(fft, "Nx", 4))
  call keel_check(keel_solver_set_int(fft, "Ny", 3))
  call keel_check(keel_solver_set_int(fft, "Nz", 8))
  call keel_check(keel_solver_local_planes(fft, first, count))
  call expect(count < 8 .and. merge(first == 1, first + count - 1 == 8, rank == 0), "this rank's planes")

  field = 0
  field(1, 1, 1) = 1
  field(1, 1, 5) = 2
  call keel_check(keel_solver_set_input(fft, "values", field(:, :, first:first + count - 1)))
  call keel_check(keel_solver_run(fft))
  call keel_check(keel_solver_read_output(fft, "result", spectrum))
  ! Two spikes half a period apart add and cancel by turns, with a few roundings of single precision.
  if (rank == 0) call expect(all(abs(spectrum(:, :, 1::2) - 3) + abs(spectrum(:, :, 2::2) + 1) < 1e-5), "the spectrum")
  call keel_solver_destroy(fft)
  call keel_context_destroy(context)
  call MPI_Finalize()
  call conclude()
end program
