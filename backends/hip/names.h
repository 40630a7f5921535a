/* The HIP runtime under the names that adapter.c uses. cuda/names.h is its twin. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#include "tb_module.h"

#include <hip/hip_runtime_api.h>

/* HIP 5's headers for NVIDIA leave this one out. */
#ifdef __HIP_PLATFORM_NVIDIA__
#define hipThreadExchangeStreamCaptureMode cudaThreadExchangeStreamCaptureMode
#define api_from_cuda hipCUResultTohipError
#endif

#define API(name) hip##name
#define API_NAME "HIP"
#define API_OUT_OF_MEMORY hipErrorOutOfMemory
#define API_UNIT_COUNT hipDeviceAttributeMultiprocessorCount
#define API_MAJOR hipDeviceAttributeComputeCapabilityMajor
#define API_MINOR hipDeviceAttributeComputeCapabilityMinor
#define API_NON_BLOCKING hipStreamNonBlocking
#define API_RELAXED_CAPTURE hipStreamCaptureModeRelaxed
#define API_BUFFER_ID HIP_POINTER_ATTRIBUTE_BUFFER_ID

typedef hipError_t api_result;
typedef hipStream_t api_stream;
typedef hipModule_t api_module;
typedef hipFunction_t api_function;
typedef hipDeviceptr_t api_pointer;
typedef hipStreamCaptureMode api_capture_mode;

#define api_device_count hipGetDeviceCount
#define api_allocate(pointer, bytes) hipMalloc((void **)(pointer), bytes)
#define api_free(pointer) hipFree((void *)(pointer))
#define api_pin(memory, bytes) hipHostMalloc(memory, bytes, hipHostMallocDefault)
#define api_unpin hipHostFree
#define api_create_stream hipStreamCreateWithFlags
#define api_launch hipModuleLaunchKernel
#define api_describe hipGetErrorString

/* A place is where work runs: for HIP, a device plus one. */
static inline api_result api_retain_place(int id, intptr_t *place) {
    *place = id + 1;
    return hipSuccess;
}

static inline void api_release_place(int id) {
    (void)id;
}

static inline api_result api_current_place(int *id, intptr_t *place) {
    api_result result = hipGetDevice(id);
    *place = *id + 1;
    return result;
}

static inline api_result api_enter(intptr_t place, intptr_t *previous) {
    int id = 0;
    api_result result = api_current_place(&id, previous);
    return result ? result : hipSetDevice((int)place - 1);
}

static inline api_result api_leave(intptr_t previous) {
    return hipSetDevice((int)previous - 1);
}

#endif
