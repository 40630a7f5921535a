/* b = a⁻ᴴ·a⁻¹·b, for a lower a. */
#include "engine.h"
#include "factored.h"

static double flops_per_element(const tb_problem *p) {
    return 2.0 * (double)p->b.rows;
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem solves[2];
    tb_two_solves(p, solves);
    return tb_run_steps(engine, 2, solves);
}

const tb_definition tb_cholesky_solve_definition = {
    {.a = TB_READ, .b = TB_UPDATED},
    /* solves */ 2,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* resume */ tb_run_later_columns,
    split,
};
