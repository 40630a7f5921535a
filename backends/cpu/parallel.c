#include "parallel.h"

#include "copy.h"
#include "factorisation.h"
#include "relay.h"
#include "sweep.h"
#include "tiers.h"

#include <math.h>

/* Less work than this is not worth a second thread. */
enum { FLOPS_PER_THREAD = 300000, BAND_UNIT = 16 };

/* A triangle past this order is split, and not given whole to each thread. */
enum { LONGEST_TASK = 2048 };

/* What a task needs to run at full speed: a tile of an update, or a strip of a solve. */
enum { TILE_ELEMENTS = 512 * 512, STRIP_COLUMNS = 128, STRIP_FLOPS = 10000000 };

/* For one item. It takes as many of a problem's threads as the work is worth. */
typedef struct {
    tb_engine engine;
    cpu_plan plan;
    const tb_config *config;
} parallel_engine;

/* One problem in parts. An update is cut both ways. */
typedef struct {
    cpu_plan plan;
    const tb_problem *p;
    int64_t count, bands;
    int64_t edge; /* of the square tiles of a lower update */
} job;

static void run_tile(void *context, int64_t part) {
    const job *j = context;
    tb_range cols =
        cpu_share(part / j->bands, j->count / j->bands, j->p->b.cols, j->plan.kernels->lanes);
    tb_problem tile = tb_definition_of(j->p)->some_columns(j->p, cols.first, cols.count);
    if (j->bands > 1) {
        tb_range rows = cpu_share(part % j->bands, j->bands, tile.b.rows, BAND_UNIT);
        tile.a = tb_rows(tile.a, rows.first, rows.count);
        tile.b = tb_rows(tile.b, rows.first, rows.count);
    }
    cpu_run_serial(j->plan, &tile);
}

/* A tile below the diagonal stays Hermitian, so that it is summed as the whole would be. */
static void run_lower_tile(void *context, int64_t part) {
    const job *j = context;
    int64_t first = part / j->bands * j->edge;
    int64_t top = part % j->bands * j->edge - first;
    if (top < 0)
        return;
    tb_problem tile =
        tb_definition_of(j->p)->some_columns(j->p, first, tb_min(j->edge, j->p->b.cols - first));
    int64_t rows = tb_min(j->edge, tile.b.rows - top);
    tile.a = tb_rows(tile.a, top, rows);
    tile.b = tb_rows(tile.b, top, rows);
    tile.b.region = top > 0 ? TB_WHOLE : TB_LOWER;
    cpu_run_serial(j->plan, &tile);
}

/* A triangle is copied, and the rest of b cleared, in getri. The first part takes the triangle. */
static void run_copy_columns(void *context, int64_t part) {
    const job *j = context;
    tb_problem some = *j->p;
    int64_t first = some.a.region == TB_LOWER ? some.a.cols : 0;
    tb_range cols = cpu_share(part, j->count, some.b.cols - first, BAND_UNIT);
    cols =
        part == 0 ? (tb_range){0, first + cols.count} : (tb_range){first + cols.first, cols.count};
    some.b = tb_cols(some.b, cols.first, cols.count);
    some.a = first > 0 ? some.a : tb_cols(some.a, cols.first, cols.count);
    if (first > 0 && part > 0)
        tb_clear(&some.b, tb_element_size(some.type));
    else
        cpu_run_serial(j->plan, &some);
}

/* The column before which a lower triangle has this share of its elements. */
static int64_t column_at(const tb_matrix *b, double share) {
    int64_t column = (int64_t)((double)b->rows * (1 - sqrt(1 - share)));
    return tb_min(b->cols, tb_round_up(column, CPU_RANK2_GROUP));
}

