/* A queue, and the device memory that work on it needs. */
#ifndef GPU_CONTEXT_H
#define GPU_CONTEXT_H

#include "runtime.h"

/* A range of a buffer, in bytes. */
typedef struct {
    void *buffer;
    int64_t offset, bytes;
} gpu_space;

enum { GPU_SPACE_ALIGNMENT = 256 };

/* Takes bytes from the start of a space, and returns their offset. */
int64_t gpu_take(gpu_space *space, int64_t bytes);

/* The reserve starts with the counters of a chained launch and one info. The rest is a workspace
 * that every plan can make do with. */
enum {
    GPU_COUNTER_COUNT = 24 << 10,
    GPU_INFO_OFFSET = 4 * GPU_COUNTER_COUNT,
    GPU_HEADER_BYTES = GPU_INFO_OFFSET + 256,
    GPU_RESERVE_BYTES = 1 << 20,
    GPU_DEFAULT_WORKSPACE = 64 << 20
};

struct tb_context {
    const tb_config *config;
    gpu_device *device;
    gpu_limits limits;
    gpu_queue *queue;
    void *reserve;
    void *trial_reserve; /* kept between self-checks, since a driver may free a buffer late */
    void *own_workspace;
    gpu_space workspace;
    bool is_checked[TRIBLAS_COMPLEX_DOUBLE + 1][GPU_KERNEL_COUNT];
    bool *dry_run; /* if given, a launch only marks its kernel here */
};

/* Moves down from this family to the first that is within cap and that the module has. Returns
 * false if there is none. */
bool gpu_choose_family(tb_context *context, gpu_family family, tb_kernels cap);

/* Allocates the memory of a context whose device has been entered. It may have its reserve. */
void gpu_equip(tb_context *context, int64_t workspace_bytes, tb_report *report);
void gpu_use_workspace(tb_context *context, void *buffer, int64_t bytes);

#endif
