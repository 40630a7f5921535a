/* The self-check. Drivers' compilers make mistakes, in one kernel but not its sibling and in one
 * branch but not the next. So each kernel must get known problems right, down each of its paths,
 * before it takes a caller's data. */
#ifndef GPU_CHECK_H
#define GPU_CHECK_H

#include "context.h"

/* Fails with TRIBLAS_DEVICE_ERROR if an answer is wrong. Cheap once the kernel has passed; after
 * any failure, the next call tries again. */
void gpu_check_kernel(tb_context *context, triblas_type type, gpu_kernel kernel, tb_report *report);

#endif
