! Reaches triblas through LAPACK's drivers, and calls nothing that triblas exports.
program lapack_user
    implicit none
    integer, parameter :: n = 150
    double precision :: a(n, n), lu(n, n), b(n), work(64 * n)
    integer :: pivots(n), info, i, j

    do j = 1, n
        do i = 1, n
            a(i, j) = sin(dble(i * j + i))
        end do
    end do
    b = sum(a, dim=2)
    lu = a
    info = -1
    call dgesv(n, 1, lu, n, pivots, b, n, info)
    if (info /= 0 .or. maxval(abs(b - 1)) > 1d-9) error stop 'dgesv is wrong'
    info = -1
    call dgetri(n, lu, n, pivots, work, size(work), info)
    if (info /= 0 .or. maxval(abs(matmul(lu, sum(a, dim=2)) - 1)) > 1d-9) error stop 'dgetri is wrong'
    print *, 'right'
end program
