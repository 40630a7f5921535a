/* Checks a call's arguments and folds them into a tb_problem. Each function returns NULL, or the
 * name of the first bad argument in the reference's order. All are inline, because a call of order
 * 4 takes only a few tens of nanoseconds. */
#ifndef TB_DESCRIBE_H
#define TB_DESCRIBE_H

#include "tb_problem.h"

/* Plain ints, since a caller may pass anything. */
typedef struct {
    int layout, side, uplo, trans, diag;
} tb_flags;

/* Faults that the reference does not look for start with this mark. */
#define TB_OWN_CHECK "!"

TB_INLINE const char *tb_check_flags(tb_flags f) {
    if (f.layout != TRIBLAS_ROW_MAJOR && f.layout != TRIBLAS_COL_MAJOR)
        return "layout";
    if (f.side != TRIBLAS_LEFT && f.side != TRIBLAS_RIGHT)
        return "side";
    if (f.uplo != TRIBLAS_UPPER && f.uplo != TRIBLAS_LOWER)
        return "uplo";
    if (f.trans < TRIBLAS_NO_TRANS || f.trans > TRIBLAS_CONJ_TRANS)
        return "trans";
    if (f.diag != TRIBLAS_NON_UNIT && f.diag != TRIBLAS_UNIT)
        return "diag";
    return NULL;
}

/* The flags of a routine that takes only some of them. */
TB_INLINE tb_flags tb_left_flags(int layout, int uplo, int trans, int diag) {
    return (tb_flags){layout, TRIBLAS_LEFT, uplo, trans, diag};
}

/* Whether count steps of this stride pass any address space. A few such terms still add safely. */
TB_INLINE bool tb_overflows(int64_t count, int64_t stride) {
    int64_t span;
    return count > 0 && (__builtin_mul_overflow(count, stride, &span) || span > INT64_C(1) << 56 ||
                         span < -(INT64_C(1) << 56));
}

TB_INLINE tb_matrix tb_matrix_of(triblas_array array, int layout, int64_t rows, int64_t cols) {
    bool by_rows = layout == TRIBLAS_ROW_MAJOR;
    return (tb_matrix){
        array.data,   array.offset, rows, cols, by_rows ? array.ld : 1, by_rows ? 1 : array.ld,
        array.stride, array.items};
}

TB_INLINE tb_matrix tb_vector_of(triblas_array array, int64_t n) {
    int64_t first = array.ld < 0 ? (1 - n) * array.ld : 0;
    return (tb_matrix){array.data, array.offset + first, n,          1, array.ld,
                       1,          array.stride,         array.items};
}

TB_INLINE void tb_start_problem(tb_problem *p, tb_operation operation, triblas_type type,
                                triblas_scalar alpha) {
    p->operation = operation;
    p->type = type;
    p->method = TB_ANY_METHOD;
    p->threads = 0;
    p->unit = p->conjugate = false;
    p->alpha = alpha;
    p->a = p->c = (tb_matrix){0};
    p->batch = 1;
    p->first_item = p->position = p->info_offset = 0;
    p->blocks = NULL;
    p->info = NULL;
    p->pivots = (tb_pivots){0};
}

/* X·op(A) = B is op(A)ᵀ·Xᵀ = Bᵀ. */
TB_INLINE bool tb_solves_with_transpose(tb_flags f) {
    return (f.trans != TRIBLAS_NO_TRANS) != (f.side == TRIBLAS_RIGHT);
}

/* An upper triangle is a lower one with its rows and columns in reverse. */
TB_INLINE bool tb_solves_in_reverse(tb_flags f) {
    return (f.uplo == TRIBLAS_UPPER) != tb_solves_with_transpose(f);
}

TB_INLINE tb_matrix tb_fold_triangle(tb_flags f, tb_matrix a) {
    if (tb_solves_with_transpose(f))
        a = tb_transposed(a);
    return tb_solves_in_reverse(f) ? tb_reversed(a) : a;
}

