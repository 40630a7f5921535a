/* Stands in for a BLAS that tells its thread count by a function called QUERY, and that has MKL's
 * spellings. Its solves must never be reached. */
#include <stdlib.h>

static int threads = 1024;

int QUERY(void) {
    return threads;
}

void set_threads(int count) {
    threads = count;
}

void dscal_(const int *n, const double *alpha, double *x) {
    *x *= *n == 1 ? *alpha : 1;
}

void dtrsm_(void) {
    abort();
}

__attribute__((alias("dscal_"))) __typeof__(dscal_) DSCAL;
__attribute__((alias("dtrsm_"))) __typeof__(dtrsm_) DTRSM, dtrsm;
