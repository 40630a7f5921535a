/* b = b⁻¹, for a lower b, unless info tells of a zero on its diagonal. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return tb_invert_definition.flops_per_element(p);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem steps[] = {*p, *p};
    steps[0].operation = TB_FIND_ZERO;
    steps[1].operation = TB_INVERT;
    return tb_run_steps(engine, p->b.rows > 0 ? 2 : 1, steps);
}

const tb_definition tb_checked_invert_definition = {
    {.b = TB_UPDATED, .info = TB_WRITTEN},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ NULL,
    split,
};
