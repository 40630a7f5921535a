#include "launch.h"

#include "kernels/fold.h"

/* Keeps a grid's threads below 2³², which is HIP's limit. */
enum { GROUPS_PER_GRID = 1 << 22 };

/* More than these fill the device without a chain. */
enum { MOST_CHAINED_STRIPS = 4096 };

_Static_assert(sizeof(long) == 8, "gpu_parameters must have the kernels' layout");

gpu_geometry gpu_geometry_of(const gpu_limits *limits, triblas_type type, gpu_kernel kernel) {
    const gpu_tuning *tuning = gpu_tuning_of(limits->family, type);
    const int PARTS = tb_is_complex(type) ? 2 : 1;
    const int REAL_BYTES = tb_is_double(type) ? 8 : 4;
#define CAN(capability) gpu_can(limits->family, GPU_##capability)
#define TUNED(name) tuning->name
#define GEOMETRY(name, source, exists, threads, rows, cols, resident)                              \
    case GPU_##name:                                                                               \
        return (gpu_geometry){(exists) ? (threads) : 0, rows, cols, resident};
    switch (kernel) {
        // NOLINTNEXTLINE(bugprone-branch-clone): some sizes in the table happen to be equal
        GPU_KERNELS(GEOMETRY)
    default:
        __builtin_unreachable();
    }
}

/* The threads that each group gets on this device. Only building the kernel can tell. */
static int threads_of(tb_context *context, triblas_type type, gpu_kernel kernel,
                      tb_report *report) {
    return (int)tb_min(gpu_geometry_of(&context->limits, type, kernel).wanted_threads,
                       gpu_build(context->device, type, kernel, report));
}

/* The sweep's tile is the transpose of b's. */
int64_t gpu_strips(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    gpu_geometry g = gpu_geometry_of(&context->limits, p->type, kernel);
    return tb_ceil_div(p->b.cols, kernel == GPU_sweep ? g.rows : g.cols) * p->batch;
}

int64_t gpu_tiles(const tb_context *context, const tb_problem *p, gpu_kernel kernel) {
    return tb_ceil_div(p->b.rows, gpu_geometry_of(&context->limits, p->type, kernel).rows) *
           gpu_strips(context, p, kernel);
}

int64_t gpu_block_count(const tb_problem *solve, int64_t size) {
    return tb_ceil_div(solve->position % size + solve->b.rows, size);
}

int64_t gpu_inverse_bytes(const tb_context *context, triblas_type type) {
    int64_t order = gpu_geometry_of(&context->limits, type, GPU_invert).rows;
    return order * order * tb_element_size(type);
}

gpu_blocks gpu_place_blocks(const tb_context *context, const tb_problem *solve, int64_t size,
                            gpu_space space) {
    int64_t count = gpu_block_count(solve, size) * solve->batch;
    gpu_blocks blocks = {.header = {size}, .buffer = space.buffer, .first = solve->position / size};
    blocks.inverses = gpu_take(&space, count * gpu_inverse_bytes(context, solve->type));
    blocks.verdicts = space.offset;
    return blocks;
}

static gpu_operand operand_of(const tb_matrix *m) {
    return (gpu_operand){m->offset, m->row_stride, m->col_stride, m->item_stride};
}

tb_matrix gpu_pivot_column(const tb_problem *p) {
    const tb_pivots *v = &p->pivots;
    tb_matrix column = tb_dense(v->base, v->offset, v->count, 1);
    column.row_stride = v->step;
    column.item_stride = v->item_stride;
    column.items = v->items;
    return column;
}

static long flags_of(const tb_problem *p) {
    bool is_negated =
        p->operation == TB_MULTIPLY ? tb_equals(p->alpha, -1) : p->a.negated || p->c.negated;
    return (p->a.unit || p->b.unit ? GPU_UNIT : 0) | (p->a.conjugate ? GPU_CONJUGATE : 0) |
           (p->c.conjugate ? GPU_CONJUGATE_C : 0) | (p->b.hermitian ? GPU_HERMITIAN : 0) |
           (is_negated ? GPU_NEGATED : 0) |
           (p->operation == TB_SWAP && p->pivots.are_undone ? GPU_REVERSED : 0) |
           (p->method == TB_SUBSTITUTION ? GPU_NO_INVERSE : 0);
}

