/* The OpenCL runtime on the first GPU or else any device, with CLBlast's dtrsm as a peer. */
#include "contender.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static cl_context context;
static cl_command_queue queue;

static void must(cl_int code) {
    if (code) {
        fprintf(stderr, "OpenCL error %d\n", code);
        exit(1);
    }
}

static void *allocate(int64_t bytes) {
    cl_int code;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, (size_t)bytes, NULL, &code);
    must(code);
    return buffer;
}

static void release(void *buffer) {
    must(clReleaseMemObject(buffer));
}

static void write_buffer(void *buffer, const void *host, int64_t bytes) {
    must(clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, (size_t)bytes, host, 0, NULL, NULL));
}

static void read_buffer(void *host, void *buffer, int64_t bytes) {
    must(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, (size_t)bytes, host, 0, NULL, NULL));
}

static void copy(void *to, void *from, int64_t bytes) {
    must(clEnqueueCopyBuffer(queue, from, to, 0, 0, (size_t)bytes, 0, NULL, NULL));
}

static void finish(void) {
    must(clFinish(queue));
}

static cl_device_id first_device(cl_device_type type) {
    cl_platform_id platforms[16];
    cl_uint count = 0;
    clGetPlatformIDs(16, platforms, &count);
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    }
    return NULL;
}

const device_runtime *opencl_runtime(void) {
    static device_runtime runtime = {allocate, release, write_buffer, read_buffer,
                                     copy,     finish,  NULL};
    if (queue)
        return &runtime;
    cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
    if (!device && !(device = first_device(CL_DEVICE_TYPE_ALL)))
        return NULL;
    cl_int code;
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    must(code);
    runtime.queue = queue = clCreateCommandQueue(context, device, 0, &code);
    must(code);
    return &runtime;
}

/* Square dtrsm up to 8192 only: the rest would take minutes. */
static bool begin(const contender *self, placed_trial *p) {
    (void)self;
    const shape *s = &p->trial->shape;
    return s->routine == TRSM && s->type == TRIBLAS_DOUBLE && s->batch == 1 &&
           s->order == s->count && s->order <= 8192;
}

/* CLBlast's flags have CBLAS's values. */
static void call(const contender *self, const placed_trial *p, int which) {
    typedef int dtrsm(int, int, int, int, int, size_t, size_t, double, cl_mem, size_t, size_t,
                      cl_mem, size_t, size_t, cl_command_queue *, cl_event *);
    const trial *t = p->trial;
    tb_flags f = t->flags;
    must(((dtrsm *)self->handle)(f.layout, f.side, f.uplo, f.trans, f.diag, (size_t)t->m,
                                 (size_t)t->n, 1, p->a, 0, (size_t)t->a.ld, p->b[which], 0,
                                 (size_t)t->b.ld, &queue, NULL));
}

bool open_clblast(contender *c) {
    void *library = dlopen("libclblast.so.1", RTLD_NOW);
    if (!library || !opencl_runtime())
        return false;
    *c = (contender){
        "clblast", opencl_runtime(), dlsym(library, "CLBlastDtrsm"), sizeof(int32_t), begin, call,
        NULL};
    return true;
}
