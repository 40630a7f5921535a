/* What GPU_LARGE_SHARED and GPU_EARLY_LAUNCH need of CUDA's driver. HIP has no names for it, and
 * uses these on NVIDIA. */
#ifndef ADAPTER_CAPABILITIES_H
#define ADAPTER_CAPABILITIES_H

#include "runtime.h"

#include <cuda.h>

/* Toolkits and drivers before 11.8 lack this call, and know no device with either capability. */
#define HAS_CUDA_CAPABILITIES (CUDA_VERSION >= 11080)
#if HAS_CUDA_CAPABILITIES
#pragma weak cuLaunchKernelEx

static inline int cuda_shared_bytes(gpu_kernel kernel) {
    if (kernel == GPU_update_wide)
        return GPU_WIDE_SHARED_BYTES;
    return gpu_copies_chunks(kernel) ? GPU_LARGE_SHARED_BYTES : 0;
}

static inline CUresult cuda_allow_shared(CUfunction function, gpu_kernel kernel) {
    int bytes = cuda_shared_bytes(kernel);
    return bytes ? cuFuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                      bytes)
                 : CUDA_SUCCESS;
}

/* An early launch overlaps the end of the kernel before it, for which this kernel waits by itself.
 * In a graph that takes a special edge, which older drivers and graph calls refuse. */
static inline CUresult cuda_launch(gpu_family family, CUfunction function, gpu_kernel kernel,
                                   unsigned groups, unsigned threads, CUstream stream,
                                   void **arguments) {
    CUstreamCaptureStatus capture;
    bool is_early = gpu_can(family, GPU_EARLY_LAUNCH) && !cuStreamIsCapturing(stream, &capture) &&
                    capture == CU_STREAM_CAPTURE_STATUS_NONE;
    CUlaunchAttribute early = {.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                               .value.programmaticStreamSerializationAllowed = 1};
    unsigned shared = (unsigned)cuda_shared_bytes(kernel);
    CUlaunchConfig config = {groups, 1, 1, threads, 1, 1, shared, stream, &early, is_early};
    return cuLaunchKernelEx(&config, function, arguments, NULL);
}
#endif

#endif
