/* A plug-in with routines of its own under BLAS names: some on long, and one with other parameters.
 * With WITH_DSCAL it embeds enough of a BLAS for its width to be known. */
#include <stdio.h>
#include <stdlib.h>

static int own_calls;

/* Of a diagonal matrix, by recursion. */
long dtrtri_(const char *uplo, const char *diag, const long *n, double *a, const long *lda,
             long *info) {
    own_calls++;
    *info = 0;
    *a = 1 / *a;
    return *n == 1 ? 40 : 1 + dtrtri_(uplo, diag, &(long){*n - 1}, a + *lda + 1, lda, info);
}

void dtrsv_(const char *uplo, const char *trans, const char *diag, const long *n, const double *a,
            const long *lda, double *x, const long *increment) {
    (void)uplo, (void)trans, (void)diag;
    for (long i = 0; i < *n; i++)
        x[i * *increment] /= a[i * (*lda + 1)];
}

#ifdef WITH_DSCAL
void dscal_(const long *n, const double *alpha, double *x, const long *increment) {
    for (long i = 0; i < *n; i++)
        x[i * *increment] *= *alpha;
}
#endif

void dtrsm(char side, char uplo, char trans, char diag, int m, int n, double alpha, const double *a,
           int lda, double *b, int ldb) {
    own_calls++;
    *b *= alpha / *a + side + uplo + trans + diag + m + n + lda + ldb;
}

void run(void) {
    double a[] = {2, 0, 0, 4};
    double x[] = {1, 1};
    long info = -1;
    long status = dtrtri_("L", "N", &(long){2}, a, &(long){2}, &info);
    dtrsv_("L", "N", "N", &(long){2}, a, &(long){2}, x, &(long){1});
    dtrsm(1, 2, 3, 4, 5, 6, 1.5, a, 7, x, 8);
    if (status != 41 || info != 0 || own_calls != 3 || x[0] != 2 * (3 + 36) || x[1] != 4)
        exit(puts("wrong") + 1);
}
