#include "context.h"

#include "plan.h"

#include <math.h>
#include <stdlib.h>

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

/* Three blocks on the devices with the largest, the last one ragged. */
enum { ORDER = 131, COLUMNS = 3, ELEMENTS = ORDER * (ORDER + COLUMNS) };

static void set(void *array, triblas_type type, int64_t index, double value) {
    int64_t real_index = tb_is_complex(type) ? 2 * index : index;
    if (tb_is_double(type))
        ((double *)array)[real_index] = value;
    else
        ((float *)array)[real_index] = (float)value;
}

static double known_a(int64_t i, int64_t j) {
    return i == j ? 2 : (double)((i * 7 + j * 3) % 5 - 2) / 256;
}

static double known_x(int64_t i, int64_t j) {
    return (double)((i + 5 * j) % 7 - 3);
}

/* A, and then B = A·X, all exact even in single precision. */
static void write_known_problem(void *array, triblas_type type) {
    for (int64_t i = 0; i < ORDER; i++) {
        for (int64_t k = 0; k <= i; k++)
            set(array, type, i + k * ORDER, known_a(i, k));
        for (int64_t j = 0; j < COLUMNS; j++) {
            double sum = 0;
            for (int64_t k = 0; k <= i; k++)
                sum += known_a(i, k) * known_x(k, j);
            set(array, type, i + (ORDER + j) * ORDER, sum);
        }
    }
}

static bool holds_known_answer(const void *array, triblas_type type) {
    tb_matrix x = tb_dense(array, (int64_t)ORDER * ORDER, ORDER, COLUMNS);
    for (int64_t j = 0; j < COLUMNS; j++)
        for (int64_t i = 0; i < ORDER; i++) {
            triblas_scalar found =
                tb_read_scalar(type, tb_address(&x, tb_element_size(type), i, j));
            double error = fabs(found.re - known_x(i, j)) + fabs(found.im);
            if (!(error < (tb_is_double(type) ? 1e-13 : 1e-4)))
                return false;
        }
    return true;
}

/* In a context of its own, to stay clear of whatever the caller has queued. */
void gpu_check_self(tb_context *context, triblas_type type, tb_report *report) {
    if (context->is_checked[type] || report->status)
        return;
    int64_t bytes = ELEMENTS * tb_element_size(type);
    void *host = calloc(1, (size_t)bytes);
    if (!host) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for the self-check");
        return;
    }
    write_known_problem(host, type);
    tb_context own = {.device = context->device, .limits = context->limits};
    own.queue = gpu_new_queue(own.device, report);
    gpu_equip(&own, 0, report);
    if (!report->status) {
        int64_t start = gpu_take(&own.workspace, bytes);
        int64_t first = start / tb_element_size(type);
        tb_problem p = {.operation = TB_SOLVE, .type = type, .alpha.re = 1, .batch = 1};
        p.a = tb_dense(own.reserve, first, ORDER, ORDER);
        p.b = tb_dense(own.reserve, first + (int64_t)ORDER * ORDER, ORDER, COLUMNS);
        gpu_upload(own.queue, own.reserve, start, host, bytes, report);
        gpu_run(&own, &p, report);
        gpu_download(own.queue, host, own.reserve, start, bytes, report);
        gpu_finish(own.queue, report);
    }
    if (!report->status && !holds_known_answer(host, type))
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "%s got a known problem wrong",
                context->limits.summary.name);
    context->is_checked[type] = !report->status;
    report->method = TB_ANY_METHOD;
    gpu_close_queue(own.queue);
    gpu_free(own.device, own.reserve);
    free(host);
}
