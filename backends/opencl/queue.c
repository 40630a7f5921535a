/* OpenCL memory, queues, events and launches. */
#include "device.h"

#include <stdlib.h>

enum { MOST_EVENTS = 256 };

struct gpu_queue {
    gpu_device *device;
    cl_command_queue native;
    bool is_borrowed, is_out_of_order;
    /* On our own queues. Neither clFinish nor a later command need tell of one that failed. */
    cl_event events[MOST_EVENTS];
    cl_uint event_count;
};

static gpu_queue *wrap(gpu_device *device, cl_command_queue native, tb_report *report) {
    gpu_queue *queue = calloc(1, sizeof *queue);
    if (queue) {
        *queue = (gpu_queue){.device = device, .native = native};
    } else {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a queue");
        clReleaseCommandQueue(native);
    }
    return queue;
}

gpu_queue *gpu_new_queue(gpu_device *device, tb_report *report) {
    if (report->status)
        return NULL;
    cl_int code;
    cl_command_queue native = clCreateCommandQueue(device->context, device->id, 0, &code);
    return opencl_check_allocation(code, "clCreateCommandQueue", report)
               ? wrap(device, native, report)
               : NULL;
}

gpu_queue *gpu_borrow_queue(gpu_device *device, void *native, tb_report *report) {
    cl_command_queue_properties properties = 0;
    if (!OPENCL_CALL(report, clGetCommandQueueInfo, native, CL_QUEUE_PROPERTIES, sizeof properties,
                     &properties, NULL) ||
        !OPENCL_CALL(report, clRetainCommandQueue, native))
        return NULL;
    gpu_queue *queue = wrap(device, native, report);
    if (queue) {
        queue->is_borrowed = true;
        queue->is_out_of_order = properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    }
    return queue;
}

static void forget_events(gpu_queue *queue) {
    while (queue->event_count > 0)
        clReleaseEvent(queue->events[--queue->event_count]);
}

void gpu_close_queue(gpu_queue *queue) {
    if (!queue)
        return;
    forget_events(queue);
    clReleaseCommandQueue(queue->native);
    free(queue);
}

/* Orders the next command after all before it, and says where its event goes. */
static cl_event *begin_command(gpu_queue *queue, tb_report *report) {
    if (report->status)
        return NULL;
    if (queue->is_out_of_order)
        (void)OPENCL_CALL(report, clEnqueueBarrierWithWaitList, queue->native, 0, NULL, NULL);
    if (queue->event_count == MOST_EVENTS)
        gpu_finish(queue, report);
    return queue->is_borrowed ? NULL : &queue->events[queue->event_count];
}

#define ENQUEUE(function, ...)                                                                     \
    do {                                                                                           \
        cl_event *event = begin_command(queue, report);                                            \
        if (OPENCL_CALL(report, function, queue->native, __VA_ARGS__, 0, NULL, event) && event)    \
            queue->event_count++;                                                                  \
    } while (0)

static void *create_buffer(gpu_device *device, cl_mem_flags flags, int64_t bytes,
                           tb_report *report) {
    if (report->status)
        return NULL;
    cl_int code;
    cl_mem buffer = clCreateBuffer(device->context, flags, (size_t)bytes, NULL, &code);
    opencl_check_allocation(code, "clCreateBuffer", report);
    return buffer;
}

void *gpu_allocate(gpu_device *device, int64_t bytes, tb_report *report) {
    return create_buffer(device, CL_MEM_READ_WRITE, bytes, report);
}

void gpu_free(gpu_device *device, void *buffer) {
    (void)device;
    if (buffer)
        clReleaseMemObject(buffer);
}

int64_t gpu_free_bytes(gpu_device *device) {
    (void)device;
    return INT64_MAX;
}

gpu_pinned gpu_pin(gpu_queue *queue, int64_t bytes, tb_report *report) {
    cl_mem buffer = create_buffer(queue->device, CL_MEM_ALLOC_HOST_PTR, bytes, report);
    if (!buffer)
        return (gpu_pinned){0};
    cl_int code;
    void *memory = clEnqueueMapBuffer(queue->native, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                      (size_t)bytes, 0, NULL, NULL, &code);
    opencl_check(code, "clEnqueueMapBuffer", report);
    return (gpu_pinned){memory, buffer};
}

