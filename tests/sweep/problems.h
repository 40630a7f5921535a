/* Operands whose answers are known, and the products that check them. */
#ifndef SWEEP_PROBLEMS_H
#define SWEEP_PROBLEMS_H

#include "operand.h"

typedef struct {
    triblas_handle *handle;
    triblas_type type;
    char side, uplo, trans, diag;
    int order, columns;
    bool has_power_of_two_ld; /* or else a padded one */
    bool is_plain;            /* alpha and the increments are 1 */
} call;

typedef struct {
    number at[LAST_ORDER];
} vector;

/* Every A is a corner of this well-conditioned matrix. Column j of every X is weights[j]·solution,
 * so one product gives all of B. */
extern operand master;
extern vector solution, weights;

void make_problems(triblas_type type);

bool is_close(triblas_type type, number found, number expected);
bool are_close(const call *c, int count, const vector *found, const vector *expected);

/* A power of two is also far enough apart for a triangle to be given a compact copy. */
int leading_dimension(const call *c, int rows);
operand open_a(const call *c, char uplo);
/* The right-hand sides are b's columns, or its rows. */
operand open_b(const call *c, bool by_rows, int ld, const vector *first);
operand open_columns(const call *c, const vector *first);
/* Closes both, and says whether b held alpha·X. */
bool close_solve(const operand *a, const operand *b, bool by_rows, number alpha);

/* From the heap, where ASan knows the ends. */
void *exactly(int count, int64_t size);
int *random_pivots(int order);

/* op(t)·x for a triangle or a whole matrix. */
vector times(const operand *t, bool transposes, bool conjugates, const vector *x);
/* op(P·L·U)·solution. Factors that are stored by rows come as their transpose. */
vector factors_applied(const operand *factors, bool by_rows, char trans, const int *pivots);
/* L·Lᴴ·solution, or Uᴴ·U·solution */
vector cholesky_applied(const operand *factor);

static inline triblas_array native_array(const operand *m) {
    return triblas_single(m->data, m->ld);
}

static inline triblas_uplo native_uplo(const call *c) {
    return c->uplo == 'L' ? TRIBLAS_LOWER : TRIBLAS_UPPER;
}

#endif
