#include "choice.h"

#include <math.h>
#include <stdlib.h>

static const gpu_tuning *tuning(const tb_context *context, const tb_problem *p) {
    return gpu_tuning_of(context->limits.family, p->type);
}

static gpu_geometry geometry(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    return gpu_geometry_of(&context->limits, p->type, kernel);
}

static int64_t XP(const char *name, int64_t otherwise) {
    return getenv(name) ? atol(getenv(name)) : otherwise;
}

static bool has_kernel(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    return geometry(context, p, kernel).wanted_threads;
}

static int64_t lu_width(const tb_context *context, const tb_problem *p);

static int64_t parts_of(const tb_problem *p) {
    return tb_is_complex(p->type) ? 2 : 1;
}

/* Whether a kernel's tiles keep the device busy enough to their last wave. */
static bool fills_waves(const tb_context *context, const tb_problem *p, gpu_kernel kernel,
                        int64_t percent) {
    int64_t tiles = gpu_tiles(context, p, kernel);
    if (p->b.region == TB_LOWER)
        tiles -= tiles * tb_max(0, p->b.cols - GPU_GRANULE) / (2 * p->b.rows);
    int64_t wave = (int64_t)geometry(context, p, kernel).resident * context->limits.units;
    return 100 * tiles >= percent * tb_round_up(tiles, wave);
}

/* A sweep saves a launch and the inverses' trip through memory, but has one group for a strip. */
bool gpu_has_swept_leaves(const tb_context *context, const tb_problem *p) {
    if (!has_kernel(context, p, GPU_sweep) || p->operation != TB_SOLVE || p->blocks)
        return false;
    return p->b.rows * parts_of(p) <= tuning(context, p)->always_swept ||
           10 * gpu_strips(context, p, GPU_sweep) >= 8L * context->limits.units;
}

/* A chained solve takes any order. It is split only for updates that can fill the device. */
bool gpu_is_small_enough(const tb_context *context, const tb_problem *p) {
    int64_t order = p->b.rows;
    if (p->operation == TB_LU)
        return p->b.cols <= lu_width(context, p);
    if (order <= GPU_GRANULE)
        return true;
    if (p->operation == TB_GRAM)
        return order <= XP("GL", tuning(context, p)->inversion_leaf);
    if (p->operation == TB_MULTIPLY)
        return order <= tuning(context, p)->multiply_leaf;
    if (p->operation == TB_INVERT)
        return p->batch <= 8 && order <= tuning(context, p)->inversion_leaf;
    if (gpu_substitutes(context, p))
        return true;
    if (gpu_has_swept_leaves(context, p))
        return order * parts_of(p) <= tuning(context, p)->swept_leaf;
    if (!gpu_can(context->limits.family, GPU_CHAIN))
        return false;
    int64_t large_tiles =
        order / 2 * p->b.cols * parts_of(p) * p->batch / (GPU_GRANULE * GPU_GRANULE / 2);
    return order * parts_of(p) <= tuning(context, p)->chained_leaf || p->b.cols < GPU_GRANULE ||
           10 * large_tiles < 19L * context->limits.units;
}

/* A tile pays for its start, and for reading and writing b, in each update. So rows are updated
 * just once, from all the rows above, in the thinnest panels that fill whole waves. */
int64_t gpu_panel_rows(const tb_context *context, const tb_problem *p) {
    enum { MOST_PANELS = 32 }; /* each is a frame on the caller's stack */
    int64_t thinnest = tuning(context, p)->thinnest_panel;
    if (!thinnest || p->operation != TB_SOLVE)
        return 0;
    tb_problem panel = *p;
    for (panel.b.rows = thinnest; panel.b.rows < p->b.rows / 2; panel.b.rows += GPU_GRANULE)
        if (fills_waves(context, &panel, GPU_update_large, 94))
            return panel.b.rows * MOST_PANELS >= p->b.rows ? panel.b.rows : 0;
    return 0;
}

static bool is_narrow_batch(const tb_context *context, const tb_problem *p) {
    gpu_geometry g = geometry(context, p, GPU_substitute_narrow);
    return g.wanted_threads && p->b.rows > XP("N0", 16) && p->b.rows <= g.rows &&
           p->b.cols <= XP("NC", 4) && p->batch >= XP("NB", 2L * context->limits.units);
}

