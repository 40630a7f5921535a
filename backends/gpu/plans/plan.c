#include "plan.h"

#include "engine.h"
#include "factor_choice.h"

typedef struct {
    tb_engine engine;
    tb_context *context;
    gpu_space space;
    gpu_info info;
    bool copies_from_half;
    tb_report *report;
} device_engine;

static int64_t block_order(const tb_context *context, triblas_type type) {
    return gpu_geometry_of(&context->limits, type, GPU_invert).rows;
}

int64_t gpu_blocks_bytes(const tb_context *context, const tb_problem *solve, int64_t size) {
    return gpu_block_count(solve, size) *
           (gpu_inverse_bytes(context, solve->type) + GPU_SPACE_ALIGNMENT);
}

static int64_t blocks_bytes(const tb_context *context, const tb_problem *p) {
    return gpu_blocks_bytes(context, p, block_order(context, p->type));
}

static int64_t square_bytes(const tb_problem *p) {
    return tb_round_up(p->b.rows * p->b.rows * tb_element_size(p->type), GPU_SPACE_ALIGNMENT);
}

/* An inversion solves for a copy of the identity. This still lacks that b's place. */
static tb_problem solve_for_inverse(const tb_problem *p) {
    tb_problem solve = *p;
    solve.operation = TB_SOLVE;
    solve.a = p->b;
    solve.b = tb_dense(NULL, 0, p->b.rows, p->b.rows);
    return solve;
}

/* What one item of a leaf needs. */
static int64_t leaf_bytes(const tb_context *context, const tb_problem *p) {
    if (p->operation == TB_GRAM)
        return square_bytes(p);
    if (p->operation == TB_INVERT) {
        tb_problem solve = solve_for_inverse(p);
        solve.batch = 1; /* the workspace may take too few items at a time to substitute */
        return square_bytes(p) + (gpu_substitutes(context, &solve) ? 0 : blocks_bytes(context, p));
    }
    bool inverts = p->operation == TB_SOLVE && !p->blocks && !gpu_substitutes(context, p) &&
                   !gpu_has_swept_leaves(context, p);
    return inverts ? blocks_bytes(context, p) : 0;
}

/* The columns of LU's inverse that are solved for at once, if there is room. */
static int64_t best_panel_width(int64_t order, int64_t batch) {
    return tb_min(order, batch > 1 ? GPU_GRANULE : 4 * GPU_GRANULE);
}

int64_t gpu_workspace_size(const tb_context *context, triblas_type type, int64_t order,
                           int64_t batch) {
    tb_problem solve = {.operation = TB_SOLVE, .type = type, .method = TB_INVERSE, .b.rows = order};
    tb_problem inversion = solve;
    inversion.operation = TB_INVERT;
    inversion.b.rows = tb_min(order, gpu_tuning_of(context->limits.family, type)->inversion_leaf);
    int64_t each = tb_max(leaf_bytes(context, &solve), leaf_bytes(context, &inversion));
    int64_t panel = order * best_panel_width(order, batch) * tb_element_size(type);
    each = tb_max(each, 2 * tb_round_up(panel, GPU_SPACE_ALIGNMENT));
    /* Past the default's worth of items, a batch already fills the device. */
    return each * tb_min(batch, tb_max(1, GPU_DEFAULT_WORKSPACE / tb_max(each, 1)));
}

gpu_blocks gpu_plan_inverses(tb_context *context, const tb_problem *solve, int64_t size,
                             const tb_supplied *supplied, gpu_space space, gpu_info info,
                             tb_report *report) {
    gpu_blocks blocks = gpu_place_blocks(context, solve, size, space);
    gpu_launch_invert(context, solve, &blocks, NULL, info, report);
    if (supplied && supplied->inverses.base)
        gpu_launch_invert(context, solve, &blocks, supplied, info, report);
    return blocks;
}

static gpu_blocks invert_in_workspace(const device_engine *e, const tb_problem *solve) {
    return gpu_plan_inverses(e->context, solve, block_order(e->context, solve->type), NULL,
                             e->space, e->info, e->report);
}

