! Makes problems, and runs each through C and through Fortran by turns.
module twins
  use, intrinsic :: iso_c_binding
  use, intrinsic :: iso_fortran_env, only: int64, real64
  use keel
  use keel_values, only: from_c
  use through_fortran
  implicit none
  private
  public :: outcome, call_names, idle_plugin, race_call, race_ultrasound, race_poisson, race_neighbors, race_fractal

  integer, parameter :: through_c = 1

  type :: outcome
    ! The least time through C, and through Fortran.
    real(real64) :: seconds(2) = huge(0d0)
    ! Whether the results have the same bits, and are not trivial.
    logical :: same = .false.
    integer(int64), private :: started = 0
  contains
    procedure, private :: start, finish
  end type

  interface
    type(c_ptr) function idle_directory() bind(c)
      import
    end function

    subroutine calls_through_c(which, count, prepared, fresh, load) bind(c)
      import
      integer(c_int32_t), value :: which, count
      type(c_ptr), value :: prepared, fresh
      real(c_double) :: load(3)
    end subroutine

    subroutine ultrasound_through_c(context, n, speed, start, sensor_count, sensors, steps, heard) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: sensor_count, steps
      integer(c_int32_t) :: n(3), sensors(*)
      real(c_float) :: speed(*), start(*), heard(*)
    end subroutine

    subroutine poisson_through_c(context, node_count, nodes, element_count, elements, fixed_count, fixed, u) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: node_count, element_count, fixed_count
      integer(c_int32_t) :: elements(*), fixed(*)
      real(c_double) :: nodes(*), u(*)
    end subroutine

    subroutine neighbors_through_c(context, count, positions, k, ids) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: count, k
      real(c_float) :: positions(*)
      integer(c_int32_t) :: ids(*)
    end subroutine

    subroutine fractal_through_c(context, level, steps, cells, start, state) bind(c)
      import
      type(c_ptr), value :: context
      integer(c_int32_t), value :: level, steps, cells
      real(c_float) :: start(*), state(*)
    end subroutine
  end interface

