module steering_test
  use, intrinsic :: iso_fortran_env, only: int64
  use omp_lib
  use keel
  use testing
  implicit none
  private
  public :: test_steering

contains

  subroutine test_steering(context)
    type(keel_context), intent(in) :: context
    call changes_and_replay(context)
    call from_another_thread(context)
  end subroutine

  subroutine changes_and_replay(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solvers(3)
    type(keel_steering) :: steering, replay
    type(keel_steering_state) :: state
    type(keel_change) :: change
    real, parameter :: rates(4) = [0.25, 0.0625, 0.03125, 0.1875]
    integer :: i
    solvers = [(new_diffusion(context, 10), i = 1, 3)]
    call keel_check(keel_steering_create(solvers(1), steering))
    call keel_check(keel_steering_set_real(steering, "diffusivity", rates(1), 2))
    call keel_check(keel_steering_set_text(steering, "diffusivity  ", "0.0625  ", 4_int64))
    call keel_check(keel_steering_set_input(steering, "diffusivity", [rates(4) / 6], 6))
    call keel_check(keel_steering_set_real(steering, "diffusivity", dble(rates(4)), 8))
    call keel_check(keel_steering_set_real(steering, "diffusivity", 0.5, 9))
    call keel_check(keel_solver_run(solvers(1)))

    do i = 1, size(rates)
      call keel_check(keel_solver_advance(solvers(2), 2))
      call keel_check(keel_solver_set_real(solvers(2), "diffusivity", rates(i)))
    end do
    call keel_check(keel_solver_run(solvers(2)))
    call expect(all(state_of(solvers(1)) == state_of(solvers(2))), "changes take effect at their steps")

    call keel_check(keel_steering_get_state(steering, state))
    call expect(state%logged == 5 .and. state%queued == 0 .and. .not. state%advancing, "the state at the end")
    call keel_check(keel_steering_create(solvers(3), replay))
    do i = 1, int(state%logged)
      call keel_check(keel_steering_get_change(steering, i, change))
      call expect(change%step == min(2 * i, 9) .and. change%name == "diffusivity", "an entry of the log")
      call expect(allocated(change%refusal) .eqv. i == 5, "only the unstable rate is refused")
      call expect(allocated(change%text) .neqv. i == 3, "an array has no text")
      if (allocated(change%text)) then
        call keel_check(keel_steering_set_text(replay, change%name, change%text, change%step))
      else
        call keel_check(keel_steering_set_input(replay, change%name, change%tensor, change%step))
      end if
    end do
    call keel_check(keel_solver_run(solvers(3)))
    call expect(all(state_of(solvers(1)) == state_of(solvers(3))), "a replay gives the same bits")
    call keel_steering_destroy(steering)
    call keel_steering_destroy(replay)
    call expect_refusal(keel_steering_pause(steering), "NULL")
    do i = 1, size(solvers)
      call keel_solver_destroy(solvers(i))
    end do
  end subroutine

  subroutine from_another_thread(context)
    type(keel_context), intent(in) :: context
    type(keel_solver) :: solver, twin
    type(keel_steering) :: steering
    real :: box(16, 16)
    integer :: status
    twin = new_diffusion(context, 3)
    call keel_check(keel_solver_run(twin))
    call keel_check(keel_solver_read_output(twin, "box", box))
    solver = new_diffusion(context, huge(0))
    call keel_check(keel_steering_create(solver, steering))
    call keel_check(keel_steering_pause(steering))
    !$omp parallel num_threads(2)
    if (omp_get_num_threads() < 2) error stop "this test needs two threads"
    if (omp_get_thread_num() == 0) status = keel_solver_run(solver)
    if (omp_get_thread_num() == 1) call watch(steering, box)
    !$omp end parallel
    call expect(status == KEEL_CANCELLED, "another thread cancels")
    call keel_steering_destroy(steering)
    call keel_solver_destroy(solver)
    call keel_solver_destroy(twin)
  end subroutine

  subroutine watch(steering, box)
    type(keel_steering), intent(in) :: steering
    real, intent(in) :: box(:, :)
    type(keel_steering_state) :: state
    integer(int64), allocatable :: lengths(:)
    integer(int64) :: step
    real :: sample(4, 5)
    call keel_check(keel_steering_step(steering, 3))
    do
      call keel_check(keel_steering_get_state(steering, state))
      if (state%steps_done == 3) exit
    end do
    call expect(state%advancing .and. state%paused, "the run waits inside `advance`")
    call keel_check(keel_steering_output_shape(steering, "box", lengths))
    call expect(all(lengths == shape(box)), "the shape of an output")
    call keel_check(keel_steering_snapshot(steering, "box", [1, 2], [2, 3], sample, step))
    call expect(step == 3 .and. all(sample == box(1:7:2, 2:14:3)) .and. any(sample /= 0), "a snapshot, from 1")
    call expect_refusal(keel_steering_snapshot(steering, "box", [1], [1, 1], sample), "each of the 2 axes")
    call expect_refusal(keel_steering_snapshot(steering, "box", [0, 1], [1, 1], sample), "`first` counts from 1")
    call keel_check(keel_steering_resume(steering))
    call keel_check(keel_steering_cancel(steering))
  end subroutine

end module
