#include "run.h"

#include "check.h"
#include "engine.h"

/* The fma kernels ask the least of a compiler, and those without chains the least of all. */
static bool gives_way(tb_context *context, tb_report *report) {
    gpu_family failed = context->limits.family;
    if (report->status != TRIBLAS_DEVICE_ERROR || failed == GPU_fma_plain_family ||
        !gpu_choose_family(context, gpu_lesser_family(failed), TB_FMA))
        return false;
    context->config->say("using the fma kernels%s from now on: %s",
                         gpu_can(context->limits.family, GPU_CHAIN) ? "" : " without chains",
                         report->cause);
    report->status = TRIBLAS_SUCCESS;
    return true;
}

static void check_each(tb_context *context, triblas_type type, const bool *is_needed,
                       tb_report *report) {
    for (gpu_kernel kernel = 0; kernel < GPU_KERNEL_COUNT; kernel++)
        if (is_needed[kernel] && gpu_geometry_of(&context->limits, type, kernel).wanted_threads)
            gpu_check_kernel(context, type, kernel, report);
}

void gpu_make_ready(tb_context *context, triblas_type type, const bool is_needed[GPU_KERNEL_COUNT],
                    tb_report *report) {
    if (report->status)
        return;
    do
        check_each(context, type, is_needed, report);
    while (gives_way(context, report));
}

/* Blocks that another family inverted may have another size. The triangle does without them. */
static const tb_problem *with_usable_blocks(const tb_context *context, const tb_problem *p,
                                            tb_problem *copy) {
    if (!p->blocks || ((const gpu_blocks *)p->blocks)->family == context->limits.family)
        return p;
    *copy = *p;
    copy->blocks = NULL;
    copy->position = 0;
    return copy;
}

/* Checks only the kernels that the plan needs, since building one can take seconds. */
void gpu_run(tb_context *context, const tb_problem *p, tb_report *report) {
    if (report->status)
        return;
    tb_problem copy;
    do {
        bool is_needed[GPU_KERNEL_COUNT] = {false};
        p = with_usable_blocks(context, p, &copy);
        context->dry_run = is_needed;
        gpu_plan(context, p, report);
        context->dry_run = NULL;
        check_each(context, tb_working_type(p->type), is_needed, report);
    } while (gives_way(context, report));
    gpu_plan(context, p, report);
}

gpu_blocks gpu_invert_blocks(tb_context *context, const tb_problem *solve,
                             const tb_supplied *supplied, tb_report *report) {
    bool is_needed[GPU_KERNEL_COUNT] = {[GPU_invert] = true, [GPU_adopt] = supplied->inverses.base};
    gpu_make_ready(context, solve->type, is_needed, report);
    int64_t largest = gpu_geometry_of(&context->limits, solve->type, GPU_invert).rows;
    int64_t size = tb_inner_block_size(supplied->size, largest);
    gpu_space space = {.bytes = gpu_blocks_bytes(context, solve, size)};
    space.buffer = gpu_allocate(context->device, space.bytes, report);
    gpu_blocks blocks =
        gpu_plan_inverses(context, solve, size, supplied, space, (gpu_info){0}, report);
    blocks.family = context->limits.family;
    return blocks;
}
