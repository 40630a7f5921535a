/* Runs problems on device data, by plans whose kernels have all passed the self-check. If one does
 * not build or pass, the context's family gives way to a lesser one. If there is none, nothing is
 * launched. Nothing here waits or allocates unasked, but for a kernel's first use. */
#ifndef GPU_RUN_H
#define GPU_RUN_H

#include "plan.h"

void gpu_run(tb_context *context, const tb_problem *p, tb_report *report);

/* Builds and checks those of these kernels that the family has. */
void gpu_make_ready(tb_context *context, triblas_type type, const bool is_needed[GPU_KERNEL_COUNT],
                    tb_report *report);

/* Inverts a triangle's blocks into a new buffer, taking the caller's where supplied has them. */
gpu_blocks gpu_invert_blocks(tb_context *context, const tb_problem *solve,
                             const tb_supplied *supplied, tb_report *report);

#endif
