/* Runs problems on device data, by plans whose kernels have all passed the self-check. If one does
 * not pass, nothing is launched. Nothing here waits or allocates, but for a kernel's first use. */
#ifndef GPU_RUN_H
#define GPU_RUN_H

#include "plan.h"

void gpu_run(tb_context *context, const tb_problem *p, tb_report *report);

/* Inverts the blocks of each item into space, taking the caller's where supplied has them. */
gpu_blocks gpu_invert_blocks(tb_context *context, const tb_problem *solve, int64_t size,
                             const tb_supplied *supplied, gpu_space space, gpu_info info,
                             tb_report *report);

#endif
