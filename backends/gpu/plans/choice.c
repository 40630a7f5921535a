#include "choice.h"

#include <math.h>
#include <stdlib.h>

static const gpu_tuning *tuning(const tb_context *context, const tb_problem *p) {
    return gpu_tuning_of(context->limits.family, p->type);
}

/* Whether a kernel's tiles keep the device busy enough to their last wave. */
static bool fills_waves(const tb_context *context, const tb_problem *p, gpu_kernel kernel,
                        int64_t percent) {
    int64_t tiles = gpu_tiles(context, p, kernel);
    if (p->b.region == TB_LOWER)
        tiles -= tiles * tb_max(0, p->b.cols - GPU_GRANULE) / (2 * p->b.rows);
    int64_t wave = (int64_t)gpu_tile_of(context, p, kernel).resident * context->limits.units;
    return 100 * tiles >= percent * tb_round_up(tiles, wave);
}

/* A sweep saves a launch and the inverses' trip through memory, but has one group for a strip. */
bool gpu_has_swept_leaves(const tb_context *context, const tb_problem *p) {
    if (!gpu_has_kernel(context, p, GPU_sweep) || p->operation != TB_SOLVE || p->blocks)
        return false;
    return p->b.rows * gpu_parts_of(p) <= tuning(context, p)->always_swept ||
           10 * gpu_strips(context, p, GPU_sweep) >= 8L * context->limits.units;
}

/* A chained solve takes any order. It is split only for updates that can fill the device. */
bool gpu_is_small_enough(const tb_context *context, const tb_problem *p) {
    int64_t order = p->b.rows;
    if (order <= GPU_GRANULE)
        return true;
    if (p->operation == TB_GRAM)
        return order <= tuning(context, p)->inversion_leaf;
    if (p->operation == TB_MULTIPLY)
        return order <= tuning(context, p)->multiply_leaf;
    if (p->operation == TB_INVERT)
        return p->batch <= 8 && order <= tuning(context, p)->inversion_leaf;
    if (gpu_substitutes(context, p))
        return true;
    if (gpu_has_swept_leaves(context, p))
        return order * gpu_parts_of(p) <= tuning(context, p)->swept_leaf;
    if (!gpu_can(context->limits.family, GPU_CHAIN))
        return false;
    int64_t large_tiles =
        order / 2 * p->b.cols * gpu_parts_of(p) * p->batch / (GPU_GRANULE * GPU_GRANULE / 2);
    return order * gpu_parts_of(p) <= tuning(context, p)->chained_leaf || p->b.cols < GPU_GRANULE ||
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

/* Columns are solved apart. So those that make whole waves of the thinnest panels can go first, and
 * spare the larger part of the work the rest's thick panels. */
int64_t gpu_leading_columns(const tb_context *context, const tb_problem *p) {
    gpu_geometry g = gpu_tile_of(context, p, GPU_update_large);
    tb_problem panel = *p;
    panel.b.rows = tuning(context, p)->thinnest_panel;
    if (!panel.b.rows || p->b.rows < 32L * context->limits.units || p->batch > 1 ||
        fills_waves(context, &panel, GPU_update_large, 94))
        return 0;
    int64_t wave = (int64_t)g.resident * context->limits.units * g.rows / panel.b.rows * g.cols;
    return wave ? (p->b.cols - 1) / wave * wave : 0;
}

/* With fewer items, the wait for each row would show. */
static bool is_narrow_batch(const tb_context *context, const tb_problem *p) {
    gpu_geometry g = gpu_tile_of(context, p, GPU_substitute_narrow);
    return g.wanted_threads && p->b.rows > 16 && p->b.rows <= g.rows && p->b.cols <= g.cols &&
           p->batch >= 2L * context->limits.units;
}

/* Without the sweep, a batch's triangles take longer to invert than to solve, unless they are large
 * and have many columns. */
static bool is_small_batch(const tb_context *context, const tb_problem *p) {
    return gpu_has_kernel(context, p, GPU_substitute_blocks) &&
           p->batch >= 2L * context->limits.units && p->b.rows <= GPU_GRANULE &&
           p->b.rows * p->b.cols <= 80L * 80;
}

bool gpu_substitutes(const tb_context *context, const tb_problem *p) {
    return p->method != TB_INVERSE && !p->blocks &&
           (p->b.rows <= gpu_tile_of(context, p, GPU_substitute_32).rows ||
            is_narrow_batch(context, p) || is_small_batch(context, p));
}

gpu_kernel gpu_substitute_kernel(const tb_context *context, const tb_problem *p) {
    if (is_narrow_batch(context, p))
        return GPU_substitute_narrow;
    gpu_kernel kernel = GPU_substitute_8;
    while (kernel < GPU_substitute_blocks && p->b.rows > gpu_tile_of(context, p, kernel).rows)
        kernel++;
    return kernel;
}

/* A narrow tile shortens each step down the chain of blocks, and a wide one reads the triangle
 * less often. The costs are in microseconds, by fma and by mma. */
gpu_kernel gpu_solve_kernel(const tb_context *context, const tb_problem *p, int64_t blocks) {
    static const double steps[][4] = {{2.9, 4.3, 5.8}, {2.3, 2.8, 4.0, 6.5}};
    static const double passes[][4] = {{0.8, 1.15, 1.75}, {1.0, 1.0, 1.15, 1.9}};
    bool has_mma = gpu_can(context->limits.family, GPU_MMA);
    gpu_kernel best = GPU_solve_8;
    double least = INFINITY;
    for (gpu_kernel kernel = GPU_solve_8;
         kernel <= GPU_solve_64 && gpu_has_kernel(context, p, kernel); kernel++) {
        double count = (double)(gpu_strips(context, p, kernel) * blocks * (blocks + 3)) / 2;
        double cost = hypot((double)blocks * steps[has_mma][kernel - GPU_solve_8],
                            count * passes[has_mma][kernel - GPU_solve_8] / context->limits.units);
        if (cost < least) {
            least = cost;
            best = kernel;
        }
    }
    return best;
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
    bool is_large = narrowest > gpu_tile_of(context, p, GPU_update_small).cols &&
                    fills_waves(context, p, GPU_update_large, 80);
    bool is_general = p->b.region == TB_LOWER || p->a.negated || p->c.negated;
    if (gpu_has_kernel(context, p, GPU_update_huge) && p->a.cols >= LEAST_HUGE_DEPTH &&
        narrowest >= GPU_GRANULE && fills_waves(context, p, GPU_update_huge, 90)) {
        if (lies_in_whole_chunks(&p->a, p->type) && lies_in_whole_chunks(&p->c, p->type))
            return is_general ? GPU_update_general_huge : GPU_update_huge;
        if (!is_general)
            return GPU_update_wide;
    }
    if (is_general)
        return is_large ? GPU_update_general_large : GPU_update_general_small;
    return is_large ? GPU_update_large : GPU_update_small;
}