static void solve(const device_engine *e, const tb_problem *p) {
    tb_context *context = e->context;
    if (gpu_substitutes(context, p)) {
        e->report->method = e->report->method ? e->report->method : TB_SUBSTITUTION;
        gpu_launch_substitute(context, gpu_substitute_kernel(context, p), p, e->info, e->report);
        return;
    }
    e->report->method = p->method ? p->method : TB_INVERSE;
    if (gpu_has_swept_leaves(context, p) && gpu_is_small_enough(context, p)) {
        gpu_launch_strips(context, GPU_sweep, p, e->info, e->report);
        return;
    }
    gpu_blocks blocks = p->blocks ? *(const gpu_blocks *)p->blocks : invert_in_workspace(e, p);
    gpu_kernel kernel = gpu_solve_kernel(context, p, gpu_block_count(p, blocks.header.size));
    gpu_launch_solve(context, kernel, p, &blocks, e->info, e->report);
}

static void copy(const device_engine *e, const tb_problem *p, tb_matrix to, tb_matrix source,
                 long flags) {
    tb_problem move = *p;
    move.a = source;
    move.b = to;
    bool is_padded = to.rows > source.rows || to.cols > source.cols || to.region != source.region;
    gpu_arguments arguments = gpu_arguments_of(&move, e->info);
    arguments.parameters.flags |= flags | (is_padded ? GPU_PAD : 0);
    gpu_launch_elementwise(e->context, GPU_copy, &arguments, tb_stored_region(&source), e->report);
}

/* Workspace with b's rows, for each of p's items. */
static tb_matrix take_columns(device_engine *e, const tb_problem *p, int64_t cols) {
    int64_t size = tb_element_size(p->type);
    int64_t elements = p->b.rows * cols;
    int64_t offset = gpu_take(&e->space, p->batch * elements * size) / size;
    return tb_dense(e->space.buffer, offset - p->first_item * elements, p->b.rows, cols);
}

static void invert(device_engine e, const tb_problem *p) {
    tb_problem for_identity = solve_for_inverse(p);
    for_identity.b = take_columns(&e, p, p->b.rows);
    copy(&e, p, for_identity.b, (tb_matrix){.region = TB_LOWER}, 0);
    solve(&e, &for_identity);
    copy(&e, p, p->b, tb_lower(for_identity.b, p->b.unit), 0);
}

static void update(const device_engine *e, const tb_problem *p) {
    tb_problem turned = gpu_turned_update(*p);
    gpu_launch_update(e->context, gpu_update_kernel(e->context, &turned), &turned, e->info,
                      e->report);
}

/* An update from a copy of the triangle, which has zeros above it. */
static void gram(device_engine e, const tb_problem *p) {
    tb_matrix x = take_columns(&e, p, p->b.rows);
    tb_problem product = tb_update_step(p, p->b, tb_adjoint(x), x);
    product.alpha.re = 0;
    product.c.region = TB_LOWER;
    product.b.hermitian = product.c.negated = true;
    copy(&e, p, x, p->b, 0);
    update(&e, &product);
}

/* The later kernels skip an item that has a zero on its diagonal. */
static void find_zero(device_engine *e, const tb_problem *p) {
    e->info = gpu_info_of(p);
    gpu_launch_find_zero(e->context, p, e->info, e->report);
}

/* The later kernels skip an item that fails. Without a chain, a granule is cut again, to the
 * kernel's size. */
static void cholesky(device_engine *e, const tb_problem *p) {
    e->info = gpu_info_of(p);
    device_engine finer = *e;
    finer.engine.granule = GPU_CHOLESKY_ORDER;
    gpu_kernel kernel = gpu_cholesky_kernel(e->context, p);
    if (p->b.rows <= GPU_CHOLESKY_ORDER)
        gpu_launch_factorisation(e->context, kernel, p, e->report);
    else if (e->engine.takes_whole_columns)
        gpu_launch_cholesky_chain(e->context, kernel, p, gpu_cholesky_groups(e->context, p, kernel),
                                  e->report);
    else
        tb_run_on(&finer.engine, p);
}

