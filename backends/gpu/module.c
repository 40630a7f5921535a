/* The entry points of every GPU module. */
#include "blocked.h"
#include "bounds.h"
#include "check.h"
#include "shelter.h"
#include "staging.h"

#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>

/* Host data goes through one stager, a call at a time: one call already fills the link. */
static gpu_stager stager;

/* What a thread that comes into the module must find as it was afterwards. */
typedef struct {
    tb_context *context;
    bool has_entered;
    gpu_thread_state previous;
    fenv_t floating_point;
    int cancel_state;
} visit;

/* NULL stands for the stager's context. */
static visit begin_visit(tb_context *context, tb_report *report) {
    visit v = {.context = context ? context : &stager.context};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &v.cancel_state);
    feholdexcept(&v.floating_point);
    v.previous = gpu_enter(v.context->device, report);
    v.has_entered = !report->status;
    if (!context)
        gpu_check_for_reset(&stager, report);
    return v;
}

static void end_visit(const visit *v) {
    if (v->has_entered)
        gpu_leave(v->context->device, v->previous);
    fesetenv(&v->floating_point);
    pthread_setcancelstate(v->cancel_state, NULL);
}

static void start_device(void *report) {
    visit v = begin_visit(NULL, report);
    gpu_start_stager(&stager, report);
    end_visit(&v);
}

static void begin_staging(const tb_problem *whole, tb_report *report) {
    if (!stager.context.reserve)
        gpu_run_sheltered(start_device, report, report);
    visit v = begin_visit(NULL, report);
    gpu_begin_staging(&stager, whole, report);
    end_visit(&v);
}

static bool fits(const tb_problem *p) {
    return gpu_fits(&stager, p);
}

/* After a reset there is nothing left to free. */
static void free_with(void (*action)(gpu_stager *stager)) {
    tb_report report = {0};
    if (!stager.context.reserve)
        return;
    visit v = begin_visit(NULL, &report);
    if (!report.status)
        action(&stager);
    end_visit(&v);
}

static void end_staging(void) {
    if (gpu_holds_much(&stager))
        free_with(gpu_free_resident);
}

static void free_buffers(void) {
    free_with(gpu_free_buffers);
    gpu_forget_allowance(&stager);
}

static bool use_less_memory(void) {
    free_with(gpu_free_buffers);
    return gpu_halve_allowance(&stager);
}

static void pick_device(void *report) {
    stager.context.device = gpu_pick_device(stager.config, &stager.context.limits, report);
}

static void open_gpu(const tb_config *config, tb_device *device, tb_report *report) {
    stager.config = config;
    gpu_run_sheltered(pick_device, report, report);
    *device = stager.context.limits.summary;
}

static void run(tb_context *context, const tb_problem *p, tb_report *report) {
    visit v = begin_visit(context, report);
    if (context) {
        gpu_check_bounds(context->device, p, report);
        gpu_run(context, p, report);
    } else {
        gpu_run_staged(&stager, p, report);
    }
    end_visit(&v);
}

/* A prepared triangle remembers its type, to give its memory back to the budget. */
typedef struct {
    gpu_blocks blocks;
    triblas_type type;
} prepared;

static void free_prepared(tb_context *context, prepared *t) {
    gpu_free(context->device, t->blocks.buffer);
    gpu_evict(&stager, &t->blocks.resident, t->type);
    free(t);
}

/* Puts the triangle, and any inverses of the caller's, where the device can read them. */
static bool install(tb_problem *solve, tb_supplied *supplied, tb_matrix *row_of_blocks,
                    tb_report *report) {
    solve->a = gpu_install(&stager, solve, &solve->a, tb_region_of_a(solve), report);
    tb_matrix *given = &supplied->inverses;
    if (!solve->a.base || !given->base)
        return solve->a.base;
    int64_t size = supplied->size;
    int64_t count = tb_ceil_div(solve->position + solve->a.rows, size);
    int64_t lowest = given->offset - (given->item_stride < 0 ? count * size * size - 1 : 0);
    tb_matrix host = tb_dense(given->base, lowest, size, count * size);
    *row_of_blocks = gpu_install(&stager, solve, &host, TB_WHOLE, report);
    given->base = row_of_blocks->base;
    given->offset -= lowest;
    return true;
}

