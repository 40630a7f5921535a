/* Preloaded, this stands in for CUDA's driver or for HIP's runtime, so that their adapter runs
 * without a GPU. The work goes to the emulator. A call that the references forbid ends the process,
 * with its line.
 *
 * There are two devices, and the program is taken to be capturing a graph at all times.
 *
 *   SIMULATED_ARCHITECTURE=...  the devices' name to HIP, or their compute capability, as in 86
 *   SIMULATED_FREE=N            the free memory in KiB
 *   SIMULATED_SPEED=N           the clock loses that percentage of the time for which a device is
 *                               in use, and the arithmetic on zeros is skipped
 *   SIMULATED_IDLE=PATTERN      these kernels do nothing, as in sm90/triblas_sweep
 *   SIMULATED_UNLOADABLE=NAME   the images of this family do not load */
#include <names.h>

#include "kernels.h"
#include "problem.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <string.h>
#include <time.h>

/* A CUdevice is a handle, not an index. */
#ifdef __HIP_PLATFORM_AMD__
enum { FIRST_ID = 0 };
#else
enum { FIRST_ID = 100 };
#endif
enum { DEVICES = 2, UNITS = 6, MOST_BUFFERS = 64, ADDRESS_SHIFT = 40, ERROR = 1 };

typedef struct {
    char *memory;
    size_t bytes;
    unsigned long long id;
} buffer;

/* A stream, a module or a function. */
typedef struct {
    int device, resets;
    gpu_family family;
    triblas_type type;
    gpu_kernel kernel;
    int shared_bytes; /* that a launch may ask for */
} object;

static bool has_started;
static buffer buffers[MOST_BUFFERS];
static unsigned long long allocations;
static int resets, retains, launches[DEVICES];
static _Thread_local int current = FIRST_ID ? -1 : 0;
static _Thread_local api_capture_mode capture_mode;

static bool has_only_zeros;
static _Atomic int64_t hidden_nanoseconds;

static int64_t true_nanoseconds(void) {
    struct timespec now;
    ((__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, "clock_gettime"))(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock != CLOCK_MONOTONIC)
        return ((__typeof__(clock_gettime) *)dlsym(RTLD_NEXT, __func__))(clock, now);
    int64_t nanoseconds = true_nanoseconds() - hidden_nanoseconds;
    *now = (struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000};
    return 0;
}

static size_t free_bytes(void) {
    const char *given = getenv("SIMULATED_FREE");
    long bytes = given ? strtol(given, NULL, 10) << 10 : 1L << 30;
    for (int slot = 1; slot < MOST_BUFFERS; slot++)
        bytes -= (long)buffers[slot].bytes;
    return (size_t)tb_max(bytes, 0);
}

static bool is_named(const char *variable, const char *name) {
    const char *pattern = getenv(variable);
    return pattern && fnmatch(pattern, name, 0) == 0;
}

static void do_something_unsafe_in_a_capture(void) {
    REQUIRE(current >= 0 && capture_mode == API_RELAXED_CAPTURE);
}

static int index_of(int id) {
    REQUIRE(has_started && id >= FIRST_ID && id < FIRST_ID + DEVICES);
    return id - FIRST_ID;
}

static void *create(object made) {
    object *copy = malloc(sizeof *copy);
    REQUIRE(copy && current >= 0);
    *copy = made;
    copy->device = current;
    copy->resets = resets;
    return copy;
}

static object *live(void *handle) {
    object *o = handle;
    REQUIRE(o && o->device == current && o->resets == resets);
    return o;
}

static buffer *buffer_at(uintptr_t address) {
    return &buffers[address >> ADDRESS_SHIFT];
}

static int64_t offset_of(uintptr_t address, size_t bytes) {
    size_t offset = address & ((1UL << ADDRESS_SHIFT) - 1);
    REQUIRE(buffer_at(address)->memory && offset + bytes <= buffer_at(address)->bytes);
    return (int64_t)offset;
}

