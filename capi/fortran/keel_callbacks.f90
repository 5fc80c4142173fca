! Lets C call ordinary Fortran procedures.
module keel_callbacks
  use, intrinsic :: iso_c_binding
  use keel_c
  use keel_values
  implicit none

  abstract interface
    subroutine keel_log_fn(user_data, level, message)
      import
      class(*), intent(inout) :: user_data
      integer(c_int32_t), intent(in) :: level
      character(*), intent(in) :: message
    end subroutine

    type(c_ptr) function keel_allocate_fn(user_data, device, bytes)
      import
      class(*), intent(inout) :: user_data
      type(keel_device), intent(in) :: device
      integer(c_size_t), intent(in) :: bytes
    end function

    subroutine keel_release_fn(user_data, device, memory, bytes)
      import
      class(*), intent(inout) :: user_data
      type(keel_device), intent(in) :: device
      type(c_ptr), intent(in) :: memory
      integer(c_size_t), intent(in) :: bytes
    end subroutine

    integer(c_int32_t) function keel_progress_fn(user_data, steps_done, steps_total)
      import
      class(*), intent(inout) :: user_data
      integer(c_int64_t), intent(in) :: steps_done, steps_total
    end function

    subroutine keel_rows_fn(user_data, first, count)
      import
      class(*), intent(inout) :: user_data
      integer(c_int64_t), intent(in) :: first, count
    end subroutine

    integer(c_int32_t) function keel_write_fn(user_data, data)
      import
      class(*), intent(inout) :: user_data
      integer(c_int8_t), intent(in) :: data(:)
    end function

    integer(c_int32_t) function keel_read_fn(user_data, data)
      import
      class(*), intent(inout) :: user_data
      integer(c_int8_t), intent(out) :: data(:)
    end function
  end interface

  ! What C is given as `user_data`. A handle owns a list of these. A solver's list ends in its context's,
  ! because a solver may outlive its context, and still log and allocate.
  type :: closure
    character(:), allocatable :: purpose
    procedure(keel_log_fn), pointer, nopass :: log => null()
    procedure(keel_allocate_fn), pointer, nopass :: allocate => null()
    procedure(keel_release_fn), pointer, nopass :: release => null()
    procedure(keel_progress_fn), pointer, nopass :: progress => null()
    procedure(keel_rows_fn), pointer, nopass :: arrived => null()
    procedure(keel_write_fn), pointer, nopass :: write => null()
    procedure(keel_read_fn), pointer, nopass :: read => null()
    class(*), pointer :: user_data => null()
    ! Stands in where the caller gave no data.
    integer :: nothing = 0
    integer :: owners = 1
    type(c_ptr) :: next = c_null_ptr
  end type

contains

  recursive function closure_at(address) result(answer)
    type(c_ptr), intent(in) :: address
    type(closure), pointer :: answer
    call c_f_pointer(address, answer)
  end function

  ! The list's closure for a purpose, which is added if there is none.
  recursive function closure_for(list, purpose) result(answer)
    type(c_ptr), intent(inout) :: list
    character(*), intent(in) :: purpose
    type(closure), pointer :: answer
    type(c_ptr) :: link
    link = list
    do while (c_associated(link))
      answer => closure_at(link)
      if (answer%purpose == purpose) return
      link = answer%next
    end do
    allocate (answer)
    answer%purpose = purpose
    answer%next = list
    call attach(answer)
    list = c_loc(answer)
  end function

  recursive subroutine attach(self, user_data)
    type(closure), target, intent(inout) :: self
    class(*), target, intent(inout), optional :: user_data
    self%user_data => self%nothing
    if (present(user_data)) self%user_data => user_data
  end subroutine

  recursive function shared(list) result(answer)
    type(c_ptr), intent(in) :: list
    type(c_ptr) :: answer
    type(closure), pointer :: head
    answer = list
    if (.not. c_associated(list)) return
    head => closure_at(list)
    head%owners = head%owners + 1
  end function

  recursive subroutine drop(list)
    type(c_ptr), intent(inout) :: list
    type(closure), pointer :: head
    do while (c_associated(list))
      head => closure_at(list)
      head%owners = head%owners - 1
      if (head%owners > 0) exit
      list = head%next
      deallocate (head)
    end do
    list = c_null_ptr
  end subroutine

  ! Never called. It compiles only while the relays have the arguments that keel.h gives its callbacks.
  recursive subroutine match_header()
    procedure(c_keel_log_fn), pointer :: log
    procedure(c_keel_allocate_fn), pointer :: allocate
    procedure(c_keel_release_fn), pointer :: release
    procedure(c_keel_progress_fn), pointer :: progress
    procedure(c_keel_rows_fn), pointer :: rows
    procedure(c_keel_write_fn), pointer :: write
    procedure(c_keel_read_fn), pointer :: read
    log => relay_log
    allocate => relay_allocate
    release => relay_release
    progress => relay_progress
    rows => relay_rows
    write => relay_write
    read => relay_read
  end subroutine

  recursive subroutine relay_log(address, level, message) bind(c, name="")
    type(c_ptr), value :: address
    integer(c_int32_t), value :: level
    character(kind=c_char), intent(in) :: message(*)
    type(closure), pointer :: self
    character(:), allocatable :: text
    self => closure_at(address)
    call from_c_characters(message, text)
    call self%log(self%user_data, level, text)
  end subroutine

  recursive type(c_ptr) function relay_allocate(address, device, bytes) bind(c, name="")
    type(c_ptr), value :: address
    type(keel_device), value :: device
    integer(c_size_t), value :: bytes
    type(closure), pointer :: self
    self => closure_at(address)
    relay_allocate = self%allocate(self%user_data, device, bytes)
  end function

  recursive subroutine relay_release(address, device, memory, bytes) bind(c, name="")
    type(c_ptr), value :: address, memory
    type(keel_device), value :: device
    integer(c_size_t), value :: bytes
    type(closure), pointer :: self
    self => closure_at(address)
    call self%release(self%user_data, device, memory, bytes)
  end subroutine

  recursive integer(c_int32_t) function relay_progress(address, steps_done, steps_total) bind(c, name="")
    type(c_ptr), value :: address
    integer(c_int64_t), value :: steps_done, steps_total
    type(closure), pointer :: self
    self => closure_at(address)
    relay_progress = 0
    if (associated(self%progress)) relay_progress = self%progress(self%user_data, steps_done, steps_total)
  end function

  recursive subroutine relay_rows(address, first, count) bind(c, name="")
    type(c_ptr), value :: address
    integer(c_int64_t), value :: first, count
    type(closure), pointer :: self
    self => closure_at(address)
    if (associated(self%arrived)) call self%arrived(self%user_data, first + 1, count)
  end subroutine

  recursive integer(c_int32_t) function relay_write(address, data, bytes) bind(c, name="")
    type(c_ptr), value :: address, data
    integer(c_size_t), value :: bytes
    type(closure), pointer :: self
    integer(c_int8_t), pointer :: array(:)
    self => closure_at(address)
    call c_f_pointer(data, array, [bytes])
    relay_write = self%write(self%user_data, array)
  end function

  recursive integer(c_int32_t) function relay_read(address, data, bytes) bind(c, name="")
    type(c_ptr), value :: address, data
    integer(c_size_t), value :: bytes
    type(closure), pointer :: self
    integer(c_int8_t), pointer :: array(:)
    self => closure_at(address)
    call c_f_pointer(data, array, [bytes])
    relay_read = self%read(self%user_data, array)
  end function

end module
