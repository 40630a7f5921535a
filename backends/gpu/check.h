/* Drivers' compilers make mistakes, and in one kernel but not its sibling. So each kernel of the
 * solves and updates must get a known problem right before it takes a caller's data. */
#ifndef GPU_CHECK_H
#define GPU_CHECK_H

#include "context.h"

/* Fails if the answer is wrong. Cheap once it has been done. */
void gpu_check_kernel(tb_context *context, triblas_type type, gpu_kernel kernel, tb_report *report);

#endif
