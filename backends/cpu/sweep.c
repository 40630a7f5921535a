#include "sweep.h"

#include "copy.h"
#include "factorisation.h"
#include "serial.h"
#include "sweep_steps.h"
#include "thread.h"

/* Up to these orders, a sweep is not worth its packing and its traffic among the cores. */
enum { LONE_SOLVE = 512, LONE_SQUARE = 300 };

enum { FLOPS_PER_THREAD = 2000000, DEEP = 192, DEEPEST = 240, MOST_WIDTH = 288 };

/* For a panel of LU. The other threads have blocks to update meanwhile. */
enum { MOST_TIERS = 6 };

static bool is_factorisation(const tb_problem *p) {
    return p->operation == TB_CHOLESKY || p->operation == TB_LU;
}

static int useful_threads(const tb_problem *p) {
    return (int)tb_max(1, tb_min(p->threads, cpu_weighted_flops(p) / FLOPS_PER_THREAD));
}

bool cpu_has_sweeps(cpu_plan plan, const tb_problem *p) {
    int64_t order = tb_min(p->b.rows, p->b.cols);
    bool is_large = order > (tb_is_complex(p->type) ? CPU_LONE_ORDER : LONE_SQUARE);
    switch (p->operation) {
    case TB_CHOLESKY:
    case TB_LU:
        /* A tall matrix is all panel, and goes in tiers. */
        return is_large && p->b.rows <= CPU_TALL * order &&
               (useful_threads(p) > 1 || !cpu_is_leaf(plan, p, CPU_HEAP_BYTES));
    case TB_SOLVE:
    case TB_CHOLESKY_SOLVE:
    case TB_LU_SOLVE:
        return !plan.by_inverse && !plan.is_for_lu && p->b.rows > LONE_SOLVE &&
               p->b.cols >= CPU_LEAF;
    case TB_INVERT:
    case TB_CHECKED_INVERT:
    case TB_GRAM:
    case TB_CHOLESKY_INVERT:
        return is_large;
    case TB_LU_INVERT:
        return is_large && order > TB_ORDER_WITHOUT_PANEL;
    default:
        return false;
    }
}

/* Deep panels make the updates efficient, and shallow ones keep the threads from waiting for the
 * next. Only a factorisation has the same bits at any depth. The units hold whole tiles, and for
 * Cholesky whole chunks. */
static int64_t depth_for(const tb_problem *p, int64_t order, int64_t threads) {
    if (p->operation == TB_INVERT || p->operation == TB_GRAM)
        return order < 3000 ? DEEP / 2 : DEEP;
    bool is_lu = p->operation == TB_LU;
    int64_t steps = is_lu                         ? 6 + tb_min(3 * threads, 6 + 3 * threads / 2)
                    : p->operation == TB_CHOLESKY ? 5 + threads
                                                  : 4;
    int64_t depth = tb_min((order + p->b.rows) / 2 / steps,
                           is_factorisation(p) && threads > 1 ? DEEP : DEEPEST);
    if (depth < 48)
        return tb_round_up(tb_max(depth, 32), 16);
    int64_t unit = is_lu ? 24 : 48;
    return (depth + unit / 2) / unit * unit;
}

/* A solve's columns are shared out evenly. An inverse's first have the most work, so it takes
 * several blocks for each thread to even that out. */
static int64_t width_for(const cpu_sweep *s, int64_t threads) {
    int64_t cols = s->p->b.cols;
    if (s->p->operation == TB_SOLVE) {
        int64_t blocks = tb_round_up(tb_ceil_div(cols, MOST_WIDTH), threads);
        return tb_round_up(tb_max(tb_ceil_div(cols, blocks), 48),
                           tb_max(s->plan.kernels->lanes, 8));
    }
    int64_t width = s->depth;
    while (!is_factorisation(s->p) && width > 24 && cols / width < 4 * threads)
        width /= 2;
    return width;
}

static tb_range blocks_of(const cpu_graph *g, int64_t step) {
    const cpu_sweep *s = (const cpu_sweep *)g;
    int64_t first = g->makes_from_blocks ? step + 1 : 0;
    int64_t end = s->p->operation == TB_INVERT ? step * s->depth / s->width
                  : s->p->operation == TB_GRAM ? (step + 1) * s->depth / s->width
                                               : g->blocks;
    return (tb_range){first, tb_min(end, g->blocks) - first};
}

/* Of the panel that a task makes or applies. */
static int64_t rows_for(const cpu_sweep *s, cpu_task task) {
    int64_t done = (task.step + 1) * s->depth;
    int64_t left = task.stage == CPU_BLOCK_REST ? task.block * s->width : 0;
    if (s->p->operation == TB_GRAM)
        return done - left;
    return s->p->b.rows - (s->p->operation == TB_CHOLESKY ? tb_max(done, left) : done);
}

static int tiers_in_panel(const cpu_sweep *s, int64_t step, int threads) {
    return cpu_count_tiers(s->p, s->p->b.rows - step * s->depth, s->depth,
                           tb_min(threads, MOST_TIERS));
}

/* What all wait for is cut finely, and the rest only so that threads can even out their shares. A
 * part has to pay for moving to another core. Cholesky packs a panel as it makes it, and has one
 * more part for the diagonal. One thread cuts it too, so that a part is packed from the cache. */