gpu_arguments gpu_arguments_of(const tb_problem *p, gpu_info info) {
    tb_matrix c = p->pivots.count ? gpu_pivot_column(p) : p->c;
    gpu_arguments arguments = {
        .type = p->type,
        .buffers = {p->a.base, p->b.base, c.base, p->a.items, p->b.items,
                    c.items, [GPU_WORK] = p->alpha.data, [GPU_INFO] = info.buffer},
        .parameters = {.a = operand_of(&p->a),
                       .b = operand_of(&p->b),
                       .c = operand_of(&c),
                       .rows = p->b.rows,
                       .cols = p->b.cols,
                       .depth = p->a.cols,
                       .first_item = p->first_item,
                       .items = p->batch,
                       .flags = flags_of(p),
                       .info_offset = info.offset,
                       .info_stride = info.stride,
                       .alpha_offset = p->alpha.offset,
                       .pivot_count = p->pivots.count,
                       .origin = p->origin}};
    tb_write_scalar(p->type, &arguments.parameters.alpha, p->alpha);
    return arguments;
}

/* In as many grids as any runtime's limits need. */
static void launch_groups(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                          int64_t groups, tb_report *report) {
    if (context->dry_run) {
        context->dry_run[kernel] = true;
        return;
    }
    int threads = threads_of(context, arguments->type, kernel, report);
    arguments->parameters.groups = groups;
    for (int64_t first = 0; first < groups; first += GROUPS_PER_GRID) {
        arguments->parameters.first_group = first;
        gpu_launch(context->queue, arguments->type, kernel, tb_min(GROUPS_PER_GRID, groups - first),
                   threads, arguments->buffers, &arguments->parameters, report);
    }
}

tb_problem gpu_transposed_update(tb_problem p) {
    tb_matrix a = p.a;
    p.a = tb_transposed(p.c);
    p.b = tb_transposed(p.b);
    p.c = tb_transposed(a);
    return p;
}

/* A lower b that lies by rows is stored faster as an upper one that lies by columns. */
void gpu_launch_update(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                       tb_report *report) {
    bool is_upper = p->b.region == TB_LOWER && llabs(p->b.row_stride) > llabs(p->b.col_stride);
    tb_problem update = is_upper ? gpu_transposed_update(*p) : *p;
    gpu_arguments arguments = gpu_arguments_of(&update, info);
    if (p->b.region == TB_LOWER)
        arguments.parameters.flags |= is_upper ? GPU_UPPER : GPU_LOWER;
    if (p->c.region == TB_LOWER)
        arguments.parameters.flags |= GPU_GRAM;
    launch_groups(context, kernel, &arguments, gpu_tiles(context, &update, kernel), report);
}

void gpu_launch_strips(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                       tb_report *report) {
    gpu_arguments arguments = gpu_arguments_of(p, info);
    launch_groups(context, kernel, &arguments, gpu_strips(context, p, kernel), report);
}

void gpu_launch_substitute(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                           gpu_info info, tb_report *report) {
    int64_t teams = tb_ceil_div(threads_of(context, p->type, kernel, report),
                                gpu_geometry_of(&context->limits, p->type, kernel).rows);
    gpu_arguments arguments = gpu_arguments_of(p, info);
    launch_groups(context, kernel, &arguments, tb_ceil_div(gpu_strips(context, p, kernel), teams),
                  report);
}

