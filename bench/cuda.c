/* The CUDA runtime. */
#include "contender.h"
#include "nvidia_status.h"

#include <cuda_runtime_api.h>

static cudaStream_t stream;

static void finish(void) {
    MUST(cudaStreamSynchronize(stream));
}

static void *allocate(int64_t bytes) {
    void *buffer;
    MUST(cudaMalloc(&buffer, (size_t)bytes));
    return buffer;
}

static void release(void *buffer) {
    MUST(cudaFree(buffer));
}

static void copy(void *to, void *from, int64_t bytes) {
    MUST(cudaMemcpyAsync(to, from, (size_t)bytes, cudaMemcpyDefault, stream));
}

static void write_buffer(void *buffer, const void *host, int64_t bytes) {
    copy(buffer, (void *)host, bytes);
    finish();
}

static void read_buffer(void *host, void *buffer, int64_t bytes) {
    write_buffer(host, buffer, bytes);
}

const device_runtime *cuda_runtime(void) {
    static device_runtime runtime = {allocate, release, write_buffer, read_buffer,
                                     copy,     finish,  NULL};
    if (!stream && cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking))
        return NULL;
    runtime.queue = stream;
    return &runtime;
}
