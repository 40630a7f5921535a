/* b = upper(a)⁻¹·lower(a)⁻¹·b, with the pivots' row swaps. One of the triangles has a unit
 * diagonal: the lower if a says so, and else the upper. */
#include "engine.h"
#include "factored.h"

static double flops_per_element(const tb_problem *p) {
    return 2.0 * (double)p->b.rows;
}

static tb_outcome swap(tb_engine *engine, const tb_problem *p) {
    tb_problem step = tb_swap_step(p, p->b, 0, p->pivots.count);
    return tb_run_on(engine, &step);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem solves[2];
    tb_two_solves(p, solves);
    tb_outcome outcome = tb_swaps_first(p) ? swap(engine, p) : TB_DONE;
    outcome = outcome ? outcome : tb_run_steps(engine, 2, solves);
    return outcome || !tb_swaps_last(p) ? outcome : swap(engine, p);
}

const tb_definition tb_lu_solve_definition = {
    {.a = TB_READ, .b = TB_UPDATED, .pivots = TB_READ},
    /* solves */ 2,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ tb_columns_of_b,
    /* resume */ tb_run_later_columns,
    split,
};
