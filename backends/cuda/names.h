/* The CUDA driver API under the names that adapter.c uses. hip/names.h is its twin. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#include "tb_module.h"

#include <cuda.h>

#define API(name) cu##name
#define API_NAME "CUDA"
#define API_OUT_OF_MEMORY CUDA_ERROR_OUT_OF_MEMORY
#define API_UNIT_COUNT CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT
#define API_MAJOR CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR
#define API_MINOR CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR
#define API_NON_BLOCKING CU_STREAM_NON_BLOCKING
#define API_RELAXED_CAPTURE CU_STREAM_CAPTURE_MODE_RELAXED
#define API_BUFFER_ID CU_POINTER_ATTRIBUTE_BUFFER_ID

typedef CUresult api_result;
typedef CUstream api_stream;
typedef CUmodule api_module;
typedef CUfunction api_function;
typedef CUdeviceptr api_pointer;
typedef CUstreamCaptureMode api_capture_mode;

#define api_device_count cuDeviceGetCount
#define api_allocate cuMemAlloc
#define api_free cuMemFree
#define api_pin(memory, bytes) cuMemHostAlloc(memory, bytes, 0)
#define api_unpin cuMemFreeHost
#define api_create_stream cuStreamCreate
#define api_launch cuLaunchKernel
#define api_from_cuda(result) (result)

static inline const char *api_describe(api_result result) {
    const char *text = "unknown error";
    return cuGetErrorString(result, &text) == CUDA_SUCCESS ? text : "unknown error";
}

/* A place is where work runs: for CUDA, a context. */
static inline api_result api_retain_place(int id, intptr_t *place) {
    return cuDevicePrimaryCtxRetain((CUcontext *)place, id);
}

static inline void api_release_place(int id) {
    cuDevicePrimaryCtxRelease(id);
}

/* A thread that has no context yet is on the first device, as in the CUDA runtime API. */
static inline api_result api_current_place(int *id, intptr_t *place) {
    api_result result = cuCtxGetCurrent((CUcontext *)place);
    return result ? result : *place ? cuCtxGetDevice(id) : cuDeviceGet(id, 0);
}

static inline api_result api_enter(intptr_t place, intptr_t *previous) {
    *previous = 0;
    return cuCtxPushCurrent((CUcontext)place);
}

static inline api_result api_leave(intptr_t previous) {
    return cuCtxPopCurrent((CUcontext *)&previous);
}

#endif
