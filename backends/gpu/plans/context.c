#include "context.h"

#include <string.h>

int64_t gpu_take(gpu_space *space, int64_t bytes) {
    int64_t offset = space->offset;
    space->offset += tb_round_up(bytes, GPU_SPACE_ALIGNMENT);
    space->bytes -= tb_round_up(bytes, GPU_SPACE_ALIGNMENT);
    return offset;
}

bool gpu_choose_family(tb_context *context, gpu_family family, tb_kernels cap) {
    while (!gpu_is_within(family, cap) || !gpu_use_family(context->device, family)) {
        if (family == GPU_fma_plain_family)
            return false;
        family = gpu_lesser_family(family);
    }
    context->limits.family = family;
    memset(context->is_checked, 0, sizeof context->is_checked);
    return true;
}

static gpu_space spare_reserve(const tb_context *context) {
    return (gpu_space){context->reserve, GPU_HEADER_BYTES, GPU_RESERVE_BYTES - GPU_HEADER_BYTES};
}

void gpu_use_workspace(tb_context *context, void *buffer, int64_t bytes) {
    gpu_space spare = spare_reserve(context);
    context->workspace = bytes > spare.bytes ? (gpu_space){buffer, 0, bytes} : spare;
}

/* On a queue of our own, since the caller's may be waiting for something. */
void gpu_equip(tb_context *context, int64_t workspace_bytes, tb_report *report) {
    static const char zeros[GPU_HEADER_BYTES];
    if (!context->reserve)
        context->reserve = gpu_allocate(context->device, GPU_RESERVE_BYTES, report);
    if (workspace_bytes > GPU_RESERVE_BYTES)
        context->own_workspace = gpu_allocate(context->device, workspace_bytes, report);
    gpu_use_workspace(context, context->own_workspace,
                      context->own_workspace ? workspace_bytes : 0);
    gpu_queue *queue = gpu_new_queue(context->device, report);
    if (!queue)
        return;
    gpu_upload(queue, context->reserve, 0, zeros, sizeof zeros, report);
    gpu_finish(queue, report);
    gpu_close_queue(queue);
}