static void swap(const device_engine *e, const tb_problem *p) {
    if (gpu_swaps_serially(e->context, p))
        gpu_launch_swap_serial(e->context, GPU_swap_serial, p, e->info, e->report);
    else
        gpu_launch_swap(e->context, GPU_swap, p, e->info, e->report);
}

static void lu(const device_engine *e, const tb_problem *p) {
    gpu_kernel kernel = gpu_lu_kernel(e->context, p);
    if (!gpu_is_lu_chain(kernel)) {
        gpu_launch_factorisation(e->context, kernel, p, e->report);
        return;
    }
    tb_problem swaps = tb_swap_step(p, p->b, 0, p->pivots.count);
    gpu_launch_lu_chain(e->context, kernel, p, e->report);
    swap(e, &swaps);
}

static bool is_leaf(const tb_engine *engine, const tb_problem *p) {
    const device_engine *e = (const device_engine *)engine;
    if (p->operation == TB_UPDATE)
        return true;
    if (p->operation == TB_CHOLESKY)
        return p->b.cols <=
               (engine->takes_whole_columns ? gpu_cholesky_width(e->context, p) : engine->granule);
    if (p->operation == TB_LU)
        return p->b.cols <= gpu_lu_width(e->context, p);
    return tb_primitive_of(p) != TB_COMPOSITE && gpu_is_small_enough(e->context, p) &&
           (p->b.rows <= GPU_GRANULE || leaf_bytes(e->context, p) <= e->space.bytes);
}

static int64_t panel_rows(const tb_engine *engine, const tb_problem *p) {
    return gpu_panel_rows(((const device_engine *)engine)->context, p);
}

/* As many items at a time as the workspace has room for. */
static void run_in_workspace(const device_engine *e, const tb_problem *p) {
    int64_t each = leaf_bytes(e->context, p);
    int64_t most = each ? tb_max(1, e->space.bytes / each) : p->batch;
    for (int64_t first = 0; first < p->batch; first += most) {
        tb_problem some = tb_items(*p, first, tb_min(most, p->batch - first));
        if (p->operation == TB_SOLVE)
            solve(e, &some);
        else if (p->operation == TB_INVERT)
            invert(*e, &some);
        else
            gram(*e, &some);
    }
}

static void rank2(const device_engine *e, const tb_problem *p) {
    gpu_arguments arguments = gpu_arguments_of(p, e->info);
    gpu_launch_elementwise(e->context, GPU_rank2, &arguments, TB_LOWER, e->report);
}

/* With no default, a primitive that has no kernel does not compile. */
static tb_outcome run_leaf(tb_engine *engine, const tb_problem *p) {
    device_engine *e = (device_engine *)engine;
    switch (tb_primitive_of(p)) {
    case TB_PRIMITIVE_SOLVE:
    case TB_PRIMITIVE_INVERT:
    case TB_PRIMITIVE_GRAM:
        run_in_workspace(e, p);
        break;
    case TB_PRIMITIVE_MULTIPLY:
        gpu_launch_strips(e->context, GPU_multiply, p, e->info, e->report);
        break;
    case TB_PRIMITIVE_UPDATE:
        update(e, p);
        break;
    case TB_PRIMITIVE_RANK2:
        rank2(e, p);
        break;
    case TB_PRIMITIVE_COPY:
        copy(e, p, p->b, p->a, e->copies_from_half ? GPU_FROM_HALF : 0);
        break;
    case TB_PRIMITIVE_FIND_ZERO:
        find_zero(e, p);
        break;
    case TB_PRIMITIVE_SWAP:
        swap(e, p);
        break;
    case TB_PRIMITIVE_CHOLESKY:
        cholesky(e, p);
        break;
    case TB_PRIMITIVE_LU:
        lu(e, p);
        break;
    case TB_COMPOSITE:
        __builtin_unreachable();
    }
    return e->report->status ? TB_FAILED : TB_DONE;
}

