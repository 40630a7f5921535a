#include "sweep_steps.h"

#include "copy.h"
#include "factorisation.h"
#include "fetch.h"
#include "serial.h"
#include "thread.h"

static int64_t end_of(tb_range r) {
    return r.first + r.count;
}

static tb_matrix diagonal_of(const cpu_place *at, tb_matrix m) {
    return tb_block(m, at->pivots.first, at->pivots.first, at->pivots.count, at->pivots.count);
}

static tb_matrix below_pivots(const cpu_place *at, tb_matrix m, tb_range columns) {
    int64_t end = end_of(at->pivots);
    return tb_whole(tb_block(m, end, columns.first, m.rows - end, columns.count));
}

static tb_matrix top_of_block(const cpu_place *at) {
    return tb_whole(tb_block(at->p->b, at->pivots.first, at->columns.first, at->pivots.count,
                             at->columns.count));
}

static tb_outcome run_step(const cpu_place *at, tb_problem step) {
    return cpu_run_serial(at->s->plan, &step);
}

static void will_write(const cpu_place *at, tb_matrix m) {
    if (at->s->graph.threads > 1)
        cpu_fetch_to_write(at->p->type, m);
}

static void copy_diagonal(const cpu_place *at, tb_matrix triangle, bool conjugate) {
    tb_copy(&at->diagonal, &triangle, tb_element_size(at->p->type));
    if (conjugate)
        at->s->plan.kernels->conjugate(&at->diagonal);
}

/* Its rows run forwards through memory, so that they are packed alike however they are cut. */
static tb_problem update_at(const cpu_place *at) {
    tb_problem update = at->s->steps->update(at);
    if (update.b.row_stride < 0) {
        update.a = tb_rows_reversed(update.a);
        update.b = tb_rows_reversed(update.b);
    }
    return update;
}

/* The update of the first columns that a step could reach, which has all the rows of the panel. */
static tb_problem first_update(const cpu_place *at) {
    cpu_place first = *at;
    first.columns = (tb_range){at->s->graph.makes_from_blocks ? end_of(at->pivots) : 0, 0};
    return update_at(&first);
}

/* A part of a panel's rows from first on. It starts where a group of packed rows does. */
static tb_range rows_of(const cpu_place *at, int64_t part, int64_t parts, int64_t first,
                        int64_t end) {
    int64_t group = at->s->packing.rows;
    int64_t start = first / group * group;
    tb_range rows = cpu_share(part, parts, end - start, group);
    rows.first += start;
    return rows;
}

static char *packed_rows(const cpu_place *at, const tb_problem *update, int64_t first) {
    return at->packed + first / at->s->packing.rows * at->s->packing.bytes * update->a.cols;
}

static void pack_rows(const cpu_place *at, tb_range rows) {
    tb_problem update = first_update(at);
    char *packed = packed_rows(at, &update, rows.first);
    int64_t bytes = packed_rows(at, &update, end_of(rows)) - packed;
    will_write(at, tb_dense(packed, 0, bytes / tb_element_size(at->p->type), 1));
    at->s->plan.kernels->pack_shared(&update, rows, packed);
}

/* Solves: X₁ = T₁₁⁻¹·B₁, and B₂ −= T₂₁·X₁. The first step brings in alpha. */

static tb_problem with_alpha(const cpu_place *at, tb_problem step) {
    if (at->p->operation == TB_SOLVE && at->pivots.first == 0)
        step.alpha = at->p->alpha;
    return step;
}

static tb_problem update_below(const cpu_place *at) {
    return with_alpha(at, tb_update_step(at->p, below_pivots(at, at->p->b, at->columns),
                                         below_pivots(at, cpu_triangle_of(at->p), at->pivots),
                                         top_of_block(at)));
}

static bool copy_triangle(const cpu_place *at) {
    copy_diagonal(at, diagonal_of(at, cpu_triangle_of(at->p)), false);
    return true;
}

static void solve_top(const cpu_place *at) {
    will_write(at, top_of_block(at));
    run_step(at, with_alpha(at, tb_triangle_step(at->p, TB_SOLVE, at->diagonal, top_of_block(at))));
}

/* An inverse is the solve for the identity, whose block k is first met in step k. */

static bool invert_diagonal(const cpu_place *at) {
    copy_triangle(at);
    run_step(at, tb_step(at->p, TB_INVERT, diagonal_of(at, at->p->b)));
    return true;
}

static void multiply_rows(const cpu_place *at, tb_range rows) {
    tb_matrix t21 = tb_rows(below_pivots(at, at->p->b, at->pivots), rows.first, rows.count);
    will_write(at, t21);
    run_step(at, tb_triangle_step(at->p, TB_MULTIPLY,
                                  tb_reversed(tb_transposed(diagonal_of(at, at->p->b))),
                                  tb_rows_reversed(tb_transposed(t21))));
}

/* Xᴴ·X, a row of blocks at a time: X₁ = X₁₁ᴴ·X₁, and then all so far takes the next row's share. */

static bool square_diagonal(const cpu_place *at) {
    copy_triangle(at);
    run_step(at, tb_step(at->p, TB_GRAM, diagonal_of(at, at->p->b)));
    return true;
}

