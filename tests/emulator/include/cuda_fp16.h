/* Takes the place of the one header that the kernels include, and gives a host compiler the words
 * of CUDA that they use, and all of ptx.cl and amdgcn.cl. */
#include <math.h>
#include <string.h>

extern "C" {
#include "../group.h"
}

/* Each kernel's shared memory has a section, which kernels.c can find. */
#define SECTION_OF(image, name) SECTION_NAMED(image, name)
#define SECTION_NAMED(image, name) #image "shared_" #name

// NOLINTBEGIN(bugprone-reserved-identifier)
#define __device__
#define __global__
#define __forceinline__ inline
#define __shared__ static __attribute__((section(SECTION_OF(triblas_, NAME))))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, groups)
#define __syncthreads wait_for_group
#define __half _Float16
#define __half2float (float)
#define __float2half (_Float16)
#define __float_as_int(x) __builtin_bit_cast(int, x)
#define __int_as_float(x) __builtin_bit_cast(float, x)
#define __double_as_longlong(x) __builtin_bit_cast(long, x)
#define __longlong_as_double(x) __builtin_bit_cast(double, x)
// NOLINTEND(bugprone-reserved-identifier)

static inline void atomicMax(int *place, int value) {
    *place = value > *place ? value : *place;
}

static inline int atomicExch(int *place, int value) {
    int old = *place;
    *place = value;
    return old;
}

#define rsqrt(x) (1 / sqrt(x))
#define rsqrtf(x) (1 / sqrtf(x))

#define GPU_PTX
#include "families.h"

#if GPU_CAPABILITIES_OF(FAMILY) & GPU_ASYNC_COPY
#define END_BATCH_OF_COPIES end_batch_of_copies
#define AWAIT_COPIES await_copies

static inline void start_copy(void *to, const void *source, bool is_inside) {
    queue_copy(to, source, PARTS * REAL_BYTES, is_inside ? PARTS * REAL_BYTES : 0);
}

static inline void start_chunk_copy(void *to, const void *source, bool is_inside) {
    queue_copy(to, source, 16, is_inside ? 16 : 0);
}

static inline void prefetch(const void *address) {
    (void)*(const volatile char *)address;
}
#endif

static inline void await_earlier_kernels(void) {
}

static char large_shared[227 << 10] __align__(16);

static inline void multiply_in_warp(double *upper, double *lower, const double *left,
                                    double right) {
    const offer *lanes = exchange_in_warp({{left[0], left[1], right}});
    unsigned g = threadIdx.x % WARP / 4;
    unsigned t = threadIdx.x % 4;
    for (unsigned j = 0; j < 2; j++)
        for (unsigned k = 0; k < 4; k++) {
            double factor = lanes[4 * (2 * t + j) + k].values[2];
            upper[j] = fma(lanes[4 * g + k].values[0], factor, upper[j]);
            lower[j] = fma(lanes[4 * g + k].values[1], factor, lower[j]);
        }
}

/* The instruction's lane l gives A[l % 16][l / 16] and B[l / 16][l % 16], and its result r is
 * D[4r + l / 16][l % 16]. As in amdgcn.cl, A is the right factors. */
static inline void multiply_in_wavefront(double *sums, double left, double right) {
    const offer *lanes = exchange_in_warp({{right, left}});
    unsigned lane = threadIdx.x % WAVEFRONT;
    for (unsigned r = 0; r < 4; r++)
        for (unsigned k = 0; k < 4; k++)
            sums[r] = fma(lanes[16 * k + 4 * r + lane / 16].values[0],
                          lanes[16 * k + lane % 16].values[1], sums[r]);
}

static inline bool any_in_warp(bool mine) {
    const offer *lanes = exchange_in_warp({{(double)mine}});
    for (int lane = 0; lane < WARP; lane++)
        mine = mine || lanes[lane].values[0] != 0;
    return mine;
}

static inline double from_lane(double mine, int lane) {
    return exchange_in_warp({{mine}})[lane].values[0];
}

static inline int int_from_lane(int mine, int lane) {
    return (int)from_lane(mine, lane);
}

static inline int most_in_warp(int mine) {
    const offer *lanes = exchange_in_warp({{(double)mine}});
    for (int lane = 0; lane < WARP; lane++)
        mine = lanes[lane].values[0] > mine ? (int)lanes[lane].values[0] : mine;
    return mine;
}

static inline double rough_reciprocal(double x) {
    return __longlong_as_double(__double_as_longlong(1 / x) >> 32 << 32);
}

static inline double rough_reciprocal_root(double x) {
    return rough_reciprocal(sqrt(x));
}

static inline void warp_barrier(void) {
    exchange_in_warp({});
}

/* Groups start in order, so none ever waits for progress. */
static inline int take_ticket(int *counter, int groups) {
    int ticket = *counter;
    *counter = (ticket + 1) % groups;
    return ticket;
}

#define take_last_ticket take_ticket

static inline int read_progress(const int *counter) {
    return *(const volatile int *)counter;
}

static inline void send(long *box, int word, int stamp) {
    *box = (long)stamp << 32 | (unsigned)word;
}

static inline int receive(const volatile long *box, int stamp) {
    while (*box >> 32 != stamp)
        wait_for_partner();
    return (int)*box;
}

static inline void publish_progress(int *counter, int blocks) {
    *counter = blocks;
}
