/* Preloaded into a test, this makes calls that triblas makes fail or lie.
 *
 *   SHIM_FAIL=N      the Nth allocation or runtime call fails
 *   SHIM_COARSE=1    of OpenCL launches in a row, only the first counts as such a call
 *   SHIM_COUNT=1     at exit, print the number of such calls, the peak of device memory, the
 *                    bytes that crossed the link, and the slices that went up after one came down
 *   SHIM_DEVICE=...  gpu, amd or accelerator: the OpenCL device claims to be one;
 *                    single: it has no FP64; idle: its kernels do nothing;
 *                    small: its largest buffer is 2 MiB; stingy: it refuses those over 1 MiB;
 *                    cramped: its kernels get groups of 64; old: it has only OpenCL 1.1
 *   SHIM_NVIDIA=N    the OpenCL or CUDA device is NVIDIA's, of a compute capability such as 86
 *   SHIM_FREE=N      the OpenCL device has only N KiB free
 *   SHIM_IDLE=NAME   the kernel of this name does nothing
 *   SHIM_DROP=N      the Nth kernel is queued but never runs, and only its event tells
 *   SHIM_NODE=NAME   of the GPUs' device nodes, just this one exists
 *   SHIM_CORES=N     the machine has this many cores
 *   SHIM_ROOT=PATH   the files on control groups and OpenCL drivers are read from under there */
#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static atomic_long calls, launches, held, peak, uploaded, downloaded, turnabouts;
static atomic_bool has_downloaded_slice;
static _Thread_local bool has_just_launched;

/* dladdr would do, but takes a millisecond for each of a compiler's allocations. */
static int holds_caller(struct dl_phdr_info *library, size_t size, void *caller) {
    (void)size;
    for (int i = 0; strstr(library->dlpi_name, "/libtriblas") && i < library->dlpi_phnum; i++)
        if ((uintptr_t)caller - library->dlpi_addr - library->dlpi_phdr[i].p_vaddr <
            library->dlpi_phdr[i].p_memsz)
            return 1;
    return 0;
}

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static long failing_call;
static pid_t pretended_id;

/* For a forked child, which then passes for its parent, and so may go on using the device. */
void shim_fail_in_child(long call) {
    calls = 0;
    failing_call = call;
    pretended_id = getppid();
}

long shim_calls(void) {
    return calls;
}

long shim_held_bytes(void) {
    return held;
}

pid_t getpid(void) {
    return pretended_id ? pretended_id : (pid_t)syscall(SYS_getpid);
}

#define IS_FROM_TRIBLAS() dl_iterate_phdr(holds_caller, __builtin_return_address(0))
#define FAILS()                                                                                    \
    (IS_FROM_TRIBLAS() && ++calls == (failing_call ? failing_call : setting("SHIM_FAIL")))

static bool device_is(const char *kind) {
    const char *device = getenv("SHIM_DEVICE");
    return device && strcmp(device, kind) == 0;
}

__attribute__((destructor)) static void print_counts(void) {
    /* A runtime may start other programs, which inherit the preload. */
    if (getenv("SHIM_COUNT") && calls)
        printf("calls %ld launches %ld peak %ld held %ld up %ld down %ld turnabouts %ld\n", calls,
               launches, peak, held, uploaded, downloaded, turnabouts);
}

void *__libc_malloc(size_t);           // NOLINT(bugprone-reserved-identifier)
void *__libc_calloc(size_t, size_t);   // NOLINT(bugprone-reserved-identifier)
void *__libc_memalign(size_t, size_t); // NOLINT(bugprone-reserved-identifier)

void *malloc(size_t size) {
    return FAILS() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    return FAILS() ? NULL : __libc_calloc(nmemb, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return FAILS() ? NULL : __libc_memalign(alignment, size);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*body)(void *),
                   void *argument) {
    __typeof__(pthread_create) *real = (__typeof__(pthread_create) *)dlsym(RTLD_NEXT, __func__);
    return FAILS() ? EAGAIN : real(thread, attributes, body, argument);
}

