/* describe.h, for the routines that make or use Cholesky's and LU's factors. */
#ifndef TB_DESCRIBE_FACTORS_H
#define TB_DESCRIBE_FACTORS_H

#include "describe.h"

/* An upper triangle is read as the lower one of Aᵀ, whose factor is Uᵀ. */
TB_INLINE tb_fault tb_describe_hermitian(tb_problem *p, tb_operation operation, triblas_type type,
                                         int layout, int uplo, int64_t n, triblas_array a) {
    int trans = uplo == TRIBLAS_UPPER ? TRIBLAS_TRANS : TRIBLAS_NO_TRANS;
    tb_flags f = tb_left_flags(layout, uplo, trans, TRIBLAS_NON_UNIT);
    tb_fault fault = tb_check_triangle(f, n, a);
    if (fault)
        return fault;
    tb_start_problem(p, operation, type, triblas_value(1, 0));
    tb_set_matrix(&p->b, tb_fold_triangle(f, tb_matrix_of(a, layout, n, n)));
    p->b.hermitian = operation == TB_CHOLESKY;
    return TB_NO_FAULT;
}

TB_INLINE tb_fault tb_describe_general(tb_problem *p, tb_operation operation, triblas_type type,
                                       int layout, int64_t m, int64_t n, triblas_array a,
                                       tb_pivots pivots) {
    bool by_rows = layout == TRIBLAS_ROW_MAJOR;
    if (!by_rows && layout != TRIBLAS_COL_MAJOR)
        return TB_BAD_LAYOUT;
    if (m < 0 || n < 0)
        return n < 0 && (m >= 0 || operation != TB_LU) ? TB_BAD_N : TB_BAD_M;
    if (a.ld < tb_max(1, by_rows ? n : m))
        return TB_BAD_LDA;
    if (tb_overflows(by_rows ? m : n, a.ld))
        return TB_BAD_LDA | TB_OWN_CHECK;
    tb_start_problem(p, operation, type, triblas_value(1, 0));
    tb_set_matrix(&p->b, tb_matrix_of(a, layout, m, n));
    tb_set_pivots(p, pivots, tb_min(m, n), false);
    return TB_NO_FAULT;
}

/* As the first of the two solves: with L, or with Uᴴ. */
TB_INLINE tb_fault tb_describe_potrs(tb_problem *p, triblas_type type, int layout, int uplo,
                                     int64_t n, int64_t nrhs, triblas_array a, triblas_array b) {
    int trans = uplo == TRIBLAS_UPPER ? TRIBLAS_CONJ_TRANS : TRIBLAS_NO_TRANS;
    tb_flags f = tb_left_flags(layout, uplo, trans, TRIBLAS_NON_UNIT);
    tb_fault fault = tb_describe_trtrs(p, type, f, n, nrhs, a, b);
    p->operation = TB_CHOLESKY_SOLVE;
    return fault;
}

/* As the first of the two solves: with L after the swaps, or with the transpose of U before them.
 */
TB_INLINE tb_fault tb_describe_getrs(tb_problem *p, triblas_type type, int layout, int trans,
                                     int64_t n, int64_t nrhs, triblas_array a, tb_pivots pivots,
                                     triblas_array b) {
    bool is_plain = trans == TRIBLAS_NO_TRANS;
    tb_flags f = tb_left_flags(layout, is_plain ? TRIBLAS_LOWER : TRIBLAS_UPPER, trans,
                               is_plain ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT);
    tb_fault fault = tb_describe_trtrs(p, type, f, n, nrhs, a, b);
    p->operation = TB_LU_SOLVE;
    p->a.region = TB_WHOLE;
    tb_set_pivots(p, pivots, n, !is_plain);
    return fault;
}

/* For one item in host memory. A pivot that names no row would have us write outside b. */
TB_INLINE bool tb_has_stray_pivot(const tb_problem *p) {
    for (int64_t i = 0; p->b.cols > 0 && i < p->pivots.count; i++)
        if ((uint64_t)tb_pivot_row(p, i) >= (uint64_t)p->b.rows)
            return true;
    return false;
}

#endif
