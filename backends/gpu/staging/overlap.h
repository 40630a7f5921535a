/* Factors a large matrix while it crosses the link. It goes left-looking, a panel of columns at a
 * time, so that later columns go up and finished ones come back while the device computes. */
#ifndef GPU_OVERLAP_H
#define GPU_OVERLAP_H

#include "stager.h"

bool gpu_can_overlap(const gpu_stager *stager, const tb_problem *p, int64_t slice_bytes);

/* Returns the columns that finished. The factors stay in the resident buffer, packed. */
int64_t gpu_factor_overlapped(gpu_stager *stager, const tb_problem *p, int64_t slice_bytes,
                              tb_report *report);

#endif
