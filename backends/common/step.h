/* The steps of a problem's algorithm: other operations on the same items, with an alpha of 1. They
 * are inline, so that each is built in its place and not copied there. */
#ifndef TB_STEP_H
#define TB_STEP_H

#include "tb_problem.h"

TB_INLINE tb_problem tb_step(const tb_problem *p, tb_operation operation, tb_matrix b) {
    return (tb_problem){.operation = operation,
                        .type = p->type,
                        .method = p->method,
                        .threads = p->threads,
                        .alpha.re = 1,
                        .b = b,
                        .batch = p->batch,
                        .first_item = p->first_item};
}

TB_INLINE tb_problem tb_triangle_step(const tb_problem *p, tb_operation operation, tb_matrix a,
                                      tb_matrix b) {
    tb_problem step = tb_step(p, operation, b);
    step.a = a;
    step.a.hermitian = false;
    step.a.conjugate &= tb_is_complex(p->type);
    return step;
}

/* b −= a·c */
TB_INLINE tb_problem tb_update_step(const tb_problem *p, tb_matrix b, tb_matrix a, tb_matrix c) {
    tb_problem step = tb_triangle_step(p, TB_UPDATE, tb_whole(a), b);
    step.c = tb_whole(c);
    step.c.conjugate &= tb_is_complex(p->type);
    return step;
}

/* Applies count of p's pivots, from first on, to a b that has the rows of p's matrix. */
TB_INLINE tb_problem tb_swap_step(const tb_problem *p, tb_matrix b, int64_t first, int64_t count) {
    tb_problem step = tb_step(p, TB_SWAP, tb_rows(b, first, b.rows - first));
    step.pivots = p->pivots;
    step.pivots.offset += first * p->pivots.step;
    step.pivots.count = count;
    step.origin = p->origin + first;
    return step;
}

TB_INLINE tb_problem tb_find_zero_step(const tb_problem *p, tb_matrix square) {
    tb_problem step = tb_step(p, TB_FIND_ZERO, tb_lower(tb_whole(square), false));
    step.info = p->info;
    return step;
}

#endif
