/* Checks a call's arguments and folds them into a tb_problem. Each function returns the
 * first fault, if any, in the reference's order. All are inline, because a call of order
 * 4 takes only a few tens of nanoseconds. */
#ifndef TB_DESCRIBE_H
#define TB_DESCRIBE_H

#include "faults.h"
#include "tb_problem.h"

/* Plain ints, since a caller may pass anything. */
typedef struct {
    int layout, side, uplo, trans, diag;
} tb_flags;

TB_INLINE tb_fault tb_check_flags(tb_flags f) {
    if (f.layout != TRIBLAS_ROW_MAJOR && f.layout != TRIBLAS_COL_MAJOR)
        return TB_BAD_LAYOUT;
    if (f.side != TRIBLAS_LEFT && f.side != TRIBLAS_RIGHT)
        return TB_BAD_SIDE;
    if (f.uplo != TRIBLAS_UPPER && f.uplo != TRIBLAS_LOWER)
        return TB_BAD_UPLO;
    if (f.trans < TRIBLAS_NO_TRANS || f.trans > TRIBLAS_CONJ_TRANS)
        return TB_BAD_TRANS;
    if (f.diag != TRIBLAS_NON_UNIT && f.diag != TRIBLAS_UNIT)
        return TB_BAD_DIAG;
    return TB_NO_FAULT;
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
    return (tb_matrix){array.data,
                       array.offset,
                       rows,
                       cols,
                       by_rows ? array.ld : 1,
                       by_rows ? 1 : array.ld,
                       array.stride,
                       array.items,
                       .region = TB_WHOLE};
}

TB_INLINE tb_matrix tb_vector_of(triblas_array array, int64_t n) {
    int64_t first = array.ld < 0 ? (1 - n) * array.ld : 0;
    return (tb_matrix){array.data,  array.offset + first, n, 1, array.ld, 1, array.stride,
                       array.items, .region = TB_WHOLE};
}

TB_INLINE void tb_start_problem(tb_problem *p, tb_operation operation, triblas_type type,
                                triblas_scalar alpha) {
    p->operation = operation;
    p->type = type;
    p->method = TB_ANY_METHOD;
    p->threads = 0;
    p->alpha = alpha;
    p->a = p->c = (tb_matrix){0};
    p->batch = 1;
    p->first_item = p->position = p->origin = 0;
    p->blocks = NULL;
    p->info = (tb_info){0};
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
    return tb_lower(tb_solves_in_reverse(f) ? tb_reversed(a) : a, f.diag == TRIBLAS_UNIT);
}

TB_INLINE void tb_fold_solve(tb_problem *p, triblas_type type, tb_flags f, triblas_scalar alpha,
                             triblas_array a, tb_matrix b) {
    if (f.side == TRIBLAS_RIGHT)
        b = tb_transposed(b);
    tb_start_problem(p, TB_SOLVE, type, alpha);
    p->a = tb_fold_triangle(f, tb_matrix_of(a, f.layout, b.rows, b.rows));
    p->a.conjugate = f.trans == TRIBLAS_CONJ_TRANS && tb_is_complex(type);
    p->b = tb_solves_in_reverse(f) ? tb_rows_reversed(b) : b;
}

TB_INLINE tb_fault tb_check_triangle(tb_flags f, int64_t n, triblas_array a) {
    tb_fault fault = tb_check_flags(f);
    if (fault)
        return fault;
    if (n < 0)
        return TB_BAD_N;
    if (a.ld < tb_max(1, n))
        return TB_BAD_LDA;
    return tb_overflows(n, a.ld) ? TB_BAD_LDA | TB_OWN_CHECK : TB_NO_FAULT;
}

TB_INLINE tb_fault tb_describe_trsm(tb_problem *p, triblas_type type, tb_flags f, int64_t m,
                                    int64_t n, triblas_scalar alpha, triblas_array a,
                                    triblas_array b) {
    tb_fault fault = tb_check_flags(f);
    if (fault)
        return fault;
    if (m < 0 || n < 0)
        return m < 0 ? TB_BAD_M : TB_BAD_N;
    fault = tb_check_triangle(f, f.side == TRIBLAS_LEFT ? m : n, a);
    if (fault)
        return fault;
    bool by_rows = f.layout == TRIBLAS_ROW_MAJOR;
    if (b.ld < tb_max(1, by_rows ? n : m))
        return TB_BAD_LDB;
    if (tb_overflows(by_rows ? m : n, b.ld))
        return TB_BAD_LDB | TB_OWN_CHECK;
    tb_fold_solve(p, type, f, alpha, a, tb_matrix_of(b, f.layout, m, n));
    return TB_NO_FAULT;
}

