/* The adapter for CUDA and for HIP, whose module API mirrors CUDA's driver API. The build picks the
 * names.h, and has compiled the kernels into images, one for each family and type. */
#include <names.h>

#include "images.stamp.h"
#include "isolation.h"
#include "runtime.h"

#include <stdlib.h>
#include <string.h>

#if IS_FOR_NVIDIA
#include "capabilities.h"
#else
#include "architecture.h"
#define HAS_CUDA_CAPABILITIES 0
#endif

#define EMBED_IMAGE(family, letter)                                                                \
    GPU_EMBED(family##_##letter, IMAGE_DIRECTORY "/" #family "_" #letter ".bin");
#define LIST_IMAGE(family, letter) [GPU_##family##_family][GPU_TYPE_##letter] = family##_##letter,

IMAGES(EMBED_IMAGE)
static const char *const images[GPU_FAMILY_COUNT][4] = {IMAGES(LIST_IMAGE)};

struct gpu_device {
    int id;
    intptr_t place; /* 0 until the device is started */
    bool owns_place;
    gpu_family family;
    /* Queued work and graphs may still use a family that has given way. */
    api_module modules[GPU_FAMILY_COUNT][TRIBLAS_COMPLEX_DOUBLE + 1];
    api_function kernels[TRIBLAS_COMPLEX_DOUBLE + 1][GPU_KERNEL_COUNT];
};

struct gpu_queue {
    gpu_device *device;
    api_stream stream;
    bool is_borrowed;
};

static bool check(api_result result, const char *action, tb_report *report) {
    if (result)
        tb_fail(report, result == API_OUT_OF_MEMORY ? TRIBLAS_OUT_OF_MEMORY : TRIBLAS_DEVICE_ERROR,
                API_NAME " failed to %s: %s", action, api_describe(result));
    return !report->status;
}

#define TRY(action, call) (!report->status && check(call, action, report))

static void *new_object(size_t bytes, tb_report *report) {
    void *object = report->status ? NULL : calloc(1, bytes);
    if (!object)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "no host memory for a device or stream");
    return object;
}

static int count_devices(tb_report *report) {
    int count = 0;
    api_result result = API(Init)(0);
    if (!result)
        result = api_device_count(&count);
    if (result)
        tb_fail(report, TRIBLAS_UNAVAILABLE, "no device was found (%s)", api_describe(result));
    return count;
}

static gpu_family family_of(int id, tb_report *report) {
#if IS_FOR_NVIDIA
    int major = 0;
    int minor = 0;
    (void)(TRY("describe its device", API(DeviceGetAttribute)(&major, API_MAJOR, id)) &&
           TRY("describe its device", API(DeviceGetAttribute)(&minor, API_MINOR, id)));
    return gpu_nvidia_family(major, minor, false);
#else
    return hip_family_of(id, report);
#endif
}

static gpu_device *new_device(int id, intptr_t place, gpu_limits *limits, tb_report *report) {
    size_t memory = 0;
    const char *action = "describe its device";
    (void)(TRY(action, API(DeviceGetName)(limits->summary.name, sizeof limits->summary.name, id)) &&
           TRY(action, API(DeviceTotalMem)(&memory, id)) &&
           TRY(action, API(DeviceGetAttribute)(&limits->units, API_UNIT_COUNT, id)));
    limits->summary.is_gpu = limits->summary.has_double = true;
    limits->family = family_of(id, report);
    limits->memory = limits->largest_allocation = (int64_t)memory;
    gpu_device *device = new_object(sizeof *device, report);
    if (device)
        *device = (gpu_device){.id = id, .place = place};
    return device;
}

gpu_device *gpu_pick_device(const tb_config *config, gpu_limits *limits, tb_report *report) {
    limits->summary.count = count_devices(report);
    int index = gpu_device_index(config, limits->summary.count, report);
    int id = 0;
    (void)TRY("find its device", API(DeviceGet)(&id, index));
    return new_device(id, 0, limits, report);
}

