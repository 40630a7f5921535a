/* b = alpha·a⁻¹·b, for a lower a. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows;
}

/* X1 = alpha·A11⁻¹·B1, X2 = A22⁻¹·(alpha·B2 − A21·X1) */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = tb_split_order(engine, p);
    tb_problem steps[] = {tb_diagonal_part(p, 0, n1), tb_update_below(p, n1),
                          tb_diagonal_part(p, n1, p->b.rows - n1)};
    steps[2].alpha = triblas_value(1, 0);
    return tb_run_steps(engine, 3, steps);
}

const tb_definition tb_solve_definition = {
    {.a = TB_READ, .b = TB_UPDATED},
    /* solves */ 1,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* resume */ tb_run_later_columns,
    split,
};
