/* b = the lower triangle of bᴴ·b, for a lower b with positive strides. Its diagonal is real. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows / 3;
}

/* G11 = X11ᴴ·X11 + X21ᴴ·X21, G21 = X22ᴴ·X21, G22 = X22ᴴ·X22 */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = tb_split_order(engine, p);
    tb_problem trailing = tb_trailing_part(p, n1);
    tb_matrix x11 = tb_block(p->b, 0, 0, n1, n1);
    tb_matrix x21 = tb_whole(tb_block(p->b, n1, 0, p->b.rows - n1, n1));
    tb_problem steps[] = {tb_step(p, TB_GRAM, x11), tb_update_step(p, x11, tb_adjoint(x21), x21),
                          tb_triangle_step(p, TB_MULTIPLY, tb_reversed(tb_adjoint(trailing.b)),
                                           tb_rows_reversed(x21)),
                          trailing};
    steps[1].b.hermitian = steps[1].c.negated = true;
    steps[2].alpha.re = -1;
    return tb_run_steps(engine, 4, steps);
}

const tb_definition tb_gram_definition = {
    {.b = TB_UPDATED},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ tb_run_trailing_part,
    split,
};
