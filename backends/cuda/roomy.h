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

/* The launch overlaps the end of the kernel before it, for which this kernel waits by itself. In a
 * graph that takes a special edge, which older drivers and graph calls refuse. */
static inline CUresult roomy_launch(CUfunction function, gpu_kernel kernel, unsigned groups,
                                    unsigned threads, CUstream stream, void **arguments) {
    CUstreamCaptureStatus capture;
    bool is_early =
        !cuStreamIsCapturing(stream, &capture) && capture == CU_STREAM_CAPTURE_STATUS_NONE;
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    unsigned shared = kernel == GPU_update_huge ? GPU_ROOMY_BYTES : 0;
    CUlaunchConfig config = {groups, 1, 1, threads, 1, 1, shared, stream, &early, is_early};
    return cuLaunchKernelEx(&config, function, arguments, NULL);
}

#endif
