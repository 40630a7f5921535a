/* b = −alpha·a·b, for a lower a, and an alpha of 1 or −1. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows;
}

/* B2 = −alpha·A22·B2 − alpha·A21·B1, B1 = −alpha·A11·B1 */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = tb_split_order(engine, p);
    tb_problem steps[] = {tb_diagonal_part(p, n1, p->b.rows - n1), tb_update_below(p, n1),
                          tb_diagonal_part(p, 0, n1)};
    steps[1].alpha = triblas_value(1, 0);
    steps[1].c.negated = tb_equals(p->alpha, -1);
    return tb_run_steps(engine, 3, steps);
}

const tb_definition tb_multiply_definition = {
    {.a = TB_READ, .b = TB_UPDATED},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* resume */ tb_run_later_columns,
    split,
};
