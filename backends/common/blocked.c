#include "blocked.h"

#include "copy.h"

static int64_t split(const tb_engine *engine, const tb_problem *p) {
    int64_t granule = engine->granule;
    if (p->blocks && granule % p->blocks->size)
        granule = p->blocks->size;
    int64_t panel = engine->panel_rows ? engine->panel_rows(engine, p) : 0;
    int64_t end = panel >= granule ? p->b.rows - panel + granule - 1 : (p->b.rows + granule) / 2;
    return (p->position + end) / granule * granule - p->position;
}

/* The same operation with the diagonal block of a, and the rows of b, from first on. */
static tb_problem diagonal_part(const tb_problem *p, int64_t first, int64_t order) {
    tb_problem part = *p;
    part.a = tb_block(p->a, first, first, order, order);
    part.b = tb_rows(p->b, first, order);
    part.position += first;
    return part;
}

/* B2 = alpha·B2 − A21·B1 */
static void update_bottom(tb_engine *engine, const tb_problem *p, int64_t n1) {
    int64_t n2 = p->b.rows - n1;
    tb_problem update = *p;
    update.operation = TB_UPDATE;
    update.a = tb_block(p->a, n1, 0, n2, n1);
    update.b = tb_rows(p->b, n1, n2);
    update.c = tb_rows(p->b, 0, n1);
    tb_run_blocked(engine, &update);
}

/* X1 = alpha·A11⁻¹·B1, X2 = A22⁻¹·(alpha·B2 − A21·X1) */
static void solve(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = split(engine, p);
    tb_problem part = diagonal_part(p, 0, n1);
    tb_run_blocked(engine, &part);
    update_bottom(engine, p, n1);
    part = diagonal_part(p, n1, p->b.rows - n1);
    part.alpha = triblas_value(1, 0);
    tb_run_blocked(engine, &part);
}

/* B2 = −A22·B2 − A21·B1, B1 = −A11·B1 */
static void multiply(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = split(engine, p);
    tb_problem part = diagonal_part(p, n1, p->b.rows - n1);
    tb_run_blocked(engine, &part);
    update_bottom(engine, p, n1);
    part = diagonal_part(p, 0, n1);
    tb_run_blocked(engine, &part);
}

/* X11 = T11⁻¹, X21 = T22⁻¹·(−T21·X11), X22 = T22⁻¹. Solving with T22, where doubling would
 * multiply by X22, is what keeps the residual small on ill-conditioned triangles. */
static void invert(tb_engine *engine, const tb_problem *p) {
    int64_t n1 = split(engine, p);
    int64_t n2 = p->b.rows - n1;
    tb_matrix t11 = tb_block(p->b, 0, 0, n1, n1);
    tb_matrix t21 = tb_block(p->b, n1, 0, n2, n1);
    tb_matrix t22 = tb_block(p->b, n1, n1, n2, n2);
    tb_problem step = *p;
    step.b = t11;
    tb_run_blocked(engine, &step);
    step.operation = TB_MULTIPLY;
    step.a = tb_reversed(tb_transposed(t11));
    step.b = tb_rows_reversed(tb_transposed(t21));
    tb_run_blocked(engine, &step);
    step.operation = TB_SOLVE;
    step.a = t22;
    step.b = t21;
    tb_run_blocked(engine, &step);
    step = *p;
    step.b = t22;
    tb_run_blocked(engine, &step);
}

/* Halves the longer side of a. */
static void update(tb_engine *engine, const tb_problem *p) {
    tb_problem first = *p;
    tb_problem second = *p;
    int64_t half = tb_round_up(tb_max(p->a.rows, p->a.cols) / 2, 16);
    if (p->a.rows > p->a.cols) {
        first.a.rows = first.b.rows = half;
        second.a = tb_rows(p->a, half, p->a.rows - half);
        second.b = tb_rows(p->b, half, p->a.rows - half);
    } else {
        first.a.cols = first.c.rows = half;
        second.a = tb_cols(p->a, half, p->a.cols - half);
        second.c = tb_rows(p->c, half, p->a.cols - half);
        second.alpha = triblas_value(1, 0);
    }
    tb_run_blocked(engine, &first);
    tb_run_blocked(engine, &second);
}

static void solve_factored(tb_engine *engine, const tb_problem *p) {
    tb_problem solves[2];
    tb_split_factored(p, solves);
    tb_swap_rows_before(p);
    tb_run_blocked(engine, &solves[0]);
    tb_run_blocked(engine, &solves[1]);
    tb_swap_rows_after(p);
}

void tb_run_blocked(tb_engine *engine, const tb_problem *p) {
    if (engine->is_leaf(engine, p))
        engine->run(engine, p);
    else if (p->operation == TB_SOLVE)
        solve(engine, p);
    else if (p->operation == TB_MULTIPLY)
        multiply(engine, p);
    else if (p->operation == TB_INVERT)
        invert(engine, p);
    else if (p->operation == TB_UPDATE)
        update(engine, p);
    else
        solve_factored(engine, p);
}

tb_problem tb_some_columns(const tb_problem *p, int64_t first, int64_t count) {
    tb_problem part = *p;
    if (tb_region_of_b(p) == TB_WHOLE) {
        part.b = tb_cols(p->b, first, count);
        if (p->operation == TB_UPDATE)
            part.c = tb_cols(p->c, first, count);
        return part;
    }
    int64_t rows = p->b.rows - first;
    part.b = tb_block(p->b, first, first, rows, count);
    if (tb_is_rank2(p)) {
        part.a = tb_rows(p->a, first, rows);
        part.c = tb_rows(p->c, first, rows);
    }
    return part;
}

int64_t tb_inner_block_size(int64_t outer, int64_t limit) {
    while (outer % limit)
        limit -= 16;
    return limit;
}