static const char *rooted(const char *path, char *buffer, size_t size) {
    const char *root = getenv("SHIM_ROOT");
    if (!root ||
        !(strstr(path, "cgroup") || strncmp(path, "/etc/OpenCL", strlen("/etc/OpenCL")) == 0))
        return path;
    snprintf(buffer, size, "%s%s", root, path);
    return buffer;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

long sysconf(int name) {
    bool is_faked = name == _SC_NPROCESSORS_ONLN && getenv("SHIM_CORES") && IS_FROM_TRIBLAS();
    return is_faked ? setting("SHIM_CORES") : __sysconf(name);
}

FILE *fopen64(const char *path, const char *mode) {
    char buffer[4096];
    return ((__typeof__(fopen64) *)dlsym(RTLD_NEXT, __func__))(
        IS_FROM_TRIBLAS() ? rooted(path, buffer, sizeof buffer) : path, mode);
}

int glob64(const char *pattern, int flags, int (*on_error)(const char *, int), glob64_t *found) {
    char buffer[4096];
    const char *node = getenv("SHIM_NODE");
    if (IS_FROM_TRIBLAS() && node && strstr(pattern, "/dev/"))
        pattern = strstr(pattern, node) ? "/dev/null" : "/dev/null/nothing";
    else if (IS_FROM_TRIBLAS())
        pattern = rooted(pattern, buffer, sizeof buffer);
    return ((__typeof__(glob64) *)dlsym(RTLD_NEXT, __func__))(pattern, flags, on_error, found);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* Every argument of these runtimes is a word, so one prototype passes any call on. */
#define WORDS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k
#define REAL(library) find(library, __func__)(a, b, c, d, e, f, g, h, i, j, k)
#define CALL(name, a, b, c, d) find(OPENCL, name)(a, b, c, d, 0, 0, 0, 0, 0, 0, 0)
#define OPENCL "libOpenCL.so.1"
#define CUDA "libcuda.so.1"

typedef long any_function(WORDS);

static any_function *find(const char *library, const char *name) {
    return (any_function *)dlsym(dlopen(library, RTLD_LAZY | RTLD_NOLOAD), name);
}

enum { CL_OUT_OF_RESOURCES = -5, CUDA_ERROR_LAUNCH_FAILED = 719 };

#define RETURNS_CODE(name, library, code)                                                          \
    long name(WORDS) {                                                                             \
        return FAILS() ? (code) : REAL(library);                                                   \
    }
#define CL(name) RETURNS_CODE(name, OPENCL, CL_OUT_OF_RESOURCES)
#define CU(name) RETURNS_CODE(name, CUDA, CUDA_ERROR_LAUNCH_FAILED)
#define CL_CREATES(name, code)                                                                     \
    long name(WORDS) {                                                                             \
        return FAILS() ? (*(int *)(code) = CL_OUT_OF_RESOURCES, 0) : REAL(OPENCL);                 \
    }

// clang-format off
CL(clGetPlatformIDs) CL(clBuildProgram) CL(clFinish) CL(clWaitForEvents) CL(clGetCommandQueueInfo)
CL(clRetainContext) CL(clRetainCommandQueue)
CL_CREATES(clCreateContext, f) CL_CREATES(clCreateCommandQueue, d) CL_CREATES(clCreateKernel, c)
CL_CREATES(clCreateProgramWithSource, e) CL_CREATES(clEnqueueMapBuffer, j)
CU(cuInit) CU(cuDeviceGet)
CU(cuDeviceGetCount) CU(cuDevicePrimaryCtxRetain)
CU(cuCtxPushCurrent_v2) CU(cuStreamCreate) CU(cuMemAlloc_v2) CU(cuMemHostAlloc) CU(cuModuleLoadData)
CU(cuModuleGetFunction) CU(cuMemcpyHtoDAsync_v2) CU(cuMemcpyDtoHAsync_v2) CU(cuLaunchKernel)
CU(cuLaunchKernelEx) CU(cuFuncSetAttribute)

/* A device reports its fault when it is waited for, and has stopped by then. */
long cuStreamSynchronize(WORDS) {
    // clang-format on
    long result = REAL(CUDA);
    return FAILS() ? CUDA_ERROR_LAUNCH_FAILED : result;
}

static void fake_capability(int *value, bool is_major, bool is_minor) {
    if (setting("SHIM_NVIDIA") && (is_major || is_minor))
        *value = (int)(is_major ? setting("SHIM_NVIDIA") / 10 : setting("SHIM_NVIDIA") % 10);
}

long cuDeviceGetAttribute(WORDS) {
    enum { MAJOR = 75, MINOR = 76 };
    long result = FAILS() ? CUDA_ERROR_LAUNCH_FAILED : REAL(CUDA);
    if (IS_FROM_TRIBLAS())
        fake_capability((int *)a, (int)b == MAJOR, (int)b == MINOR);
    return result;
}

/* More than a self-check moves at once. */
enum { SLICE_BYTES = 700 << 10 };

long clEnqueueWriteBuffer(WORDS) {
    turnabouts += e > SLICE_BYTES && has_downloaded_slice;
    uploaded += e;
    return FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
}

long clEnqueueReadBuffer(WORDS) {
    if (e > SLICE_BYTES)
        has_downloaded_slice = true;
    downloaded += e;
    return FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
}

long clFlush(WORDS) {
    has_just_launched = false;
    return FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
}

#define LAUNCH_FAILS() (!(has_just_launched && setting("SHIM_COARSE")) && FAILS())

enum { TYPE_CPU = 2, TYPE_GPU = 4, TYPE_ACCELERATOR = 8 };

static long claimed_type(void) {
    return device_is("accelerator")               ? TYPE_ACCELERATOR
           : device_is("gpu") || device_is("amd") ? TYPE_GPU
                                                  : 0;
}

long clGetDeviceIDs(WORDS) {
    if (claimed_type())
        b = b & claimed_type() ? TYPE_CPU : TYPE_ACCELERATOR;
    return FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
}

/* One of the ten arguments of a launch stands for all. */
long clSetKernelArg(WORDS) {
    return (int)b == 3 && LAUNCH_FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
}

enum { CRAMPED_GROUP = 64 };

long clGetKernelWorkGroupInfo(WORDS) {
    enum { WORK_GROUP_SIZE = 0x11B0 };
    long result = FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
    if ((int)c == WORK_GROUP_SIZE && device_is("cramped"))
        *(long *)e = CRAMPED_GROUP;
    return result;
}

static long failed_event(long queue) {
    enum { QUEUE_CONTEXT = 0x1090 };
    long context;
    CALL("clGetCommandQueueInfo", queue, QUEUE_CONTEXT, sizeof context, (long)&context);
    long event = CALL("clCreateUserEvent", context, 0, 0, 0);
    CALL("clSetUserEventStatus", event, CL_OUT_OF_RESOURCES, 0, 0);
    return event;
}

static bool is_idle(long kernel) {
    enum { FUNCTION_NAME = 0x1190 };
    char name[64] = "";
    CALL("clGetKernelInfo", kernel, FUNCTION_NAME, sizeof name, (long)name);
    const char *chosen = getenv("SHIM_IDLE");
    return device_is("idle") || (chosen && strcmp(name, chosen) == 0);
}

long clEnqueueNDRangeKernel(WORDS) {
    if (++launches == setting("SHIM_DROP"))
        return *(long *)i = failed_event(a), 0;
    if (LAUNCH_FAILS() || (device_is("cramped") && *(const long *)f > CRAMPED_GROUP))
        return CL_OUT_OF_RESOURCES;
    has_just_launched = true;
    return is_idle(b) ? CALL("clEnqueueMarkerWithWaitList", a, 0, 0, i) : REAL(OPENCL);
}

static void on_buffer_freed(void *buffer, void *bytes) {
    (void)buffer;
    held -= (long)bytes;
}

long clCreateBuffer(WORDS) {
    enum { CL_MEM_ALLOC_HOST_PTR = 16 };
    bool is_on_device = !(b & CL_MEM_ALLOC_HOST_PTR);
    bool is_too_large = (device_is("small") && c > 2 << 20) || (device_is("stingy") && c > 1 << 20);
    bool is_full = is_on_device && getenv("SHIM_FREE") && held + c > setting("SHIM_FREE") << 10;
    if (FAILS() || is_too_large || is_full)
        return *(int *)e = CL_OUT_OF_RESOURCES, 0;
    long buffer = REAL(OPENCL);
    held += is_on_device ? c : 0;
    if (atomic_load(&held) > atomic_load(&peak))
        peak = atomic_load(&held);
    if (is_on_device)
        CALL("clSetMemObjectDestructorCallback", buffer, (long)on_buffer_freed, c, 0);
    return buffer;
}

long clGetDeviceInfo(WORDS) {
    enum {
        TYPE = 0x1000,
        VENDOR_ID = 0x1001,
        MAX_MEM_ALLOC_SIZE = 0x1010,
        VERSION = 0x102F,
        DOUBLE_FP_CONFIG = 0x1032,
        MAJOR = 0x4000,
        MINOR = 0x4001
    };
    long result = FAILS() ? CL_OUT_OF_RESOURCES : REAL(OPENCL);
    /* It stays a CPU too, or it would take minutes to build the unrolled kernels. */
    if ((int)b == TYPE)
        *(long *)d |= claimed_type();
    if ((int)b == VENDOR_ID && device_is("amd"))
        *(int *)d = 0x1002;
    if ((int)b == VENDOR_ID && setting("SHIM_NVIDIA"))
        *(int *)d = 0x10de;
    fake_capability((int *)d, (int)b == MAJOR, (int)b == MINOR);
    if ((int)b == DOUBLE_FP_CONFIG && device_is("single"))
        *(long *)d = 0;
    if ((int)b == VERSION && device_is("old"))
        snprintf((char *)d, (size_t)c, "OpenCL 1.1 Mesa");
    if ((int)b == MAX_MEM_ALLOC_SIZE && device_is("small"))
        *(long *)d = 2 << 20;
    return result;
}
