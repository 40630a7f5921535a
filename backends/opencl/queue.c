/* OpenCL memory, queues, events and launches. */
#include "device.h"

#include <stdlib.h>

struct gpu_queue {
    gpu_device *device;
    cl_command_queue native;
    bool is_borrowed, is_out_of_order;
    cl_event latest; /* on our own queues: clFinish need not tell of a command that failed */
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
    return opencl_check(code, "clCreateCommandQueue", report) ? wrap(device, native, report) : NULL;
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

static void forget_latest(gpu_queue *queue) {
    if (queue->latest)
        clReleaseEvent(queue->latest);
    queue->latest = NULL;
}

void gpu_close_queue(gpu_queue *queue) {
    if (!queue)
        return;
    forget_latest(queue);
    clReleaseCommandQueue(queue->native);
    free(queue);
}

/* Orders the next command after all before it, and says where its event goes. */
static cl_event *begin_command(gpu_queue *queue, tb_report *report) {
    if (queue->is_out_of_order)
        (void)OPENCL_CALL(report, clEnqueueBarrierWithWaitList, queue->native, 0, NULL, NULL);
    forget_latest(queue);
    return queue->is_borrowed ? NULL : &queue->latest;
}

static void *create_buffer(gpu_device *device, cl_mem_flags flags, int64_t bytes,
                           tb_report *report) {
    if (report->status)
        return NULL;
    cl_int code;
    cl_mem buffer = clCreateBuffer(device->context, flags, (size_t)bytes, NULL, &code);
    opencl_check(code, "clCreateBuffer", report);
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

int64_t gpu_buffer_size(gpu_device *device, const void *buffer, tb_report *report) {
    size_t bytes = 0;
    cl_context context = NULL;
    if (OPENCL_CALL(report, clGetMemObjectInfo, (cl_mem)buffer, CL_MEM_SIZE, sizeof bytes, &bytes,
                    NULL) &&
        OPENCL_CALL(report, clGetMemObjectInfo, (cl_mem)buffer, CL_MEM_CONTEXT, sizeof(cl_context),
                    &context, NULL) &&
        context != device->context)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "a buffer belongs to another OpenCL context");
    return (int64_t)bytes;
}

void gpu_upload(gpu_queue *queue, void *buffer, int64_t offset, const void *host, int64_t bytes,
                tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueWriteBuffer, queue->native, buffer, CL_FALSE, (size_t)offset,
                      (size_t)bytes, host, 0, NULL, begin_command(queue, report));
}

void gpu_download(gpu_queue *queue, void *host, const void *buffer, int64_t offset, int64_t bytes,
                  tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueReadBuffer, queue->native, (cl_mem)buffer, CL_FALSE,
                      (size_t)offset, (size_t)bytes, host, 0, NULL, begin_command(queue, report));
}

void gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
                const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters,
                tb_report *report) {
    if (report->status)
        return;
    cl_kernel built = queue->device->kernels[type][kernel];
    for (cl_uint i = 0; i < GPU_BUFFER_COUNT; i++)
        (void)OPENCL_CALL(report, clSetKernelArg, built, i, sizeof(cl_mem), &buffers[i]);
    (void)OPENCL_CALL(report, clSetKernelArg, built, GPU_BUFFER_COUNT, sizeof *parameters,
                      parameters);
    size_t local = (size_t)threads;
    size_t global = (size_t)groups * local;
    cl_event *event = begin_command(queue, report);
    (void)OPENCL_CALL(report, clEnqueueNDRangeKernel, queue->native, built, 1, NULL, &global,
                      &local, 0, NULL, event);
}

void gpu_flush(gpu_queue *queue, tb_report *report) {
    (void)OPENCL_CALL(report, clFlush, queue->native);
}

void gpu_finish(gpu_queue *queue, tb_report *report) {
    if (queue->latest)
        opencl_check(clWaitForEvents(1, &queue->latest), "clWaitForEvents", report);
    if (!queue->latest || report->status)
        opencl_check(clFinish(queue->native), "clFinish", report);
    forget_latest(queue);
}

void gpu_wait_for_events(gpu_queue *queue, uint32_t count, const void *events, tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueBarrierWithWaitList, queue->native, count, events, NULL);
}

void gpu_record_event(gpu_queue *queue, void *event, tb_report *report) {
    (void)OPENCL_CALL(report, clEnqueueMarkerWithWaitList, queue->native, 0, NULL, event);
}
