! Strings, tensors and messages, between Fortran and C.
module keel_values
  use, intrinsic :: iso_c_binding
  use keel_c
  implicit none

  ! keel.h's tensor, but holding its own shape and strides.
  type, bind(c) :: keel_tensor
    type(c_ptr) :: data = c_null_ptr
    type(keel_device) :: device = keel_device(KEEL_DEVICE_CPU, 0)
    integer(c_int32_t) :: ndim = 0
    type(keel_dtype) :: dtype = KEEL_FLOAT32
    integer(c_int64_t) :: shape(KEEL_MAX_RANK) = 1
    ! Counted in elements. Unless `strided` is set, the array is densely packed.
    integer(c_int64_t) :: strides(KEEL_MAX_RANK) = 0
    logical(c_bool) :: strided = .false.
    integer(c_int64_t) :: byte_offset = 0
  end type

contains

  ! Strings go through subroutines: a function's result would be allocated at each call, and GNU Fortran
  ! keeps the length of a deferred one in a static variable, which threads would share.
  recursive subroutine to_c(text, terminated)
    character(*), intent(in) :: text
    character(*), intent(out) :: terminated
    integer :: length
    length = len_trim(text)
    terminated(:length) = text(:length)
    terminated(length + 1:length + 1) = c_null_char
  end subroutine

  recursive subroutine from_c_characters(characters, text)
    character(kind=c_char), intent(in) :: characters(*)
    character(:), allocatable, intent(out) :: text
    integer :: length, i
    length = 0
    do while (characters(length + 1) /= c_null_char)
      length = length + 1
    end do
    allocate (character(length) :: text)
    do i = 1, length
      text(i:i) = characters(i)
    end do
  end subroutine

  ! NULL leaves `text` unallocated.
  recursive subroutine from_c(address, text)
    type(c_ptr), intent(in) :: address
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), pointer, contiguous :: characters(:)
    if (.not. c_associated(address)) return
    call c_f_pointer(address, characters, [huge(0_c_int32_t)])
    call from_c_characters(characters, text)
  end subroutine

  recursive function keel_last_error() result(answer)
    character(:), allocatable :: answer
    call from_c(c_keel_last_error(), answer)
    if (index(answer, "has shape (") > 0) answer = answer//" (slowest axis first: reverse these in Fortran)"
  end function

  ! For programs that would only stop anyway.
  recursive subroutine keel_check(status)
    integer(c_int32_t), intent(in) :: status
    character(:), allocatable :: message
    if (status == KEEL_OK) return
    message = keel_last_error()
    error stop message
  end subroutine

  recursive function refusal(message) result(answer)
    character(*), intent(in) :: message
    integer(c_int32_t) :: answer
    call c_keel_set_last_error(message//c_null_char)
    answer = KEEL_ERROR_ARGUMENT
  end function

  recursive function require_array(name, exists) result(answer)
    character(*), intent(in) :: name
    logical, intent(in) :: exists
    integer(c_int32_t) :: answer
    answer = KEEL_OK
    if (.not. exists) answer = refusal("the array for `"//trim(name)//"` is not allocated")
  end function

  ! A number, with blanks after it.
  recursive function digits_of(number) result(answer)
    integer(c_int64_t), intent(in) :: number
    character(20) :: answer
    write (answer, "(i0)") number
  end function

  ! If the message of a failed call names a position as C counts it, adds what the caller gave.
  recursive subroutine explain_position(argument, position)
    character(*), intent(in) :: argument
    integer(c_int64_t), intent(in) :: position
    character(:), allocatable :: message, number
    call from_c(c_keel_last_error(), message)
    number = " "//trim(digits_of(position - 1))
    if (index(message, number//";") == 0 .and. index(message, "from row"//number) == 0) return
    call c_keel_set_last_error(message//" (counting from 0; in Fortran, `"//argument//"` is "// &
                               trim(digits_of(position))//" and counts from 1)"//c_null_char)
  end subroutine

  recursive function dtype_of(code, bits) result(answer)
    integer(c_int32_t), intent(in) :: code, bits
    type(keel_dtype) :: answer
    ! The member is unsigned in C.
    answer = keel_dtype(int(code, c_int8_t), int(modulo(bits + 128, 256) - 128, c_int8_t), 1)
  end function

  ! C refuses too many axes before it reads their lengths.
  recursive function tensor_of(data, dtype, shape) result(answer)
    type(c_ptr), intent(in) :: data
    type(keel_dtype), intent(in) :: dtype
    integer(c_int64_t), intent(in) :: shape(:)
    type(keel_tensor) :: answer
    integer :: axes
    axes = min(size(shape), int(KEEL_MAX_RANK))
    answer%data = data
    answer%dtype = dtype
    answer%ndim = size(shape, kind=c_int32_t)
    answer%shape(:axes) = shape(:axes)
  end function

  ! `corners` holds the address of the first element, and then of its neighbour along each axis.
  recursive subroutine place(tensor, corners)
    type(keel_tensor), intent(inout) :: tensor
    type(c_ptr), intent(in) :: corners(0:tensor%ndim)
    integer(c_int64_t) :: element, distance
    integer :: axis
    element = iand(int(tensor%dtype%bits), 255) / 8
    tensor%data = corners(0)
    tensor%strided = .true.
    do axis = 1, tensor%ndim
      distance = transfer(corners(axis), 0_c_intptr_t) - transfer(corners(0), 0_c_intptr_t)
      tensor%strides(axis) = distance / element
      ! No stride reaches these elements, so have C refuse them as not aligned.
      if (tensor%strides(axis) * element /= distance) tensor%byte_offset = 1
    end do
  end subroutine

  ! Valid while `tensor` is.
  recursive function tensor_to_c(tensor) result(answer)
    type(keel_tensor), target, intent(in) :: tensor
    type(c_keel_tensor) :: answer
    answer = c_keel_tensor(tensor%data, tensor%device, tensor%ndim, tensor%dtype, c_loc(tensor%shape), &
                           c_null_ptr, tensor%byte_offset)
    if (tensor%strided) answer%strides = c_loc(tensor%strides)
  end function

  recursive function tensor_from_c(tensor) result(answer)
    type(c_keel_tensor), intent(in) :: tensor
    type(keel_tensor) :: answer
    integer(c_int64_t), pointer :: numbers(:)
    answer = keel_tensor(tensor%data, tensor%device, tensor%ndim, tensor%dtype, byte_offset=tensor%byte_offset)
    if (tensor%ndim == 0) return
    call c_f_pointer(tensor%shape, numbers, [tensor%ndim])
    answer%shape(:tensor%ndim) = numbers
    answer%strided = c_associated(tensor%strides)
    if (.not. answer%strided) return
    call c_f_pointer(tensor%strides, numbers, [tensor%ndim])
    answer%strides(:tensor%ndim) = numbers
  end function

end module
