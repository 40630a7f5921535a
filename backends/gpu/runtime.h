/* What a GPU runtime's adapter provides: devices, memory, queues and launches. The module for that
 * runtime is its adapter linked with the rest of this directory.
 *
 * A function that takes a report does nothing if the report already holds a failure. Buffers are
 * the runtime's own handles or device pointers. */
#ifndef GPU_RUNTIME_H
#define GPU_RUNTIME_H

#include "family.h"
#include "kernels/catalogue.h"
#include "tb_module.h"

typedef struct gpu_device gpu_device;
typedef struct gpu_queue gpu_queue;

enum { GPU_LEAST_GROUP = 32, GPU_LARGEST_GROUP = 256 };

#define GPU_KERNEL_NAME(name, ...) "triblas_" #name,
static const char *const gpu_kernel_names[] = {GPU_KERNELS(GPU_KERNEL_NAME)};

static inline bool gpu_copies_chunks(gpu_kernel kernel) {
    return kernel == GPU_update_huge || kernel == GPU_update_general_huge;
}

/* For a runtime whose callers order their work by events. */
typedef struct {
    void (*wait)(gpu_queue *queue, uint32_t count, const void *events, tb_report *report);
    void (*record)(gpu_queue *queue, void *event, tb_report *report);
} gpu_events;

typedef struct {
    tb_device summary;
    gpu_events events;
    gpu_family family;
    int units; /* multiprocessors */
    int64_t memory, largest_allocation;
} gpu_limits;

/* Host memory that the device reaches at full speed. */
typedef struct {
    char *memory;
    void *handle;
} gpu_pinned;

/* What a thread had selected in the runtime before it came to us. */
typedef struct {
    intptr_t place;
    int capture_mode;
} gpu_thread_state;

/* Both describe a device: the one that config picks, or the one behind a caller's queue. */
gpu_device *gpu_pick_device(const tb_config *config, gpu_limits *limits, tb_report *report);
gpu_device *gpu_device_of_queue(void *native, gpu_limits *limits, tb_report *report);
void gpu_close_device(gpu_device *device);
/* Builds and launches take their kernels from this family from now on. It is the one in the
 * device's limits, or a lesser one. Returns false, and changes nothing, if the module lacks it. */
bool gpu_use_family(gpu_device *device, gpu_family family);

/* The calls below are made between these two, which start the device on first use and leave the
 * thread's state as it was. gpu_leave follows only a gpu_enter that did not fail. */
gpu_thread_state gpu_enter(gpu_device *device, tb_report *report);
void gpu_leave(gpu_device *device, gpu_thread_state previous);

gpu_queue *gpu_new_queue(gpu_device *device, tb_report *report);
gpu_queue *gpu_borrow_queue(gpu_device *device, void *native, tb_report *report);
void gpu_close_queue(gpu_queue *queue);

void *gpu_allocate(gpu_device *device, int64_t bytes, tb_report *report);
/* For a buffer that no queued work uses, or NULL. */
void gpu_free(gpu_device *device, void *buffer);
/* The device memory that nobody uses now, or INT64_MAX if the runtime does not say. */
int64_t gpu_free_bytes(gpu_device *device);
gpu_pinned gpu_pin(gpu_queue *queue, int64_t bytes, tb_report *report);
void gpu_unpin(gpu_queue *queue, gpu_pinned pinned);
/* The size of a caller's buffer, or INT64_MAX if the runtime does not say. Fails if kernels may not
 * read it, or may not write one that is_output. */
int64_t gpu_buffer_size(gpu_device *device, const void *buffer, bool is_output, tb_report *report);
/* A number that changes if the program resets the device, which frees the buffer under us. */
uint64_t gpu_buffer_identity(const void *buffer);

/* Makes a kernel ready to launch, which is cheap once it has been done. Returns the most threads
 * that its groups can have: a power of two from GPU_LEAST_GROUP to GPU_LARGEST_GROUP. */
int gpu_build(gpu_device *device, triblas_type type, gpu_kernel kernel, tb_report *report);

/* These run in the order of their queue, and return at once. Offsets are in bytes. */
void gpu_upload(gpu_queue *queue, void *buffer, int64_t offset, const void *host, int64_t bytes,
                tb_report *report);
void gpu_download(gpu_queue *queue, void *host, const void *buffer, int64_t offset, int64_t bytes,
                  tb_report *report);
void gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
                const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters,
                tb_report *report);

/* Sends what is queued to the device. */
void gpu_flush(gpu_queue *queue, tb_report *report);
/* Waits for the queue even after a failure, so that nothing still writes to host memory. */
void gpu_finish(gpu_queue *queue, tb_report *report);

/* The index that config picks among count devices, or a failure that says why there is none. */
static inline int gpu_device_index(const tb_config *config, int count, tb_report *report) {
    if (count == 0)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "no device was found");
    else if (config->device >= count)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "TRIBLAS_DEVICE is %d, but the last device is %d",
                config->device, count - 1);
    else
        return config->device >= 0 ? config->device : config->local_rank % count;
    return 0;
}

/* Puts a file into the library, as the bytes of name and a closing zero. */
#define GPU_EMBED(name, path)                                                                      \
    __asm__(".pushsection .rodata\n.balign 4096\n" #name ":\n.incbin \"" path                      \
            "\"\n.byte 0\n.popsection");                                                           \
    extern const char(name)[] __attribute__((visibility("hidden")))

#endif
