/* A LAPACKE program, in C that is also C++. With an argument, it makes a bad call. */
#include <lapacke.h>
#include <stdio.h>

int main(int argc, char **argv) {
    (void)argv;
    double a[] = {2, 0, 1, 4};
    double b[] = {2, 9};
    int solved = LAPACKE_dtrtrs(LAPACK_ROW_MAJOR, argc > 1 ? '?' : 'L', 'N', 'N', 2, 1, a, 2, b, 1);
    int inverted = LAPACKE_dtrtri(LAPACK_ROW_MAJOR, 'L', 'N', argc > 1 ? -1 : 2, a, 2);
    return printf("%d %d: %g %g, %g %g %g\n", solved, inverted, b[0], b[1], a[0], a[2], a[3]) < 0;
}
