/* b = −a·b, for a lower a that is not conjugated. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows;
}

/* B2 = −A22·B2 − A21·B1, B1 = −A11·B1 */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = tb_split_order(engine, p);
    tb_problem steps[] = {tb_diagonal_part(p, n1, p->b.rows - n1), tb_update_below(p, n1),
                          tb_diagonal_part(p, 0, n1)};
    return tb_run_steps(engine, 3, steps);
}

const tb_definition tb_multiply_definition = {
    {.a = TB_READ, .b = TB_UPDATED},
    /* solves */ 0,
    /* is_worth_a_gpu */ true,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* later_columns */ tb_remaining_columns,
    split,
};
