/* An ordinary BLAS program that knows nothing of triblas: it times dtrsm and checks the result.
 * usage: blas_program [ORDER] */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void dtrsm_(const char *side, const char *uplo, const char *trans, const char *diag, const int *m,
            const int *n, const double *alpha, const double *a, const int *lda, double *b,
            const int *ldb);

static double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static double entry(size_t index) {
    return (double)(index * 2654435761U % 2001) / 1000 - 1;
}

/* ‖b − A·x‖₁ / (‖A‖₁·‖x‖₁·ε) for one column, which LAPACK wants under 30. */
static double residual_ratio(size_t n, const double *a, const double *x, size_t column) {
    double residual = 0;
    double a_norm = 0;
    double x_norm = 0;
    for (size_t i = 0; i < n; i++) {
        double rest = entry(column * n + i);
        double column_sum = 0;
        for (size_t k = 0; k <= i; k++)
            rest -= a[i + k * n] * x[column * n + k];
        for (size_t k = i; k < n; k++)
            column_sum += fabs(a[k + i * n]);
        residual += fabs(rest);
        a_norm = fmax(a_norm, column_sum);
        x_norm += fabs(x[column * n + i]);
    }
    return residual / (a_norm * x_norm * 0x1p-53);
}

int main(int argc, char **argv) {
    const int order = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1000;
    const size_t n = (size_t)order;
    double *a = order > 0 ? calloc(2 * n, n * sizeof *a) : NULL;
    if (!a) {
        fprintf(stderr, "the order must be positive, and its matrices must fit in memory\n");
        return 2;
    }
    double *b = a + n * n;
    for (size_t i = 0; i < n * n; i++)
        a[i] = i % (n + 1) ? entry(i + 7) / sqrt(order) : 2;

    const double one = 1;
    double first = 0;
    double best = INFINITY;
    for (int run = 0; run < 5; run++) {
        for (size_t i = 0; i < n * n; i++)
            b[i] = entry(i);
        double start = now();
        dtrsm_("L", "L", "N", "N", &order, &order, &one, a, &order, b, &order);
        best = fmin(best, now() - start);
        first = run ? first : best;
    }
    double ratio = residual_ratio(n, a, b, 0) + residual_ratio(n, a, b, n - 1);
    printf("dtrsm of order %d: %.3f ms (first call %.3f ms), residual ratio %.2f\n", order,
           1e3 * best, 1e3 * first, ratio);
    free(a);
    return !(ratio < 30);
}
