/* The kernels, as the host's compiler has built them. */
#ifndef EMULATOR_KERNELS_H
#define EMULATOR_KERNELS_H

#include "runtime.h"

/* Returns when the kernel has finished. Ends the process if it was not built. */
void emulate(gpu_family family, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
             const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters);

#endif
