/* The estimators of a condition number. b gets rcond. A transpose flag asks for the ∞-norm, which
 * is the transpose's 1-norm.
 *
 * Their triangles are well conditioned but for a large element in the far corner. That makes the
 * first column of the inverse much its largest, so substitution gives the true norm, and an
 * estimator finds the same column. */
#include "routine.h"

#include <math.h>

/* gecon and pocon only divide by this, so it need not be the matrix's. */
enum { GIVEN_NORM = 3 };

static void make_with_corners(trial *t, operand make(const trial *t)) {
    t->shape.on_lu_factors = false; /* their condition number would take O(n³) to find */
    t->a = make(t);
    t->b = random_matrix(t, 1, 1);
    double corner = 8 * sqrt((double)t->m);
    for (int64_t k = 0; t->m > 1 && k < t->shape.batch; k++) {
        set_element(t, &t->a, k, t->m - 1, 0, corner);
        set_element(t, &t->a, k, 0, t->m - 1, -corner);
    }
}

static void make_for_triangle(trial *t) {
    make_with_corners(t, random_triangle);
}

static void make_for_factors(trial *t) {
    make_with_corners(t, random_factors);
}

/* An estimate that is off by 0.01% counts as one unit of rounding. */
static double estimate_error(const item *x, double condition) {
    return fabs(creal(element(&x->after, 0, 0)) * condition - 1) * 1e4 * rounding_unit(x->a.type);
}

static double norm_of_inverse(factors f) {
    return one_norm(solved(f.right, solved(f.left, first_unit_vector(f.left.stored.rows))));
}

static const char *norm_letter(const call *c) {
    return *LETTER(c, TRANS) == 'N' ? "1" : "I";
}

static const void *given_norm(const call *c) {
    static const double wide = GIVEN_NORM;
    static const float narrow = GIVEN_NORM;
    return tb_is_double(c->type) ? (const void *)&wide : &narrow;
}

static double gecon_error(const trial *t, const item *x) {
    return estimate_error(x, GIVEN_NORM * norm_of_inverse(lu_factors(x->a, t->flags.trans)));
}

static void gecon_fortran(const call *c, void *b) {
    UNTYPED(c)
    (norm_letter(c), &c->m, c->a, &c->lda, given_norm(c), b, c->work, c->more_work, c->info,
     LENGTH);
}

const routine_row GECON_ROW = {
    .name = "gecon",
    .takes = {[TRANS] = true},
    .columns = SQUARE,
    .operation = TB_CONDITION,
    .make_operands = make_for_factors,
    .error = gecon_error,
    .fortran = gecon_fortran,
};

static double pocon_error(const trial *t, const item *x) {
    return estimate_error(x, GIVEN_NORM * norm_of_inverse(cholesky_factors(x->a, t->flags.uplo)));
}

static void pocon_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, UPLO), &c->m, c->a, &c->lda, given_norm(c), b, c->work, c->more_work, c->info,
     LENGTH);
}

const routine_row POCON_ROW = {
    .name = "pocon",
    .takes = {[UPLO] = true},
    .columns = SQUARE,
    .operation = TB_CONDITION,
    .make_operands = make_for_triangle,
    .error = pocon_error,
    .fortran = pocon_fortran,
};

/* An upper triangle has its corner in the last column, so it is read backwards. */
static double trcon_error(const trial *t, const item *x) {
    view a = operated(triangle_of(x->a, t->flags.uplo, t->flags.diag), t->flags.trans);
    if (a.has_upper)
        a = (view){a.type, tb_reversed(a.stored), true, false, a.diagonal};
    return estimate_error(x, one_norm(times(a, first_unit_vector(t->m))) *
                                 one_norm(solved(a, first_unit_vector(t->m))));
}

static void trcon_fortran(const call *c, void *b) {
    UNTYPED(c)
    (norm_letter(c), LETTER(c, UPLO), LETTER(c, DIAG), &c->m, c->a, &c->lda, b, c->work,
     c->more_work, c->info, LENGTH, LENGTH, LENGTH);
}

const routine_row TRCON_ROW = {
    .name = "trcon",
    .takes = {[UPLO] = true, [TRANS] = true, [DIAG] = true},
    .columns = SQUARE,
    .operation = TB_CONDITION,
    .make_operands = make_for_triangle,
    .error = trcon_error,
    .fortran = trcon_fortran,
};