static void run_triangle_columns(void *context, int64_t part) {
    const job *j = context;
    int64_t first = column_at(&j->p->b, (double)part / (double)j->count);
    int64_t end = column_at(&j->p->b, (double)(part + 1) / (double)j->count);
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

static int tiers_for(const tb_problem *p) {
    return p->operation == TB_LU && p->b.rows > CPU_TALL * p->b.cols
               ? cpu_count_tiers(p, p->b.rows, p->b.cols, p->threads)
               : 1;
}

/* A wide LU is split into that of its square, and a solve. */
static bool starts_with_relay(const tb_problem *p) {
    if (p->operation != TB_LU || p->b.cols <= p->b.rows)
        return false;
    tb_problem square = tb_lu_of_columns(p, (tb_range){0, p->b.rows});
    return cpu_is_relay(&square);
}

/* A triangle goes whole to each thread if that has columns enough to pay for reading it. */
static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    if (cpu_is_relay(p))
        return true;
    if (starts_with_relay(p))
        return false;
    if (cpu_has_sweeps(e->plan, p))
        return tb_primitive_of(p) != TB_COMPOSITE;
    if (tiers_for(p) > 1)
        return cpu_fits_tiers(e->plan, p, tiers_for(p));
    int64_t threads = useful_threads(p);
    if (threads == 1 || cpu_is_leaf(e->plan, p, CPU_HEAP_BYTES) ||
        (p->b.rows <= CPU_LEAF && p->operation != TB_LU))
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

static void cut_lower_update(job *j, int64_t tasks) {
    const tb_matrix *b = &j->p->b;
    int64_t each = b->cols * (b->rows - b->cols / 2) / tasks;
    j->edge = tb_round_up(tb_max((int64_t)sqrt((double)each), each / b->cols) + 1,
                          j->plan.kernels->panel_columns);
    j->bands = tb_ceil_div(b->rows, j->edge);
    j->count = j->bands * tb_ceil_div(b->cols, j->edge);
}

/* Large work is cut into more tasks than threads, so that a thread that shares its core, as with a
 * BLAS's spinning threads, holds up little. */
static int64_t task_count(const tb_problem *p, int64_t threads) {
    int64_t most = p->operation == TB_UPDATE
                       ? p->b.rows * p->b.cols / TILE_ELEMENTS
                       : tb_min(p->b.cols / STRIP_COLUMNS, (int64_t)(tb_flops(p) / STRIP_FLOPS));
    return threads == 1 ? 1 : threads * tb_max(1, tb_min(4, most / threads));
}

/* Tiles on the diagonal are half empty, so it takes more of them to even out the work. */
static tb_task *cut_into_tiles(job *j, int64_t tasks) {
    if (j->p->b.region == TB_WHOLE) {
        cut_update(j, tasks);
        return run_tile;
    }
    cut_lower_update(j, 2 * tasks);
    return run_lower_tile;
}

static tb_outcome run_leaf(tb_engine *engine, const tb_problem *p) {
    const parallel_engine *e = (const parallel_engine *)engine;
    if (cpu_is_relay(p) && cpu_run_relay(e->config, e->plan, p))
        return tb_outcome_on_host(p);
    if (cpu_has_sweeps(e->plan, p) && cpu_run_sweep(e->config, e->plan, p))
        return tb_outcome_on_host(p);
    int tiers = tiers_for(p);
    if (tiers > 1 && cpu_fits_tiers(e->plan, p, tiers) &&
        cpu_run_in_tiers(e->config, e->plan, p, tiers))
        return TB_DONE;
    job j = {e->plan, p, useful_threads(p), 1, 0};
    tb_task *task = p->b.region == TB_LOWER ? run_triangle_columns : run_tile;
    if (p->operation == TB_UPDATE && j.count > 1)
        task = cut_into_tiles(&j, task_count(p, j.count));
    else if (p->operation == TB_COPY && p->b.region == TB_WHOLE && p->b.rows == p->a.rows)
        task = run_copy_columns;
    else if (!tb_definition_of(p)->some_columns || e->plan.is_narrow)
        j.count = 1;
    else if (task == run_tile)
        j.count = tb_min(task_count(p, j.count), tb_ceil_div(p->b.cols, e->plan.kernels->lanes));
    if (j.count == 1)
        return cpu_run_serial(e->plan, p);
    e->config->parallel_for(p->threads, j.count, task, &j);
    return TB_DONE;
}

static void run_each_item(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    parallel_engine e = {{is_leaf, run_leaf, .granule = CPU_GRANULE}, plan, config};
    for (int64_t t = 0; t < p->batch; t++) {
        tb_problem item = tb_host_problem(p, t);
        tb_run_on(&e.engine, &item);
    }
}

typedef struct {
    const tb_config *config;
    cpu_plan plan;
    const tb_problem *p;
    int64_t count;
} batch_job;

static void run_items(void *context, int64_t part) {
    const batch_job *j = context;
    tb_range items = cpu_share(part, j->count, j->p->batch,
                               j->plan.is_across_items ? j->plan.kernels->lanes : 1);
    tb_problem some = tb_items(*j->p, items.first, items.count);
    some.threads = 1;
    if (some.b.rows > CPU_LONE_ORDER)
        run_each_item(j->config, j->plan, &some);
    else
        cpu_run_items(j->plan, &some);
}

void cpu_run_parallel(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    int64_t useful = useful_threads(p);
    bool items_share_workspace = p->operation == TB_LU_INVERT && p->c.rows;
    if (p->batch < tb_max(2, useful) || items_share_workspace) {
        run_each_item(config, plan, p);
        return;
    }
    batch_job j = {config, plan, p, useful == 1 ? 1 : tb_min(p->batch, 4 * useful)};
    config->parallel_for((int)useful, j.count, run_items, &j);
}
