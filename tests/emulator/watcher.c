/* Linked into a copy of a GPU module, around two of its runtime's functions. It tells the tests
 * which kernels ran, and lets them spoil one. */
#include "runtime.h"

#define FOR_TESTS __attribute__((visibility("default")))

FOR_TESTS int watched_launches[GPU_KERNEL_COUNT];

/* The spoiled kernel overlooks some flags. With none given, it does nothing: always, or only when
 * its matrices lie backwards. */
FOR_TESTS int spoiled_kernel = -1, overlooked_flags, is_idle_only_backwards;

FOR_TESTS int has_no_memory;

// NOLINTBEGIN(bugprone-reserved-identifier)
__typeof__(gpu_launch) __real_gpu_launch, __wrap_gpu_launch;
__typeof__(gpu_allocate) __real_gpu_allocate, __wrap_gpu_allocate;

void *__wrap_gpu_allocate(gpu_device *device, int64_t bytes, tb_report *report) {
    if (has_no_memory)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "the watcher refuses memory");
    return __real_gpu_allocate(device, bytes, report);
}

void __wrap_gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups,
                       int threads, const void *const buffers[GPU_BUFFER_COUNT],
                       const gpu_parameters *parameters, tb_report *report) {
    if (report->status)
        return;
    watched_launches[kernel]++;
    gpu_parameters seen = *parameters;
    if ((int)kernel == spoiled_kernel) {
        seen.flags &= ~overlooked_flags;
        if (!overlooked_flags && (!is_idle_only_backwards || seen.b.down < 0))
            return;
    }
    __real_gpu_launch(queue, type, kernel, groups, threads, buffers, &seen, report);
}
// NOLINTEND(bugprone-reserved-identifier)