bool gpu_substitutes(const tb_context *context, const tb_problem *p) {
    return p->method != TB_INVERSE && !p->blocks &&
           (p->b.rows <= GPU_SUBSTITUTION_ORDER || is_narrow_batch(context, p));
}

gpu_kernel gpu_substitute_kernel(const tb_context *context, const tb_problem *p) {
    if (is_narrow_batch(context, p))
        return GPU_substitute_narrow;
    return p->b.rows <= 8    ? GPU_substitute_8
           : p->b.rows <= 16 ? GPU_substitute_16
                             : GPU_substitute_32;
}

/* A narrow tile shortens each step down the chain of blocks, and a wide one reads the triangle
 * less often. The costs are in microseconds. */
gpu_kernel gpu_solve_kernel(const tb_context *context, const tb_problem *p, int64_t blocks) {
    static const double step[] = {2.3, 2.8, 4.0, 6.5};
    static const double pass[] = {1.0, 1.0, 1.15, 1.9};
    gpu_kernel best = GPU_solve_8;
    double least = INFINITY;
    for (gpu_kernel kernel = GPU_solve_8; kernel <= GPU_solve_64; kernel++) {
        double passes = (double)(gpu_strips(context, p, kernel) * blocks * (blocks + 3)) / 2;
        double cost = hypot((double)blocks * step[kernel - GPU_solve_8],
                            passes * pass[kernel - GPU_solve_8] / context->limits.units);
        if (cost < least) {
            least = cost;
            best = kernel;
        }
    }
    return best;
}

/* A chain has a counter for each row of tiles. */
bool gpu_chains_cholesky(const tb_context *context, const tb_problem *p) {
    return has_kernel(context, p, GPU_cholesky_small) &&
           p->b.rows <= (int64_t)GPU_FREE_COUNTERS * geometry(context, p, GPU_cholesky_small).rows;
}

int64_t gpu_cholesky_width(const tb_context *context, const tb_problem *p) {
    (void)context;
    return (p->b.cols == p->b.rows && p->b.rows <= XP("CA", 8192) / parts_of(p))
               ? p->b.rows
               : XP("CW", 2048) / parts_of(p);
}

gpu_kernel gpu_cholesky_kernel(const tb_context *context, const tb_problem *p) {
    if (p->b.rows > GPU_CHOLESKY_ORDER)
        return p->b.rows >= XP("CL", 2560) / parts_of(p) ? GPU_cholesky_large : GPU_cholesky_small;
    gpu_kernel kernel = GPU_cholesky_8;
    while (!has_kernel(context, p, kernel) || p->b.rows > geometry(context, p, kernel).rows)
        kernel++;
    return kernel;
}

/* While the diagonal's chain is what takes the time, no other group should slow a multiprocessor
 * that is working on it. */
int64_t gpu_cholesky_groups(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    double side = (double)(p->b.cols * parts_of(p));
    bool is_lone =
        p->batch == 1 && p->b.rows <= XP("LR1", 8192) && (double)p->b.rows * side * side < 1.7e11;
    return (int64_t)context->limits.units * (is_lone ? 1 : geometry(context, p, kernel).resident);
}

/* The groups that share a block of columns must all run at once, so they keep to half the device.
 */
static int64_t most_lu_rows(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    int64_t members = tb_min(GPU_MOST_MEMBERS, tb_max(1, context->limits.units / 2));
    bool has_members =
        kernel == GPU_lu_chain_2048 ||
        (kernel == GPU_lu_chain_1024 &&
         !(p->b.rows <= XP("M2", 2048) && has_kernel(context, p, GPU_lu_chain_2048)));
    return geometry(context, p, kernel).rows * (has_members ? members : 1);
}

/* The shorter a kernel's tile, the wider it is, or the more items share a group. */
gpu_kernel gpu_lu_kernel(const tb_context *context, const tb_problem *p) {
    gpu_kernel kernel = p->b.cols <= 4    ? GPU_lu_4
                        : p->b.cols <= 8  ? GPU_lu_8
                        : p->b.cols <= 16 ? GPU_lu_16
                                          : GPU_lu_32;
    if (p->b.rows > XP("L5", 128) && p->batch <= 8 && has_kernel(context, p, GPU_lu_chain_512))
        kernel = GPU_lu_chain_512;
    while (kernel < GPU_lu_tall &&
           (!has_kernel(context, p, kernel) || p->b.rows > most_lu_rows(context, p, kernel)))
        kernel++;
    return kernel;
}