gpu_device *gpu_device_of_queue(void *native, gpu_limits *limits, tb_report *report) {
    (void)native;
    int id = 0;
    intptr_t place = 0;
    (void)TRY("find the current device", api_current_place(&id, &place));
    return new_device(id, place, limits, report);
}

bool gpu_use_family(gpu_device *device, gpu_family family) {
    if (!images[family][TRIBLAS_DOUBLE])
        return false;
    device->family = family;
    memset(device->kernels, 0, sizeof device->kernels);
    return true;
}

/* In any other mode, allocating or waiting would spoil a graph that the program is capturing. */
gpu_thread_state gpu_enter(gpu_device *device, tb_report *report) {
    intptr_t place = 0;
    api_capture_mode mode = API_RELAXED_CAPTURE;
    if (!device->place)
        device->owns_place = TRY("start its device", api_retain_place(device->id, &device->place));
    if (TRY("select its device", api_enter(device->place, &place)))
        API(ThreadExchangeStreamCaptureMode)(&mode);
    return (gpu_thread_state){place, (int)mode};
}

void gpu_leave(gpu_device *device, gpu_thread_state previous) {
    (void)device;
    api_capture_mode mode = previous.capture_mode;
    API(ThreadExchangeStreamCaptureMode)(&mode);
    api_leave(previous.place);
}

void gpu_close_device(gpu_device *device) {
    tb_report report = {0};
    gpu_thread_state previous = gpu_enter(device, &report);
    if (!report.status) {
        for (int family = 0; family < GPU_FAMILY_COUNT; family++)
            for (int type = 0; type <= TRIBLAS_COMPLEX_DOUBLE; type++)
                if (device->modules[family][type])
                    API(ModuleUnload)(device->modules[family][type]);
        gpu_leave(device, previous);
    }
    if (device->owns_place)
        api_release_place(device->id);
    free(device);
}

gpu_queue *gpu_borrow_queue(gpu_device *device, void *native, tb_report *report) {
    gpu_queue *queue = new_object(sizeof *queue, report);
    if (queue)
        *queue = (gpu_queue){device, native, true};
    return queue;
}

gpu_queue *gpu_new_queue(gpu_device *device, tb_report *report) {
    gpu_queue *queue = gpu_borrow_queue(device, NULL, report);
    if (queue && TRY("create a stream", api_create_stream(&queue->stream, API_NON_BLOCKING))) {
        queue->is_borrowed = false;
        return queue;
    }
    free(queue);
    return NULL;
}

void gpu_close_queue(gpu_queue *queue) {
    if (queue && !queue->is_borrowed)
        API(StreamDestroy)(queue->stream);
    free(queue);
}

void *gpu_allocate(gpu_device *device, int64_t bytes, tb_report *report) {
    (void)device;
    api_pointer pointer = 0;
    return TRY("allocate device memory", api_allocate(&pointer, (size_t)bytes)) ? (void *)pointer
                                                                                : NULL;
}

void gpu_free(gpu_device *device, void *buffer) {
    (void)device;
    if (buffer)
        api_free((api_pointer)buffer);
}

int64_t gpu_free_bytes(gpu_device *device) {
    (void)device;
    size_t free_bytes;
    size_t total;
    return API(MemGetInfo)(&free_bytes, &total) ? INT64_MAX : (int64_t)free_bytes;
}

gpu_pinned gpu_pin(gpu_queue *queue, int64_t bytes, tb_report *report) {
    (void)queue;
    void *memory = NULL;
    return (gpu_pinned){TRY("pin host memory", api_pin(&memory, (size_t)bytes)) ? memory : NULL,
                        NULL};
}

void gpu_unpin(gpu_queue *queue, gpu_pinned pinned) {
    (void)queue;
    if (pinned.memory)
        api_unpin(pinned.memory);
}

