/* The solves with one triangle, and its inverse. */
#include "routine.h"

static void make_solve(trial *t) {
    t->a = random_triangle(t);
    t->b = random_matrix(t, t->m, t->n);
}

/* X·op(A) = B is op(A)ᵀ·Xᵀ = Bᵀ. */
static double solve_error(const trial *t, const item *x) {
    tb_flags f = t->flags;
    int side = f.side == TRIBLAS_LEFT ? TRIBLAS_NO_TRANS : TRIBLAS_TRANS;
    view a = operated(operated(triangle_of(x->a, f.uplo, f.diag), f.trans), side);
    return relative_difference(times(a, times(operated(x->after, side), probe(t->shape.count))),
                               times(operated(x->before, side), probe(t->shape.count)));
}

static void trsm_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, SIDE), LETTER(c, UPLO), LETTER(c, TRANS), LETTER(c, DIAG), &c->m, &c->n, c->one,
     c->a, &c->lda, b, &c->ldb, LENGTH, LENGTH, LENGTH, LENGTH);
}

static void trsm_cblas(const call *c, void *b) {
    tb_flags f = c->trial->flags;
#define CALL_TRSM(scalar, alpha)                                                                   \
    ((void (*)(int, int, int, int, int, int, int, scalar, void *, int, void *, int))c->function)(  \
        f.layout, f.side, f.uplo, f.trans, f.diag, c->m, c->n, alpha, c->a, c->lda, b, c->ldb)
    WITH_CBLAS_ALPHA(c, CALL_TRSM);
}

static void trsm_cblas_batch(const call *c, void *b) {
    const trial *t = c->trial;
    tb_flags f = t->flags;
#define CALL_BATCH(scalar, alpha)                                                                  \
    ((void (*)(int, int, int, int, int, int, int, scalar, void *, int, int, void *, int, int,      \
               int))c->function)(f.layout, f.side, f.uplo, f.trans, f.diag, c->m, c->n, alpha,     \
                                 c->a, c->lda, (int)t->a.stride, b, c->ldb, (int)t->b.stride,      \
                                 (int)t->shape.batch)
    WITH_CBLAS_ALPHA(c, CALL_BATCH);
}

static triblas_status trsm_native(const call *c, void *b) {
    const trial *t = c->trial;
    tb_flags f = t->flags;
    return TYPED_AS(triblas_trsm, c)(c->handle, c->type, f.layout, f.side, f.uplo, f.trans, f.diag,
                                     t->m, t->n, triblas_value(1, 0), native_a(c), native_b(c, b),
                                     t->shape.batch);
}

const routine_row TRSM_ROW = {
    .name = "trsm",
    .takes = {[SIDE] = true, [UPLO] = true, [TRANS] = true, [DIAG] = true},
    .operation = TB_SOLVE,
    .make_operands = make_solve,
    .error = solve_error,
    .fortran = trsm_fortran,
    .cblas = trsm_cblas,
    .cblas_batch = trsm_cblas_batch,
    .native = trsm_native,
};

static triblas_status prepared_native(const call *c, void *b) {
    return TYPED_AS(triblas_solve, c)(c->triangle, c->trial->shape.count, triblas_value(1, 0),
                                      triblas_single(b, c->trial->b.ld));
}

const routine_row PREPARED_ROW = {
    .name = "prepared",
    .takes = {[SIDE] = true, [UPLO] = true, [TRANS] = true, [DIAG] = true},
    .operation = TB_SOLVE,
    .make_operands = make_solve,
    .error = solve_error,
    .fortran = trsm_fortran,
    .cblas = trsm_cblas,
    .native = prepared_native,
};

static void make_trsv(trial *t) {
    t->a = random_triangle(t);
    t->b = random_vectors(t, 1);
}

static void trsv_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, UPLO), LETTER(c, TRANS), LETTER(c, DIAG), &c->m, c->a, &c->lda, b, &c->ldb, LENGTH,
     LENGTH, LENGTH);
}

static void trsv_cblas(const call *c, void *b) {
    tb_flags f = c->trial->flags;
    UNTYPED(c)(f.layout, f.uplo, f.trans, f.diag, c->m, c->a, c->lda, b, c->ldb);
}

static triblas_status trsv_native(const call *c, void *b) {
    const trial *t = c->trial;
    tb_flags f = t->flags;
    return TYPED_AS(triblas_trsv, c)(c->handle, c->type, f.layout, f.uplo, f.trans, f.diag, t->m,
                                     native_a(c), native_b(c, b), t->shape.batch);
}

const routine_row TRSV_ROW = {
    .name = "trsv",
    .takes = {[UPLO] = true, [TRANS] = true, [DIAG] = true},
    .columns = ONE_COLUMN,
    .operation = TB_SOLVE,
    .make_operands = make_trsv,
    .error = solve_error,
    .fortran = trsv_fortran,
    .cblas = trsv_cblas,
    .native = trsv_native,
};

static void trtrs_fortran(const call *c, void *b) {
    UNTYPED(c)
    (LETTER(c, UPLO), LETTER(c, TRANS), LETTER(c, DIAG), &c->m, &c->n, c->a, &c->lda, b, &c->ldb,
     c->info, LENGTH, LENGTH, LENGTH);
}

const routine_row TRTRS_ROW = {
    .name = "trtrs",
    .takes = {[UPLO] = true, [TRANS] = true, [DIAG] = true},
    .operation = TB_SOLVE,
    .make_operands = make_solve,
    .error = solve_error,
    .fortran = trtrs_fortran,
};

static void make_trtri(trial *t) {
    t->b = random_triangle(t);
}

/* X·A = I, transposed. */
static double trtri_error(const trial *t, const item *x) {
    tb_flags f = t->flags;
    factors product = {transposed(triangle_of(x->before, f.uplo, f.diag)),
                       transposed(triangle_of(x->after, f.uplo, f.diag))};
    return relative_difference(product_times(product, probe(t->m)), probe(t->m));
}

static void trtri_fortran(const call *c, void *b) {
    UNTYPED(c)(LETTER(c, UPLO), LETTER(c, DIAG), &c->m, b, &c->ldb, c->info, LENGTH, LENGTH);
}

static triblas_status trtri_native(const call *c, void *b) {
    const trial *t = c->trial;
    tb_flags f = t->flags;
    return TYPED_AS(triblas_trtri, c)(c->handle, c->type, f.layout, f.uplo, f.diag, t->m,
                                      native_b(c, b), native_info(c), t->shape.batch);
}

const routine_row TRTRI_ROW = {
    .name = "trtri",
    .takes = {[UPLO] = true, [DIAG] = true},
    .columns = SQUARE,
    .operation = TB_INVERT,
    .make_operands = make_trtri,
    .error = trtri_error,
    .fortran = trtri_fortran,
    .native = trtri_native,
};