contains

  subroutine start(self)
    class(outcome), intent(inout) :: self
    call system_clock(self%started)
  end subroutine

  subroutine finish(self, language)
    class(outcome), intent(inout) :: self
    integer, intent(in) :: language
    integer(int64) :: now, rate
    call system_clock(now, rate)
    self%seconds(language) = min(self%seconds(language), dble(now - self%started) / dble(rate))
  end subroutine

  ! C, Fortran, Fortran, C and so on, so that neither always follows the other.
  integer function language_of(turn)
    integer, intent(in) :: turn
    language_of = 1 + modulo(turn / 2, 2)
  end function

  function idle_plugin() result(directory)
    character(:), allocatable :: directory
    call from_c(idle_directory(), directory)
  end function

  ! The times are those of one call.
  type(outcome) function race_call(context, rounds, which) result(race)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: rounds, which
    integer, parameter :: count = 200
    real(real64), target :: load(3)
    type(keel_solver) :: prepared, fresh
    integer :: turn
    load = [1, 2, 3]
    call keel_check(keel_solver_create(context, "idle", fresh))
    call keel_check(keel_solver_create(context, "idle", prepared))
    call keel_check(keel_solver_set_real(prepared, "gain", 1.0))
    call keel_check(keel_solver_set_input(prepared, "load", load))
    call keel_check(keel_solver_prepare(prepared))
    do turn = 1, 2 * rounds
      call race%start()
      if (language_of(turn) == through_c) then
        call calls_through_c(which, count, prepared%handle, fresh%handle, load)
      else
        call calls_through_fortran(which, count, prepared, fresh, load)
      end if
      call race%finish(language_of(turn))
    end do
    race%seconds = race%seconds / count
    call keel_solver_destroy(prepared)
    call keel_solver_destroy(fresh)
  end function

  ! Noise in a random medium, heard along the grid's first line.
  type(outcome) function race_ultrasound(context, rounds, n, steps) result(race)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: rounds, n(3), steps
    real, allocatable, target :: speed(:, :, :), pressure(:, :, :), heard(:, :, :)
    integer, target :: sensors(n(1), 2)
    integer :: turn, i
    allocate (speed(n(1), n(2), n(3)), pressure(n(1), n(2), n(3)), heard(n(1), steps, 2), source=0.0)
    call random_number(speed)
    call random_number(pressure)
    speed = 1500 + 50 * speed
    sensors = reshape([(i - 1, i = 1, n(1)), (i, i = 1, n(1))], shape(sensors))
    do turn = 1, 2 * rounds
      call race%start()
      if (language_of(turn) == through_c) then
        call ultrasound_through_c(context%handle, n, speed, pressure, n(1), sensors(:, 1), steps, heard(:, :, 1))
      else
        call ultrasound_through_fortran(context, speed, pressure, sensors(:, 2), heard(:, :, 2))
      end if
      call race%finish(language_of(turn))
    end do
    race%same = all(heard(:, :, 1) == heard(:, :, 2)) .and. any(heard(:, steps, 1) /= 0)
  end function

  ! A heated cube of n^3 nodes and six tetrahedra to a cell, with one face held at 0.
  type(outcome) function race_poisson(context, rounds, n) result(race)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: rounds, n
    real(real64), allocatable, target :: nodes(:, :), u(:, :)
    integer, allocatable, target :: elements(:, :, :), fixed(:, :)
    integer :: turn, node, place(3), hop(3), a, b, count
    allocate (nodes(3, n**3), u(n**3, 2), source=0d0)
    allocate (elements(4, 6 * (n - 1)**3, 2), fixed(n**2, 2))
    hop = [1, n, n**2]
    count = 0
    do node = 0, n**3 - 1
      place = modulo(node / hop, n)
      nodes(:, node + 1) = place / dble(n - 1)
      if (place(3) == 0) fixed(node + 1, :) = [node, node + 1]
      do a = 1, 3
        do b = 1, 3
          if (a == b .or. any(place == n - 1)) cycle
          count = count + 1
          elements(:, count, 1) = node + [0, hop(a), hop(a) + hop(b), sum(hop)]
        end do
      end do
    end do
    elements(:, :, 2) = elements(:, :, 1) + 1
    do turn = 1, 2 * rounds
      call race%start()
      if (language_of(turn) == through_c) then
        call poisson_through_c(context%handle, n**3, nodes, count, elements(:, :, 1), n**2, fixed(:, 1), u(:, 1))
      else
        call poisson_through_fortran(context, nodes, elements(:, :, 2), fixed(:, 2), u(:, 2))
      end if
      call race%finish(language_of(turn))
    end do
    race%same = all(u(:, 1) == u(:, 2)) .and. any(u > 0)
  end function

  type(outcome) function race_neighbors(context, rounds, count) result(race)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: rounds, count
    integer, parameter :: k = 12
    real, allocatable, target :: positions(:, :)
    integer, allocatable :: ids(:, :, :)
    integer :: turn
    allocate (positions(3, count))
    allocate (ids(k, count, 2), source=0)
    call random_number(positions)
    do turn = 1, 2 * rounds
      call race%start()
      if (language_of(turn) == through_c) then
        call neighbors_through_c(context%handle, count, positions, k, ids(:, :, 1))
      else
        call neighbors_through_fortran(context, positions, ids(:, :, 2))
      end if
      call race%finish(language_of(turn))
    end do
    race%same = all(ids(:, :, 1) + 1 == ids(:, :, 2))
  end function

  type(outcome) function race_fractal(context, rounds, level, steps) result(race)
    type(keel_context), intent(in) :: context
    integer, intent(in) :: rounds, level, steps
    real, allocatable, target :: initial(:), state(:, :)
    integer :: turn
    allocate (initial(8**level), state(8**level, 2), source=0.0)
    call random_number(initial)
    do turn = 1, 2 * rounds
      call race%start()
      if (language_of(turn) == through_c) then
        call fractal_through_c(context%handle, level, steps, size(initial), initial, state(:, 1))
      else
        call fractal_through_fortran(context, level, steps, initial, state(:, 2))
      end if
      call race%finish(language_of(turn))
    end do
    race%same = all(state(:, 1) == state(:, 2)) .and. any(state > 0)
  end function

end module