TB_INLINE void tb_fold_solve(tb_problem *p, triblas_type type, tb_flags f, triblas_scalar alpha,
                             triblas_array a, tb_matrix b) {
    if (f.side == TRIBLAS_RIGHT)
        b = tb_transposed(b);
    tb_start_problem(p, TB_SOLVE, type, alpha);
    p->a = tb_fold_triangle(f, tb_matrix_of(a, f.layout, b.rows, b.rows));
    p->b = tb_solves_in_reverse(f) ? tb_rows_reversed(b) : b;
    p->unit = f.diag == TRIBLAS_UNIT;
    p->conjugate = f.trans == TRIBLAS_CONJ_TRANS && tb_is_complex(type);
}

TB_INLINE const char *tb_check_triangle(tb_flags f, int64_t n, triblas_array a) {
    const char *fault = tb_check_flags(f);
    if (fault)
        return fault;
    if (n < 0)
        return "n";
    if (a.ld < tb_max(1, n))
        return "lda";
    return tb_overflows(n, a.ld) ? TB_OWN_CHECK "lda" : NULL;
}

TB_INLINE const char *tb_describe_trsm(tb_problem *p, triblas_type type, tb_flags f, int64_t m,
                                       int64_t n, triblas_scalar alpha, triblas_array a,
                                       triblas_array b) {
    const char *fault = tb_check_flags(f);
    if (fault)
        return fault;
    if (m < 0 || n < 0)
        return m < 0 ? "m" : "n";
    fault = tb_check_triangle(f, f.side == TRIBLAS_LEFT ? m : n, a);
    if (fault)
        return fault;
    bool by_rows = f.layout == TRIBLAS_ROW_MAJOR;
    if (b.ld < tb_max(1, by_rows ? n : m))
        return "ldb";
    if (tb_overflows(by_rows ? m : n, b.ld))
        return TB_OWN_CHECK "ldb";
    tb_fold_solve(p, type, f, alpha, a, tb_matrix_of(b, f.layout, m, n));
    return NULL;
}

TB_INLINE const char *tb_describe_trsv(tb_problem *p, triblas_type type, tb_flags f, int64_t n,
                                       triblas_array a, triblas_array x) {
    const char *fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    if (x.ld == 0 || tb_overflows(n, x.ld))
        return x.ld == 0 ? "incx" : TB_OWN_CHECK "incx";
    tb_fold_solve(p, type, f, triblas_value(1, 0), a, tb_vector_of(x, n));
    return NULL;
}

/* trsm's checks, under LAPACK's names for the sizes. */
TB_INLINE const char *tb_describe_trtrs(tb_problem *p, triblas_type type, tb_flags f, int64_t n,
                                        int64_t nrhs, triblas_array a, triblas_array b) {
    const char *fault = tb_describe_trsm(p, type, f, n, nrhs, triblas_value(1, 0), a, b);
    if (fault && strcmp(fault, "n") == 0)
        return "nrhs";
    return fault && strcmp(fault, "m") == 0 ? "n" : fault;
}

/* Describes the first of the two solves: with L, or with Uᴴ. */
TB_INLINE const char *tb_describe_potrs(tb_problem *p, triblas_type type, int layout, int uplo,
                                        int64_t n, int64_t nrhs, triblas_array a, triblas_array b) {
    int trans = uplo == TRIBLAS_UPPER ? TRIBLAS_CONJ_TRANS : TRIBLAS_NO_TRANS;
    const char *fault = tb_describe_trtrs(
        p, type, tb_left_flags(layout, uplo, trans, TRIBLAS_NON_UNIT), n, nrhs, a, b);
    p->operation = TB_CHOLESKY_SOLVE;
    return fault;
}

/* Describes the first of the two solves: with L, or with the transpose of U. */
TB_INLINE const char *tb_describe_getrs(tb_problem *p, triblas_type type, int layout, int trans,
                                        int64_t n, int64_t nrhs, triblas_array a, tb_pivots pivots,
                                        triblas_array b) {
    bool is_plain = trans == TRIBLAS_NO_TRANS;
    tb_flags f = tb_left_flags(layout, is_plain ? TRIBLAS_LOWER : TRIBLAS_UPPER, trans,
                               is_plain ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT);
    const char *fault = tb_describe_trtrs(p, type, f, n, nrhs, a, b);
    p->operation = TB_LU_SOLVE;
    p->pivots = pivots;
    for (int64_t i = 0; !fault && nrhs > 0 && i < n; i++)
        if (tb_pivot(pivots, i) < 1 || tb_pivot(pivots, i) > n)
            fault = TB_OWN_CHECK "ipiv";
    return fault;
}

