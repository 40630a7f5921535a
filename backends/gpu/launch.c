#include "launch.h"

#include "check.h"

_Static_assert(sizeof(long) == 8, "gpu_parameters must have the kernels' layout");

gpu_geometry gpu_geometry_of(const gpu_limits *limits, triblas_type type, gpu_kernel kernel) {
    const bool MMA = limits->has_mma;
    const bool ROOMY = limits->is_roomy;
    const int PARTS = tb_is_complex(type) ? 2 : 1;
    const int REAL_BYTES = tb_is_double(type) ? 8 : 4;
#define GEOMETRY(name, source, threads, rows, cols, resident) {threads, rows, cols, resident},
    // NOLINTNEXTLINE(bugprone-branch-clone): some sizes in the table happen to be equal
    return (gpu_geometry[]){GPU_KERNELS(GEOMETRY)}[kernel];
}

int gpu_threads_of(tb_context *context, triblas_type type, gpu_kernel kernel, tb_report *report) {
    return (int)tb_min(gpu_geometry_of(&context->limits, type, kernel).wanted_threads,
                       gpu_build(context->device, type, kernel, report));
}

static gpu_operand operand_of(const tb_matrix *m) {
    return (gpu_operand){m->offset, m->row_stride, m->col_stride, m->item_stride};
}

gpu_arguments gpu_arguments_of(const tb_problem *p, gpu_gate gate) {
    gpu_arguments arguments = {
        .type = p->type,
        .buffers = {p->a.base, p->b.base, p->c.base, p->a.items, p->b.items,
                    p->c.items, [GPU_WORK] = p->alpha.data, [GPU_GATE] = gate.buffer},
        .parameters = {.a = operand_of(&p->a),
                       .b = operand_of(&p->b),
                       .c = operand_of(&p->c),
                       .rows = p->b.rows,
                       .cols = p->b.cols,
                       .depth = p->a.cols,
                       .first_item = p->first_item,
                       .items = p->batch,
                       .flags = (p->unit ? GPU_UNIT : 0) | (p->conjugate ? GPU_CONJUGATE : 0) |
                                (p->method == TB_SUBSTITUTION ? GPU_NO_INVERSE : 0),
                       .gate_offset = gate.offset,
                       .gate_stride = gate.stride,
                       .alpha_offset = p->alpha.offset}};
    tb_write_scalar(p->type, &arguments.parameters.alpha, p->alpha);
    return arguments;
}

void gpu_launch_groups(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                       int64_t groups, tb_report *report) {
    int threads = gpu_threads_of(context, arguments->type, kernel, report);
    gpu_check_kernel(context, arguments->type, kernel, report);
    arguments->parameters.groups = groups;
    for (int64_t first = 0; first < groups; first += GPU_GROUPS_PER_GRID) {
        arguments->parameters.first_group = first;
        gpu_launch(context->queue, arguments->type, kernel,
                   tb_min(GPU_GROUPS_PER_GRID, groups - first), threads, arguments->buffers,
                   &arguments->parameters, report);
    }
}

void gpu_launch_elementwise(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                            tb_region region, tb_report *report) {
    gpu_parameters *p = &arguments->parameters;
    p->flags &= ~GPU_UNIT;
    p->flags |= (region != TB_WHOLE ? GPU_LOWER : 0) | (region == TB_STRICTLY_LOWER ? GPU_UNIT : 0);
    gpu_geometry g = gpu_geometry_of(&context->limits, arguments->type, kernel);
    bool by_columns = kernel == GPU_rank2 || GPU_BY_COLUMNS(*p);
    p->runs = tb_ceil_div(by_columns ? p->cols : p->rows, g.cols);
    p->run_length = by_columns ? p->rows : p->cols;
    /* It folds the triangle: a run takes a long strip and a short one. */
    if (kernel == GPU_rank2) {
        p->run_length = tb_max(p->rows, 2 * p->rows - p->runs * g.cols);
        p->runs = p->runs / 2 + 1;
    }
    int64_t threads = p->run_length * p->runs * p->items;
    int64_t groups = tb_ceil_div(threads, gpu_threads_of(context, arguments->type, kernel, report));
    gpu_launch_groups(context, kernel, arguments, groups, report);
}
