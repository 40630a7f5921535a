/* b = b⁻¹, for a lower b. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows / 3;
}

/* X11 = T11⁻¹, X21 = T22⁻¹·(−T21·X11), X22 = T22⁻¹. Solving with T22, where doubling would
 * multiply by X22, is what keeps the residual small on ill-conditioned triangles. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = tb_split_order(engine, p);
    tb_problem steps[] = {*p, *p, *p, tb_trailing_part(p, n1)};
    tb_matrix t11 = tb_block(p->b, 0, 0, n1, n1);
    tb_matrix t21 = tb_whole(tb_block(p->b, n1, 0, p->b.rows - n1, n1));
    steps[0].b = t11;
    steps[1].operation = TB_MULTIPLY;
    steps[1].a = tb_reversed(tb_transposed(t11));
    steps[1].b = tb_rows_reversed(tb_transposed(t21));
    steps[2].operation = TB_SOLVE;
    steps[2].a = steps[3].b;
    steps[2].b = t21;
    return tb_run_steps(engine, 4, steps);
}

const tb_definition tb_invert_definition = {
    {.b = TB_UPDATED},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ tb_run_trailing_part,
    split,
};
