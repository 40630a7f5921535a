/* The plans for problems on device data: which kernels, in which order. They launch kernels that
 * may not have been checked, so callers go through run.h. */
#ifndef GPU_PLAN_H
#define GPU_PLAN_H

#include "launch.h"

void gpu_plan(tb_context *context, const tb_problem *p, tb_report *report);
gpu_blocks gpu_plan_inverses(tb_context *context, const tb_problem *solve, int64_t size,
                             const tb_supplied *supplied, gpu_space space, gpu_info info,
                             tb_report *report);

/* The bytes for the inverted blocks of one triangle. */
int64_t gpu_blocks_bytes(const tb_context *context, const tb_problem *solve, int64_t size);

int64_t gpu_workspace_size(const tb_context *context, triblas_type type, int64_t order,
                           int64_t batch);

#endif
