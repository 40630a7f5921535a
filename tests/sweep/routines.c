#include "routines.h"

#include <stdlib.h>

typedef void trtrs(const char *uplo, const char *trans, const char *diag, const int *n,
                   const int *nrhs, const void *a, const int *lda, void *b, const int *ldb,
                   int *info);
typedef void potrs(const char *uplo, const int *n, const int *nrhs, const void *a, const int *lda,
                   void *b, const int *ldb, int *info);
typedef void getrs(const char *trans, const int *n, const int *nrhs, const void *a, const int *lda,
                   const int *ipiv, void *b, const int *ldb, int *info);
trtrs strtrs_, dtrtrs_, ctrtrs_, ztrtrs_;
potrs spotrs_, dpotrs_, cpotrs_, zpotrs_;
getrs sgetrs_, dgetrs_, cgetrs_, zgetrs_;

static number alpha_of(const call *c) {
    return c->is_plain ? 1 : tb_is_complex(c->type) ? -0.75 + 0.5 * I : -0.75;
}

static triblas_scalar native_alpha(const call *c) {
    return triblas_value(creal(alpha_of(c)), cimag(alpha_of(c)));
}

static triblas_transpose native_trans(const call *c) {
    return c->trans == 'N'   ? TRIBLAS_NO_TRANS
           : c->trans == 'T' ? TRIBLAS_TRANS
                             : TRIBLAS_CONJ_TRANS;
}

static triblas_diag native_diag(const call *c) {
    return c->diag == 'U' ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT;
}

/* The first right-hand side of a triangular solve. */
static vector applied(const call *c, const operand *t) {
    return times(t, (c->trans != 'N') != (c->side == 'R'), c->trans == 'C', &solution);
}

bool try_trsm(const call *c) {
    bool on_right = c->side == 'R';
    operand a = open_a(c, c->uplo);
    vector first = applied(c, &a);
    operand b = open_b(c, on_right, leading_dimension(c, on_right ? c->columns : c->order), &first);
    return !triblas_trsm(c->handle, c->type, TRIBLAS_COL_MAJOR,
                         on_right ? TRIBLAS_RIGHT : TRIBLAS_LEFT, native_uplo(c), native_trans(c),
                         native_diag(c), b.rows, b.cols, native_alpha(c), native_array(&a),
                         native_array(&b), 1) &&
           close_solve(&a, &b, on_right, alpha_of(c));
}

/* A vector is a row, with its increment for a leading dimension. */
bool try_trsv(const call *c) {
    operand a = open_a(c, c->uplo);
    vector first = applied(c, &a);
    operand x = open_b(c, true, c->is_plain ? 1 : 3, &first);
    return !triblas_trsv(c->handle, c->type, TRIBLAS_COL_MAJOR, native_uplo(c), native_trans(c),
                         native_diag(c), c->order, native_array(&a), native_array(&x), 1) &&
           close_solve(&a, &x, true, 1);
}

bool try_trtri(const call *c) {
    operand a = open_a(c, c->uplo);
    vector product = applied(c, &a);
    int64_t info = -1;
    bool is_right =
        !triblas_trtri(c->handle, c->type, TRIBLAS_COL_MAJOR, native_uplo(c), native_diag(c),
                       c->order, native_array(&a), triblas_single(&info, 1), 1);
    vector found = times(&a, false, false, &product);
    return is_right && info == 0 && are_close(c, c->order, &found, &solution) && close_operand(&a);
}

bool try_trtrs(const call *c) {
    trtrs *const routines[] = {strtrs_, dtrtrs_, ctrtrs_, ztrtrs_};
    operand a = open_a(c, c->uplo);
    vector first = applied(c, &a);
    operand b = open_columns(c, &first);
    int info = -1;
    routines[c->type](&c->uplo, &c->trans, &c->diag, &b.rows, &b.cols, a.data, &a.ld, b.data, &b.ld,
                      &info);
    return info == 0 && close_solve(&a, &b, false, 1);
}

bool try_potrs(const call *c) {
    potrs *const routines[] = {spotrs_, dpotrs_, cpotrs_, zpotrs_};
    operand a = open_a(c, c->uplo);
    vector first = cholesky_applied(&a);
    operand b = open_columns(c, &first);
    int info = -1;
    routines[c->type](&c->uplo, &b.rows, &b.cols, a.data, &a.ld, b.data, &b.ld, &info);
    return info == 0 && close_solve(&a, &b, false, 1);
}

bool try_getrs(const call *c) {
    getrs *const routines[] = {sgetrs_, dgetrs_, cgetrs_, zgetrs_};
    int *pivots = random_pivots(c->order);
    operand a = open_a(c, 0);
    vector first = factors_applied(&a, false, c->trans, pivots);
    operand b = open_columns(c, &first);
    int info = -1;
    routines[c->type](&c->trans, &b.rows, &b.cols, a.data, &a.ld, pivots, b.data, &b.ld, &info);
    free(pivots);
    return info == 0 && close_solve(&a, &b, false, 1);
}

/* trans 'T' hands A over as row-major, which for her2 is a class of its own. */
static bool try_rank2(const call *c, bool is_hermitian) {
    bool by_rows = c->trans != 'N';
    operand a = open_a(c, c->uplo);
    operand x = open_b(c, true, c->is_plain ? 1 : 2, &solution);
    operand y = open_b(c, true, c->is_plain ? 1 : 3, &weights);
    bool is_right = !(is_hermitian ? triblas_her2 : triblas_syr2)(
        c->handle, c->type, by_rows ? TRIBLAS_ROW_MAJOR : TRIBLAS_COL_MAJOR,
        (c->uplo == 'L') != by_rows ? TRIBLAS_LOWER : TRIBLAS_UPPER, c->order, native_alpha(c),
        native_array(&x), native_array(&y), native_array(&a), 1);
    for (int j = 0; j < a.cols; j++) {
        number first = alpha_of(c) * (is_hermitian ? conj(get(&y, 0, j)) : get(&y, 0, j));
        number second = alpha_of(c) * get(&x, 0, j);
        second = is_hermitian ? conj(second) : second;
        for (int i = rows_in(&a, j).first, end = rows_in(&a, j).end; i < end; i++) {
            number update = get(&x, 0, i) * first + get(&y, 0, i) * second;
            number sum = get(&master, i, j) + (is_hermitian && by_rows ? conj(update) : update);
            is_right &= is_close(a.type, get(&a, i, j), is_hermitian && i == j ? creal(sum) : sum);
        }
    }
    return is_right && close_operand(&y) && close_operand(&x) && close_operand(&a);
}

bool try_syr2(const call *c) {
    return try_rank2(c, false);
}

bool try_her2(const call *c) {
    return try_rank2(c, true);
}
