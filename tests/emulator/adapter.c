/* A runtime whose device is the CPU. It runs the source of the kernels of one FAMILY, which PoCL
 * cannot build, under the plans that a GPU with few multiprocessors would get. */
#include "kernels.h"

#include <stdlib.h>
#include <string.h>

/* Devices and queues have no state. */
static char anything;

// NOLINTBEGIN(misc-unused-parameters)

void gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
                const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters,
                tb_report *report) {
    if (!report->status)
        emulate(FAMILY, type, kernel, groups, threads, buffers, parameters);
}

gpu_device *gpu_device_of_queue(void *native, gpu_limits *limits, tb_report *report) {
    *limits = (gpu_limits){.summary = {.name = "emulator", .count = 1, .has_double = true},
                           .family = FAMILY,
                           .units = 4,
                           .memory = 1 << 30,
                           .largest_allocation = 1 << 30};
    return (gpu_device *)&anything;
}

gpu_device *gpu_pick_device(const tb_config *config, gpu_limits *limits, tb_report *report) {
    return gpu_device_of_queue(NULL, limits, report);
}

/* New memory holds NaN. */
void *gpu_allocate(gpu_device *device, int64_t bytes, tb_report *report) {
    if (report->status)
        return NULL;
    void *memory = malloc((size_t)bytes);
    if (!memory)
        abort();
    return memset(memory, 0xff, (size_t)bytes);
}

void gpu_upload(gpu_queue *queue, void *buffer, int64_t offset, const void *host, int64_t bytes,
                tb_report *report) {
    if (!report->status)
        memcpy((char *)buffer + offset, host, (size_t)bytes);
}

void gpu_download(gpu_queue *queue, void *host, const void *buffer, int64_t offset, int64_t bytes,
                  tb_report *report) {
    if (!report->status)
        memcpy(host, (const char *)buffer + offset, (size_t)bytes);
}

// clang-format off
bool gpu_use_family(gpu_device *device, gpu_family family) { return family == FAMILY; }
void gpu_close_device(gpu_device *device) {}
gpu_thread_state gpu_enter(gpu_device *device, tb_report *report) { return (gpu_thread_state){0}; }
void gpu_leave(gpu_device *device, gpu_thread_state previous) {}
gpu_queue *gpu_new_queue(gpu_device *device, tb_report *report) { return (gpu_queue *)&anything; }
gpu_queue *gpu_borrow_queue(gpu_device *device, void *native, tb_report *report) { return (gpu_queue *)&anything; }
void gpu_close_queue(gpu_queue *queue) {}
void gpu_free(gpu_device *device, void *buffer) { free(buffer); }
int64_t gpu_free_bytes(gpu_device *device) { return INT64_MAX; }
gpu_pinned gpu_pin(gpu_queue *queue, int64_t bytes, tb_report *report) { return (gpu_pinned){gpu_allocate(NULL, bytes, report), NULL}; }
void gpu_unpin(gpu_queue *queue, gpu_pinned pinned) { free(pinned.memory); }
int64_t gpu_buffer_size(gpu_device *device, const void *buffer, bool is_output, tb_report *report) { return INT64_MAX; }
uint64_t gpu_buffer_identity(const void *buffer) { return 0; }
int gpu_build(gpu_device *device, triblas_type type, gpu_kernel kernel, tb_report *report) { return GPU_LARGEST_GROUP; }
void gpu_flush(gpu_queue *queue, tb_report *report) {}
void gpu_finish(gpu_queue *queue, tb_report *report) {}
// clang-format on

// NOLINTEND(misc-unused-parameters)