int64_t gpu_buffer_size(gpu_device *device, const void *buffer, bool is_output, tb_report *report) {
    (void)device;
    (void)buffer;
    (void)is_output;
    (void)report;
    return INT64_MAX;
}

/* The runtime never gives two allocations the same id, even at the same address. */
uint64_t gpu_buffer_identity(const void *buffer) {
    unsigned long long id = 0;
    return API(PointerGetAttribute)(&id, API_BUFFER_ID, (api_pointer)buffer) ? 0 : id;
}

typedef struct {
    gpu_device *device;
    triblas_type type;
    tb_report *report;
} request;

/* The driver compiles here if the image has no machine code for the device. */
static void load_module(void *argument) {
    const request *r = argument;
    tb_report *report = r->report;
    gpu_thread_state previous = gpu_enter(r->device, report);
    if (report->status)
        return;
    gpu_family family = r->device->family;
    const char *image = images[gpu_image_family(family, r->type)][r->type];
    check(API(ModuleLoadData)(&r->device->modules[family][r->type], image),
          "load kernels for this architecture", report);
    gpu_leave(r->device, previous);
}

static api_function find_kernel(api_module module, gpu_kernel kernel, tb_report *report) {
    api_function function = NULL;
    (void)TRY("find a kernel", API(ModuleGetFunction)(&function, module, gpu_kernel_names[kernel]));
#if HAS_CUDA_CAPABILITIES
    (void)TRY("give a kernel shared memory", api_from_cuda(cuda_allow_shared(function, kernel)));
#endif
    return report->status ? NULL : function;
}

int gpu_build(gpu_device *device, triblas_type type, gpu_kernel kernel, tb_report *report) {
    const api_module *module = &device->modules[device->family][type];
    if (!*module)
        gpu_run_isolated(load_module, &(request){device, type, report}, report);
    if (!device->kernels[type][kernel])
        device->kernels[type][kernel] = find_kernel(*module, kernel, report);
    return GPU_LARGEST_GROUP;
}

void gpu_upload(gpu_queue *queue, void *buffer, int64_t offset, const void *host, int64_t bytes,
                tb_report *report) {
    api_pointer to = (api_pointer)((char *)buffer + offset);
    (void)TRY("upload", API(MemcpyHtoDAsync)(to, (void *)host, (size_t)bytes, queue->stream));
}

void gpu_download(gpu_queue *queue, void *host, const void *buffer, int64_t offset, int64_t bytes,
                  tb_report *report) {
    api_pointer from = (api_pointer)((const char *)buffer + offset);
    (void)TRY("download", API(MemcpyDtoHAsync)(host, from, (size_t)bytes, queue->stream));
}

void gpu_launch(gpu_queue *queue, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
                const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters,
                tb_report *report) {
    void *arguments[GPU_BUFFER_COUNT + 1];
    for (int i = 0; i < GPU_BUFFER_COUNT; i++)
        arguments[i] = (void *)&buffers[i];
    arguments[GPU_BUFFER_COUNT] = (void *)parameters;
    api_function function = queue->device->kernels[type][kernel];
#if HAS_CUDA_CAPABILITIES
    gpu_family family = queue->device->family;
    if (gpu_can(family, GPU_LARGE_SHARED) || gpu_can(family, GPU_EARLY_LAUNCH)) {
        (void)TRY("launch a kernel",
                  api_from_cuda(cuda_launch(family, function, kernel, (unsigned)groups,
                                            (unsigned)threads, queue->stream, arguments)));
        return;
    }
#endif
    (void)TRY("launch a kernel", api_launch(function, (unsigned)groups, 1, 1, (unsigned)threads, 1,
                                            1, 0, queue->stream, arguments, NULL));
}

/* A stream starts its work unasked. */
void gpu_flush(gpu_queue *queue, tb_report *report) {
    (void)queue;
    (void)report;
}

void gpu_finish(gpu_queue *queue, tb_report *report) {
    check(API(StreamSynchronize)(queue->stream), "finish its work", report);
}
