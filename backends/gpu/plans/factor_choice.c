#include "factor_choice.h"

/* A chain has a counter for each row of tiles. */
bool gpu_chains_cholesky(const tb_context *context, const tb_problem *p) {
    gpu_geometry g = gpu_tile_of(context, p, GPU_cholesky_small);
    return g.wanted_threads && p->b.rows <= (int64_t)GPU_FREE_COUNTERS * g.rows;
}

/* An update multiplies faster than a chain does, but leaves the device idle around each panel. */
int64_t gpu_cholesky_width(const tb_context *context, const tb_problem *panel) {
    int64_t per_unit = !gpu_has_kernel(context, panel, GPU_cholesky_large) ? 4
                       : panel->b.cols == panel->b.rows                    ? 64
                                                                           : 16;
    return tb_max(GPU_GRANULE, per_unit * context->limits.units / gpu_parts_of(panel));
}

gpu_kernel gpu_cholesky_kernel(const tb_context *context, const tb_problem *p) {
    if (p->b.rows > GPU_CHOLESKY_ORDER)
        return gpu_has_kernel(context, p, GPU_cholesky_large) &&
                       p->b.rows * gpu_parts_of(p) >= 20L * context->limits.units
                   ? GPU_cholesky_large
                   : GPU_cholesky_small;
    gpu_kernel kernel = GPU_cholesky_8;
    while (!gpu_has_kernel(context, p, kernel) || p->b.rows > gpu_tile_of(context, p, kernel).rows)
        kernel++;
    return kernel;
}

/* While the wait for the diagonal is what takes the time, no second group should slow the
 * multiprocessor that works on it. */
int64_t gpu_cholesky_groups(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    double side = (double)(p->b.cols * gpu_parts_of(p));
    bool is_lone = p->batch == 1 && p->b.rows <= 8192 && (double)p->b.rows * side * side < 1.7e11;
    return (int64_t)context->limits.units *
           (is_lone ? 1 : gpu_tile_of(context, p, kernel).resident);
}

/* The members that share a block of columns must all run at once, so they keep to half the device.
 * Their mail costs more than a taller tile does. */
static int64_t most_lu_rows(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    int64_t rows = gpu_tile_of(context, p, kernel).rows;
    gpu_geometry tallest = gpu_tile_of(context, p, GPU_lu_chain_2048);
    if (!gpu_is_lu_chain(kernel) || rows < GPU_LEAST_MEMBER_ROWS ||
        (tallest.wanted_threads && p->b.rows <= tallest.rows))
        return rows;
    return rows * tb_min(GPU_MOST_MEMBERS, tb_max(1, context->limits.units / 2));
}

/* The shorter a kernel's tile, the wider it is, or the more items share a group. The chains for
 * batches have few threads, each with more to do. */
gpu_kernel gpu_lu_kernel(const tb_context *context, const tb_problem *p) {
    gpu_kernel kernel = GPU_lu_4;
    while (kernel < GPU_lu_32 && p->b.cols > gpu_tile_of(context, p, kernel).cols)
        kernel++;
    if (p->b.rows > 128 && p->batch <= 8 && gpu_has_kernel(context, p, GPU_lu_chain_512))
        kernel = GPU_lu_chain_512;
    while (kernel < GPU_lu_tall &&
           (!gpu_has_kernel(context, p, kernel) || p->b.rows > most_lu_rows(context, p, kernel)))
        kernel++;
    return kernel;
}

/* A chain is as wide as the device holds at once, since a group that starts late must catch up. A
 * batch does that anyway, and a few blocks of it cost less than the recursion's passes. */
int64_t gpu_lu_width(const tb_context *context, const tb_problem *p) {
    enum { LEAST_BLOCKS = 8 };
    gpu_kernel kernel = gpu_lu_kernel(context, p);
    gpu_geometry g = gpu_tile_of(context, p, kernel);
    if (!gpu_is_lu_chain(kernel))
        return g.cols;
    int64_t members = tb_ceil_div(p->b.rows, g.rows);
    int64_t blocks =
        tb_max(LEAST_BLOCKS, (int64_t)g.resident * context->limits.units / (members * p->batch));
    if (members > 1)
        blocks = tb_min(blocks, (GPU_FREE_COUNTERS - members) /
                                    gpu_mail_counters(p->type, members, g.cols));
    return tb_min(blocks * g.cols, p->b.rows);
}

/* Composing swaps takes a group some microseconds, which a small item does not repay. */
bool gpu_swaps_serially(const tb_context *context, const tb_problem *p) {
    bool is_small = p->pivots.count * p->b.cols <= 256 ||
                    (llabs(p->b.col_stride) == 1 && p->pivots.count <= 64);
    return is_small && p->batch >= 8L * context->limits.units;
}
