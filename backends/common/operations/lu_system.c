/* LU's factorisation of a and then, unless a pivot is zero, the solve with it. */
#include "factorisation.h"

static double flops_per_element(const tb_problem *p) {
    return 2 * (double)p->b.rows * (1 + (double)p->b.rows / (double)p->b.cols / 3);
}

/* The search finds what LU has found, and stops the solve as LU itself does not. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    return tb_run_steps(
        engine, 3,
        (tb_problem[]){tb_factoring_of(p), tb_find_zero_step(p, p->a), tb_solving_of(p)});
}

const tb_definition tb_lu_system_definition = {
    {.a = TB_UPDATED, .b = TB_UPDATED, .pivots = TB_WRITTEN, .info = TB_WRITTEN},
    /* solves */ 2,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ tb_resume_system,
    split,
};
