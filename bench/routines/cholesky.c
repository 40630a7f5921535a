/* Cholesky's factorisation, and the solves and the inverse with its factor. */
#include "routine.h"

#include <math.h>

/* The rounding errors of a whole row gather in its diagonal element, and do not average out. */
static double factor_error(const trial *t, view a, view factor) {
    int uplo = t->flags.uplo;
    return relative_difference(product_times(cholesky_factors(factor, uplo), probe(t->m)),
                               hermitian_times(a, uplo, probe(t->m))) /
           sqrt((double)t->m);
}

static double solve_error(const trial *t, view factor, view b, view x) {
    return relative_difference(
        product_times(cholesky_factors(factor, t->flags.uplo), times(x, probe(t->n))),
        times(b, probe(t->n)));
}

static void make_potrf(trial *t) {
    t->b = random_definite(t, 0);
}

static double potrf_error(const trial *t, const item *x) {
    return factor_error(t, x->before, x->after);
}

/* potri has the same arguments. */
static void potrf_fortran(const call *c, void *b) {
    UNTYPED(c)(LETTER(c, UPLO), &c->m, b, &c->ldb, c->info, LENGTH);
}

static triblas_status potrf_native(const call *c, void *b) {
    const trial *t = c->trial;
    return TYPED_AS(triblas_potrf, c)(c->handle, c->type, t->flags.layout, t->flags.uplo, t->m,
                                      native_b(c, b), native_info(c), t->shape.batch);
}

const routine_row POTRF_ROW = {
    .name = "potrf",
    .takes = {[UPLO] = true},
    .columns = SQUARE,
    .operation = TB_CHOLESKY,
    .make_operands = make_potrf,
    .error = potrf_error,
    .fortran = potrf_fortran,
    .native = potrf_native,
};

static void make_potrs(trial *t) {
    t->a = random_triangle(t);
    t->b = random_matrix(t, t->m, t->n);
}

static double potrs_error(const trial *t, const item *x) {
    return solve_error(t, x->a, x->before, x->after);
}

static void potrs_fortran(const call *c, void *b) {
    UNTYPED(c)(LETTER(c, UPLO), &c->m, &c->n, c->a, &c->lda, b, &c->ldb, c->info, LENGTH);
}

static triblas_status potrs_native(const call *c, void *b) {
    const trial *t = c->trial;
    return TYPED_AS(triblas_potrs, c)(c->handle, c->type, t->flags.layout, t->flags.uplo, t->m,
                                      t->n, native_a(c), native_b(c, b), t->shape.batch);
}

const routine_row POTRS_ROW = {
    .name = "potrs",
    .takes = {[UPLO] = true},
    .operation = TB_CHOLESKY_SOLVE,
    .make_operands = make_potrs,
    .error = potrs_error,
    .fortran = potrs_fortran,
    .native = potrs_native,
};

static void make_posv(trial *t) {
    t->b = random_definite(t, t->n);
}

static double posv_error(const trial *t, const item *x) {
    view factor = matrix_of_system(x->after);
    return worse(factor_error(t, matrix_of_system(x->before), factor),
                 solve_error(t, factor, columns_of_system(x->before), columns_of_system(x->after)));
}

static void posv_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, UPLO), &c->m, &c->n, b, &c->ldb, right_hand_sides(c, b), &c->ldb, c->info, LENGTH);
}

const routine_row POSV_ROW = {
    .name = "posv",
    .takes = {[UPLO] = true},
    .operation = TB_CHOLESKY_SYSTEM,
    .make_operands = make_posv,
    .error = posv_error,
    .fortran = posv_fortran,
};

static void make_potri(trial *t) {
    t->b = random_triangle(t);
}

static double potri_error(const trial *t, const item *x) {
    int uplo = t->flags.uplo;
    return relative_difference(product_times(cholesky_factors(x->before, uplo),
                                             hermitian_times(x->after, uplo, probe(t->m))),
                               probe(t->m));
}

const routine_row POTRI_ROW = {
    .name = "potri",
    .takes = {[UPLO] = true},
    .columns = SQUARE,
    .operation = TB_CHOLESKY_INVERT,
    .make_operands = make_potri,
    .error = potri_error,
    .fortran = potrf_fortran,
    .native = potrf_native,
};
