/* b = the lower triangle of (b·bᴴ)⁻¹, for a lower b with positive strides, unless info tells of a
 * zero on its diagonal. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return 2.0 * (double)p->b.rows / 3;
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem steps[] = {tb_find_zero_step(p, p->b), tb_step(p, TB_INVERT, p->b),
                          tb_step(p, TB_GRAM, p->b)};
    return tb_run_steps(engine, p->b.rows > 0 ? 3 : 1, steps);
}

static tb_outcome resume(tb_engine *engine, const tb_problem *p, int64_t done) {
    return *tb_info_of(p) ? TB_SINGULAR : tb_run_trailing_part(engine, p, done);
}

const tb_definition tb_cholesky_invert_definition = {
    {.b = TB_UPDATED, .info = TB_WRITTEN},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    resume,
    split,
};
