/* Seeded matrices for a trial, in its precision, layout and batch. None takes more than O(n²) to
 * make, unless the shape asks for true LU factors. */
#ifndef BENCH_INPUTS_H
#define BENCH_INPUTS_H

#include "trial.h"

/* Uniform between −1 and 1. */
operand random_matrix(const trial *t, int64_t rows, int64_t cols);
/* Likewise, but one after the other whatever the layout and padding. Their ld is the increment. */
operand random_vectors(const trial *t, int64_t count);

/* Well conditioned in both triangles, with a positive diagonal; or true LU factors. */
operand random_factors(const trial *t);
/* The same, of which a call needs one triangle. */
operand random_triangle(const trial *t);

/* A positive definite matrix in either triangle, and after it this many random columns. */
operand random_definite(const trial *t, int64_t more_columns);

void set_element(const trial *t, const operand *o, int64_t item, int64_t i, int64_t j,
                 double value);

static inline int64_t triangle_size(int64_t order) {
    return order * (order + 1) / 2;
}

#endif
