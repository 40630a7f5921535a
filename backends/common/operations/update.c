/* b = alpha·b − a·c. A lower b may be taller than wide, and has positive strides and an alpha of 1.
 * If it is Hermitian too, its diagonal comes out real. A whole b is called Hermitian if it is part
 * of such a matrix. A lower c tells a GPU that a is its adjoint, and that zeros are stored above
 * its diagonal. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    double above = p->b.region == TB_LOWER ? (double)p->b.cols / (double)p->b.rows / 2 : 0;
    return 2.0 * (double)p->a.cols * (1 - above);
}

static tb_problem later_rows(tb_problem p, int64_t first) {
    p.a = tb_rows(p.a, first, p.a.rows - first);
    p.b = tb_rows(p.b, first, p.b.rows - first);
    return p;
}

/* Of a lower b, the rows above the first of the columns are left out too. */
static tb_problem some_columns(const tb_problem *p, int64_t first, int64_t count) {
    tb_problem part = tb_columns_of_b(p, first, count);
    part.c = tb_cols(p->c, first, count);
    return p->b.region == TB_LOWER ? later_rows(part, first) : part;
}

/* Halves the longer side of a. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    tb_problem steps[] = {*p, *p, *p};
    int64_t half = tb_round_up(tb_max(p->a.rows, p->a.cols) / 2, 16);
    if (p->a.rows <= p->a.cols) {
        steps[0].a.cols = steps[0].c.rows = half;
        steps[1].a = tb_cols(p->a, half, p->a.cols - half);
        steps[1].c = tb_rows(p->c, half, p->a.cols - half);
        steps[1].alpha = triblas_value(1, 0);
        return tb_run_steps(engine, 2, steps);
    }
    int64_t left = p->b.region == TB_LOWER ? tb_min(half, p->b.cols) : p->b.cols;
    steps[0] = some_columns(p, 0, left);
    steps[1] = later_rows(steps[0], half);
    steps[0].a.rows = steps[0].b.rows = half;
    steps[1].b = tb_whole(steps[1].b);
    steps[2] = some_columns(p, left, p->b.cols - left);
    return tb_run_steps(engine, left < p->b.cols ? 3 : 2, steps);
}

const tb_definition tb_update_definition = {
    {.a = TB_READ, .b = TB_UPDATED, .c = TB_READ},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    some_columns,
    /* resume */ tb_run_later_columns,
    split,
};