/* Inverts Aᵀ a column at a time, which is what keeps X·A − I small. */
TB_INLINE const char *tb_describe_trtri(tb_problem *p, triblas_type type, int layout, int uplo,
                                        int diag, int64_t n, triblas_array a) {
    tb_flags f = tb_left_flags(layout, uplo, TRIBLAS_TRANS, diag);
    const char *fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    tb_start_problem(p, TB_INVERT, type, triblas_value(1, 0));
    p->b = tb_fold_triangle(f, tb_matrix_of(a, layout, n, n));
    p->unit = diag == TRIBLAS_UNIT;
    return NULL;
}

/* A row-major A is read as its transpose, so that columns are always contiguous. */
TB_INLINE const char *tb_describe_rank2(tb_problem *p, tb_operation operation, triblas_type type,
                                        int layout, int uplo, int64_t n, triblas_scalar alpha,
                                        triblas_array x, triblas_array y, triblas_array a) {
    bool by_rows = layout == TRIBLAS_ROW_MAJOR;
    tb_flags f =
        tb_left_flags(layout, uplo, by_rows ? TRIBLAS_TRANS : TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT);
    const char *fault = tb_check_flags(f);
    if (fault || n < 0)
        return fault ? fault : "n";
    if (x.ld == 0 || y.ld == 0)
        return x.ld == 0 ? "incx" : "incy";
    fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    if (tb_overflows(n, x.ld) || tb_overflows(n, y.ld))
        return tb_overflows(n, x.ld) ? TB_OWN_CHECK "incx" : TB_OWN_CHECK "incy";
    tb_start_problem(p, operation, type, alpha);
    /* The transpose of a Hermitian update has conj(y) for x and conj(x) for y. */
    p->conjugate = by_rows && operation == TB_HERMITIAN;
    tb_matrix first = tb_vector_of(p->conjugate ? y : x, n);
    tb_matrix second = tb_vector_of(p->conjugate ? x : y, n);
    p->a = tb_solves_in_reverse(f) ? tb_rows_reversed(first) : first;
    p->c = tb_solves_in_reverse(f) ? tb_rows_reversed(second) : second;
    p->b = tb_fold_triangle(f, tb_matrix_of(a, layout, n, n));
    return NULL;
}

/* Makes a described problem a batch. */
TB_INLINE const char *tb_describe_batch(tb_problem *p, int64_t batch) {
    if (batch < 0 || tb_overflows(batch, 1))
        return "batch";
    if (tb_overflows(batch, p->a.item_stride) || tb_overflows(batch, p->b.item_stride) ||
        tb_overflows(batch, p->c.item_stride))
        return TB_OWN_CHECK "stride";
    p->batch = batch;
    return NULL;
}

TB_INLINE bool tb_is_empty(const tb_problem *p) {
    return p->b.rows == 0 || p->b.cols == 0 || p->batch == 0 ||
           (tb_is_rank2(p) && tb_equals(p->alpha, 0));
}

/* Catches a stride left at zero. Items that interleave without touching are allowed. */
TB_INLINE bool tb_outputs_overlap(const tb_problem *p) {
    return p->batch > 1 && !p->b.items && p->b.item_stride == 0 && !tb_is_empty(p);
}

/* LAPACK's info for a folded triangle in host memory: the place of the first zero pivot, or 0. */
TB_INLINE int64_t tb_first_zero_pivot(const tb_problem *p, const tb_matrix *t) {
    bool reversed = t->row_stride < 0;
    for (int64_t i = 0; !p->unit && i < t->rows; i++) {
        int64_t k = reversed ? t->rows - 1 - i : i;
        if (tb_equals(tb_read_scalar(p->type, tb_address(t, tb_element_size(p->type), k, k)), 0))
            return i + 1;
    }
    return 0;
}

#endif
