/* LU with partial pivoting, and the solves and the inverse with its factors. */
#include "routine.h"

#include <math.h>
#include <stdatomic.h>

typedef struct {
    view lu;
    atomic_bool is_too_large;
} multipliers;

/* Pivots are chosen by |re| + |im|, which lets a complex multiplier reach √2. */
static void check_multipliers(void *context, int64_t j) {
    multipliers *m = context;
    double limit = (tb_is_complex(m->lu.type) ? 2 : 1) * (1 + 32 * rounding_unit(m->lu.type));
    for (int64_t i = j + 1; i < m->lu.stored.rows; i++) {
        double complex multiplier = element(&m->lu, i, j);
        if (creal(multiplier * conj(multiplier)) > limit)
            m->is_too_large = true;
    }
}

static bool has_pivoted(view lu) {
    multipliers m = {lu, false};
    for_each_task(lu.stored.rows * lu.stored.cols, lu.stored.cols, check_multipliers, &m);
    return !m.is_too_large;
}

/* L·U = P·A */
static double factor_error(view a, view lu, const int64_t *pivots) {
    int64_t cols = a.stored.cols;
    if (!has_pivoted(lu))
        return INFINITY;
    return relative_difference(product_times(lu_factors(lu, TRIBLAS_NO_TRANS), probe(cols)),
                               swapped(times(a, probe(cols)), pivots, tb_min(a.stored.rows, cols)));
}

/* L·U·X = P·B, or op(L·U)·P·X = B */
static double solve_error(const trial *t, view lu, const int64_t *pivots, view b, view x) {
    vector solution = times(x, probe(t->n));
    vector expected = times(b, probe(t->n));
    swapped(t->flags.trans == TRIBLAS_NO_TRANS ? expected : solution, pivots, t->m);
    return relative_difference(product_times(lu_factors(lu, t->flags.trans), solution), expected);
}

static void make_getrf(trial *t) {
    t->b = random_matrix(t, t->m, t->n);
}

static double getrf_error(const trial *t, const item *x) {
    (void)t;
    return factor_error(x->before, x->after, x->pivots);
}

static void getrf_fortran(const call *c, void *b) {
    UNTYPED(c)(&c->m, &c->n, b, &c->ldb, c->pivots, c->info);
}

static triblas_status getrf_native(const call *c, void *b) {
    const trial *t = c->trial;
    return TYPED_AS(triblas_getrf, c)(c->handle, c->type, t->flags.layout, t->m, t->n,
                                      native_b(c, b), native_pivots(c), native_info(c),
                                      t->shape.batch);
}

const routine_row GETRF_ROW = {
    .name = "getrf",
    .operation = TB_LU,
    .make_operands = make_getrf,
    .error = getrf_error,
    .fortran = getrf_fortran,
    .native = getrf_native,
};

static void make_getrs(trial *t) {
    t->a = random_factors(t);
    t->b = random_matrix(t, t->m, t->n);
}

static double getrs_error(const trial *t, const item *x) {
    return solve_error(t, x->a, x->pivots, x->before, x->after);
}

static void getrs_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, TRANS), &c->m, &c->n, c->a, &c->lda, c->pivots, b, &c->ldb, c->info, LENGTH);
}

static triblas_status getrs_native(const call *c, void *b) {
    const trial *t = c->trial;
    return TYPED_AS(triblas_getrs, c)(c->handle, c->type, t->flags.layout, t->flags.trans, t->m,
                                      t->n, native_a(c), native_pivots(c), native_b(c, b),
                                      t->shape.batch);
}

const routine_row GETRS_ROW = {
    .name = "getrs",
    .takes = {[TRANS] = true},
    .operation = TB_LU_SOLVE,
    .make_operands = make_getrs,
    .error = getrs_error,
    .fortran = getrs_fortran,
    .native = getrs_native,
};

static void make_gesv(trial *t) {
    t->b = random_matrix(t, t->m, t->m + t->n);
}

static double gesv_error(const trial *t, const item *x) {
    view lu = matrix_of_system(x->after);
    return worse(
        factor_error(matrix_of_system(x->before), lu, x->pivots),
        solve_error(t, lu, x->pivots, columns_of_system(x->before), columns_of_system(x->after)));
}

static void gesv_fortran(const call *c, void *b) {
    UNTYPED(c)(&c->m, &c->n, b, &c->ldb, c->pivots, right_hand_sides(c, b), &c->ldb, c->info);
}

const routine_row GESV_ROW = {
    .name = "gesv",
    .operation = TB_LU_SYSTEM,
    .make_operands = make_gesv,
    .error = gesv_error,
    .fortran = gesv_fortran,
};

static void make_getri(trial *t) {
    t->b = random_factors(t);
}

/* X·A = I, transposed: (L·U)ᵀ·P·Xᵀ = I. */
static double getri_error(const trial *t, const item *x) {
    vector solution = swapped(times(transposed(x->after), probe(t->m)), x->pivots, t->m);
    return relative_difference(product_times(lu_factors(x->before, TRIBLAS_TRANS), solution),
                               probe(t->m));
}

static void getri_fortran(const call *c, void *b) {
    UNTYPED(c)(&c->m, b, &c->ldb, c->pivots, c->work, &c->lwork, c->info);
}

static triblas_status getri_native(const call *c, void *b) {
    const trial *t = c->trial;
    return TYPED_AS(triblas_getri, c)(c->handle, c->type, t->flags.layout, t->m, native_b(c, b),
                                      native_pivots(c), native_info(c), t->shape.batch);
}

const routine_row GETRI_ROW = {
    .name = "getri",
    .columns = SQUARE,
    .operation = TB_LU_INVERT,
    .make_operands = make_getri,
    .error = getri_error,
    .fortran = getri_fortran,
    .native = getri_native,
    .asks_for_workspace = true,
};
