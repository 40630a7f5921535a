/* The one description of a call that all backends work from. Strides have absorbed layout, side,
 * transpose and uplo, so a triangle is always lower and on the left. */
#ifndef TB_PROBLEM_H
#define TB_PROBLEM_H

#include "tb_matrix.h"

/* Each operation has its file in backends/common/operations. A backend has kernels for the
 * primitives, and the others are written in terms of those. */
// clang-format off
#define TB_PRIMITIVES(X)                                                                           \
    X(SOLVE, solve)                                                                                \
    X(MULTIPLY, multiply)                                                                          \
    X(UPDATE, update)                                                                              \
    X(INVERT, invert)                                                                              \
    X(RANK2, rank2)                                                                                \
    X(COPY, copy)                                                                                  \
    X(FIND_ZERO, find_zero)                                                                        \
    X(SWAP, swap)                                                                                  \
    X(CHOLESKY, cholesky)                                                                          \
    X(LU, lu)                                                                                      \
    X(GRAM, gram)

#define TB_OPERATIONS(X)                                                                           \
    TB_PRIMITIVES(X)                                                                               \
    X(CHECKED_INVERT, checked_invert)                                                              \
    X(INVERT_BLOCK, invert_block)                                                                  \
    X(CHOLESKY_SOLVE, cholesky_solve)                                                              \
    X(LU_SOLVE, lu_solve)                                                                          \
    X(CHOLESKY_INVERT, cholesky_invert)                                                            \
    X(LU_INVERT, lu_invert)                                                                        \
    X(CHOLESKY_SYSTEM, cholesky_system)                                                            \
    X(LU_SYSTEM, lu_system)                                                                        \
    X(COLUMN_SUMS, column_sums)                                                                    \
    X(CONDITION, condition)
// clang-format on

#define TB_OPERATION_ID(NAME, name) TB_##NAME,
typedef enum { TB_OPERATIONS(TB_OPERATION_ID) } tb_operation;

/* See lu_invert.c. */
enum { TB_ORDER_WITHOUT_PANEL = 256 };

typedef enum { TB_ANY_METHOD, TB_INVERSE, TB_SUBSTITUTION } tb_method;

/* The inverted diagonal blocks of a prepared triangle. A module extends this with their storage. */
typedef struct {
    int64_t size;
} tb_blocks;

/* LAPACK's row interchanges: row i changes places with the row that pivot i names, counted from 1.
 * They are found as a vector's elements are, in integers from base or from an entry of items. */
typedef struct {
    int64_t count; /* 0 if there are none, or someone else applies them */
    const void *base;
    int64_t offset, step, item_stride;
    const void *items;
    bool is_64_bit;
    bool are_undone; /* last to first, and so after a solve instead of before it */
} tb_pivots;

/* LAPACK's info. That of item t is the int64_t at offset + first_item + t. */
typedef struct {
    void *base;
    int64_t offset;
} tb_info;

typedef struct {
    tb_operation operation;
    triblas_type type;
    tb_method method;
    int threads; /* the most that the host may use; 0 counts as 1 */
    triblas_scalar alpha;
    tb_matrix a, b, c; /* one that the operation does not use has no rows */
    tb_pivots pivots;
    tb_info info;
    int64_t batch, first_item;
    const tb_blocks *blocks;
    int64_t position; /* of row 0, counted from the start of a full first block */
    int64_t origin;   /* of row 0 in the matrix being factored, from which pivots and info count */
} tb_problem;

/* Field by field, as in tb_set_matrix. */
TB_INLINE void tb_set_pivots(tb_problem *p, tb_pivots v, int64_t count, bool are_undone) {
    p->pivots = (tb_pivots){count,         v.base,  v.offset,    v.step,
                            v.item_stride, v.items, v.is_64_bit, are_undone};
}

/* The row of p's that changes places with row i, for one item in host memory. */
TB_INLINE int64_t tb_pivot_row(const tb_problem *p, int64_t i) {
    const tb_pivots *v = &p->pivots;
    int64_t at = v->offset + i * v->step;
    int64_t pivot = v->is_64_bit ? ((const int64_t *)v->base)[at] : ((const int32_t *)v->base)[at];
    /* It may not have been checked yet. */
    return (int64_t)((uint64_t)pivot - 1 - (uint64_t)p->origin);
}

TB_INLINE void tb_set_pivot_row(const tb_problem *p, int64_t i, int64_t row) {
    const tb_pivots *v = &p->pivots;
    int64_t at = v->offset + i * v->step;
    if (v->is_64_bit)
        ((int64_t *)v->base)[at] = p->origin + row + 1;
    else
        ((int32_t *)v->base)[at] = (int32_t)(p->origin + row + 1);
}

TB_INLINE void tb_point_at_pivots(tb_pivots *v, const tb_pivots *batch, int64_t item) {
    v->base = batch->items ? ((const void *const *)batch->items)[item] : batch->base;
    v->offset = batch->offset + item * batch->item_stride;
}

/* The first item's, in host memory. */
TB_INLINE int64_t *tb_info_of(const tb_problem *p) {
    return (int64_t *)p->info.base + p->info.offset + p->first_item;
}

TB_INLINE tb_problem tb_items(tb_problem p, int64_t first, int64_t count) {
    p.first_item += first;
    p.batch = count;
    return p;
}

/* Moves a problem of one item on to item t of a batch in host memory, counted from its start. */
TB_INLINE void tb_point_at_items(tb_problem *item, const tb_problem *batch, int64_t t) {
    tb_point_at_item(&item->a, &batch->a, t);
    tb_point_at_item(&item->b, &batch->b, t);
    tb_point_at_item(&item->c, &batch->c, t);
    if (batch->pivots.count)
        tb_point_at_pivots(&item->pivots, &batch->pivots, t);
    item->info.offset = batch->info.offset + t;
}

/* Item t of a batch in host memory, as a problem of its own. */
TB_INLINE tb_problem tb_host_problem(const tb_problem *p, int64_t t) {
    tb_problem item = *p;
    item.a = tb_host_item(p->a, p->first_item + t);
    item.b = tb_host_item(p->b, p->first_item + t);
    item.c = tb_host_item(p->c, p->first_item + t);
    tb_point_at_pivots(&item.pivots, &p->pivots, p->first_item + t);
    item.pivots.item_stride = 0;
    item.pivots.items = NULL;
    item.info.offset += p->first_item + t;
    item.batch = 1;
    item.first_item = 0;
    return item;
}

/* Whether there is nothing to do to b. */
TB_INLINE bool tb_is_empty(const tb_problem *p) {
    return p->b.rows == 0 || p->b.cols == 0 || p->batch == 0 ||
           (p->operation == TB_RANK2 && tb_equals(p->alpha, 0));
}

#endif
