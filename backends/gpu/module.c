/* The entry points of every GPU module. */
#include "bounds.h"
#include "entry.h"
#include "isolation.h"
#include "plans/run.h"
#include "prepared.h"
#include "staging/staging.h"

static void start_device(void *report) {
    gpu_entry entry = gpu_enter_module(NULL, report);
    gpu_start_stager(&gpu_the_stager, report);
    gpu_leave_module(&entry);
}

static void begin_staging(const tb_problem *whole, tb_report *report) {
    if (!gpu_the_stager.context.reserve)
        gpu_run_isolated(start_device, report, report);
    gpu_entry entry = gpu_enter_module(NULL, report);
    gpu_begin_staging(&gpu_the_stager, whole, report);
    gpu_leave_module(&entry);
}

static bool fits(const tb_problem *p) {
    return gpu_fits(&gpu_the_stager, p);
}

/* After a reset there is nothing left to free. */
static void free_with(void (*action)(gpu_stager *stager)) {
    tb_report report = {0};
    if (!gpu_the_stager.context.reserve)
        return;
    gpu_entry entry = gpu_enter_module(NULL, &report);
    if (!report.status)
        action(&gpu_the_stager);
    gpu_leave_module(&entry);
}

static void end_staging(void) {
    if (gpu_holds_much(&gpu_the_stager))
        free_with(gpu_free_resident);
}

static void free_buffers(void) {
    free_with(gpu_free_buffers);
    gpu_forget_allowance(&gpu_the_stager);
}

static bool use_less_memory(void) {
    free_with(gpu_free_buffers);
    return gpu_halve_allowance(&gpu_the_stager);
}

/* Users see the family in the device's name. */
static void choose_family(tb_context *context, tb_device *device, tb_report *report) {
    static const char *const names[] = {TB_KERNELS_NAMES};
    const gpu_limits *limits = &context->limits;
    context->config = gpu_the_stager.config;
    if (!report->status &&
        !gpu_choose_family(context, limits->family, context->config->gpu_kernels))
        tb_fail(report, TRIBLAS_UNAVAILABLE, "the build has no kernels for %s",
                limits->summary.name);
    *device = limits->summary;
    snprintf(device->name, sizeof device->name, "%.110s, %s kernels", limits->summary.name,
             names[gpu_kernels_of(limits->family)]);
}

static void pick_device(void *report) {
    gpu_the_stager.context.device =
        gpu_pick_device(gpu_the_stager.config, &gpu_the_stager.context.limits, report);
}

static void open_gpu(const tb_config *config, tb_device *device, tb_report *report) {
    gpu_the_stager.config = config;
    gpu_run_isolated(pick_device, report, report);
    choose_family(&gpu_the_stager.context, device, report);
}

static void run(tb_context *context, const tb_problem *p, tb_report *report) {
    gpu_entry entry = gpu_enter_module(context, report);
    if (context) {
        gpu_check_bounds(context->device, p, report);
        gpu_run(context, p, report);
    } else {
        gpu_run_staged(&gpu_the_stager, p, report);
    }
    report->kernels = gpu_kernels_of(entry.context->limits.family);
    gpu_leave_module(&entry);
}

static bool is_finite(tb_context *context, const tb_problem *p, const tb_matrix *operand,
                      tb_report *report) {
    static const int64_t zero = 0;
    int64_t found = 0;
    gpu_entry entry = gpu_enter_module(context, report);
    tb_problem scan = {.type = p->type, .a = *operand};
    scan = tb_items(scan, p->first_item, p->batch);
    gpu_check_bounds(context->device, &scan, report);
    scan.b = *operand;
    scan.type = tb_working_type(p->type);
    gpu_info info = {context->reserve, GPU_INFO_OFFSET / sizeof found, 0};
    gpu_arguments arguments = gpu_arguments_of(&scan, info);
    arguments.parameters.flags |= p->type == TRIBLAS_HALF ? GPU_FROM_HALF : 0;
    gpu_make_ready(context, scan.type, (bool[GPU_KERNEL_COUNT]){[GPU_find_special] = true}, report);
    gpu_upload(context->queue, context->reserve, GPU_INFO_OFFSET, &zero, sizeof zero, report);
    gpu_launch_elementwise(context, GPU_find_special, &arguments, tb_stored_region(operand),
                           report);
    gpu_download(context->queue, &found, context->reserve, GPU_INFO_OFFSET, sizeof found, report);
    gpu_finish(context->queue, report);
    gpu_leave_module(&entry);
    return !found;
}

