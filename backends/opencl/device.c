/* Finds and describes OpenCL devices. */
#include "device.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, LEAST_LOCAL_MEMORY = 32 << 10 };

bool opencl_check(cl_int code, const char *call, tb_report *report) {
    if (code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_HOST_MEMORY)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "%s ran out of memory (OpenCL error %d)", call,
                code);
    else if (code != CL_SUCCESS)
        tb_fail(report, TRIBLAS_DEVICE_ERROR, "%s failed with OpenCL error %d", call, code);
    return !report->status;
}

bool opencl_check_allocation(cl_int code, const char *call, tb_report *report) {
    return opencl_check(code == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code, call,
                        report);
}

#define QUERY(name, variable)                                                                      \
    OPENCL_CALL(report, clGetDeviceInfo, d->id, name, sizeof(variable), &(variable), NULL)

static gpu_family nvidia_family(const gpu_device *d) {
    cl_uint major = 0;
    cl_uint minor = 1;
    clGetDeviceInfo(d->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL);
    clGetDeviceInfo(d->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL);
    return gpu_nvidia_family((int)major, (int)minor, true);
}

/* Before version 1.2, some of the functions that we call are null pointers in the driver. */
static bool is_usable(cl_device_id id) {
    char version[1024] = "";
    cl_bool is_available = CL_FALSE;
    cl_bool has_compiler = CL_FALSE;
    clGetDeviceInfo(id, CL_DEVICE_VERSION, sizeof version, version, NULL);
    clGetDeviceInfo(id, CL_DEVICE_AVAILABLE, sizeof is_available, &is_available, NULL);
    clGetDeviceInfo(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof has_compiler, &has_compiler, NULL);
    return is_available && has_compiler && strverscmp(version, "OpenCL 1.2") >= 0;
}

static void describe(gpu_device *d, tb_report *report) {
    char name[1024] = "";
    cl_device_type type = 0;
    cl_device_fp_config singles = 0;
    cl_device_fp_config doubles = 0;
    size_t group = 0;
    size_t sides[16] = {0};
    cl_uint units = 0;
    cl_uint vendor = 0;
    cl_ulong local = 0;
    cl_ulong memory = 0;
    cl_ulong largest = 0;
    if (!(QUERY(CL_DEVICE_NAME, name) && QUERY(CL_DEVICE_TYPE, type) &&
          QUERY(CL_DEVICE_VENDOR_ID, vendor) && QUERY(CL_DEVICE_SINGLE_FP_CONFIG, singles) &&
          QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, doubles) &&
          QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, group) &&
          QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, sides) &&
          QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, units) && QUERY(CL_DEVICE_LOCAL_MEM_SIZE, local) &&
          QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, memory) && QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, largest)))
        return;
    const cl_uint nvidia = 0x10de;
    gpu_limits *limits = &d->limits;
    snprintf(limits->summary.name, sizeof limits->summary.name, "%.127s", name);
    limits->summary.is_cpu = type & CL_DEVICE_TYPE_CPU;
    limits->summary.is_gpu = type & CL_DEVICE_TYPE_GPU;
    limits->summary.has_double = doubles != 0;
    limits->family = vendor == nvidia ? nvidia_family(d) : GPU_fma_plain_family;
    limits->events = opencl_events;
    limits->units = (int)tb_max(units, 1);
    limits->memory = (int64_t)memory;
    limits->largest_allocation = (int64_t)largest;
    d->group_limit = GPU_LARGEST_GROUP;
    while (d->group_limit > tb_min((int64_t)group, (int64_t)sides[0]))
        d->group_limit /= 2;
    d->divides_exactly = singles & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    if (d->group_limit < GPU_LEAST_GROUP || local < LEAST_LOCAL_MEMORY)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "%s lacks work-groups of 32 or 32 KiB of local memory",
                name);
}

static gpu_device *new_device(cl_device_id id, int count, gpu_limits *limits, tb_report *report) {
    gpu_device *d = report->status ? NULL : calloc(1, sizeof *d);
    if (!d) {
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a device");
        return NULL;
    }
    d->id = id;
    describe(d, report);
    d->limits.summary.count = count;
    *limits = d->limits;
    if (!report->status)
        return d;
    free(d);
    return NULL;
}

static bool is_listed(long index, const char *list) {
    for (char *rest; *list; list = rest + (*rest == ',')) {
        long entry = strtol(list, &rest, 10);
        if (rest == list || entry < 0 || entry == index)
            return rest != list && entry == index;
    }
    return false;
}