void gpu_launch_factorisation(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                              tb_report *report) {
    int rows = gpu_geometry_of(&context->limits, p->type, kernel).rows;
    bool has_row_pairs = p->pivots.count && gpu_can(context->limits.family, GPU_WARPS);
    int64_t teams =
        tb_ceil_div(threads_of(context, p->type, kernel, report), GPU_TEAM(rows, has_row_pairs));
    gpu_arguments arguments = gpu_arguments_of(p, gpu_info_of(p));
    launch_groups(context, kernel, &arguments, tb_ceil_div(p->batch, teams), report);
}

void gpu_launch_swap_serial(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                            gpu_info info, tb_report *report) {
    gpu_arguments arguments = gpu_arguments_of(p, info);
    int threads = threads_of(context, p->type, kernel, report);
    launch_groups(context, kernel, &arguments, tb_ceil_div(p->b.cols * p->batch, threads), report);
}

/* Strips are as wide as leaves a few for each multiprocessor, since each composes the swaps. */
void gpu_launch_swap(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                     tb_report *report) {
    gpu_arguments arguments = gpu_arguments_of(p, info);
    gpu_geometry g = gpu_geometry_of(&context->limits, p->type, kernel);
    if (p->b.rows > INT32_MAX)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "a GPU swaps rows among at most %d", INT32_MAX);
    int64_t strips = tb_max(1, (int64_t)g.resident * context->limits.units / p->batch);
    int64_t width = tb_round_up(tb_ceil_div(p->b.cols, strips),
                                GPU_BY_COLUMNS(arguments.parameters) ? 1 : g.cols);
    arguments.parameters.run_length = tb_max(width, 1);
    launch_groups(context, kernel, &arguments,
                  tb_ceil_div(p->b.cols, arguments.parameters.run_length) * p->batch, report);
}

/* Of counters for each item, so many are for progress, and so many for mail. A launch takes as many
 * items as there are counters for. */
static void launch_chain(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                         int64_t groups, int64_t most_groups, int64_t progress, int64_t mail,
                         tb_report *report) {
    int64_t most = tb_min(GPU_FREE_COUNTERS / (progress + mail), GROUPS_PER_GRID / groups);
    for (int64_t first = 0; first < p->batch; first += most) {
        tb_problem some = tb_items(*p, first, tb_min(most, p->batch - first));
        gpu_arguments arguments = gpu_arguments_of(&some, gpu_info_of(p));
        arguments.buffers[GPU_COUNTERS] = context->reserve;
        arguments.parameters.mail = tb_round_up(GPU_PROGRESS + progress * some.batch, 2);
        arguments.parameters.counters = arguments.parameters.mail + mail * some.batch;
        arguments.parameters.tickets = groups * some.batch;
        launch_groups(context, kernel, &arguments, tb_min(most_groups, groups * some.batch),
                      report);
    }
}

/* For items that each take one group, and so need no counters. */
static void launch_unchained(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                             tb_report *report) {
    gpu_arguments arguments = gpu_arguments_of(p, gpu_info_of(p));
    arguments.parameters.tickets = p->batch;
    launch_groups(context, kernel, &arguments, p->batch, report);
}

void gpu_launch_cholesky_chain(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                               int64_t most_groups, tb_report *report) {
    gpu_geometry g = gpu_geometry_of(&context->limits, p->type, kernel);
    int64_t tiles_down = tb_ceil_div(p->b.rows, g.rows);
    int64_t tiles = 0;
    for (int64_t col = 0; col < p->b.cols; col += g.cols)
        tiles += tiles_down - col / g.rows;
    if (!gpu_can(context->limits.family, GPU_LARGE_CHAINS))
        most_groups = GROUPS_PER_GRID;
    if (tiles <= 1)
        launch_unchained(context, kernel, p, report);
    else
        launch_chain(context, kernel, p, tiles, most_groups, tiles_down, 0, report);
}

int64_t gpu_mail_counters(triblas_type type, int64_t members, int64_t cols) {
    return members > 1 ? 4 * GPU_BOX_WORDS(members, cols, tb_element_size(type) / 4) : 0;
}

