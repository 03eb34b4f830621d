! libhwcount's regions for Fortran 2003. Compile this file with the program. See hwcount(3).
module hwcount
    use, intrinsic :: iso_c_binding, only: c_char, c_int, c_null_char
    implicit none
    private
    public :: hwcount_region_begin, hwcount_region_end

    ! A longer name is passed on with one character too many, so that the library refuses it.
    integer, parameter :: name_max = 127

    interface
        integer(c_int) function c_region_begin(name) bind(c, name='hwcount_region_begin')
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: name(*)
        end function

        integer(c_int) function c_region_end(name) bind(c, name='hwcount_region_end')
            import :: c_char, c_int
            character(kind=c_char), intent(in) :: name(*)
        end function
    end interface

contains

    ! Trailing blanks are no part of a name. This does not allocate, which the region would count.
    recursive subroutine to_c_string(name, string)
        character(len=*), intent(in) :: name
        character(kind=c_char, len=name_max + 2), intent(out) :: string
        integer :: length

        length = min(len_trim(name), name_max + 1)
        string(1:length) = name(1:length)
        string(length + 1:length + 1) = c_null_char
    end subroutine

    ! `status` gets 0 or a negative errno. `recursive` gives each thread its own variables.
    recursive subroutine hwcount_region_begin(name, status)
        character(len=*), intent(in) :: name
        integer, intent(out), optional :: status
        character(kind=c_char, len=name_max + 2) :: string
        integer(c_int) :: returned

        call to_c_string(name, string)
        returned = c_region_begin(string)
        if (present(status)) status = returned
    end subroutine

    recursive subroutine hwcount_region_end(name, status)
        character(len=*), intent(in) :: name
        integer, intent(out), optional :: status
        character(kind=c_char, len=name_max + 2) :: string
        integer(c_int) :: returned

        call to_c_string(name, string)
        returned = c_region_end(string)
        if (present(status)) status = returned
    end subroutine

end module
