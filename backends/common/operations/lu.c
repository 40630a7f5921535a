/* b = L and U, where P·b = L·U, by partial pivoting. There is a pivot for each diagonal element.
 * info = the place of the first that is zero; the rest is still factored. b has positive strides.
 */
#include "factorisation.h"

static double flops_per_element(const tb_problem *p) {
    double shorter = (double)tb_min(p->b.rows, p->b.cols);
    return shorter > 0 ? shorter * (1 - shorter / (double)tb_max(p->b.rows, p->b.cols) / 3) : 0;
}

tb_problem tb_lu_of_columns(const tb_problem *p, tb_range columns) {
    int64_t count = tb_min(columns.count, p->b.rows - columns.first);
    tb_problem part =
        tb_swap_step(p, tb_cols(p->b, columns.first, columns.count), columns.first, count);
    part.operation = TB_LU;
    part.info = p->info;
    return part;
}

/* Swaps rows in these columns alone. */
tb_outcome tb_factor_lu(tb_engine *engine, const tb_problem *p, tb_range columns) {
    tb_problem part = tb_lu_of_columns(p, columns);
    return tb_run_on(engine, &part);
}

/* U12 = L11⁻¹·P·A12 */
tb_outcome tb_solve_for_u(tb_engine *engine, const tb_problem *p, tb_range factored,
                          tb_range later) {
    tb_matrix right = tb_cols(p->b, later.first, later.count);
    tb_matrix l11 = tb_block(p->b, factored.first, factored.first, factored.count, factored.count);
    tb_problem steps[] = {tb_swap_step(p, right, factored.first, factored.count),
                          tb_triangle_step(p, TB_SOLVE, tb_lower(l11, true),
                                           tb_rows(right, factored.first, factored.count))};
    /* A unit triangle of order 1 changes nothing, and nor does the pivot of a last row. */
    return tb_run_steps(engine, factored.count > 1 ? 2 : factored.first + 1 < p->b.rows, steps);
}

/* A22 −= L21·U12 */
tb_problem tb_lu_update(const tb_problem *p, tb_range factored, tb_range later) {
    int64_t end = factored.first + factored.count;
    int64_t below = p->b.rows - end;
    return tb_update_step(p, tb_block(p->b, end, later.first, below, later.count),
                          tb_block(p->b, end, factored.first, below, factored.count),
                          tb_block(p->b, factored.first, later.first, factored.count, later.count));
}

tb_problem tb_later_swaps(const tb_problem *p, tb_range factored) {
    int64_t end = factored.first + factored.count;
    return tb_swap_step(p, tb_cols(p->b, factored.first, factored.count), end,
                        p->pivots.count - end);
}

static tb_outcome finish(tb_engine *engine, const tb_problem *p, int64_t done) {
    int64_t n1 = tb_min(done, p->pivots.count);
    tb_range rest = {done, p->b.cols - done};
    tb_outcome outcome = tb_solve_for_u(engine, p, (tb_range){0, n1}, rest);
    if (outcome || n1 == p->pivots.count)
        return outcome;
    tb_problem update = tb_lu_update(p, (tb_range){0, n1}, rest);
    outcome = tb_run_on(engine, &update);
    outcome = outcome ? outcome : tb_factor_lu(engine, p, rest);
    tb_problem swap = tb_later_swaps(p, (tb_range){0, n1});
    return outcome ? outcome : tb_run_on(engine, &swap);
}

/* Toledo's recursion. A panel is as tall as the matrix, so it is split below a granule too. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    int64_t granule = engine->granule;
    while (granule > 1 && granule >= p->b.cols)
        granule /= granule % 3 ? 2 : 3;
    int64_t n1 = p->b.cols > p->b.rows ? p->b.rows : (p->b.cols + granule) / 2 / granule * granule;
    tb_outcome outcome = tb_factor_lu(engine, p, (tb_range){0, n1});
    return outcome ? outcome : finish(engine, p, n1);
}

/* The later pivots may come out otherwise this time, so the final columns first lose their swaps.
 */
static tb_outcome resume(tb_engine *engine, const tb_problem *p, int64_t done) {
    if (*tb_info_of(p) > p->origin + done)
        *tb_info_of(p) = 0;
    if (done >= p->pivots.count)
        return finish(engine, p, done);
    tb_problem undo = tb_later_swaps(p, (tb_range){0, done});
    undo.pivots.are_undone = true;
    tb_outcome outcome = tb_run_on(engine, &undo);
    return outcome ? outcome : finish(engine, p, done);
}

const tb_definition tb_lu_definition = {
    {.b = TB_UPDATED, .pivots = TB_WRITTEN, .info = TB_UPDATED},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    resume,
    split,
};
