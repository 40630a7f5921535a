/* The steps of a solve with Cholesky's or LU's factors. They are inline for the kernels that fuse
 * them at the smallest orders. */
#ifndef TB_FACTORED_H
#define TB_FACTORED_H

#include "tb_problem.h"

/* LU's factors fill a, and Cholesky's are its lower triangle and the adjoint of that. */
TB_INLINE void tb_two_solves(const tb_problem *p, tb_problem solves[2]) {
    solves[0] = *p;
    solves[0].operation = TB_SOLVE;
    solves[0].pivots.count = 0;
    solves[0].a.region = TB_LOWER;
    solves[1] = solves[0];
    solves[1].b = tb_rows_reversed(p->b);
    if (p->a.region == TB_WHOLE) {
        solves[1].a = tb_lower(tb_reversed(p->a), !p->a.unit);
    } else {
        solves[1].a = tb_reversed(tb_transposed(p->a));
        solves[1].a.conjugate = tb_is_complex(p->type) && !p->a.conjugate;
    }
}

TB_INLINE bool tb_swaps_first(const tb_problem *p) {
    return p->pivots.count && !p->pivots.are_undone;
}

TB_INLINE bool tb_swaps_last(const tb_problem *p) {
    return p->pivots.count && p->pivots.are_undone;
}

#endif
