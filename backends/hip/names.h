/* The HIP runtime under the names that adapter.c uses. cuda/names.h is its twin. Nothing here
 * touches the structures that differ between HIP 5 and 6. */
#ifndef ADAPTER_NAMES_H
#define ADAPTER_NAMES_H

#include <hip/hip_runtime_api.h>
#include <stdint.h>

#define API(name) hip##name
#define API_NAME "HIP"
#define API_OUT_OF_MEMORY hipErrorOutOfMemory
#define API_UNIT_COUNT hipDeviceAttributeMultiprocessorCount
#define API_MAJOR hipDeviceAttributeComputeCapabilityMajor
#define API_MINOR hipDeviceAttributeComputeCapabilityMinor
#define API_NON_BLOCKING hipStreamNonBlocking

typedef hipError_t api_result;
typedef hipStream_t api_stream;
typedef hipModule_t api_module;
typedef hipFunction_t api_function;
typedef hipDeviceptr_t api_pointer;

#define api_device_count hipGetDeviceCount
#define api_allocate(pointer, bytes) hipMalloc((void **)(pointer), bytes)
#define api_free(pointer) hipFree((void *)(pointer))
#define api_pin(memory, bytes) hipHostMalloc(memory, bytes, hipHostMallocDefault)
#define api_unpin hipHostFree
#define api_create_stream hipStreamCreateWithFlags
#define api_launch hipModuleLaunchKernel
#define api_describe hipGetErrorString

/* A place is where work runs: for HIP, a device's index plus one. */
static inline api_result api_place_of_device(int index, intptr_t *place) {
    *place = index + 1;
    return hipSuccess;
}

static inline api_result api_current_place(int *index, intptr_t *place) {
    api_result result = hipGetDevice(index);
    *place = *index + 1;
    return result;
}

static inline api_result api_enter(intptr_t place, intptr_t *previous) {
    int index = 0;
    api_result result = api_current_place(&index, previous);
    return result ? result : hipSetDevice((int)place - 1);
}

static inline api_result api_leave(intptr_t previous) {
    return hipSetDevice((int)previous - 1);
}

#endif