static api_result allocate(api_pointer *pointer, size_t bytes) {
    do_something_unsafe_in_a_capture();
    if (bytes > free_bytes())
        return API_OUT_OF_MEMORY;
    uintptr_t slot = 1;
    while (buffers[slot].memory)
        REQUIRE(++slot < MOST_BUFFERS);
    buffers[slot] = (buffer){malloc(bytes), bytes, ++allocations};
    REQUIRE(buffers[slot].memory);
    uintptr_t address = slot << ADDRESS_SHIFT;
    *pointer = (api_pointer)address;
    return 0;
}

static api_result release(uintptr_t address) {
    do_something_unsafe_in_a_capture();
    REQUIRE(offset_of(address, 0) == 0);
    free(buffer_at(address)->memory);
    *buffer_at(address) = (buffer){0};
    return 0;
}

static api_result pin(void **memory, size_t bytes, unsigned flags) {
    REQUIRE(flags == 0);
    do_something_unsafe_in_a_capture();
    *memory = malloc(bytes);
    return *memory ? 0 : API_OUT_OF_MEMORY;
}

static api_result identify(void *id, uintptr_t address) {
    *(unsigned long long *)id = buffer_at(address)->id;
    return buffer_at(address)->memory ? 0 : ERROR;
}

static api_result describe(int *value, int attribute, int id) {
    index_of(id);
    const char *architecture = getenv("SIMULATED_ARCHITECTURE");
    REQUIRE(architecture);
    int capability = (int)strtol(architecture, NULL, 10);
    *value = attribute == API_MAJOR   ? capability / 10
             : attribute == API_MINOR ? capability % 10
                                      : UNITS;
    return 0;
}

/* A lone word is an info, and says nothing of the matrix. */
static api_result upload(uintptr_t to, const void *from, size_t bytes, api_stream stream) {
    int64_t offset = offset_of(to, bytes);
    if (bytes > sizeof(int64_t))
        has_only_zeros = getenv("SIMULATED_SPEED") && !*(const char *)from &&
                         memcmp(from, (const char *)from + 1, bytes - 1) == 0;
    live(stream);
    memcpy(buffer_at(to)->memory + offset, from, bytes);
    return 0;
}

static bool is_image(const unsigned char *image, const object *module) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s_%c.bin", IMAGE_DIRECTORY, gpu_family_name(module->family),
             "sdcz"[module->type]);
    FILE *file = fopen(path, "rb");
    REQUIRE(file);
    int byte = getc(file);
    while (byte != EOF && byte == *image++)
        byte = getc(file);
    fclose(file);
    return byte == EOF;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

api_result API(Init)(unsigned flags) {
    REQUIRE(flags == 0);
    has_started = true;
    return 0;
}

api_result api_device_count(int *count) {
    enum { NOT_INITIALIZED = 3 };
    *count = DEVICES;
    return has_started ? 0 : NOT_INITIALIZED;
}

api_result API(DeviceGet)(int *id, int index) {
    *id = FIRST_ID + index;
    return index < DEVICES ? 0 : ERROR;
}

api_result API(DeviceGetName)(char *name, int length, int id) {
    snprintf(name, (size_t)length, "simulated device %d", index_of(id));
    return 0;
}

api_result API(DeviceTotalMem)(size_t *bytes, int id) {
    index_of(id);
    *bytes = 1 << 30;
    return 0;
}

api_result API(MemGetInfo)(size_t *bytes, size_t *total) {
    *bytes = free_bytes();
    return API(DeviceTotalMem)(total, FIRST_ID + current);
}

