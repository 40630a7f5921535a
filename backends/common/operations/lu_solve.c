/* b = upper(a)⁻¹·lower(a)⁻¹·b, with the pivots' row swaps. One of the triangles has a unit
 * diagonal: the lower if a says so, and else the upper. */
#include "engine.h"
#include "factored.h"

static double flops_per_element(const tb_problem *p) {
    return 2.0 * (double)p->b.rows;
}

/* A problem that still has its pivots is in host memory. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem solves[2];
    tb_two_solves(p, solves);
    tb_swap_rows_before(p);
    tb_outcome outcome = tb_run_steps(engine, 2, solves);
    tb_swap_rows_after(p);
    return outcome;
}

const tb_definition tb_lu_solve_definition = {
    {.a = TB_READ, .b = TB_UPDATED, .pivots = TB_READ},
    /* solves */ 2,
    /* is_worth_a_gpu */ true,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* later_columns */ tb_remaining_columns,
    split,
};
