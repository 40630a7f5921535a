#include "parallel.h"

#include "engine.h"
#include "look_ahead.h"

#include <math.h>

/* Less work than this is not worth a second thread. */
enum { FLOPS_PER_THREAD = 300000, BAND_UNIT = 16 };

/* A triangle past this order is split, and not given whole to each thread. */
enum { LONGEST_TASK = 2048 };

/* What a task needs to run at full speed: a tile of an update, or a strip of a solve. */
enum { TILE_ELEMENTS = 512 * 512, STRIP_COLUMNS = 128, STRIP_FLOPS = 10000000 };

typedef struct {
    tb_engine engine;
    cpu_plan plan;
    const tb_config *config;
} parallel_engine;

/* One problem in parts. An update is cut both ways. */
typedef struct {
    const tb_config *config;
    cpu_plan plan;
    const tb_problem *p;
    int64_t count, bands;
} job;

typedef struct {
    int64_t first, count;
} range;

/* One part of a total that is shared out in whole units. */
static range share(int64_t part, int64_t parts, int64_t total, int64_t unit) {
    int64_t units = tb_ceil_div(total, unit);
    int64_t first = units * part / parts * unit;
    return (range){first, tb_min(total, units * (part + 1) / parts * unit) - first};
}

static void run_one_by_one(const tb_config *config, cpu_plan plan, const tb_problem *p);

static void run_items(void *context, int64_t part) {
    const job *j = context;
    range items =
        share(part, j->count, j->p->batch, j->plan.is_across_items ? j->plan.kernels->lanes : 1);
    tb_problem some = tb_items(*j->p, items.first, items.count);
    some.threads = 1;
    if (cpu_goes_by_panels(&some))
        run_one_by_one(j->config, j->plan, &some);
    else
        cpu_run_items(j->plan, &some);
}

static void run_tile(void *context, int64_t part) {
    const job *j = context;
    range cols = share(part / j->bands, j->count / j->bands, j->p->b.cols, j->plan.kernels->lanes);
    tb_problem tile = tb_definition_of(j->p)->some_columns(j->p, cols.first, cols.count);
    if (j->bands > 1) {
        range rows = share(part % j->bands, j->bands, tile.b.rows, BAND_UNIT);
        tile.a = tb_rows(tile.a, rows.first, rows.count);
        tile.b = tb_rows(tile.b, rows.first, rows.count);
    }
    cpu_run_serial(j->plan, &tile);
}

/* The column before which a lower trapezoid has the elements of this many of the job's parts. */
static int64_t column_at(const job *j, int64_t part) {
    const tb_matrix *b = &j->p->b;
    double cut_off = 1 - (double)b->cols / (double)b->rows;
    double share = (double)part / (double)j->count * (1 - cut_off * cut_off);
    int64_t column = (int64_t)((double)b->rows * (1 - sqrt(1 - share)));
    int64_t unit = j->p->operation == TB_RANK2 ? CPU_RANK2_GROUP : j->plan.kernels->lanes;
    return part == j->count ? b->cols : tb_min(b->cols, tb_round_up(column, unit));
}

static void run_triangle_columns(void *context, int64_t part) {
    const job *j = context;
    int64_t first = column_at(j, part);
    int64_t end = column_at(j, part + 1);
    tb_problem columns = tb_definition_of(j->p)->some_columns(j->p, first, end - first);
    if (end > first)
        cpu_run_serial(j->plan, &columns);
}

/* Counts the moving of b as flops too. With few columns, the flops wait for a. */
static int64_t useful_threads(const tb_problem *p) {
    double moves = (double)p->b.rows * (double)p->b.cols * (double)p->batch;
    double work =
        tb_flops(p) * (p->b.cols < 4 ? 4 : 1) + (p->operation == TB_RANK2 ? 6 : 20) * moves;
    double threads = work / FLOPS_PER_THREAD;
    return tb_max(1, threads < p->threads ? (int64_t)threads : p->threads);
}