/* The adapter relaxes the mode for just as long as it uses the device. */
api_result API(ThreadExchangeStreamCaptureMode)(api_capture_mode *mode) {
    static _Thread_local int64_t since;
    const char *speed = getenv("SIMULATED_SPEED");
    if (*mode == API_RELAXED_CAPTURE)
        since = true_nanoseconds() - hidden_nanoseconds;
    else if (speed)
        hidden_nanoseconds +=
            (true_nanoseconds() - hidden_nanoseconds - since) / 100 * strtol(speed, NULL, 10);
    api_capture_mode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return 0;
}

api_result api_create_stream(api_stream *stream, unsigned flags) {
    REQUIRE(flags == API_NON_BLOCKING);
    *stream = create((object){0});
    return 0;
}

api_result API(StreamSynchronize)(api_stream stream) {
    do_something_unsafe_in_a_capture();
    if (stream)
        live(stream);
    return 0;
}

api_result API(StreamDestroy)(api_stream stream) {
    free(live(stream));
    return 0;
}

api_result API(ModuleLoadData)(api_module *module, const void *image) {
    do_something_unsafe_in_a_capture();
#define LIST_IMAGE(name, letter)                                                                   \
    {.family = GPU_##name##_family, .type = (triblas_type)GPU_TYPE_##letter},
    static const object built[] = {IMAGES(LIST_IMAGE)};
    const object *found = built;
    while (!is_image(image, found))
        REQUIRE(++found < built + sizeof built / sizeof *built);
    if (is_named("SIMULATED_UNLOADABLE", gpu_family_name(found->family)))
        return (api_result)ERROR;
    *module = create(*found);
    return 0;
}

api_result API(ModuleUnload)(api_module module) {
    do_something_unsafe_in_a_capture();
    free(live(module));
    return 0;
}

api_result API(ModuleGetFunction)(api_function *function, api_module module, const char *name) {
    object found = *live(module);
    while (strcmp(name, gpu_kernel_names[found.kernel]) != 0)
        REQUIRE(++found.kernel < GPU_KERNEL_COUNT);
    *function = create(found);
    return 0;
}

static api_result launch(api_function function, unsigned groups, unsigned threads, unsigned shared,
                         api_stream stream, void **arguments, void **extra) {
    REQUIRE(!extra && (int)shared <= live(function)->shared_bytes);
    REQUIRE(groups > 0 && (uint64_t)groups * threads <= UINT32_MAX);
    const void *memory[GPU_BUFFER_COUNT];
    for (int i = 0; i < GPU_BUFFER_COUNT; i++) {
        uintptr_t address = *(const uintptr_t *)arguments[i];
        REQUIRE(!address || offset_of(address, 1) == 0);
        memory[i] = buffer_at(address)->memory;
    }
    const object *f = live(function);
    live(stream);
    char name[64];
    snprintf(name, sizeof name, "%s/%s", gpu_family_name(f->family), gpu_kernel_names[f->kernel]);
    if (!has_only_zeros && !is_named("SIMULATED_IDLE", name))
        emulate(f->family, f->type, f->kernel, groups, (int)threads, memory,
                arguments[GPU_BUFFER_COUNT]);
    launches[current]++;
    return 0;
}

api_result api_launch(api_function function, unsigned groups, unsigned groups_y, unsigned groups_z,
                      unsigned threads, unsigned threads_y, unsigned threads_z, unsigned shared,
                      api_stream stream, void **arguments, void **extra) {
    REQUIRE(groups_y * groups_z * threads_y * threads_z == 1);
    return launch(function, groups, threads, shared, stream, arguments, extra);
}

api_result API(MemcpyDtoHAsync)(void *to, api_pointer from, size_t bytes, api_stream stream) {
    int64_t offset = offset_of((uintptr_t)from, bytes);
    live(stream);
    memcpy(to, buffer_at((uintptr_t)from)->memory + offset, bytes);
    return 0;
}

api_result api_unpin(void *memory) {
    do_something_unsafe_in_a_capture();
    free(memory);
    return 0;
}

#ifdef __HIP_PLATFORM_AMD__

// clang-format off
hipError_t hipMalloc(void **pointer, size_t bytes) { return allocate(pointer, bytes); }
hipError_t hipFree(void *pointer) { return release((uintptr_t)pointer); }
hipError_t hipHostMalloc(void **memory, size_t bytes, unsigned flags) { return pin(memory, bytes, flags); }
hipError_t hipGetDevice(int *id) { *id = current; return 0; }
hipError_t hipSetDevice(int id) { current = index_of(id); return 0; }
// clang-format on

hipError_t hipMemcpyHtoDAsync(void *to, void *from, size_t bytes, hipStream_t stream) {
    return upload((uintptr_t)to, from, bytes, stream);
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int id) {
    return describe(value, attribute, id);
}

hipError_t hipPointerGetAttribute(void *id, hipPointer_attribute attribute, void *address) {
    return attribute == API_BUFFER_ID ? identify(id, (uintptr_t)address) : ERROR;
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t *properties, int id) {
    index_of(id);
    snprintf(properties->gcnArchName, sizeof properties->gcnArchName, "%s",
             getenv("SIMULATED_ARCHITECTURE"));
    return 0;
}

#else

// clang-format off
CUresult cuMemAlloc(CUdeviceptr *pointer, size_t bytes) { return allocate(pointer, bytes); }
CUresult cuMemFree(CUdeviceptr pointer) { return release(pointer); }
CUresult cuMemHostAlloc(void **memory, size_t bytes, unsigned flags) { return pin(memory, bytes, flags); }
CUresult cuCtxGetDevice(CUdevice *id) { *id = FIRST_ID + current; return current < 0; }
CUresult cuGetErrorString(CUresult code, const char **text) { *text = "simulated"; return !code; }
// clang-format on

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    REQUIRE(attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    live(function)->shared_bytes = value;
    return 0;
}

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
    live(stream);
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    return 0;
}