static void warm_up(tb_context *context, triblas_type type, tb_report *report) {
    gpu_entry entry = gpu_enter_module(context, report);
    bool all[GPU_KERNEL_COUNT];
    memset(all, true, sizeof all);
    gpu_make_ready(entry.context, type, all, report);
    gpu_leave_module(&entry);
}

static void detach(tb_context *context) {
    tb_report report = {0};
    gpu_entry entry = gpu_enter_module(context, &report);
    if (context->queue)
        gpu_finish(context->queue, &report);
    gpu_free(context->device, context->reserve);
    gpu_free(context->device, context->trial_reserve);
    gpu_free(context->device, context->own_workspace);
    gpu_close_queue(context->queue);
    gpu_leave_module(&entry);
    gpu_close_device(context->device);
    free(context);
}

static tb_context *attach(void *queue, tb_device *device, tb_report *report) {
    tb_context *context = calloc(1, sizeof *context);
    if (!context) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a handle");
        return NULL;
    }
    context->device = gpu_device_of_queue(queue, &context->limits, report);
    if (!context->device) {
        free(context);
        return NULL;
    }
    gpu_entry entry = gpu_enter_module(context, report);
    choose_family(context, device, report);
    context->queue = gpu_borrow_queue(context->device, queue, report);
    int64_t cap = gpu_the_stager.config->device_memory;
    gpu_equip(context, cap ? tb_min(cap / 2, GPU_DEFAULT_WORKSPACE) : GPU_DEFAULT_WORKSPACE,
              report);
    gpu_leave_module(&entry);
    if (!report->status)
        return context;
    detach(context);
    return NULL;
}

static int64_t workspace_size(tb_context *context, triblas_type type, int64_t order,
                              int64_t batch) {
    return gpu_workspace_size(context, tb_working_type(type), order, batch);
}

static void set_workspace(tb_context *context, void *memory, int64_t bytes, tb_report *report) {
    gpu_entry entry = gpu_enter_module(context, report);
    if (memory && bytes > gpu_buffer_size(context->device, memory, true, report))
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "the workspace buffer is smaller than bytes says");
    if ((uintptr_t)memory % 16)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "the workspace is not aligned to 16 bytes");
    if (!report->status) {
        gpu_finish(context->queue, report);
        gpu_free(context->device, context->own_workspace);
        context->own_workspace = NULL;
        gpu_use_workspace(context, memory, bytes);
    }
    gpu_leave_module(&entry);
}

/* The core calls these only for a runtime that has events. */
static void wait_for_events(tb_context *context, uint32_t count, const void *events,
                            tb_report *report) {
    context->limits.events.wait(context->queue, count, events, report);
}

static void record_event(tb_context *context, void *event, tb_report *report) {
    context->limits.events.record(context->queue, event, report);
}

const tb_module triblas_module = {
    .version = TB_MODULE_VERSION,
    .open = open_gpu,
    .run = run,
    .prepare = gpu_prepare,
    .release = gpu_release,
    .is_finite = is_finite,
    .staging = {begin_staging, fits, end_staging, free_buffers, use_less_memory},
    .warm_up = warm_up,
    .attach = attach,
    .detach = detach,
    .workspace_size = workspace_size,
    .set_workspace = set_workspace,
    .wait = wait_for_events,
    .record = record_event};
