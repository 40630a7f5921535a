#include "stager.h"

#include "tb_clock.h"

/* A tile of one granule, in any precision, always counts as fitting. */
enum { LEAST_ALLOWANCE = 4 << 20, LEAST_RESIDENT = 256 << 10 };

static const double SECONDS_BETWEEN_RAISES = 1;

void gpu_start_stager(gpu_stager *s, tb_report *report) {
    tb_context *context = &s->context;
    s->line.config = s->config;
    s->line.context = context;
    gpu_queue **queues[] = {&context->queue, &s->line.up, &s->line.down};
    for (int i = 0; i < 3; i++)
        *queues[i] = *queues[i] ? *queues[i] : gpu_new_queue(context->device, report);
    gpu_equip(context, 0, report);
    if (report->status) {
        gpu_free(context->device, context->reserve);
        context->reserve = NULL;
    } else {
        s->identity = gpu_buffer_identity(context->reserve);
    }
}

void gpu_check_for_reset(const gpu_stager *s, tb_report *report) {
    if (!report->status && s->context.reserve &&
        gpu_buffer_identity(s->context.reserve) != s->identity)
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "the device has been reset or lost");
}

static int64_t largest_buffer(const gpu_stager *s, int64_t most, int64_t share) {
    return tb_min(tb_min(most, s->context.limits.largest_allocation), s->allowance / share);
}

int64_t gpu_largest_slice(const gpu_stager *s) {
    return largest_buffer(s, GPU_LARGEST_SLICE, 16);
}

/* A smaller one is no better than the rest of the reserve. */
static int64_t wanted_workspace(const gpu_stager *s) {
    int64_t bytes = largest_buffer(s, GPU_DEFAULT_WORKSPACE, 8);
    return bytes > GPU_RESERVE_BYTES ? bytes : 0;
}

/* The self-check has a reserve of its own. */
int64_t gpu_resident_budget(const gpu_stager *s) {
    return s->allowance - 2L * GPU_RESERVE_BYTES - GPU_DEVICE_BUFFERS * gpu_largest_slice(s) -
           wanted_workspace(s) - s->installed_bytes;
}

int64_t gpu_largest_resident(const gpu_stager *s) {
    return tb_max(LEAST_RESIDENT, largest_buffer(s, gpu_resident_budget(s), 1));
}

static void free_workspace(gpu_stager *s) {
    gpu_free(s->context.device, s->context.own_workspace);
    s->context.own_workspace = NULL;
    s->workspace_bytes = 0;
    gpu_use_workspace(&s->context, NULL, 0);
}

/* Three quarters of what is free leaves room for the kernels, and for the device's other users. */
void gpu_claim_memory(gpu_stager *s, tb_report *report) {
    tb_context *context = &s->context;
    if (report->status)
        return;
    if (!s->allowance || tb_seconds() - s->allowed_at > SECONDS_BETWEEN_RAISES) {
        int64_t most = tb_min(context->limits.memory, gpu_free_bytes(context->device)) / 4 * 3;
        if (s->config->device_memory)
            most = tb_min(most, s->config->device_memory);
        s->allowance = tb_max(s->allowance, tb_max(most, LEAST_ALLOWANCE));
        s->allowed_at = tb_seconds();
    }
    int64_t bytes = wanted_workspace(s);
    if (bytes <= s->workspace_bytes)
        return;
    free_workspace(s);
    context->own_workspace = gpu_allocate(context->device, bytes, report);
    s->workspace_bytes = context->own_workspace ? bytes : 0;
    gpu_use_workspace(context, context->own_workspace, s->workspace_bytes);
}

void gpu_forget_allowance(gpu_stager *s) {
    s->allowance = 0;
}

bool gpu_halve_allowance(gpu_stager *s) {
    s->allowance = s->allowance > LEAST_ALLOWANCE ? tb_max(s->allowance / 2, LEAST_ALLOWANCE) : 0;
    s->allowed_at = tb_seconds();
    return s->allowance > 0;
}

void gpu_free_resident(gpu_stager *s) {
    gpu_free(s->context.device, s->resident.buffer);
    s->resident = (gpu_space){0};
}

void gpu_grow_resident(gpu_stager *s, int64_t bytes, tb_report *report) {
    if (bytes <= s->resident.bytes || report->status)
        return;
    gpu_free_resident(s);
    s->resident.buffer = gpu_allocate(s->context.device, bytes, report);
    s->resident.bytes = s->resident.buffer ? bytes : 0;
}

bool gpu_holds_much(const gpu_stager *s) {
    return s->resident.bytes > s->context.limits.memory / 16;
}

void gpu_free_buffers(gpu_stager *s) {
    gpu_free_resident(s);
    gpu_free_pipeline(&s->line);
    free_workspace(s);
    gpu_free(s->context.device, s->context.trial_reserve);
    s->context.trial_reserve = NULL;
}