/* Returns NULL, with no failure, for host data that is too large to stay on the device. */
static tb_blocks *prepare(tb_context *context, const tb_problem *solve, const tb_supplied *supplied,
                          tb_report *report) {
    prepared *t = calloc(1, sizeof *t);
    if (!t) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a prepared triangle");
        return NULL;
    }
    visit v = begin_visit(context, report);
    tb_problem placed = *solve;
    tb_supplied given = *supplied;
    tb_matrix temporary = {0};
    if (context)
        gpu_check_prepared_bounds(context->device, solve, supplied, report);
    bool is_placed = !report->status && (context || install(&placed, &given, &temporary, report));
    if (is_placed) {
        int64_t largest = gpu_geometry_of(&v.context->limits, solve->type, GPU_invert).rows;
        int64_t size = tb_inner_block_size(given.size, largest);
        gpu_space space = {.bytes = gpu_blocks_bytes(v.context, solve, size)};
        space.buffer = gpu_allocate(v.context->device, space.bytes, report);
        t->blocks =
            gpu_invert_blocks(v.context, &placed, size, &given, space, (gpu_info){0}, report);
        t->type = solve->type;
    }
    if (is_placed && !context) {
        t->blocks.resident = placed.a;
        gpu_finish(v.context->queue, report);
        gpu_evict(&stager, &temporary, solve->type);
    }
    bool is_ready = is_placed && !report->status;
    if (!is_ready)
        free_prepared(v.context, t);
    end_visit(&v);
    return is_ready ? &t->blocks.header : NULL;
}

static void release(tb_context *context, tb_blocks *blocks) {
    tb_report report = {0};
    visit v = begin_visit(context, &report);
    if (!report.status) {
        gpu_finish(v.context->queue, &report);
        free_prepared(v.context, (prepared *)blocks);
    }
    end_visit(&v);
}

static bool is_finite(tb_context *context, const tb_problem *p, const tb_matrix *operand,
                      tb_region region, tb_report *report) {
    static const int64_t zero = 0;
    int64_t found = 0;
    visit v = begin_visit(context, report);
    tb_problem scan = {.type = p->type, .a = *operand};
    scan = tb_items(scan, p->first_item, p->batch);
    gpu_check_bounds(context->device, &scan, report);
    scan.b = *operand;
    scan.type = tb_working_type(p->type);
    gpu_info info = {context->reserve, GPU_INFO_OFFSET / sizeof found, 0};
    gpu_arguments arguments = gpu_arguments_of(&scan, info);
    arguments.parameters.flags |= p->type == TRIBLAS_HALF ? GPU_FROM_HALF : 0;
    gpu_check_kernel(context, scan.type, GPU_find_special, report);
    gpu_upload(context->queue, context->reserve, GPU_INFO_OFFSET, &zero, sizeof zero, report);
    gpu_launch_elementwise(context, GPU_find_special, &arguments, region, report);
    gpu_download(context->queue, &found, context->reserve, GPU_INFO_OFFSET, sizeof found, report);
    gpu_finish(context->queue, report);
    end_visit(&v);
    return !found;
}

static void warm_up(tb_context *context, triblas_type type, tb_report *report) {
    visit v = begin_visit(context, report);
    for (gpu_kernel kernel = 0; kernel < GPU_KERNEL_COUNT; kernel++) {
        if (!gpu_geometry_of(&v.context->limits, type, kernel).wanted_threads)
            continue;
        gpu_build(v.context->device, type, kernel, report);
        gpu_check_kernel(v.context, type, kernel, report);
    }
    end_visit(&v);
}

static void detach(tb_context *context) {
    tb_report report = {0};
    visit v = begin_visit(context, &report);
    if (context->queue)
        gpu_finish(context->queue, &report);
    gpu_free(context->device, context->reserve);
    gpu_free(context->device, context->own_workspace);
    gpu_close_queue(context->queue);
    end_visit(&v);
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
    visit v = begin_visit(context, report);
    context->queue = gpu_borrow_queue(context->device, queue, report);
    int64_t cap = stager.config->device_memory;
    gpu_equip(context, cap ? tb_min(cap / 2, GPU_DEFAULT_WORKSPACE) : GPU_DEFAULT_WORKSPACE,
              report);
    end_visit(&v);
    *device = context->limits.summary;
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
    visit v = begin_visit(context, report);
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
    end_visit(&v);
}

static void wait_for_events(tb_context *context, uint32_t count, const void *events,
                            tb_report *report) {
    gpu_wait_for_events(context->queue, count, events, report);
}

static void record_event(tb_context *context, void *event, tb_report *report) {
    gpu_record_event(context->queue, event, report);
}

const tb_module triblas_module = {
    .version = TB_MODULE_VERSION,
    .open = open_gpu,
    .run = run,
    .prepare = prepare,
    .release = release,
    .is_finite = is_finite,
    .staging = {begin_staging, fits, end_staging, free_buffers, use_less_memory},
    .warm_up = warm_up,
    .attach = attach,
    .detach = detach,
    .workspace_size = workspace_size,
    .set_workspace = set_workspace,
    .wait = wait_for_events,
    .record = record_event};
