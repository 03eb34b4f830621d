! Marks two regions in Fortran.
!
!   gfortran $(pkg-config --variable=fortran_module hwcount) regions.f90 $(pkg-config --libs hwcount) -o regions
!   hwcount --regions -e page-faults,task-clock -- ./regions
program regions
    use hwcount
    implicit none
    character(len=16), parameter :: inner = 'fill'
    real, allocatable :: field(:)
    integer :: status

    call hwcount_region_begin('step')
    allocate (field(1000000))
    call hwcount_region_begin(inner)
    field = 1
    call hwcount_region_end('fill', status)
    print '(i0)', nint(sum(field))
    call hwcount_region_end('step')
    if (status /= 0) stop 1
end program