TB_INLINE tb_fault tb_describe_trsv(tb_problem *p, triblas_type type, tb_flags f, int64_t n,
                                    triblas_array a, triblas_array x) {
    tb_fault fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    if (x.ld == 0 || tb_overflows(n, x.ld))
        return x.ld == 0 ? TB_BAD_INCX : TB_BAD_INCX | TB_OWN_CHECK;
    tb_fold_solve(p, type, f, triblas_value(1, 0), a, tb_vector_of(x, n));
    return TB_NO_FAULT;
}

/* trsm's checks, under LAPACK's names for the sizes. */
TB_INLINE tb_fault tb_describe_trtrs(tb_problem *p, triblas_type type, tb_flags f, int64_t n,
                                     int64_t nrhs, triblas_array a, triblas_array b) {
    tb_fault fault = tb_describe_trsm(p, type, f, n, nrhs, triblas_value(1, 0), a, b);
    return fault == TB_BAD_N ? TB_BAD_NRHS : fault == TB_BAD_M ? TB_BAD_N : fault;
}

/* Inverts Aᵀ a column at a time, which is what keeps X·A − I small. */
TB_INLINE tb_fault tb_describe_trtri(tb_problem *p, triblas_type type, int layout, int uplo,
                                     int diag, int64_t n, triblas_array a) {
    tb_flags f = tb_left_flags(layout, uplo, TRIBLAS_TRANS, diag);
    tb_fault fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    tb_start_problem(p, TB_INVERT, type, triblas_value(1, 0));
    tb_set_matrix(&p->b, tb_fold_triangle(f, tb_matrix_of(a, layout, n, n)));
    return TB_NO_FAULT;
}

/* Into a cleared v, field by field: a copy of the whole would wait for the stores that made it. */
TB_INLINE void tb_fold_vector(tb_matrix *v, triblas_array array, int64_t n, bool reverse,
                              bool conjugate) {
    int64_t step = reverse && n > 0 ? -array.ld : array.ld;
    v->base = array.data;
    v->offset = array.offset + (step < 0 ? (1 - n) * step : 0);
    v->rows = n;
    v->cols = v->col_stride = 1;
    v->row_stride = step;
    v->item_stride = array.stride;
    v->items = array.items;
    v->conjugate = conjugate;
}

/* A row-major A is read as its transpose, so that columns are always contiguous. */
TB_INLINE tb_fault tb_describe_rank2(tb_problem *p, bool is_hermitian, triblas_type type,
                                     int layout, int uplo, int64_t n, triblas_scalar alpha,
                                     triblas_array x, triblas_array y, triblas_array a) {
    bool by_rows = layout == TRIBLAS_ROW_MAJOR;
    tb_flags f =
        tb_left_flags(layout, uplo, by_rows ? TRIBLAS_TRANS : TRIBLAS_NO_TRANS, TRIBLAS_NON_UNIT);
    tb_fault fault = tb_check_flags(f);
    if (fault || n < 0)
        return fault ? fault : TB_BAD_N;
    if (x.ld == 0 || y.ld == 0)
        return x.ld == 0 ? TB_BAD_INCX : TB_BAD_INCY;
    fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    if (tb_overflows(n, x.ld) || tb_overflows(n, y.ld))
        return tb_overflows(n, x.ld) ? TB_BAD_INCX | TB_OWN_CHECK : TB_BAD_INCY | TB_OWN_CHECK;
    tb_start_problem(p, TB_RANK2, type, alpha);
    /* The transpose of a Hermitian update has conj(y) for x and conj(x) for y. */
    bool conjugate = by_rows && is_hermitian;
    tb_fold_vector(&p->a, conjugate ? y : x, n, tb_solves_in_reverse(f), conjugate);
    tb_fold_vector(&p->c, conjugate ? x : y, n, tb_solves_in_reverse(f), conjugate);
    tb_set_matrix(&p->b, tb_fold_triangle(f, tb_matrix_of(a, layout, n, n)));
    p->b.hermitian = is_hermitian;
    return TB_NO_FAULT;
}

/* Makes a described problem a batch. */
TB_INLINE tb_fault tb_describe_batch(tb_problem *p, int64_t batch) {
    if (batch < 0 || tb_overflows(batch, 1))
        return TB_BAD_BATCH;
    if (tb_overflows(batch, p->a.item_stride) || tb_overflows(batch, p->b.item_stride) ||
        tb_overflows(batch, p->c.item_stride))
        return TB_BAD_STRIDE | TB_OWN_CHECK;
    p->batch = batch;
    return TB_NO_FAULT;
}

/* Catches a stride left at zero. Items that interleave without touching are allowed. */
TB_INLINE bool tb_outputs_overlap(const tb_problem *p) {
    return p->batch > 1 && !p->b.items && p->b.item_stride == 0 && !tb_is_empty(p);
}

#endif
