/* b = alpha·b − a·c. Kernels take a whole b, so a lower one is cut into rectangles. */
#include "engine.h"

static double flops_per_element(const tb_problem *p) {
    return 2.0 * (double)p->a.cols;
}

static tb_problem some_columns(const tb_problem *p, int64_t first, int64_t count) {
    tb_problem part = tb_columns_of_b(p, first, count);
    part.c = tb_cols(p->c, first, count);
    return part;
}

static tb_problem part(const tb_problem *p, int64_t row, int64_t col, int64_t rows, int64_t cols) {
    tb_problem block = some_columns(p, col, cols);
    block.a = tb_rows(p->a, row, rows);
    block.b = tb_rows(block.b, row, rows);
    if (row != col || cols == 1)
        block.b = tb_whole(block.b);
    return block;
}

static tb_outcome split_triangle(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = (p->b.rows + 1) / 2;
    int64_t n2 = p->b.rows - n1;
    tb_problem steps[] = {part(p, 0, 0, n1, n1), part(p, n1, 0, n2, n1), part(p, n1, n1, n2, n2)};
    return tb_run_steps(engine, n2 > 0 ? 3 : 1, steps);
}

/* Halves the longer side of a. */
static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    if (p->b.region == TB_LOWER)
        return split_triangle(engine, p);
    tb_problem steps[] = {*p, *p};
    int64_t half = tb_round_up(tb_max(p->a.rows, p->a.cols) / 2, 16);
    if (p->a.rows > p->a.cols) {
        steps[0].a.rows = steps[0].b.rows = half;
        steps[1].a = tb_rows(p->a, half, p->a.rows - half);
        steps[1].b = tb_rows(p->b, half, p->a.rows - half);
    } else {
        steps[0].a.cols = steps[0].c.rows = half;
        steps[1].a = tb_cols(p->a, half, p->a.cols - half);
        steps[1].c = tb_rows(p->c, half, p->a.cols - half);
        steps[1].alpha = triblas_value(1, 0);
    }
    return tb_run_steps(engine, 2, steps);
}

const tb_definition tb_update_definition = {
    {.a = TB_READ, .b = TB_UPDATED, .c = TB_READ},
    /* solves */ 0,
    /* is_worth_a_gpu */ true,
    flops_per_element,
    some_columns,
    /* later_columns */ tb_remaining_columns,
    split,
};
