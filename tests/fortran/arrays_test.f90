! Arrays go through the solver `probe`, whose output is its input until it takes a step.
module arrays_test
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use keel
  use testing
  implicit none
  private
  public :: test_arrays

  type(keel_solver) :: probe

contains

  subroutine test_arrays(context)
    type(keel_context), intent(in) :: context
    probe = new_solver(context, "probe")
    call kinds()
    call ranks()
    call sections()
    call components()
    call nothing_is_copied()
    call rows()
    call refusals()
    call keel_solver_destroy(probe)
    call complex_kinds(context)
  end subroutine

  ! Checks that an input that was lent with `status` arrives with these lengths and elements.
  subroutine expect_echo(status, lengths, values, claim)
    integer, intent(in) :: status, lengths(:)
    real, intent(in) :: values(:)
    character(*), intent(in) :: claim
    integer(int64), allocatable :: found(:)
    real, target :: echo(size(values))
    call keel_check(status)
    call keel_check(keel_solver_prepare(probe))
    call keel_check(keel_solver_output_shape(probe, "values", found))
    call expect(size(found) == size(lengths), claim//": rank")
    call expect(all(found == lengths), claim//": shape")
    call keel_check(keel_solver_read_output(probe, "values", keel_tensor_of(c_loc(echo), KEEL_FLOAT32, found)))
    call expect(all(echo == values), claim)
  end subroutine

  function counting(count) result(values)
    integer, intent(in) :: count
    real :: values(count)
    integer :: i
    values = [(i, i = 1, count)]
  end function

  subroutine kinds()
    integer(int8), target :: i1(3) = [-7_int8, 0_int8, 100_int8]
    integer(int16), target :: i2(3) = [-7_int16, 0_int16, 30000_int16]
    integer(int32), target :: i4(3) = [-7, 0, 2**20]
    integer(int64), target :: i8(3) = [-7_int64, 0_int64, 2_int64**40]
    real(real32), target :: r4(3) = [-7.5, 0.0, 1e30]
    real(real64), target :: r8(3) = [-7, 1, 100]
    call expect_echo(keel_solver_set_input(probe, "values", i1), [3], real(i1), "int8")
    call expect_echo(keel_solver_set_input(probe, "values", i2), [3], real(i2), "int16")
    call expect_echo(keel_solver_set_input(probe, "values", i4), [3], real(i4), "int32")
    call expect_echo(keel_solver_set_input(probe, "values", i8), [3], real(i8), "int64")
    call expect_echo(keel_solver_set_input(probe, "values", r4), [3], r4, "real32")
    call expect_echo(keel_solver_set_input(probe, "values", r8), [3], real(r8), "real64")
    call keel_check(keel_solver_read_output(probe, "values", i1))
    call keel_check(keel_solver_read_output(probe, "values", i2))
    call keel_check(keel_solver_read_output(probe, "values", i4))
    call keel_check(keel_solver_read_output(probe, "values", i8))
    call keel_check(keel_solver_read_output(probe, "values", r4))
    call expect(all(i1 == r8 .and. i2 == r8 .and. i4 == r8 .and. i8 == r8 .and. r4 == r8), "outputs of each kind")
  end subroutine

  ! A wave of one cycle has one line in its spectrum, to single precision.
  subroutine complex_kinds(context)
    type(keel_context), intent(in) :: context
    complex(real64), target :: wave(4) = [(1, 0), (0, 1), (-1, 0), (0, -1)]
    complex(real32), target :: single(8)
    complex(real64) :: spectrum(4)
    type(keel_solver) :: fft
    fft = new_solver(context, "fft")
    call keel_check(keel_solver_set_int(fft, "Nx", 4))
    call keel_check(keel_solver_set_input(fft, "values", wave))
    call keel_check(keel_solver_run(fft))
    call keel_check(keel_solver_read_output(fft, "result", single(:4)))
    call expect(all(abs(single(:4) - [0, 4, 0, 0]) < 1e-6), "complex128 in, complex64 out")
    single(::2) = cmplx(conjg(wave), kind=real32)
    call keel_check(keel_solver_set_input(fft, "values", single(::2)))
    call keel_check(keel_solver_reset(fft))
    call keel_check(keel_solver_run(fft))
    call keel_check(keel_solver_read_output(fft, "result", spectrum))
    call expect(all(abs(spectrum - [0, 0, 0, 4]) < 1e-6), "a complex64 section in, complex128 out")
    call keel_solver_destroy(fft)
  end subroutine

  subroutine ranks()
    real, target :: flat(720)
    real, pointer :: a2(:, :), a3(:, :, :), a4(:, :, :, :), a5(:, :, :, :, :), a6(:, :, :, :, :, :)
    real :: back(2, 3, 4, 5, 3, 2), one
    flat = counting(720)
    a2(0:23, -4:25) => flat
    a3(1:6, 2:5, 3:32) => flat
    a4(1:2, 1:3, 1:4, 1:30) => flat
    a5(1:2, 1:3, 1:4, 1:5, 1:6) => flat
    a6(1:2, 1:3, 1:4, 1:5, 1:3, 1:2) => flat
    call expect_echo(keel_solver_set_input(probe, "values", a2), shape(a2), flat, "rank 2")
    call expect_echo(keel_solver_set_input(probe, "values", a3), shape(a3), flat, "rank 3")
    call expect_echo(keel_solver_set_input(probe, "values", a4), shape(a4), flat, "rank 4")
    call expect_echo(keel_solver_set_input(probe, "values", a5), shape(a5), flat, "rank 5")
    call expect_echo(keel_solver_set_input(probe, "values", a6), shape(a6), flat, "rank 6")
    call keel_check(keel_solver_read_output(probe, "values", back))
    call expect(all(back == a6), "an output of rank 6")
    call expect_echo(keel_solver_set_input(probe, "values", flat(9:9)), [1], [9.0], "one element")
    call keel_check(keel_solver_read_output(probe, "values", one))
    call expect(one == 9, "a scalar output")
  end subroutine

  subroutine sections()
    real, allocatable, target :: a(:, :, :)
    real :: back(7, 6, 5), expected(7, 6, 5), chance(6)
    integer :: low(3), high(3), step(3), trial
    allocate (a(0:6, -2:3, 5))
    a = reshape(counting(210), shape(a))
    call expect_echo(keel_solver_set_input(probe, "values", a), shape(a), counting(210), "lower bounds")
    call expect_echo(keel_solver_set_input(probe, "values", a(3, :, 2)), [6], a(3, :, 2), "a line")
    call through_dummy(a(1::2, 0, :))
    do trial = 1, 40
      call random_number(chance)
      step = (1 + int(3 * chance(:3))) * merge(1, -1, chance(4:) < 0.6)
      low = merge([2, 1, 1], [7, 5, 5], step > 0)
      high = merge([7, 6, 4], [1, 2, 1], step > 0)
      expected = 0
      back = 0
      associate (part => expected(low(1):high(1):step(1), low(2):high(2):step(2), low(3):high(3):step(3)))
        part = a(low(1) - 1:high(1) - 1:step(1), low(2) - 3:high(2) - 3:step(2), low(3):high(3):step(3))
        call expect_echo(keel_solver_set_input(probe, "values", a(low(1) - 1:high(1) - 1:step(1), &
                                               low(2) - 3:high(2) - 3:step(2), low(3):high(3):step(3))), &
                         shape(part), [part], "a random section")
      end associate
      call keel_check(keel_solver_read_output(probe, "values", &
                      back(low(1):high(1):step(1), low(2):high(2):step(2), low(3):high(3):step(3))))
      call expect(all(back == expected), "an output fills its section alone")
    end do
  end subroutine

  subroutine through_dummy(a)
    real, target, intent(in) :: a(:, :)
    call expect_echo(keel_solver_set_input(probe, "values", a), shape(a), [a], "an assumed shape")
  end subroutine

  subroutine components()
    type :: atom
      real :: position(3), mass
      complex :: phase
      integer :: id
    end type
    type(atom), target :: atoms(4, 3)
    real, pointer :: masses(:, :)
    atoms = atom(0, 0, 0, -1)
    atoms%mass = reshape(counting(12), shape(atoms))
    atoms%position(2) = -atoms%mass
    masses => atoms%mass
    call expect_echo(keel_solver_set_input(probe, "values", masses), [4, 3], counting(12), "a pointer to a component")
    call expect_echo(keel_solver_set_input(probe, "values", atoms(2::2, 2:)%position(2)), [2, 2], &
                     [-6.0, -8.0, -10.0, -12.0], "a section of a component")
    call expect_echo(keel_solver_set_input(probe, "values", atoms%mass), [4, 3], counting(12), "a component")
    call keel_check(keel_solver_read_output(probe, "values", atoms%position(3)))
    call expect(all(atoms%position(3) == atoms%mass .and. atoms%position(1) == 0), "an output to a component")
    call expect_refusal(keel_solver_set_input(probe, "values", atoms(:, 1)%phase), "not aligned")
  end subroutine

  subroutine nothing_is_copied()
    real, target :: a(6, 4)
    type(keel_tensor) :: tensor
    integer :: status
    tensor = keel_tensor_of(a(2::2, 4:1:-1))
    call expect(c_associated(tensor%data, c_loc(a(2, 4))) .and. all(tensor%strides(:2) == [2, -6]), "in place")
    call keel_check(keel_solver_unset(probe, "values"))
    a = 0
    status = keel_solver_set_input(probe, "values", a)
    a = reshape(counting(24), shape(a))
    call expect_echo(status, [6, 4], counting(24), "a whole array is read in `prepare`")
    status = keel_solver_set_input(probe, "values", a(2, :))
    a = -a
    call expect_echo(status, [4], a(2, :), "a section is read in `prepare`")
  end subroutine

  subroutine rows()
    real, target :: a(2, 5)
    real :: some(2, 2)
    type(keel_dtype) :: dtype
    a = reshape(counting(10), shape(a))
    call expect_echo(keel_solver_set_input(probe, "values", a), [2, 5], counting(10), "rows")
    call keel_check(keel_solver_read_rows(probe, "values", 1, some))
    call expect(all(some == a(:, 1:2)), "rows are along the last axis, from 1")
    call keel_check(keel_solver_read_rows(probe, "values", 4_int64, some))
    call expect(all(some == a(:, 4:5)), "the last rows")
    call expect_refusal(keel_solver_read_rows(probe, "values", 5, some), "`first` is 5 and counts from 1")
    call expect_refusal(keel_solver_read_output(probe, "values", some), "reverse these in Fortran")
    call keel_check(keel_solver_output_type(probe, "values", dtype))
    call expect(dtype%code == KEEL_DTYPE_FLOAT .and. dtype%bits == 64, "the output's type")

    call keel_check(keel_solver_set_order(probe, KEEL_ORDER_C))
    call keel_check(keel_solver_read_rows(probe, "values", 2, some))
    call expect(all(some == transpose(a(:, 2:3))), "in C's order, the documented axes are the array's")
    call keel_check(keel_solver_set_order(probe, KEEL_ORDER_FORTRAN))
  end subroutine

  subroutine refusals()
    real, target :: seven(1, 1, 1, 1, 1, 1, 2)
    real, allocatable, target :: absent(:)
    real, pointer :: nowhere(:, :)
    nowhere => null()
    call expect_refusal(keel_solver_set_input(probe, "values", seven), "has 7 axes")
    call expect_refusal(keel_solver_set_input(probe, "values ", absent), "`values` is not allocated")
    call expect_refusal(keel_solver_set_input(probe, "values", nowhere), "`values` is not allocated")
    allocate (absent(0))
    call expect_refusal(keel_solver_read_output(probe, "values", absent), "has shape (0)")
  end subroutine

end module
