#include "routines.h"

#include <float.h>
#include <math.h>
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

typedef struct {
    number at[LAST_ORDER];
} vector;

/* Every A is a corner of this well-conditioned matrix. Column j of every X is weights[j]·solution,
 * so one product gives all of B. */
static operand master;
static vector solution, weights;

static number random_number(void) {
    double re = (float)(drand48() - 0.5);
    return tb_is_complex(master.type) ? re + (float)(drand48() - 0.5) * I : re;
}

void make_problems(triblas_type type) {
    static number storage[LAST_ORDER * LAST_ORDER];
    master = (operand){type, LAST_ORDER, LAST_ORDER, LAST_ORDER, .data = (char *)storage};
    for (int j = 0; j < LAST_ORDER; j++) {
        solution.at[j] = 2 * random_number();
        weights.at[j] = 1 + random_number();
        for (int i = 0; i < LAST_ORDER; i++)
            put(&master, i, j, i == j ? 1.5 + random_number() : random_number() / 16);
    }
}

static bool is_close(triblas_type type, number found, number expected) {
    double tolerance = 100 * (tb_is_double(type) ? DBL_EPSILON : FLT_EPSILON);
    return fabs(creal(found - expected)) + fabs(cimag(found - expected)) < tolerance;
}

/* A power of two is also far enough apart for a triangle to be given a compact copy. */
static int leading_dimension(const call *c, int rows) {
    int power = 2;
    while (power < 2 * rows)
        power *= 2;
    return c->has_power_of_two_ld ? power : rows + 1 + c->order % 3;
}

static operand open_a(const call *c, char uplo) {
    operand a = {
        c->type, c->order, c->order, leading_dimension(c, c->order), uplo, .unit = c->diag == 'U'};
    open_operand(&a);
    for (int j = 0; j < a.cols; j++) {
        span rows = rows_in(&a, j);
        memcpy(address_in(&a, rows.first, j), address_in(&master, rows.first, j),
               (size_t)((rows.end - rows.first) * tb_element_size(a.type)));
    }
    return a;
}

/* op(t)·x for a triangle t. */
static vector times(const operand *t, bool transposes, bool conjugates, const vector *x) {
    vector y = t->unit ? *x : (vector){0};
    for (int j = 0; j < t->cols; j++)
        for (int i = rows_in(t, j).first, end = rows_in(t, j).end; i < end; i++) {
            number element = conjugates ? conj(get(t, i, j)) : get(t, i, j);
            y.at[transposes ? j : i] += element * x->at[transposes ? i : j];
        }
    return y;
}

/* The right-hand sides are b's columns, or its rows. */
static operand open_b(const call *c, bool by_rows, int ld, const vector *first) {
    operand b = {c->type, by_rows ? c->columns : c->order, by_rows ? c->order : c->columns,
                 .ld = ld};
    open_operand(&b);
    for (int j = 0; j < b.cols; j++)
        for (int i = 0; i < b.rows; i++)
            put(&b, i, j, first->at[by_rows ? j : i] * weights.at[by_rows ? i : j]);
    return b;
}

static operand open_columns(const call *c, const vector *first) {
    return open_b(c, false, leading_dimension(c, c->order), first);
}

/* Closes both, and says whether b held alpha·X. */
static bool close_solve(const operand *a, const operand *b, bool by_rows, number alpha) {
    bool is_right = true;
    for (int j = 0; j < b->cols; j++)
        for (int i = 0; i < b->rows; i++)
            is_right &=
                is_close(b->type, get(b, i, j),
                         alpha * solution.at[by_rows ? j : i] * weights.at[by_rows ? i : j]);
    return is_right && close_operand(b) && close_operand(a);
}

static number alpha_of(const call *c) {
    return c->is_plain ? 1 : tb_is_complex(c->type) ? -0.75 + 0.5 * I : -0.75;
}

static triblas_scalar native_alpha(const call *c) {
    return triblas_value(creal(alpha_of(c)), cimag(alpha_of(c)));
}

static triblas_array native_array(const operand *m) {
    return triblas_single(m->data, m->ld);
}

static triblas_uplo native_uplo(const call *c) {
    return c->uplo == 'L' ? TRIBLAS_LOWER : TRIBLAS_UPPER;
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
    for (int i = 0; i < c->order; i++)
        is_right &= is_close(c->type, found.at[i], solution.at[i]);
    return is_right && info == 0 && close_operand(&a);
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
    bool is_lower = c->uplo == 'L';
    operand a = open_a(c, c->uplo);
    vector half = times(&a, is_lower, is_lower, &solution);
    vector first = times(&a, !is_lower, !is_lower, &half);
    operand b = open_columns(c, &first);
    int info = -1;
    routines[c->type](&c->uplo, &b.rows, &b.cols, a.data, &a.ld, b.data, &b.ld, &info);
    return info == 0 && close_solve(&a, &b, false, 1);
}

static void swap_rows(vector *x, const int *pivots, int order, bool forward) {
    for (int step = 0; step < order; step++) {
        int i = forward ? step : order - 1 - step;
        number held = x->at[i];
        x->at[i] = x->at[pivots[i] - 1];
        x->at[pivots[i] - 1] = held;
    }
}

/* op(P·L·U)·solution */
static vector factors_applied(const call *c, const operand *factors, const int *pivots) {
    operand lower = *factors;
    operand upper = *factors;
    lower.uplo = 'L';
    lower.unit = true;
    upper.uplo = 'U';
    bool transposes = c->trans != 'N';
    vector x = solution;
    if (transposes)
        swap_rows(&x, pivots, c->order, true);
    x = times(transposes ? &lower : &upper, transposes, c->trans == 'C', &x);
    x = times(transposes ? &upper : &lower, transposes, c->trans == 'C', &x);
    if (!transposes)
        swap_rows(&x, pivots, c->order, false);
    return x;
}

bool try_getrs(const call *c) {
    getrs *const routines[] = {sgetrs_, dgetrs_, cgetrs_, zgetrs_};
    int *pivots = malloc((size_t)c->order * sizeof *pivots);
    if (!pivots)
        return false;
    for (int i = 0; i < c->order; i++)
        pivots[i] = i + 1 + (int)(lrand48() % (c->order - i));
    operand a = open_a(c, 0);
    vector first = factors_applied(c, &a, pivots);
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
