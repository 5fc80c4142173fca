! Times single calls, and whole features, through C and through Fortran.
program bench_calls
  use keel
  use twins
  implicit none

  character(*), parameter :: usage = "usage: keel-bench-calls DEVICES [calls] [small] [large]"
  type(keel_context_config) :: config
  type(keel_context) :: context
  type(keel_device_info) :: device
  character(1024) :: word
  integer :: i

  if (command_argument_count() == 0) stop usage
  call get_command_argument(1, word)
  config%devices = word
  config%plugin_path = idle_plugin()
  call keel_check(keel_context_create(config, context))
  call keel_check(keel_context_device_info(context, 1, device))
  print "(3a)", trim(word), ": ", device%description
  call random_init(repeatable=.true., image_distinct=.false.)

  if (command_argument_count() == 1) then
    call time_calls()
    call time_small()
    call time_large()
  end if
  do i = 2, command_argument_count()
    call get_command_argument(i, word)
    select case (word)
    case ("calls"); call time_calls()
    case ("small"); call time_small()
    case ("large"); call time_large()
    case default; error stop usage
    end select
  end do
  call keel_context_destroy(context)

contains

  subroutine time_calls()
    type(outcome) :: race
    integer :: which
    print "(/, a, t46, 2a12)", "One call to a solver that does no work, ns", "C", "Fortran"
    do which = 1, size(call_names)
      race = race_call(context, 100, which)
      print "(a, t46, 2f12.0)", call_names(which), 1e9 * race%seconds
    end do
  end subroutine

  subroutine time_small()
    print "(/, a, t46, 2a12)", "Create, run, read and destroy: small, ms", "C", "Fortran"
    call show("ultrasound, 40 x 34 x 28, 50 steps", race_ultrasound(context, 6, [40, 34, 28], 50))
    call show("poisson, 17^3 nodes", race_poisson(context, 10, 17))
    call show("neighbors, 12 nearest of 7,000", race_neighbors(context, 10, 7000))
    call show("diffusion, carpet 4, 100 steps", race_fractal(context, 10, 4, 100))
  end subroutine

  subroutine time_large()
    print "(/, a, t46, 2a12)", "Create, run, read and destroy: large, ms", "C", "Fortran"
    call show("ultrasound, 230 x 190 x 170, 100 steps", race_ultrasound(context, 2, [230, 190, 170], 100))
    call show("poisson, 110^3 nodes", race_poisson(context, 2, 110))
    call show("neighbors, 12 nearest of 3,000,000", race_neighbors(context, 2, 3000000))
    call show("diffusion, carpet 8, 400 steps", race_fractal(context, 2, 8, 400))
  end subroutine

  subroutine show(name, race)
    character(*), intent(in) :: name
    type(outcome), intent(in) :: race
    print "(a, t46, 2f12.2)", name, 1e3 * race%seconds
    if (.not. race%same) error stop "C and Fortran gave different results"
  end subroutine

end program
