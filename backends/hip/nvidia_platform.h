/* HIP 5's headers for NVIDIA wrap calls and fields that CUDA 13 removed. The adapter uses none of
 * them, so any stand-in that compiles will do. */
#ifndef HIP_NVIDIA_PLATFORM_H
#define HIP_NVIDIA_PLATFORM_H

#include <cuda.h>
#include <cuda_runtime_api.h>

#if CUDA_VERSION >= 13000
#undef cuCtxCreate
#define cuCtxCreate(...) CUDA_ERROR_NOT_SUPPORTED
#define cudaMemAdvise(...) cudaErrorNotSupported
#define cudaMemPrefetchAsync(...) cudaErrorNotSupported
#define cudaDevAttrCooperativeMultiDeviceLaunch cudaDevAttrCooperativeLaunch
#define clockRate asyncEngineCount
#define computeMode unifiedAddressing
#define memoryClockRate maxSurface1D
#define cooperativeMultiDeviceLaunch maxSurfaceCubemap
#define kernelExecTimeoutEnabled maxTextureCubemap
#endif

#endif