#if CUDA_VERSION >= 11080
CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction function, void **arguments,
                          void **extra) {
    return launch(function, c->gridDimX, c->blockDimX, c->sharedMemBytes, c->hStream, arguments,
                  extra);
}
#endif

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream) {
    return upload(to, from, bytes, stream);
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice id) {
    return describe(value, attribute, id);
}

CUresult cuPointerGetAttribute(void *id, CUpointer_attribute attribute, CUdeviceptr address) {
    return attribute == API_BUFFER_ID ? identify(id, address) : ERROR;
}

/* A context is its device's index plus one. */
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice id) {
    *context = (CUcontext)(intptr_t)(index_of(id) + 1);
    retains++;
    return 0;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice id) {
    REQUIRE(index_of(id) != current && retains-- > 0);
    return 0;
}

CUresult cuCtxGetCurrent(CUcontext *context) {
    *context = (CUcontext)(intptr_t)(current + 1);
    return 0;
}

CUresult cuCtxPushCurrent(CUcontext context) {
    REQUIRE(context && retains > 0 && current < 0);
    current = (int)(intptr_t)context - 1;
    return 0;
}

CUresult cuCtxPopCurrent(CUcontext *context) {
    REQUIRE(current >= 0);
    cuCtxGetCurrent(context);
    current = -1;
    return 0;
}

#endif

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* With is_reused, the program then gets every address again for buffers of its own. */
void simulate_reset(bool is_reused) {
    resets++;
    for (int slot = 1; slot < MOST_BUFFERS; slot++)
        if (buffers[slot].memory)
            buffers[slot] = is_reused ? (buffer){(char *)&resets, 0, ++allocations} : (buffer){0};
}

void print_simulated_state(void) {
    int held = 0;
    for (int slot = 1; slot < MOST_BUFFERS; slot++)
        held += buffers[slot].memory != NULL;
    printf("buffers %d retains %d current %d capture_mode %d first %d second %d\n", held, retains,
           current, (int)capture_mode, launches[0], launches[1]);
    fflush(stdout);
}