static int64_t count_parts(const cpu_graph *g, cpu_task task) {
    const cpu_sweep *s = (const cpu_sweep *)g;
    bool is_cholesky = s->p->operation == TB_CHOLESKY;
    if (task.stage == CPU_BLOCK_TOP)
        return s->steps->start_block != NULL;
    if (task.stage == CPU_MAKE && s->team)
        return tiers_in_panel(s, task.step, g->threads);
    if (task.stage == (is_cholesky ? CPU_PACK : CPU_MAKE))
        return 1;
    int64_t rows = rows_for(s, task);
    int64_t lines = rows * s->depth * tb_element_size(s->p->type) / 64;
    int64_t products = lines * s->width * (tb_is_complex(s->p->type) ? 2 : 1);
    int64_t fine = rows / tb_max(s->packing.rows, 24);
    int64_t parts = tb_min(tb_min(products / 16000, rows / 256), 4);
    if (task.stage != CPU_BLOCK_REST)
        parts = tb_min(tb_min(lines / (is_cholesky ? 150 : 500), fine), tb_max(g->threads - 1, 4));
    else if (g->makes_from_blocks && task.block == task.step + 1)
        parts = tb_min(tb_min(products / 8000, fine), g->threads);
    if (g->threads == 1)
        parts = task.stage == CPU_MAKE ? lines * 64 / (cpu_cache_bytes / 4) : 1;
    return (task.stage == CPU_MAKE) + tb_max(parts, 1);
}

static tb_range piece(const cpu_sweep *s, int64_t index, int64_t size, int64_t total) {
    int64_t first = tb_max(index * size - s->lacking, 0);
    return (tb_range){first, tb_min((index + 1) * size - s->lacking, total) - first};
}

static bool run_task(cpu_graph *g, cpu_task task, cpu_scratch scratch) {
    cpu_sweep *s = (cpu_sweep *)g;
    char *slot = cpu_aligned(s->memory) + task.step % g->slots * s->slot_bytes;
    tb_matrix triangle = cpu_triangle_of(s->p);
    tb_range pivots = piece(s, task.step, s->depth, tb_min(triangle.rows, triangle.cols));
    triangle.rows = triangle.cols = cpu_copy_ld(s->depth, tb_element_size(s->p->type));
    cpu_place at = {
        s,
        s->p,
        task,
        pivots,
        piece(s, task.block, s->width, s->p->b.cols),
        tb_block(tb_packed_like(&triangle, slot, 0, 1), 0, 0, pivots.count, pivots.count),
        slot + s->diagonal_bytes};
    return cpu_work_at(&at, scratch);
}

/* Left to the end, all the later swaps in a column are made while it is in the cache. */
static void swap_in_l(void *context, int64_t step) {
    const cpu_sweep *s = context;
    tb_problem swap = tb_later_swaps(s->p, (tb_range){step * s->depth, s->depth});
    cpu_run_serial(s->plan, &swap);
}

static void lay_out(cpu_sweep *s) {
    const tb_problem *p = s->p;
    int threads = useful_threads(p);
    int64_t order = p->operation == TB_LU ? p->pivots.count : p->b.rows;
    s->depth = depth_for(p, order, threads);
    s->width = width_for(s, threads);
    s->lacking = p->operation == TB_CHOLESKY ? -order & (s->plan.kernels->lanes - 1) : 0;
    int tiers = p->operation == TB_LU ? tiers_in_panel(s, 0, threads) : 1;
    s->team = tiers > 1 ? cpu_new_team(s->plan, p, s->depth, tiers) : NULL;
    s->packing = s->plan.kernels->packing_of(p);
    int64_t ld = cpu_copy_ld(s->depth, tb_element_size(p->type));
    int64_t panel_bytes = tb_ceil_div(p->b.rows, s->packing.rows) * s->packing.bytes * s->depth;
    s->diagonal_bytes = tb_round_up(ld * ld * tb_element_size(p->type), CPU_SCRATCH_ALIGNMENT);
    s->slot_bytes = s->diagonal_bytes + tb_round_up(panel_bytes, CPU_SCRATCH_ALIGNMENT);
    s->graph =
        (cpu_graph){.steps = tb_ceil_div(s->lacking + order, s->depth),
                    .blocks = tb_ceil_div(s->lacking + p->b.cols, s->width),
                    .slots = (int)tb_min(1 + threads / 2, s->depth > DEEP / 2 ? 2 : CPU_MOST_SLOTS),
                    .threads = threads,
                    .makes_from_blocks = is_factorisation(p),
                    .blocks_of = blocks_of,
                    .count_parts = count_parts,
                    .run = run_task};
}

static void release(void *sweep) {
    cpu_sweep *s = sweep;
    free(s->team);
    free(s->memory);
}

bool cpu_run_sweep(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    cpu_sweep s = {.steps = cpu_steps_of(p), .p = p, .plan = plan};
    lay_out(&s);
    s.memory = malloc((size_t)(s.graph.slots * s.slot_bytes + CPU_SCRATCH_ALIGNMENT));
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, release, &s);
    bool is_done = s.memory && cpu_run_graph(config, &s.graph);
    _pthread_cleanup_pop(&cleanup, true);
    if (is_done && p->operation == TB_LU)
        config->parallel_for(s.graph.threads, s.graph.steps - 1, swap_in_l, &s);
    return is_done;
}
