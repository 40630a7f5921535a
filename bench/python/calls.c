/* The calls that overhead.py makes from Python, as a C program would make them. */
#include "triblas_cuda.h"

#include <stdbool.h>
#include <string.h>

unsigned cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t bytes, void *stream);

/* Unless it works in place, it copies each output first, into memory that it already has. */
unsigned repeat(triblas_handle *h, const char *name, int count, int n, double *const *matrices,
                int64_t *integers, bool in_place) {
    triblas_array a = triblas_single(matrices[0], n);
    triblas_array b = triblas_single(matrices[1], n);
    triblas_array pivots = triblas_single(integers + 1, 1);
    triblas_array info = triblas_single(integers, 1);
    bool factors = strcmp(name, "solve_triangular") != 0;
    bool solves = strcmp(name, "cholesky") != 0;
    size_t bytes = sizeof(double) * n * n;
    unsigned status = 0;
    for (int i = 0; i < count && !status; i++) {
        if (!in_place && factors)
            status |= cuMemcpyDtoDAsync_v2(matrices[0], matrices[2], bytes, NULL);
        if (!in_place && solves)
            status |= cuMemcpyDtoDAsync_v2(matrices[1], matrices[2], bytes, NULL);
        if (!factors) {
            status |= triblas_trsm(h, TRIBLAS_DOUBLE, TRIBLAS_ROW_MAJOR, TRIBLAS_LEFT,
                                   TRIBLAS_UPPER, TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT, n, n,
                                   triblas_value(1, 0), a, b, 1);
        } else if (!solves) {
            status |=
                triblas_potrf(h, TRIBLAS_DOUBLE, TRIBLAS_ROW_MAJOR, TRIBLAS_LOWER, n, a, info, 1);
        } else {
            status |= triblas_getrf(h, TRIBLAS_DOUBLE, TRIBLAS_ROW_MAJOR, n, n, a, pivots, info, 1);
            status |= triblas_getrs(h, TRIBLAS_DOUBLE, TRIBLAS_ROW_MAJOR, TRIBLAS_NO_TRANS, n, n, a,
                                    pivots, b, 1);
        }
    }
    return status;
}
