/* Refuses a caller's device array that reaches outside its buffer, where the runtime knows sizes.
 */
#ifndef GPU_BOUNDS_H
#define GPU_BOUNDS_H

#include "runtime.h"

void gpu_check_bounds(gpu_device *device, const tb_problem *p, tb_report *report);
void gpu_check_prepared_bounds(gpu_device *device, const tb_problem *solve,
                               const tb_supplied *supplied, tb_report *report);

#endif
