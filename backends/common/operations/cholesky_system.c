/* Cholesky's factorisation of the Hermitian a and then, unless that fails, the solve with it. If a
 * is conjugated, that applies to the solve alone. */
#include "factorisation.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows * (2 + (double)p->b.rows / (double)p->b.cols / 3);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    return tb_run_steps(engine, 2, (tb_problem[]){tb_factoring_of(p), tb_solving_of(p)});
}

const tb_definition tb_cholesky_system_definition = {
    {.a = TB_UPDATED, .b = TB_UPDATED, .info = TB_WRITTEN},
    /* solves */ 2,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    /* resume */ tb_resume_system,
    split,
};