/* Users hide AMD's GPUs with HIP's variables, which its OpenCL driver does not read. NVIDIA's reads
 * CUDA's. */
static bool is_hidden(cl_device_id id, cl_uint index) {
    const cl_uint amd = 0x1002;
    cl_uint vendor = 0;
    clGetDeviceInfo(id, CL_DEVICE_VENDOR_ID, sizeof vendor, &vendor, NULL);
    const char *visible = getenv("HIP_VISIBLE_DEVICES");
    visible = visible ? visible : getenv("CUDA_VISIBLE_DEVICES");
    return vendor == amd && visible && !is_listed(index, visible);
}

/* A platform without such devices, or a broken one, adds none. */
static int list_devices(cl_device_type type, cl_device_id *ids, int count) {
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint found = 0;
    if (clGetPlatformIDs(MOST_PLATFORMS, platforms, &found) != CL_SUCCESS)
        return count;
    for (cl_uint i = 0; i < found && i < MOST_PLATFORMS; i++) {
        cl_device_id offered[MOST_DEVICES];
        cl_uint offers = 0;
        if (clGetDeviceIDs(platforms[i], type, MOST_DEVICES, offered, &offers) != CL_SUCCESS)
            continue;
        for (cl_uint k = 0; k < offers && k < MOST_DEVICES && count < MOST_DEVICES; k++)
            if (is_usable(offered[k]) && !(type == CL_DEVICE_TYPE_GPU && is_hidden(offered[k], k)))
                ids[count++] = offered[k];
    }
    return count;
}

/* GPUs come first in the numbering, and no rank gets another kind of device where there is one. */
gpu_device *gpu_pick_device(const tb_config *config, gpu_limits *limits, tb_report *report) {
    cl_device_id ids[MOST_DEVICES] = {0};
    const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                    CL_DEVICE_TYPE_CPU};
    int count = 0;
    for (int i = 0; i < 3 && count <= tb_max(config->device, 0); i++)
        count = list_devices(kinds[i], ids, count);
    return new_device(ids[gpu_device_index(config, count, report)], count, limits, report);
}

gpu_device *gpu_device_of_queue(void *native, gpu_limits *limits, tb_report *report) {
    cl_device_id id = NULL;
    cl_context context = NULL;
    if (!native)
        tb_fail(report, TRIBLAS_BAD_ARGUMENT, "queue is NULL");
    (void)(OPENCL_CALL(report, clGetCommandQueueInfo, native, CL_QUEUE_DEVICE, sizeof(cl_device_id),
                       &id, NULL) &&
           OPENCL_CALL(report, clGetCommandQueueInfo, native, CL_QUEUE_CONTEXT, sizeof(cl_context),
                       &context, NULL));
    if (!report->status && !is_usable(id))
        tb_fail(report, TRIBLAS_UNAVAILABLE, "the queue's device lacks OpenCL 1.2 or a compiler");
    gpu_device *d = new_device(id, 1, limits, report);
    if (d && OPENCL_CALL(report, clRetainContext, context))
        d->context = context;
    return d;
}

static void release_kernels(gpu_device *d) {
    for (int type = 0; type <= TRIBLAS_COMPLEX_DOUBLE; type++)
        for (int kernel = 0; kernel < GPU_KERNEL_COUNT; kernel++)
            if (d->kernels[type][kernel].object)
                clReleaseKernel(d->kernels[type][kernel].object);
    memset(d->kernels, 0, sizeof d->kernels);
}

bool gpu_use_family(gpu_device *d, gpu_family family) {
    release_kernels(d);
    d->limits.family = family;
    return true;
}

void gpu_close_device(gpu_device *d) {
    release_kernels(d);
    if (d->context)
        clReleaseContext(d->context);
    free(d);
}

/* OpenCL has no current device. */
gpu_thread_state gpu_enter(gpu_device *d, tb_report *report) {
    cl_platform_id platform = NULL;
    if (d->context || !OPENCL_CALL(report, clGetDeviceInfo, d->id, CL_DEVICE_PLATFORM,
                                   sizeof(cl_platform_id), &platform, NULL))
        return (gpu_thread_state){0};
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform, 0};
    cl_int code;
    d->context = clCreateContext(properties, 1, &d->id, NULL, NULL, &code);
    opencl_check_allocation(code, "clCreateContext", report);
    return (gpu_thread_state){0};
}

void gpu_leave(gpu_device *d, gpu_thread_state previous) {
    (void)d;
    (void)previous;
}
