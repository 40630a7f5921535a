#include "parallel.h"

#include "blocked.h"
#include "copy.h"
#include "pool.h"

#include <math.h>

typedef struct {
    tb_engine engine;
    cpu_plan plan;
    int threads;
} parallel_engine;

/* One problem in count parts. */
typedef struct {
    cpu_plan plan;
    const tb_problem *p;
    int64_t count;
} job;

/* Where a part starts, when total is shared out in whole units. */
static int64_t boundary(const job *j, int64_t part, int64_t total, int64_t unit) {
    return tb_min(total, tb_ceil_div(total, unit) * part / j->count * unit);
}

static void run_items(void *context, int64_t part) {
    const job *j = context;
    int64_t end = boundary(j, part + 1, j->p->batch, 1);
    for (int64_t t = boundary(j, part, j->p->batch, 1); t < end; t++) {
        tb_problem item = tb_host_problem(j->p, t);
        cpu_run_serial(j->plan, &item);
    }
}

static void run_columns(void *context, int64_t part) {
    const job *j = context;
    int64_t first = boundary(j, part, j->p->b.cols, j->plan.kernels->lanes);
    int64_t end = boundary(j, part + 1, j->p->b.cols, j->plan.kernels->lanes);
    tb_problem columns = tb_some_columns(j->p, first, end - first);
    cpu_run_serial(j->plan, &columns);
}

static void run_rows(void *context, int64_t part) {
    const job *j = context;
    int64_t first = boundary(j, part, j->p->b.rows, 16);
    int64_t end = boundary(j, part + 1, j->p->b.rows, 16);
    tb_problem rows = *j->p;
    rows.a = tb_rows(rows.a, first, end - first);
    rows.b = tb_rows(rows.b, first, end - first);
    cpu_run_serial(j->plan, &rows);
}

/* The column before which a lower triangle has this share of its elements. */
static int64_t column_at(const tb_matrix *b, double share) {
    return tb_min(b->cols, (int64_t)((double)b->rows * (1 - sqrt(1 - share))));
}

static void run_triangle_columns(void *context, int64_t part) {
    const job *j = context;
    int64_t first = column_at(&j->p->b, (double)part / (double)j->count);
    int64_t end = column_at(&j->p->b, (double)(part + 1) / (double)j->count);
    tb_problem columns = tb_some_columns(j->p, first, end - first);
    if (end > first)
        cpu_run_serial(j->plan, &columns);
}

/* Work that waits on memory takes several times longer for each flop. */
static int64_t useful_threads(const parallel_engine *e, const tb_problem *p) {
    bool is_streaming = tb_is_rank2(p) || p->b.cols < 4;
    double threads = tb_flops(p) * (is_streaming ? 4 : 1) / CPU_FLOPS_PER_THREAD;
    return threads < 1 ? 1 : threads < e->threads ? (int64_t)threads : e->threads;
}

/* Whether each thread can have columns enough to make its own pass over a worthwhile. */
static bool has_columns_to_share(const parallel_engine *e, const tb_problem *p) {
    int64_t each = p->b.rows > 2 * CPU_LEAF ? 2 * e->plan.kernels->panel_columns : 1;
    return !e->plan.is_narrow && p->b.cols >= each * useful_threads(e, p);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    if (p->b.rows <= CPU_LEAF || useful_threads(e, p) == 1)
        return true;
    return p->operation != TB_INVERT && has_columns_to_share(e, p);
}

static void run_leaf(tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    job j = {e->plan, p, useful_threads(e, p)};
    tb_task *task = run_columns;
    if (tb_is_rank2(p)) {
        task = run_triangle_columns;
    } else if (p->operation == TB_UPDATE && !has_columns_to_share(e, p)) {
        task = run_rows;
        j.count = tb_min(j.count, tb_ceil_div(p->b.rows, 16));
    } else if (p->operation == TB_INVERT || p->operation == TB_INVERT_BLOCK) {
        j.count = 1;
    } else {
        j.count = tb_min(j.count, tb_ceil_div(p->b.cols, e->plan.kernels->lanes));
    }
    if (j.count == 1)
        cpu_run_serial(e->plan, p);
    else
        tb_parallel_for(e->threads, j.count, task, &j);
}

static void run_item(parallel_engine *e, const tb_problem *p) {
    if (p->operation == TB_UPDATE || tb_is_rank2(p) || is_leaf(&e->engine, p)) {
        run_leaf(&e->engine, p);
        return;
    }
    tb_swap_rows_before(p);
    tb_run_blocked(&e->engine, p);
    tb_swap_rows_after(p);
}

void cpu_run_parallel(cpu_plan plan, int threads, const tb_problem *p) {
    parallel_engine e = {{is_leaf, run_leaf, CPU_GRANULE}, plan, threads};
    int64_t useful = useful_threads(&e, p);
    if (p->batch >= tb_max(2, useful)) {
        job j = {plan, p, useful == 1 ? 1 : tb_min(p->batch, 4 * useful)};
        tb_parallel_for((int)useful, j.count, run_items, &j);
        return;
    }
    for (int64_t t = 0; t < p->batch; t++) {
        tb_problem item = tb_host_problem(p, t);
        run_item(&e, &item);
    }
}