/* A triangle goes whole to each thread if that has columns enough to pay for reading it. */
static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    int64_t threads = useful_threads(p);
    if (threads == 1 || cpu_is_leaf(e->plan, p, CPU_HEAP_BYTES) || cpu_goes_by_panels(p))
        return true;
    if (p->b.rows <= CPU_LEAF && p->operation != TB_LU)
        return true;
    int64_t columns_each = tb_min(STRIP_COLUMNS, p->b.rows / 32);
    return tb_definition_of(p)->some_columns && !e->plan.is_narrow && p->b.rows <= LONGEST_TASK &&
           p->b.cols >= columns_each * threads;
}

/* The grid whose largest tile costs least, counting a row or column that it packs as 16. */
static void cut_update(job *j, int64_t threads) {
    int64_t lanes = j->plan.kernels->lanes;
    int64_t least = INT64_MAX;
    for (int64_t bands = 1; bands <= tb_min(threads, tb_ceil_div(j->p->b.rows, BAND_UNIT));
         bands++) {
        int64_t strips =
            j->plan.is_narrow ? 1 : tb_min(threads / bands, tb_ceil_div(j->p->b.cols, lanes));
        int64_t rows = tb_round_up(tb_ceil_div(j->p->b.rows, bands), BAND_UNIT);
        int64_t cols = tb_round_up(tb_ceil_div(j->p->b.cols, strips), lanes);
        if (rows * cols + 16 * (rows + cols) < least) {
            least = rows * cols + 16 * (rows + cols);
            j->bands = bands;
            j->count = bands * strips;
        }
    }
}

/* Large work is cut into more tasks than threads, so that a thread that shares its core, as with a
 * BLAS's spinning threads, holds up little. */
static int64_t task_count(const tb_problem *p, int64_t threads) {
    int64_t most = p->operation == TB_UPDATE
                       ? p->b.rows * p->b.cols / TILE_ELEMENTS
                       : tb_min(p->b.cols / STRIP_COLUMNS, (int64_t)(tb_flops(p) / STRIP_FLOPS));
    return threads == 1 ? 1 : threads * tb_max(1, tb_min(4, most / threads));
}

static tb_outcome run_leaf(tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    if (cpu_goes_by_panels(p))
        return cpu_factor_by_panels(e->config, e->plan, engine, p);
    job j = {e->config, e->plan, p, useful_threads(p), 1};
    bool is_triangle = p->b.region == TB_LOWER;
    if (p->operation == TB_UPDATE && !is_triangle)
        cut_update(&j, task_count(p, j.count));
    else if (!tb_definition_of(p)->some_columns || e->plan.is_narrow)
        j.count = 1;
    else if (!is_triangle)
        j.count = tb_min(task_count(p, j.count), tb_ceil_div(p->b.cols, e->plan.kernels->lanes));
    if (j.count == 1)
        return cpu_run_serial(e->plan, p);
    e->config->parallel_for(p->threads, j.count, is_triangle ? run_triangle_columns : run_tile, &j);
    return TB_DONE;
}

static void run_one_by_one(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    parallel_engine e = {{is_leaf, run_leaf, CPU_GRANULE, NULL}, plan, config};
    for (int64_t t = 0; t < p->batch; t++) {
        tb_problem item = tb_host_problem(p, t);
        tb_run_on(&e.engine, &item);
    }
}

void cpu_run_parallel(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    int64_t useful = useful_threads(p);
    bool items_share_workspace = p->operation == TB_LU_INVERT && p->c.rows;
    if (p->batch < tb_max(2, useful) || items_share_workspace) {
        run_one_by_one(config, plan, p);
        return;
    }
    job j = {config, plan, p, useful == 1 ? 1 : tb_min(p->batch, 4 * useful), 1};
    config->parallel_for((int)useful, j.count, run_items, &j);
}
