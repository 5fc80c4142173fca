! Arrays in the host's own GPU memory.
program test_fortran_cuda
  use, intrinsic :: iso_c_binding
  use keel
  use testing
  implicit none

  interface
    integer(c_int) function cudaMalloc(memory, bytes) bind(c, name="cudaMalloc")
      import
      type(c_ptr), intent(out) :: memory
      integer(c_size_t), value :: bytes
    end function

    integer(c_int) function cudaMemcpy(to, from, bytes, kind) bind(c, name="cudaMemcpy")
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function

    integer(c_int) function cudaFree(memory) bind(c, name="cudaFree")
      import
      type(c_ptr), value :: memory
    end function
  end interface

  integer(c_int), parameter :: by_address = 4
  real(c_float), target :: values(6, 4), after(6, 4)
  real(c_float), pointer :: on_gpu(:, :)
  type(c_ptr) :: memory
  type(keel_context) :: context
  type(keel_solver) :: probe
  type(keel_tensor) :: tensor

  context = test_context()
  probe = new_solver(context, "probe")
  call random_number(values)
  call expect(cudaMalloc(memory, c_sizeof(values)) == 0, "cudaMalloc")
  call expect(cudaMemcpy(memory, c_loc(values), c_sizeof(values), by_address) == 0, "a copy to the GPU")
  call keel_check(keel_context_wait_stream(context, 0, c_null_ptr))

  ! The first two columns go in by their address, and come out into a section of the others.
  tensor = keel_tensor_of(memory, KEEL_FLOAT32, [6, 2])
  tensor%device = keel_device(KEEL_DEVICE_CUDA, 0)
  call keel_check(keel_solver_set_input(probe, "values", tensor))
  call keel_check(keel_solver_prepare(probe))
  call c_f_pointer(memory, on_gpu, shape(values))
  tensor = keel_tensor_of(on_gpu(6:1:-1, 3:))
  tensor%device = keel_device(KEEL_DEVICE_CUDA, 0)
  call keel_check(keel_solver_read_output(probe, "values", tensor))

  call expect(cudaMemcpy(c_loc(after), memory, c_sizeof(after), by_address) == 0, "a copy from the GPU")
  call expect(all(after(:, :2) == values(:, :2) .and. after(6:1:-1, 3:) == values(:, :2)), "arrays on the GPU")
  call keel_solver_destroy(probe)
  call expect(cudaFree(memory) == 0, "cudaFree")
  call keel_context_destroy(context)
  call conclude()
end program
