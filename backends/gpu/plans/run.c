#include "run.h"

#include "check.h"

/* Checks only the kernels that the plan needs, since building one can take seconds. */
void gpu_run(tb_context *context, const tb_problem *p, tb_report *report) {
    bool is_needed[GPU_KERNEL_COUNT] = {false};
    context->dry_run = is_needed;
    gpu_plan(context, p, report);
    context->dry_run = NULL;
    for (gpu_kernel kernel = 0; kernel < GPU_KERNEL_COUNT; kernel++)
        if (is_needed[kernel])
            gpu_check_kernel(context, tb_working_type(p->type), kernel, report);
    gpu_plan(context, p, report);
}

gpu_blocks gpu_invert_blocks(tb_context *context, const tb_problem *solve, int64_t size,
                             const tb_supplied *supplied, gpu_space space, gpu_info info,
                             tb_report *report) {
    gpu_check_kernel(context, solve->type, GPU_invert, report);
    if (supplied && supplied->inverses.base)
        gpu_check_kernel(context, solve->type, GPU_adopt, report);
    return gpu_plan_inverses(context, solve, size, supplied, space, info, report);
}