/* A chain is as wide as the device holds at once, since a group that starts late must catch up. */
static int64_t lu_width(const tb_context *context, const tb_problem *p) {
    gpu_kernel kernel = gpu_lu_kernel(context, p);
    gpu_geometry g = geometry(context, p, kernel);
    if (!gpu_is_lu_chain(kernel))
        return g.cols;
    int64_t members = tb_ceil_div(p->b.rows, g.rows);
    int64_t blocks =
        tb_min(g.resident, XP("LR", 99)) * context->limits.units / (members * p->batch);
    blocks = tb_max(blocks, XP("LB", 8));
    if (members > 1)
        blocks = tb_min(blocks, (GPU_FREE_COUNTERS - members) /
                                    gpu_mail_counters(p->type, members, g.cols));
    return tb_min(XP("LW", 4096), tb_min(blocks * g.cols, p->b.rows));
}

/* Composing swaps takes a group some microseconds, which a small item does not repay. */
gpu_kernel gpu_swap_kernel(const tb_context *context, const tb_problem *p) {
    bool is_small = p->pivots.count * p->b.cols <= XP("SS", 256) ||
                    (llabs(p->b.col_stride) == 1 && p->pivots.count <= XP("SR", 64));
    return is_small && p->batch >= 8L * context->limits.units ? GPU_swap_serial : GPU_swap;
}

/* Sums are stored fastest down b's columns, and chunks are copied in the order of their addresses.
 * A triangle would not stay lower. */
tb_problem gpu_turned_update(tb_problem p) {
    if (p.b.region == TB_LOWER)
        return p;
    if (llabs(p.b.row_stride) > llabs(p.b.col_stride))
        p = gpu_transposed_update(p);
    if (p.a.row_stride < 0) {
        p.a = tb_rows_reversed(p.a);
        p.b = tb_rows_reversed(p.b);
    }
    if (p.a.col_stride < 0) {
        p.a = tb_cols_reversed(p.a);
        p.c = tb_rows_reversed(p.c);
    }
    if (p.c.col_stride < 0) {
        p.b = tb_cols_reversed(p.b);
        p.c = tb_cols_reversed(p.c);
    }
    return p;
}

static bool lies_in_whole_chunks(const tb_matrix *m, triblas_type type) {
    tb_matrix lines = m->row_stride == 1 ? *m : tb_transposed(*m);
    int64_t counts = lines.offset | lines.rows | lines.col_stride | lines.item_stride;
    return lines.row_stride == 1 && !m->items && (uintptr_t)m->base % GPU_CHUNK_BYTES == 0 &&
           counts % (GPU_CHUNK_BYTES / tb_element_size(type)) == 0;
}

/* Larger tiles are faster and draw less power, but take longer to start and to end. */
gpu_kernel gpu_update_kernel(const tb_context *context, const tb_problem *p) {
    enum { LEAST_HUGE_DEPTH = 512 };
    int64_t narrowest = tb_min(p->b.rows, p->b.cols);
    bool is_large = narrowest > geometry(context, p, GPU_update_small).cols &&
                    fills_waves(context, p, GPU_update_large, 80);
    bool is_general = p->b.region == TB_LOWER || p->a.negated || p->c.negated;
    if (has_kernel(context, p, GPU_update_huge) && p->a.cols >= XP("HD", LEAST_HUGE_DEPTH) &&
        narrowest >= GPU_GRANULE && fills_waves(context, p, GPU_update_huge, XP("HF", 90))) {
        if (lies_in_whole_chunks(&p->a, p->type) && lies_in_whole_chunks(&p->c, p->type))
            return is_general ? GPU_update_general_huge : GPU_update_huge;
        if (!is_general)
            return GPU_update_wide;
    }
    if (is_general)
        return is_large ? GPU_update_general_large : GPU_update_general_small;
    return is_large ? GPU_update_large : GPU_update_small;
}
