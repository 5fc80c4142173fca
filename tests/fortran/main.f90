program test_fortran
  use keel
  use testing
  use twins
  use api_test
  use arrays_test
  use callbacks_test
  use steering_test
  implicit none

  type(keel_context) :: context

  call random_init(repeatable=.true., image_distinct=.false.)
  context = test_context()
  call test_api(context)
  call test_arrays(context)
  call test_callbacks(context)
  call test_steering(context)
  call expect_same(race_ultrasound(context, 1, [14, 12, 10], 6), "ultrasound")
  call expect_same(race_poisson(context, 1, 7), "poisson")
  call expect_same(race_neighbors(context, 1, 500), "neighbors")
  call expect_same(race_fractal(context, 1, 3, 10), "diffusion")
  call keel_context_destroy(context)
  call conclude()

contains

  subroutine expect_same(race, name)
    type(outcome), intent(in) :: race
    character(*), intent(in) :: name
    call expect(race%same, name//" gives the same bits as through C")
  end subroutine

end program