void gpu_launch_lu_chain(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                         tb_report *report) {
    gpu_geometry g = gpu_geometry_of(&context->limits, p->type, kernel);
    int64_t members = tb_ceil_div(p->b.rows, g.rows);
    int64_t blocks = tb_ceil_div(p->b.cols, g.cols);
    launch_chain(context, kernel, p, members * blocks, GROUPS_PER_GRID, members,
                 blocks * gpu_mail_counters(p->type, members, g.cols), report);
}

static gpu_arguments arguments_with_blocks(const tb_context *context, const tb_problem *p,
                                           const gpu_blocks *blocks, gpu_info info) {
    int64_t size = blocks->header.size;
    int64_t skipped = p->position / size - blocks->first;
    gpu_arguments arguments = gpu_arguments_of(p, info);
    gpu_parameters *parameters = &arguments.parameters;
    arguments.buffers[GPU_WORK] = blocks->buffer;
    parameters->block_size = size;
    parameters->position = p->position % size;
    parameters->blocks = gpu_block_count(p, size);
    parameters->inverses = blocks->inverses + skipped * gpu_inverse_bytes(context, p->type);
    parameters->verdicts = blocks->verdicts + skipped * (int64_t)sizeof(int);
    return arguments;
}

void gpu_launch_invert(tb_context *context, const tb_problem *solve, const gpu_blocks *blocks,
                       const tb_supplied *supplied, gpu_info info, tb_report *report) {
    tb_problem p = *solve;
    p.c = supplied ? supplied->inverses : (tb_matrix){0};
    gpu_arguments arguments = arguments_with_blocks(context, &p, blocks, info);
    arguments.parameters.supplied_size = supplied ? supplied->size : 0;
    arguments.parameters.supplied_position = p.position;
    launch_groups(context, supplied ? GPU_adopt : GPU_invert, &arguments,
                  arguments.parameters.blocks * p.batch, report);
}

void gpu_launch_solve(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                      const gpu_blocks *blocks, gpu_info info, tb_report *report) {
    gpu_arguments arguments = arguments_with_blocks(context, p, blocks, info);
    int64_t groups = gpu_strips(context, p, kernel);
    if (gpu_can(context->limits.family, GPU_CHAIN) && groups < MOST_CHAINED_STRIPS &&
        arguments.parameters.blocks > 1 &&
        groups * arguments.parameters.blocks <= GROUPS_PER_GRID) {
        arguments.buffers[GPU_COUNTERS] = context->reserve;
        groups *= arguments.parameters.blocks;
    }
    launch_groups(context, kernel, &arguments, groups, report);
}

void gpu_launch_find_zero(tb_context *context, const tb_problem *p, gpu_info info,
                          tb_report *report) {
    gpu_arguments arguments = gpu_arguments_of(p, info);
    arguments.parameters.flags |= p->b.row_stride < 0 ? GPU_REVERSED : 0;
    launch_groups(context, GPU_find_zero, &arguments, p->batch, report);
}

void gpu_launch_elementwise(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                            tb_region region, tb_report *report) {
    gpu_parameters *p = &arguments->parameters;
    p->flags &= ~GPU_UNIT;
    p->flags |= (region != TB_WHOLE ? GPU_LOWER : 0) | (region == TB_STRICTLY_LOWER ? GPU_UNIT : 0);
    gpu_geometry g = gpu_geometry_of(&context->limits, arguments->type, kernel);
    if (kernel == GPU_rank2) {
        gpu_fold fold = gpu_fold_of(p->rows, p->cols, g.cols);
        p->runs = fold.runs;
        p->run_length = fold.run_length;
    } else {
        p->runs = tb_ceil_div(GPU_BY_COLUMNS(*p) ? p->cols : p->rows, g.cols);
        p->run_length = GPU_BY_COLUMNS(*p) ? p->rows : p->cols;
    }
    int64_t threads = p->run_length * p->runs * p->items;
    int64_t groups = tb_ceil_div(threads, threads_of(context, arguments->type, kernel, report));
    launch_groups(context, kernel, arguments, groups, report);
}
