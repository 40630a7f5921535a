/* Prepared triangles: their inverted blocks on the device, and for host data the triangle too. */
#ifndef GPU_PREPARED_H
#define GPU_PREPARED_H

#include "tb_module.h"

/* Returns NULL, with no failure, for host data that is too large to stay on the device. */
tb_blocks *gpu_prepare(tb_context *context, const tb_problem *solve, const tb_supplied *supplied,
                       tb_report *report);
void gpu_release(tb_context *context, tb_blocks *blocks);

#endif
