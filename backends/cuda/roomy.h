/* What the MMA kernels need of CUDA's driver. HIP has no names for it, and uses these on NVIDIA. */
#ifndef ADAPTER_ROOMY_H
#define ADAPTER_ROOMY_H

#include "kernels/catalogue.h"

#include <cuda.h>

/* Drivers before 11.8 lack it, and have no MMA device. */
#pragma weak cuLaunchKernelEx

static inline CUresult roomy_allow_shared(CUfunction function, gpu_kernel kernel) {
    return kernel == GPU_update_huge
               ? cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    GPU_ROOMY_BYTES)
               : CUDA_SUCCESS;
}

/* The launch overlaps the end of the kernel before it, for which this kernel waits by itself.
 * Drivers before 12.3 cannot capture that in a graph. */
static inline CUresult roomy_launch(CUfunction function, gpu_kernel kernel, unsigned groups,
                                    unsigned threads, CUstream stream, void **arguments) {
    int version = 0;
    cuDriverGetVersion(&version);
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    unsigned shared = kernel == GPU_update_huge ? GPU_ROOMY_BYTES : 0;
    CUlaunchConfig config = {groups, 1, 1, threads, 1, 1, shared, stream, &early, version >= 12030};
    return cuLaunchKernelEx(&config, function, arguments, NULL);
}

#endif
