! Reaches triblas through LAPACK's expert driver, and calls nothing that triblas exports.
program lapack_user
    implicit none
    integer, parameter :: n = 150
    double precision :: a(n, n), lu(n, n), b(n), x(n), rows(n), columns(n), work(4 * n)
    double precision :: rcond, forward(1), backward(1)
    integer :: pivots(n), iwork(n), info, i, j
    character :: scaling

    do j = 1, n
        do i = 1, n
            a(i, j) = sin(dble(i * j + i))
        end do
    end do
    b = sum(a, dim=2)
    info = -1
    call dgesvx('N', 'N', n, 1, a, n, lu, n, pivots, scaling, rows, columns, b, n, x, n, rcond, &
                forward, backward, work, iwork, info)
    if (info /= 0 .or. maxval(abs(x - 1)) > 1d-9) error stop 'the solution is wrong'
    if (rcond < 1d-6 .or. rcond > 1d-1) error stop 'the estimate is wrong'
    print *, 'right'
end program
