/* The factorisations of calls.c. Each is checked by its product with one vector, which costs far
 * less than the call. No two rows are alike, so a swap that is lost or made twice shows. */
#ifndef TESTS_FACTOR_CALLS_H
#define TESTS_FACTOR_CALLS_H

#include "problem.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    int rows, cols;
    double *data;
} matrix;

static inline double *element(matrix a, int i, int j) {
    return &a.data[i + (size_t)j * (size_t)a.rows];
}

/* From −1 to 1. */
static inline double scattered(int i, int j) {
    uint64_t bits = ((uint64_t)i << 32 | (uint64_t)j) * 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9;
    return (double)(bits >> 11) * 0x1p-52 - 1;
}

static inline matrix make_general(int rows, int cols) {
    REQUIRE(rows > 0 && cols > 0);
    matrix a = {rows, cols, numbers((size_t)rows * (size_t)cols)};
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            *element(a, i, j) = scattered(i, j);
    return a;
}

/* Symmetric and positive definite, and its triangles are well conditioned too. */
static inline matrix make_dominant(int n) {
    matrix a = {n, n, numbers((size_t)n * (size_t)n)};
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            *element(a, i, j) = i == j ? 2 : (i > j ? scattered(i, j) : scattered(j, i)) / n;
    return a;
}

typedef enum { WHOLE, LOWER, UNIT_LOWER, UPPER, LOWER_TRANSPOSED, SYMMETRIC } part;

static inline double element_of_part(matrix a, part which, int i, int j) {
    if (which == LOWER_TRANSPOSED || (which == SYMMETRIC && i < j))
        return i <= j ? *element(a, j, i) : 0;
    if (which == UNIT_LOWER && i <= j)
        return i == j;
    return (which == LOWER && i < j) || (which == UPPER && i > j) ? 0 : *element(a, i, j);
}

/* Vectors have room for a matrix's rows and for its columns. */
static inline double *make_vector(matrix a) {
    return make_general(a.rows > a.cols ? a.rows : a.cols, 1).data;
}

/* x = that part of a's first rows and columns, times x. */
static inline void apply(matrix a, part which, int rows, int cols, double *x) {
    double *sums = numbers((size_t)rows);
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            sums[i] += element_of_part(a, which, i, j) * x[j];
    memcpy(x, sums, (size_t)rows * sizeof *x);
    free(sums);
}

static inline void swap_rows(double *x, int n, const int *pivots, bool is_forward) {
    for (int step = 0; step < n; step++) {
        int i = is_forward ? step : n - 1 - step;
        double held = x[i];
        x[i] = x[pivots[i] - 1];
        x[pivots[i] - 1] = held;
    }
}

static inline int *make_pivots(int n) {
    int *pivots = (int *)numbers((size_t)n);
    for (int i = 0; i < n; i++)
        pivots[i] = i + 1 + i * 7 % (n - i);
    return pivots;
}

static inline void apply_lu(matrix factors, const int *pivots, double *x) {
    int count = factors.rows < factors.cols ? factors.rows : factors.cols;
    apply(factors, UPPER, count, factors.cols, x);
    apply(factors, UNIT_LOWER, factors.rows, count, x);
    swap_rows(x, count, pivots, false);
}

static inline void apply_cholesky(matrix factor, int order, double *x) {
    apply(factor, LOWER_TRANSPOSED, order, order, x);
    apply(factor, LOWER, order, order, x);
}

/* Frees both. */
static inline void require_equal(double *x, double *y, int count) {
    for (int i = 0; i < count; i++)
        REQUIRE(fabs(x[i] - y[i]) < 1e-8);
    free(x);
    free(y);
}

/* x has taken the place of a general b, which stays if info is not 0. Frees a and x. */
static inline void require_solved(matrix a, matrix x, int info) {
    matrix b = make_general(x.rows, x.cols);
    double *found = make_vector(x);
    double *expected = make_vector(x);
    apply(x, WHOLE, x.rows, x.cols, found);
    if (!info)
        apply(a, WHOLE, a.rows, a.cols, found);
    apply(b, WHOLE, b.rows, b.cols, expected);
    require_equal(found, expected, b.rows);
    free(a.data);
    free(b.data);
    free(x.data);
}

/* Where a matrix that is made to fail does so, counted from 1. */
static inline int bad_place(int n) {
    return n - n / 4;
}

static inline matrix make_singular(int rows, int cols, int place) {
    matrix a = make_general(rows, cols);
    if (place)
        memset(element(a, 0, place - 1), 0, (size_t)rows * sizeof *a.data);
    return a;
}

/* With no right-hand sides this is getrf. */
static inline void factor_lu(int rows, int cols, int sides, int expected_info) {
    matrix a = make_singular(rows, cols, expected_info);
    matrix factors = make_singular(rows, cols, expected_info);
    matrix x = make_general(rows, sides ? sides : 1);
    int *pivots = (int *)numbers((size_t)rows);
    int info;
    if (sides)
        dgesv_(&rows, &sides, factors.data, &rows, pivots, x.data, &rows, &info);
    else
        dgetrf_(&rows, &cols, factors.data, &rows, pivots, &info);
    REQUIRE(info == expected_info);
    double *found = make_vector(a);
    double *expected = make_vector(a);
    apply_lu(factors, pivots, found);
    apply(a, WHOLE, rows, cols, expected);
    require_equal(found, expected, rows);
    require_solved(a, x, info || !sides);
    free(factors.data);
    free(pivots);
}

/* With no right-hand sides this is potrf. */
static inline void factor_cholesky(int n, int sides, int expected_info) {
    matrix a = make_dominant(n);
    matrix factor = make_dominant(n);
    matrix x = make_general(n, sides ? sides : 1);
    int info;
    if (expected_info)
        *element(factor, expected_info - 1, expected_info - 1) = -1;
    if (sides)
        dposv_("L", &n, &sides, factor.data, &n, x.data, &n, &info);
    else
        dpotrf_("L", &n, factor.data, &n, &info);
    REQUIRE(info == expected_info);
    int order = info ? info - 1 : n;
    double *found = make_vector(a);
    double *expected = make_vector(a);
    apply_cholesky(factor, order, found);
    apply(a, WHOLE, order, order, expected);
    require_equal(found, expected, order);
    require_solved(a, x, info || !sides);
    free(factor.data);
}

static inline void invert_factored(int n, bool is_lu) {
    matrix a = make_dominant(n);
    int *pivots = make_pivots(n);
    double *x = make_vector(a);
    double *work = make_vector(a);
    int info;
    if (is_lu) {
        apply_lu(a, pivots, x);
        dgetri_(&n, a.data, &n, pivots, work, &n, &info);
    } else {
        apply_cholesky(a, n, x);
        dpotri_("L", &n, a.data, &n, &info);
    }
    REQUIRE(info == 0);
    apply(a, is_lu ? WHOLE : SYMMETRIC, n, n, x);
    require_equal(x, make_vector(a), n);
    free(a.data);
    free(pivots);
    free(work);
}

/* The identity with a first column of ones is its own L. It and its inverse have a norm of n. */
static inline void estimate_condition(int n) {
    matrix a = {n, n, numbers((size_t)n * (size_t)n)};
    double *work = numbers(5 * (size_t)n);
    for (int i = 0; i < n; i++)
        *element(a, i, 0) = *element(a, i, i) = 1;
    double rcond;
    int info;
    dgecon_("1", &n, a.data, &n, &(double){n}, &rcond, work, (int *)(work + 4 * (size_t)n), &info);
    REQUIRE(info == 0 && fabs(rcond * n * n - 1) < 1e-12);
    free(a.data);
    free(work);
}

#endif
