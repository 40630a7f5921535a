/* The algebra for checking a result in O(n²): both sides of its equation are applied to one random
 * vector. None of it shares the library's folding of flags. */
#ifndef BENCH_VERIFY_H
#define BENCH_VERIFY_H

#include "trial.h"

#include <complex.h>

/* A matrix, of which some parts may count as zero. */
typedef struct {
    triblas_type type;
    tb_matrix stored;
    bool has_lower, has_upper;
    enum { STORED_DIAGONAL, UNIT_DIAGONAL, NO_DIAGONAL } diagonal;
} view;

/* One item of a trial after a call. Its pivots count from 0, and are in range. */
typedef struct {
    view a, before, after;
    const int64_t *pivots;
} item;

view view_of(const trial *t, const operand *o, int64_t index);
/* A system is a square, and then its right-hand sides. */
view matrix_of_system(view m);
view columns_of_system(view m);
view triangle_of(view m, int uplo, int diag);
view transposed(view m);
view adjoint(view m);
/* m, or its transpose or adjoint. */
view operated(view m, int trans);

/* What is stored there, whichever parts count. */
double complex element(const view *m, int64_t i, int64_t j);

/* A matrix as the product of two triangles. */
typedef struct {
    view left, right;
} factors;

factors cholesky_factors(view m, int uplo);
factors lu_factors(view m, int trans);

/* A value, and the size that rounding errors in it are measured against. */
typedef struct {
    double complex value;
    double size;
} entry;

/* A function that takes a vector also frees it, or returns it. */
typedef struct {
    entry *at;
    int64_t length;
} vector;

/* Random signs, the same every time. */
vector probe(int64_t length);
vector first_unit_vector(int64_t length);
vector times(view m, vector x);
vector product_times(factors f, vector x);
/* With the Hermitian matrix that one triangle stands for. */
vector hermitian_times(view m, int uplo, vector x);
/* By substitution. */
vector solved(view triangle, vector x);
vector swapped(vector x, const int64_t *pivots, int64_t count);
double one_norm(vector x);
/* The largest difference, over the largest size in found. */
double relative_difference(vector found, vector expected);

double size_of(double complex x);
/* The larger of two errors, or NaN if either is. */
double worse(double a, double b);

static inline double rounding_unit(triblas_type type) {
    return tb_is_double(type) ? 0x1p-53 : 0x1p-24;
}

#endif
