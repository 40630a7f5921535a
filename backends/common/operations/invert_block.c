/* b = a⁻¹ for a lower a, with zeros above, and padded to the order of b with the identity. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return tb_invert_definition.flops_per_element(p);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem steps[] = {*p, *p};
    steps[0].operation = TB_COPY;
    steps[1].operation = TB_INVERT;
    steps[1].a = (tb_matrix){0};
    steps[1].b = tb_lower(tb_block(p->b, 0, 0, p->a.rows, p->a.rows), p->a.unit);
    return tb_run_steps(engine, 2, steps);
}

const tb_definition tb_invert_block_definition = {
    {.a = TB_READ, .b = TB_WRITTEN},
    /* solves */ 0,
    TB_NOT_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ NULL,
    split,
};