void gpu_unpin(gpu_queue *queue, gpu_pinned pinned) {
    if (pinned.memory) {
        clEnqueueUnmapMemObject(queue->native, pinned.handle, pinned.memory, 0, NULL, NULL);
        clFinish(queue->native);
    }
    gpu_free(queue->device, pinned.handle);
}

int64_t gpu_buffer_size(gpu_device *device, const void *buffer, bool is_output, tb_report *report) {
    cl_mem memory = (cl_mem)buffer;
    size_t bytes = 0;
    cl_context context = NULL;
    cl_mem_flags flags = 0;
    if (!(OPENCL_CALL(report, clGetMemObjectInfo, memory, CL_MEM_SIZE, sizeof bytes, &bytes,
                      NULL) &&
          OPENCL_CALL(report, clGetMemObjectInfo, memory, CL_MEM_FLAGS, sizeof flags, &flags,
                      NULL) &&
          OPENCL_CALL(report, clGetMemObjectInfo, memory, CL_MEM_CONTEXT, sizeof(cl_context),
                      &context, NULL)))
        return 0;
    if (context != device->context)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "a buffer belongs to another OpenCL context");
    if (flags & CL_MEM_WRITE_ONLY)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "a buffer is CL_MEM_WRITE_ONLY, but kernels read it");
    if (is_output && (flags & CL_MEM_READ_ONLY))
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "a buffer is CL_MEM_READ_ONLY, but kernels write it");
    return (int64_t)bytes;
}

/* OpenCL has no reset. */
uint64_t gpu_buffer_identity(const void *buffer) {
    (void)buffer;
    return 0;
}

void gpu_upload(gpu_queue *queue, void *buffer, int64_t offset, const void *host, int64_t bytes,
                tb_report *report) {
    ENQUEUE(clEnqueueWriteBuffer, buffer, CL_FALSE, (size_t)offset, (size_t)bytes, host);
}

void gpu_download(gpu_queue *queue, void *host, const void *buffer, int64_t offset, int64_t bytes,
                  tb_report *report) {
    ENQUEUE(clEnqueueReadBuffer, (cl_mem)buffer, CL_FALSE, (size_t)offset, (size_t)bytes, host);
}

void gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
                const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters,
                tb_report *report) {
    if (report->status)
        return;
    cl_kernel built = queue->device->kernels[type][kernel].object;
    for (cl_uint i = 0; i < GPU_BUFFER_COUNT; i++)
        (void)OPENCL_CALL(report, clSetKernelArg, built, i, sizeof(cl_mem), &buffers[i]);
    (void)OPENCL_CALL(report, clSetKernelArg, built, GPU_BUFFER_COUNT, sizeof *parameters,
                      parameters);
    size_t local = (size_t)threads;
    size_t global = (size_t)groups * local;
    ENQUEUE(clEnqueueNDRangeKernel, built, 1, NULL, &global, &local);
}

void gpu_flush(gpu_queue *queue, tb_report *report) {
    (void)OPENCL_CALL(report, clFlush, queue->native);
}

/* NVIDIA's clWaitForEvents can succeed though one of the events has failed. */
static void check_events(const gpu_queue *queue, tb_report *report) {
    for (cl_uint i = 0; i < queue->event_count; i++) {
        cl_int status = CL_COMPLETE;
        if (OPENCL_CALL(report, clGetEventInfo, queue->events[i], CL_EVENT_COMMAND_EXECUTION_STATUS,
                        sizeof status, &status, NULL))
            opencl_check(status, "a queued command", report);
    }
}

void gpu_finish(gpu_queue *queue, tb_report *report) {
    if (queue->event_count)
        opencl_check(clWaitForEvents(queue->event_count, queue->events), "clWaitForEvents", report);
    check_events(queue, report);
    if (!queue->event_count || report->status)
        opencl_check(clFinish(queue->native), "clFinish", report);
    forget_events(queue);
}

static void wait_for_events(gpu_queue *queue, uint32_t count, const void *events,
                            tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueBarrierWithWaitList, queue->native, count, events, NULL);
}

static void record_event(gpu_queue *queue, void *event, tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueMarkerWithWaitList, queue->native, 0, NULL, event);
}

const gpu_events opencl_events = {wait_for_events, record_event};
