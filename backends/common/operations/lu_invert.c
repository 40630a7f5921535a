/* b = U⁻¹·L⁻¹·P, from LU's factors and pivots, unless info tells of a zero on U's diagonal.
 *
 * c is workspace: a panel with b's rows. A b in host memory, of no more than
 * TB_ORDER_WITHOUT_PANEL rows, may do without. The output is final from the right, but for the
 * swaps of its columns, which come last. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return 4.0 * (double)p->b.rows / 3;
}

/* Solves X·L = U⁻¹ for count columns, once L has left them for the panel. Multiplying by L⁻¹ would
 * need no workspace, but makes the residual up to 20 times larger at order 1000. */
static tb_outcome solve_for_columns(tb_engine *engine, const tb_problem *p, int64_t first,
                                    int64_t count) {
    int64_t end = first + count;
    int64_t later = p->b.cols - end;
    tb_matrix home = tb_block(p->b, first, first, count + later, count);
    tb_matrix l = tb_block(p->c, 0, 0, home.rows, count);
    tb_matrix square = tb_transposed(tb_rows(l, 0, count));
    tb_matrix x = tb_cols(p->b, first, count);
    tb_problem steps[] = {
        tb_triangle_step(p, TB_COPY, home, l),
        tb_triangle_step(p, TB_COPY, tb_lower(square, false), tb_transposed(home)),
        tb_update_step(p, x, tb_cols(p->b, end, later), tb_rows(l, count, later)),
        tb_triangle_step(p, TB_SOLVE, tb_lower(tb_reversed(square), true),
                         tb_rows_reversed(tb_transposed(x)))};
    if (later == 0)
        steps[2] = steps[3];
    return tb_run_steps(engine, later > 0 ? 4 : 3, steps);
}

__attribute__((noinline)) static tb_outcome resume_with_panel(tb_engine *engine,
                                                              const tb_problem *p, int64_t done) {
    int64_t left = p->b.cols - done;
    tb_problem invert =
        tb_step(p, TB_INVERT, tb_lower(tb_transposed(tb_block(p->b, 0, 0, left, left)), false));
    tb_outcome outcome = left > 0 ? tb_run_on(engine, &invert) : TB_DONE;
    for (int64_t first; left > 0 && !outcome; left = first) {
        first = (left - 1) / p->c.cols * p->c.cols;
        outcome = solve_for_columns(engine, p, first, left - first);
    }
    tb_problem swap = tb_swap_step(p, tb_transposed(p->b), 0, p->pivots.count);
    swap.pivots.are_undone = true;
    return outcome || !p->pivots.count ? outcome : tb_run_on(engine, &swap);
}

__attribute__((noinline)) static tb_outcome resume_on_stack(tb_engine *engine, const tb_problem *p,
                                                            int64_t done) {
    double panel[2 * TB_ORDER_WITHOUT_PANEL];
    int64_t elements = (int64_t)sizeof panel / tb_element_size(p->type);
    tb_problem equipped = *p;
    equipped.c = tb_dense(panel, 0, p->b.rows, elements / p->b.rows);
    return resume_with_panel(engine, &equipped, done);
}

static tb_outcome invert(tb_engine *engine, const tb_problem *p, int64_t done) {
    return p->c.rows ? resume_with_panel(engine, p, done) : resume_on_stack(engine, p, done);
}

static tb_outcome resume(tb_engine *engine, const tb_problem *p, int64_t done) {
    return *tb_info_of(p) ? TB_SINGULAR : invert(engine, p, done);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem check = tb_find_zero_step(p, p->b);
    tb_outcome outcome = tb_run_on(engine, &check);
    return outcome || p->b.rows == 0 ? outcome : invert(engine, p, 0);
}

const tb_definition tb_lu_invert_definition = {
    {.b = TB_UPDATED, .pivots = TB_READ, .info = TB_WRITTEN},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    resume,
    split,
};