static void multiply_top(const cpu_place *at) {
    if (at->columns.first >= at->pivots.first)
        return;
    will_write(at, top_of_block(at));
    tb_problem step = tb_triangle_step(at->p, TB_MULTIPLY, tb_reversed(tb_adjoint(at->diagonal)),
                                       tb_rows_reversed(top_of_block(at)));
    step.alpha.re = -1;
    run_step(at, step);
}

static tb_problem add_next_row(const cpu_place *at) {
    tb_matrix x = at->p->b;
    int64_t first = at->columns.first;
    int64_t end = end_of(at->pivots);
    tb_matrix row = tb_block(x, end, first, tb_min(at->s->depth, x.rows - end), end - first);
    tb_problem update = tb_update_step(
        at->p, tb_block(x, first, first, row.rows ? end - first : 0, at->columns.count),
        tb_adjoint(row), tb_cols(row, 0, at->columns.count));
    update.b.hermitian = update.c.negated = true;
    return update;
}

/* LU is a solve with L too, once a panel has been factored and a block has taken its swaps. */

static bool factor_lu_panel(const cpu_place *at) {
    cpu_task task = at->task;
    tb_problem panel = tb_lu_of_columns(at->p, at->columns);
    if (task.parts == 1)
        run_step(at, panel);
    else if (!cpu_factor_as_member(at->s->team, &panel, (int)task.part, (int)task.parts))
        return false;
    return task.part > 0 || copy_triangle(at);
}

static void swap_and_solve_top(const cpu_place *at) {
    tb_matrix block = tb_cols(at->p->b, at->columns.first, at->columns.count);
    run_step(at, tb_swap_step(at->p, block, at->pivots.first, at->pivots.count));
    solve_top(at);
}

/* Cholesky. The first part of the making factors the diagonal block, and the others then solve
 * L₂₁ᵀ = conj(L₁₁)⁻¹·A₂₁ᵀ. */

static void factor_diagonal(const cpu_place *at) {
    tb_problem square = *at->p;
    square.b = diagonal_of(at, at->p->b);
    square.origin += at->pivots.first;
    run_step(at, square);
    copy_diagonal(at, square.b, true);
    at->s->diagonals++;
}

static bool factor_cholesky_panel(const cpu_place *at) {
    cpu_task task = at->task;
    tb_matrix l21 = below_pivots(at, at->p->b, at->pivots);
    if (task.part == 0)
        factor_diagonal(at);
    tb_range rows =
        task.part > 0 ? rows_of(at, task.part - 1, task.parts - 1, 0, l21.rows) : (tb_range){0, 0};
    if (rows.count > 0)
        will_write(at, tb_rows(l21, rows.first, rows.count));
    for (unsigned spins = 1; at->s->diagonals <= task.step; spins++) {
        if (at->s->graph.is_over)
            return false;
        tb_relax_holding_work(spins);
    }
    if (*tb_info_of(at->p) == 0 && rows.count > 0) {
        l21 = tb_transposed(tb_rows(l21, rows.first, rows.count));
        run_step(at, tb_triangle_step(at->p, TB_SOLVE, at->diagonal, l21));
        pack_rows(at, rows);
    }
    return *tb_info_of(at->p) == 0;
}

static tb_problem update_lower(const cpu_place *at) {
    return tb_cholesky_update(at->p, at->pivots, at->columns);
}

static const cpu_steps algorithms[] = {
    [TB_SOLVE] = {update_below, copy_triangle, NULL, solve_top},
    [TB_INVERT] = {update_below, invert_diagonal, multiply_rows, solve_top},
    [TB_GRAM] = {add_next_row, square_diagonal, NULL, multiply_top},
    [TB_LU] = {update_below, factor_lu_panel, NULL, swap_and_solve_top},
    [TB_CHOLESKY] = {update_lower, factor_cholesky_panel, NULL, NULL},
};

const cpu_steps *cpu_steps_of(const tb_problem *p) {
    return &algorithms[p->operation];
}

static void pack_part(const cpu_place *at) {
    tb_range rows = rows_of(at, at->task.part, at->task.parts, 0, first_update(at).b.rows);
    if (rows.count <= 0 || at->p->operation == TB_CHOLESKY)
        return;
    pack_rows(at, rows);
    /* The rows of a triangle that runs backwards were packed from the last. */
    if (at->p->b.row_stride < 0)
        rows.first = at->p->b.rows - end_of(at->pivots) - end_of(rows);
    if (at->s->steps->replace_rows)
        at->s->steps->replace_rows(at, rows);
}

static void update_part(const cpu_place *at, cpu_scratch scratch) {
    tb_problem update = update_at(at);
    /* A lower b leaves out the panel's rows above its diagonal. */
    int64_t above = update.b.region == TB_LOWER ? first_update(at).b.rows - update.b.rows : 0;
    tb_range rows = rows_of(at, at->task.part, at->task.parts, above, above + update.b.rows);
    if (update.b.rows > 0 && rows.count > 0)
        at->s->plan.kernels->update_from_shared(&update, (tb_range){rows.first - above, rows.count},
                                                packed_rows(at, &update, rows.first),
                                                at->s->plan.is_for_lu, scratch);
}

bool cpu_work_at(const cpu_place *at, cpu_scratch scratch) {
    if (at->task.stage == CPU_MAKE)
        return at->s->steps->make(at);
    if (at->task.stage == CPU_PACK)
        pack_part(at);
    else if (at->task.stage == CPU_BLOCK_TOP)
        at->s->steps->start_block(at);
    else
        update_part(at, scratch);
    return true;
}
