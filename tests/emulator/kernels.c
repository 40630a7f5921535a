#include "kernels.h"

#include "group.h"

#include <pthread.h>
#include <stdlib.h>

typedef const void *buffer;
typedef void kernel_function(buffer, buffer, buffer, buffer, buffer, buffer, buffer, buffer, buffer,
                             gpu_parameters);

/* The linker marks the ends of each kernel's shared memory. All are weak, since an image may lack a
 * kernel, and a kernel may have no shared memory. */
#define DECLARE(family, letter, name)                                                              \
    __attribute__((weak)) kernel_function family##_##letter##_##name;                              \
    __attribute__((weak)) extern char __start_##family##_##letter##_shared_##name[],               \
        __stop_##family##_##letter##_shared_##name[];
#define LIST(family, letter, name)                                                                 \
    [GPU_##family##_family][GPU_TYPE_##letter] = {family##_##letter##_##name,                      \
                                                  __start_##family##_##letter##_shared_##name,     \
                                                  __stop_##family##_##letter##_shared_##name},
#define DECLARE_ALL(name, ...) EMULATED_IMAGES(DECLARE, name)
#define LIST_ALL(name, ...) {EMULATED_IMAGES(LIST, name)},

typedef struct {
    kernel_function *function;
    char *shared, *shared_end;
} built_kernel;

GPU_KERNELS(DECLARE_ALL)
static const built_kernel kernels[][GPU_FAMILY_COUNT][4] = {GPU_KERNELS(LIST_ALL)};

static struct {
    kernel_function *function;
    const buffer *buffers;
    const gpu_parameters *parameters;
} launch;

static void call_kernel(void) {
    const buffer *b = launch.buffers;
    launch.function(b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7], b[8], *launch.parameters);
}

void emulate(gpu_family family, triblas_type type, gpu_kernel kernel, int64_t groups, int threads,
             const void *const buffers[GPU_BUFFER_COUNT], const gpu_parameters *parameters) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const built_kernel *built = &kernels[kernel][gpu_image_family(family, type)][type];
    if (!built->function)
        abort();
    int lanes = gpu_can(family, GPU_MFMA) ? WAVEFRONT : WARP;
    pthread_mutex_lock(&lock);
    launch.function = built->function;
    launch.buffers = buffers;
    launch.parameters = parameters;
    run_grid(
        (grid){(unsigned)groups, threads, lanes, call_kernel, built->shared, built->shared_end});
    pthread_mutex_unlock(&lock);
}
