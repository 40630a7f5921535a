/* Factors and inverses are checked by their product with one vector. For LU, trans 'T' hands the
 * matrix over as row-major. */
#include "routines.h"

#include <stdlib.h>

typedef void posv(const char *uplo, const int *n, const int *nrhs, void *a, const int *lda, void *b,
                  const int *ldb, int *info);
typedef void gesv(const int *n, const int *nrhs, void *a, const int *lda, int *ipiv, void *b,
                  const int *ldb, int *info);
posv sposv_, dposv_, cposv_, zposv_;
gesv sgesv_, dgesv_, cgesv_, zgesv_;

static operand open_with_real_diagonal(const call *c) {
    operand a = open_a(c, c->uplo);
    for (int i = 0; i < c->order; i++)
        put(&a, i, i, creal(get(&a, i, i)));
    return a;
}

static vector hermitian_times(const operand *a, const vector *x) {
    vector y = times(a, false, false, x);
    vector mirrored = times(a, true, true, x);
    for (int i = 0; i < a->rows; i++)
        y.at[i] += mirrored.at[i] - get(a, i, i) * x->at[i];
    return y;
}

bool try_potrf(const call *c) {
    operand a = open_with_real_diagonal(c);
    vector expected = hermitian_times(&a, &solution);
    int64_t info = -1;
    bool is_right = !triblas_potrf(c->handle, c->type, TRIBLAS_COL_MAJOR, native_uplo(c), c->order,
                                   native_array(&a), triblas_single(&info, 1), 1);
    vector found = cholesky_applied(&a);
    return is_right && info == 0 && are_close(c, c->order, &found, &expected) && close_operand(&a);
}

bool try_posv(const call *c) {
    posv *const routines[] = {sposv_, dposv_, cposv_, zposv_};
    operand a = open_with_real_diagonal(c);
    vector first = hermitian_times(&a, &solution);
    operand b = open_columns(c, &first);
    int info = -1;
    routines[c->type](&c->uplo, &b.rows, &b.cols, a.data, &a.ld, b.data, &b.ld, &info);
    return info == 0 && close_solve(&a, &b, false, 1);
}

bool try_potri(const call *c) {
    operand a = open_with_real_diagonal(c);
    vector product = cholesky_applied(&a);
    int64_t info = -1;
    bool is_right = !triblas_potri(c->handle, c->type, TRIBLAS_COL_MAJOR, native_uplo(c), c->order,
                                   native_array(&a), triblas_single(&info, 1), 1);
    vector found = hermitian_times(&a, &product);
    return is_right && info == 0 && are_close(c, c->order, &found, &solution) && close_operand(&a);
}

static triblas_layout layout_of(const call *c) {
    return c->trans == 'N' ? TRIBLAS_COL_MAJOR : TRIBLAS_ROW_MAJOR;
}

/* The large elements are moved off the diagonal, so that rows have to be swapped. */
static operand open_shuffled(const call *c, int m, int n) {
    bool by_rows = c->trans != 'N';
    operand a = {c->type, by_rows ? n : m, by_rows ? m : n,
                 .ld = leading_dimension(c, by_rows ? n : m)};
    int shift = (int)(lrand48() % m);
    open_operand(&a);
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            put(&a, by_rows ? j : i, by_rows ? i : j, get(&master, (m - 1 - i + shift) % m, j));
    return a;
}

/* Side 'R' takes a matrix that is not square. */
bool try_getrf(const call *c) {
    bool by_rows = c->trans != 'N';
    int shorter = c->side == 'L' ? c->order : 1 + (int)(lrand48() % c->order);
    int m = c->is_plain ? c->order : shorter;
    int n = c->is_plain ? shorter : c->order;
    operand a = open_shuffled(c, m, n);
    vector expected = times(&a, by_rows, false, &solution);
    int64_t *pivots = exactly(shorter, sizeof *pivots);
    int64_t info = -1;
    bool is_right = !triblas_getrf(c->handle, c->type, layout_of(c), m, n, native_array(&a),
                                   triblas_single(pivots, 1), triblas_single(&info, 1), 1);
    int short_pivots[LAST_ORDER];
    for (int i = 0; i < shorter; i++) {
        is_right &= pivots[i] > i && pivots[i] <= m;
        short_pivots[i] = (int)pivots[i];
    }
    free(pivots);
    if (!is_right || info)
        return false;
    vector found = factors_applied(&a, by_rows, 'N', short_pivots);
    return are_close(c, m, &found, &expected) && close_operand(&a);
}

bool try_gesv(const call *c) {
    gesv *const routines[] = {sgesv_, dgesv_, cgesv_, zgesv_};
    operand a = open_shuffled(c, c->order, c->order);
    vector first = times(&a, false, false, &solution);
    operand b = open_columns(c, &first);
    int *pivots = exactly(c->order, sizeof *pivots);
    int info = -1;
    routines[c->type](&b.rows, &b.cols, a.data, &a.ld, pivots, b.data, &b.ld, &info);
    free(pivots);
    return info == 0 && close_solve(&a, &b, false, 1);
}

bool try_getri(const call *c) {
    bool by_rows = c->trans != 'N';
    operand a = open_a(c, 0);
    int *short_pivots = random_pivots(c->order);
    int64_t *pivots = exactly(c->order, sizeof *pivots);
    for (int i = 0; i < c->order; i++)
        pivots[i] = short_pivots[i];
    vector product = factors_applied(&a, by_rows, 'N', short_pivots);
    int64_t info = -1;
    bool is_right = !triblas_getri(c->handle, c->type, layout_of(c), c->order, native_array(&a),
                                   triblas_single(pivots, 1), triblas_single(&info, 1), 1);
    free(pivots);
    free(short_pivots);
    vector found = times(&a, by_rows, false, &product);
    return is_right && info == 0 && are_close(c, c->order, &found, &solution) && close_operand(&a);
}
