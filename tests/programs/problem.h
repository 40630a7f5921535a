/* A problem with a known answer, for the programs that test triblas from outside. */
#ifndef TESTS_PROBLEM_H
#define TESTS_PROBLEM_H

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void dtrsm_(const char *, const char *, const char *, const char *, const int *, const int *,
            const double *, const double *, const int *, double *, const int *);
void dtrtri_(const char *, const char *, const int *, double *, const int *, int *);
void dgetrs_(const char *, const int *, const int *, const double *, const int *, const int *,
             double *, const int *, int *);
void dsyr2_(const char *, const int *, const double *, const double *, const int *, const double *,
            const int *, double *, const int *);
void dtrsv_(const char *, const char *, const char *, const int *, const double *, const int *,
            double *, const int *);
void dtrtrs_(const char *, const char *, const char *, const int *, const int *, const double *,
             const int *, double *, const int *, int *);
void dpotrs_(const char *, const int *, const int *, const double *, const int *, double *,
             const int *, int *);
void dpotrf_(const char *, const int *, double *, const int *, int *);
void dpotri_(const char *, const int *, double *, const int *, int *);
void dposv_(const char *, const int *, const int *, double *, const int *, double *, const int *,
            int *);
void dgetrf_(const int *, const int *, double *, const int *, int *, int *);
void dgetri_(const int *, double *, const int *, const int *, double *, const int *, int *);
void dgesv_(const int *, const int *, double *, const int *, int *, double *, const int *, int *);
void dgecon_(const char *, const int *, const double *, const int *, const double *, double *,
             double *, int *, int *);
void zher2_(const char *, const int *, const void *, const void *, const int *, const void *,
            const int *, void *, const int *);
void cblas_dtrsm_batch_strided(int, int, int, int, int, int, int, double, const double *, int, int,
                               double *, int, int, int);

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), _Exit(1)))

static inline double *numbers(size_t count) {
    double *memory = calloc(count, sizeof *memory);
    REQUIRE(memory);
    return memory;
}

/* 2 on the diagonal, and 1/n everywhere else. */
static inline double *make_a(int n) {
    size_t count = (size_t)n * (size_t)n;
    double *a = numbers(count);
    for (size_t i = 0; i < count; i++)
        a[i] = i % ((size_t)n + 1) ? 1.0 / n : 2;
    return a;
}

static inline double known_x(int i, int j) {
    return (i * 3 + j * 5) % 11 - 5;
}

/* lower(A)·X / 2 */
static inline double *make_b(int n, int columns) {
    double *b = numbers((size_t)n * (size_t)columns);
    for (int j = 0; j < columns; j++)
        for (int i = 0, above = 0; i < n; above += (int)known_x(i++, j))
            b[i + (size_t)j * (size_t)n] = known_x(i, j) + 0.5 * above / n;
    return b;
}

static inline bool is_known_x(const double *x, int n, int columns) {
    for (int j = 0; j < columns; j++)
        for (int i = 0; i < n; i++)
            if (!(fabs(x[i + (size_t)j * (size_t)n] - known_x(i, j)) < 1e-11))
                return false;
    return true;
}

static inline void solve_with(__typeof__(dtrsm_) *dtrsm, int n, int columns) {
    const double two = 2;
    double *a = make_a(n);
    double *b = make_b(n, columns);
    dtrsm("L", "L", "N", "N", &n, &columns, &two, a, &n, b, &n);
    REQUIRE(is_known_x(b, n, columns));
    free(a);
    free(b);
}

#endif
