/* b = L, where the Hermitian b is L·Lᴴ. info = the place of the first pivot that is not positive,
 * which is left on the diagonal. Only the rest of its row, and the rows before, are then final.
 * b has positive strides. */
#include "factorisation.h"

static double flops_per_element(const tb_problem *p) {
    return (double)p->b.rows / 3;
}

/* A22 −= L21·L21ᴴ */
tb_problem tb_cholesky_update(const tb_problem *p, tb_range factored, tb_range later) {
    int64_t rows = p->b.rows - later.first;
    tb_matrix l21 = tb_block(p->b, later.first, factored.first, rows, factored.count);
    return tb_update_step(p, tb_block(p->b, later.first, later.first, rows, later.count), l21,
                          tb_adjoint(tb_rows(l21, 0, later.count)));
}

/* For the columns from first on, of which those before done have been factored. */
static tb_outcome finish(tb_engine *engine, const tb_problem *p, int64_t first, int64_t done,
                         int64_t end) {
    tb_range rest = {done, end - done};
    tb_problem update = tb_cholesky_update(p, (tb_range){first, done - first}, rest);
    tb_outcome outcome = tb_run_on(engine, &update);
    return outcome ? outcome : tb_factor_cholesky(engine, p, rest);
}

/* L11 = chol(A11), L21 = A21·L11⁻ᴴ. Columns are split in their whole height, so that the products
 * fall to the Hermitian updates, which sum them as Cholesky needs, and not to large solves. */
tb_outcome tb_factor_cholesky(tb_engine *engine, const tb_problem *p, tb_range columns) {
    int64_t end = columns.first + columns.count;
    tb_problem square = *p;
    square.b = tb_block(p->b, columns.first, columns.first, columns.count, columns.count);
    square.origin += columns.first;
    tb_problem panel = square;
    panel.b.rows = engine->takes_whole_columns ? p->b.rows - columns.first : columns.count;
    if (!engine->is_leaf(engine, &panel)) {
        int64_t n1 = tb_split_order(engine, &square);
        tb_outcome outcome = tb_factor_cholesky(engine, p, (tb_range){columns.first, n1});
        return outcome ? outcome : finish(engine, p, columns.first, columns.first + n1, end);
    }
    tb_outcome outcome = engine->run(engine, &panel);
    if (engine->takes_whole_columns)
        return outcome;
    tb_matrix l21 = tb_whole(tb_block(p->b, end, columns.first, p->b.rows - end, columns.count));
    tb_problem solve =
        tb_triangle_step(p, TB_SOLVE, tb_transposed(tb_adjoint(square.b)), tb_transposed(l21));
    return outcome || l21.rows == 0 ? outcome : tb_run_on(engine, &solve);
}

static tb_outcome split(tb_engine *engine, const tb_problem *p) {
    return tb_factor_cholesky(engine, p, (tb_range){0, p->b.cols});
}

/* If a pivot has failed, only the rows up to it can be finished. */
static tb_outcome resume(tb_engine *engine, const tb_problem *p, int64_t done) {
    int64_t *info = tb_info_of(p);
    int64_t failed = *info;
    tb_problem sound = *p;
    sound.b.rows = sound.b.cols = failed ? failed - p->origin : p->b.rows;
    *info = 0;
    tb_outcome outcome =
        done < sound.b.cols ? finish(engine, &sound, 0, done, sound.b.cols) : TB_DONE;
    *info = *info ? *info : failed;
    return outcome ? outcome : tb_outcome_on_host(p);
}

const tb_definition tb_cholesky_definition = {
    {.b = TB_UPDATED, .info = TB_UPDATED},
    /* solves */ 0,
    TB_WORTH_A_GPU,
    flops_per_element,
    /* some_columns */ NULL,
    resume,
    split,
};