/* Works in single precision, in half of the workspace, and rounds once. */
static void run_in_single(const device_engine *outer, const tb_problem *p) {
    int64_t most = outer->space.bytes / 2 / (p->b.rows * p->b.rows * (int64_t)sizeof(float));
    for (int64_t first = 0; first < p->batch; first += most) {
        device_engine e = *outer;
        e.copies_from_half = true;
        tb_problem some = tb_items(*p, first, tb_min(most, p->batch - first));
        some.type = TRIBLAS_FLOAT;
        some.b = take_columns(&e, &some, some.b.rows);
        tb_run_on(&e.engine, &some);
        copy(&e, &some, p->b, some.b, GPU_TO_HALF);
    }
}

/* The panels take up to half of the workspace, or of the whole reserve. The rest of that is enough
 * for any leaf. */
static void invert_with_panels(const device_engine *outer, const tb_problem *p) {
    int64_t column_bytes = p->b.rows * tb_element_size(p->type);
    int64_t columns = tb_max(outer->space.bytes, GPU_RESERVE_BYTES) / 2 / column_bytes;
    if (columns == 0) {
        tb_fail(outer->report, TRIBLAS_OUT_OF_MEMORY,
                "an inverse of this order needs a workspace of at least %lld bytes",
                2 * (long long)column_bytes);
        return;
    }
    int64_t whole_tiles = columns < GPU_GRANULE ? columns : columns / GPU_GRANULE * GPU_GRANULE;
    int64_t width = tb_min(best_panel_width(p->b.rows, p->batch), whole_tiles);
    for (int64_t first = 0, most = columns / width; first < p->batch; first += most) {
        device_engine e = *outer;
        tb_problem some = tb_items(*p, first, tb_min(most, p->batch - first));
        some.c = take_columns(&e, &some, width);
        tb_run_on(&e.engine, &some);
    }
}

/* A search of no rows sets info to 0. */
static void clear_info(device_engine *e, const tb_problem *p) {
    tb_problem search = tb_find_zero_step(p, (tb_matrix){0});
    find_zero(e, &search);
}

/* One launch inverts the blocks for all the leaves, if there is room for them. */
static void solve_blocked(device_engine *e, const tb_problem *p) {
    tb_problem solve = *p;
    gpu_blocks blocks;
    if (!p->blocks && p->batch == 1 && !is_leaf(&e->engine, p) &&
        !gpu_has_swept_leaves(e->context, p) && leaf_bytes(e->context, p) <= e->space.bytes) {
        blocks = invert_in_workspace(e, p);
        solve.blocks = &blocks.header;
    }
    tb_run_on(&e->engine, &solve);
}

static void solve_in_parts(device_engine *e, const tb_problem *p) {
    int64_t leading = gpu_leading_columns(e->context, p);
    tb_problem first = tb_columns_of_b(p, 0, leading);
    tb_problem rest = tb_columns_of_b(p, leading, p->b.cols - leading);
    if (leading)
        solve_blocked(e, &first);
    solve_blocked(e, &rest);
}

/* An alpha on the device scales b first, and through info skips the solve if it is zero. */
static void scale_and_solve(device_engine *e, const tb_problem *p) {
    if (p->alpha.data)
        e->info = (gpu_info){e->context->reserve, GPU_INFO_OFFSET / sizeof(int64_t), 0};
    gpu_arguments arguments = gpu_arguments_of(p, e->info);
    gpu_launch_elementwise(e->context, GPU_scale, &arguments, TB_WHOLE, e->report);
    tb_problem rest = *p;
    rest.alpha = triblas_value(1, 0);
    if (p->alpha.data)
        solve_in_parts(e, &rest);
}

void gpu_plan(tb_context *context, const tb_problem *p, tb_report *report) {
    device_engine e = {
        {is_leaf, run_leaf, GPU_GRANULE, panel_rows, gpu_chains_cholesky(context, p)},
        context,
        context->workspace,
        .report = report};
    if (p->type == TRIBLAS_HALF)
        run_in_single(&e, p);
    else if (tb_is_empty(p) && p->info.base)
        clear_info(&e, p);
    else if (p->operation == TB_LU_INVERT)
        invert_with_panels(&e, p);
    else if (p->operation != TB_SOLVE)
        tb_run_on(&e.engine, p);
    else if (p->alpha.data || tb_only_clears(p))
        scale_and_solve(&e, p);
    else
        solve_in_parts(&e, p);
}
