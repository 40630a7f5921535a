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
    X(FIND_ZERO, find_zero)

#define TB_OPERATIONS(X)                                                                           \
    TB_PRIMITIVES(X)                                                                               \
    X(CHECKED_INVERT, checked_invert)                                                              \
    X(INVERT_BLOCK, invert_block)                                                                  \
    X(CHOLESKY_SOLVE, cholesky_solve)                                                              \
    X(LU_SOLVE, lu_solve)
// clang-format on

#define TB_OPERATION_ID(NAME, name) TB_##NAME,
typedef enum { TB_OPERATIONS(TB_OPERATION_ID) } tb_operation;

typedef enum { TB_ANY_METHOD, TB_INVERSE, TB_SUBSTITUTION } tb_method;

/* The inverted diagonal blocks of a prepared triangle. A module extends this with their storage. */
typedef struct {
    int64_t size;
} tb_blocks;

/* LAPACK's row interchanges, counted from 1. */
typedef struct {
    void *data; /* NULL if there are none, or someone else applies them */
    bool is_64_bit;
    bool are_undone; /* after the solves and last to first, instead of applied before them */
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
} tb_problem;

TB_INLINE int64_t tb_pivot(tb_pivots pivots, int64_t i) {
    return pivots.is_64_bit ? ((const int64_t *)pivots.data)[i] : ((const int32_t *)pivots.data)[i];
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
    item->info.offset = batch->info.offset + t;
}

/* Item t of a batch in host memory, as a problem of its own. */
TB_INLINE tb_problem tb_host_problem(const tb_problem *p, int64_t t) {
    tb_problem item = *p;
    item.a = tb_host_item(p->a, p->first_item + t);
    item.b = tb_host_item(p->b, p->first_item + t);
    item.c = tb_host_item(p->c, p->first_item + t);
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
