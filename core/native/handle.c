#include "handle.h"

#include "names/describe.h"
#include "routing/loader.h"
#include "routing/offload.h"
#include "triblas_cuda.h"
#include "triblas_hip.h"
#include "triblas_opencl.h"

const char *triblas_version(void) {
    return TB_VERSION;
}

int triblas_thread_count(void) {
    return tb_thread_count(NULL);
}

void triblas_limit_threads(int limit) {
    tb_limit_threads(limit);
}

triblas_status tb_check_handle(const triblas_handle *handle, triblas_type type) {
    if (!handle)
        return tb_refuse(TRIBLAS_BAD_ARGUMENT, "handle is NULL");
    if ((unsigned)type > TRIBLAS_COMPLEX_DOUBLE)
        return tb_refuse(type == TRIBLAS_HALF ? TRIBLAS_UNSUPPORTED : TRIBLAS_BAD_ARGUMENT,
                         type == TRIBLAS_HALF
                             ? "half precision is only for triblas_invert_blocks on device data"
                             : "type is not a triblas_type");
    if (handle->target.context && tb_is_double(type) && !handle->device.has_double)
        return tb_refuse(TRIBLAS_UNSUPPORTED, "%s has no double precision", handle->device.name);
    return TRIBLAS_SUCCESS;
}

static void name_threads(tb_device *cpu) {
    int threads = tb_thread_count(NULL);
    size_t used = strlen(cpu->name);
    snprintf(cpu->name + used, sizeof cpu->name - used, ", %d thread%s", threads,
             threads == 1 ? "" : "s");
}

static triblas_status create(triblas_handle **handle, tb_backend backend, bool on_device,
                             void *queue) {
    if (!handle)
        return tb_refuse(TRIBLAS_BAD_ARGUMENT, "handle is NULL");
    *handle = NULL;
    tb_report report;
    tb_begin(&report);
    tb_backend first = backend == TB_AUTO ? TB_CPU : backend;
    const tb_module *module =
        on_device || tb_load(TB_CPU, &report) ? tb_load(first, &report) : NULL;
    if (!module)
        return tb_refuse(report.status, "%s: %s", tb_backend_names[first], report.cause);
    triblas_handle *h = malloc(sizeof *h);
    if (!h)
        return tb_refuse(TRIBLAS_OUT_OF_MEMORY, "no host memory for a handle");
    *h = (triblas_handle){{backend, module, NULL, "device data"}, *tb_device_of(first)};
    if (first == TB_CPU)
        name_threads(&h->device);
    if (on_device)
        h->target.context = module->attach(queue, &h->device, &report);
    if (report.status)
        free(h);
    else
        *handle = h;
    return tb_conclude(&report);
}

#define AFTER_A_COMMA(NAME, name, ...) ", " #name

triblas_status triblas_create(triblas_handle **handle, const char *backend) {
    int named = backend ? tb_find_name(backend, tb_backend_names) : (int)tb_get_settings()->backend;
    if (backend && (named < 0 || named == TB_HOST))
        return tb_refuse(TRIBLAS_BAD_ARGUMENT,
                         "no backend is called \"%s\": use auto" TB_BACKENDS(AFTER_A_COMMA),
                         backend);
    if (backend)
        return create(handle, named, false, NULL);
    /* A backend named by the environment may fall back, as it does for the BLAS names. */
    triblas_status status = create(handle, TB_AUTO, false, NULL);
    if (handle && *handle)
        (*handle)->target.backend = named;
    return status;
}

triblas_status triblas_opencl_create(triblas_handle **handle, struct _cl_command_queue *queue) {
    return create(handle, TB_OPENCL, true, queue);
}

triblas_status triblas_cuda_create(triblas_handle **handle, void *stream) {
    return create(handle, TB_CUDA, true, stream);
}

triblas_status triblas_hip_create(triblas_handle **handle, void *stream) {
    return create(handle, TB_HIP, true, stream);
}

void triblas_destroy(triblas_handle *handle) {
    tb_report report;
    tb_begin(&report);
    if (handle && handle->target.context && tb_load(handle->target.backend, &report))
        handle->target.module->detach(handle->target.context);
    free(handle);
}

const char *triblas_device_name(const triblas_handle *handle) {
    return handle ? handle->device.name : "";
}

typedef struct {
    const tb_module *module;
    tb_context *context;
    triblas_type type;
} warming;

static void warm_up(void *context, tb_report *report) {
    const warming *w = context;
    w->module->warm_up(w->context, w->type, report);
}

triblas_status triblas_warm_up(triblas_handle *handle, triblas_type type) {
    triblas_status status = tb_check_handle(handle, tb_working_type(type));
    if (status)
        return status;
    tb_report report;
    tb_begin(&report);
    tb_backend backend = handle->target.backend;
    bool is_gpu = backend > TB_CPU && backend < TB_HOST;
    warming w = {is_gpu ? tb_load(backend, &report) : NULL, handle->target.context,
                 tb_working_type(type)};
    if (w.module && w.context)
        warm_up(&w, &report);
    else if (w.module)
        tb_run_staged(w.module, warm_up, &w, &report);
    return tb_conclude(&report);
}

triblas_status triblas_workspace_size(triblas_handle *handle, triblas_type type, int64_t order,
                                      int64_t batch, int64_t *bytes) {
    triblas_status status = tb_check_handle(handle, tb_working_type(type));
    if (status)
        return status;
    if (order < 0 || tb_overflows(order, order))
        return tb_check_fault("workspace_size", TB_BAD_ORDER);
    if (batch < 0 || tb_overflows(batch, 1) || !bytes)
        return tb_check_fault("workspace_size", bytes ? TB_BAD_BATCH : TB_BAD_BYTES);
    const tb_target *t = &handle->target;
    *bytes = t->context ? t->module->workspace_size(t->context, type, order, batch) : 0;
    return TRIBLAS_SUCCESS;
}

triblas_status triblas_set_workspace(triblas_handle *handle, void *memory, int64_t bytes) {
    if (!handle || bytes < 0 || (bytes && !memory))
        return tb_check_fault("set_workspace", !handle     ? TB_BAD_HANDLE
                                               : bytes < 0 ? TB_BAD_BYTES
                                                           : TB_BAD_MEMORY);
    tb_report report;
    tb_begin(&report);
    if (handle->target.context)
        handle->target.module->set_workspace(handle->target.context, memory, bytes, &report);
    return tb_conclude(&report);
}

static bool is_on_opencl_queue(const triblas_handle *handle) {
    return handle && handle->target.context && handle->target.backend == TB_OPENCL;
}

triblas_status triblas_opencl_wait(triblas_handle *handle, uint32_t count,
                                   struct _cl_event *const *events) {
    if (!is_on_opencl_queue(handle) || (count && !events))
        return tb_check_fault("opencl_wait",
                              is_on_opencl_queue(handle) ? TB_BAD_EVENTS : TB_BAD_HANDLE);
    tb_report report;
    tb_begin(&report);
    if (count)
        handle->target.module->wait(handle->target.context, count, events, &report);
    return tb_conclude(&report);
}

triblas_status triblas_opencl_record(triblas_handle *handle, struct _cl_event **event) {
    if (!is_on_opencl_queue(handle) || !event)
        return tb_check_fault("opencl_record", event ? TB_BAD_HANDLE : TB_BAD_EVENT);
    tb_report report;
    tb_begin(&report);
    handle->target.module->record(handle->target.context, event, &report);
    return tb_conclude(&report);
}
