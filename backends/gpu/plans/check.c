#include "check.h"

#include "known/elements.h"
#include "known/factors.h"
#include "known/products.h"
#include "known/solves.h"

#include <stdlib.h>

/* A kernel does not compile unless there is a check named after its source. */
#define CHECK_OF(name, source, ...) check_##source,
static bool (*const checks[])(trial *t) = {GPU_KERNELS(CHECK_OF)};

/* What a kernel should not read is NaN. */
static bool passes(trial *t, triblas_type type, bool is_second) {
    t->is_second = t->unit = is_second;
    t->conjugates_a = !is_second && tb_is_complex(type);
    t->p = (tb_problem){.type = type, .alpha.re = is_second ? -2 : 1, .batch = 1};
    memset(t->memory, 0xff, (size_t)device_bytes(t));
    return checks[t->kernel](t);
}

void gpu_check_kernel(tb_context *context, triblas_type type, gpu_kernel kernel,
                      tb_report *report) {
    if (context->is_checked[type][kernel] || report->status)
        return;
    trial *t = calloc(1, sizeof *t);
    if (!t) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for the self-check");
        return;
    }
    t->context = (tb_context){
        .device = context->device, .limits = context->limits, .reserve = context->trial_reserve};
    t->kernel = kernel;
    t->tile = gpu_geometry_of(&context->limits, type, kernel);
    t->report = report;
    t->context.queue = gpu_new_queue(context->device, report);
    gpu_equip(&t->context, 0, report);
    for (int run = 0; run < 2 && !report->status; run++)
        if (!passes(t, type, run == 1))
            tb_fail(report, TRIBLAS_DEVICE_ERROR, "%s got a known problem wrong in kernel %s",
                    context->limits.summary.name, gpu_kernel_names[kernel]);
    context->is_checked[type][kernel] = !report->status;
    gpu_close_queue(t->context.queue);
    context->trial_reserve = t->context.reserve;
    free(t);
}
