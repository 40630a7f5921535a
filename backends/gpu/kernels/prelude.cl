/* Makes one language of OpenCL C, CUDA and HIP. For OpenCL the build defines GROUP_LIMIT and, on a
 * CPU, ROLLED_LOOPS. */
#ifdef __OPENCL_VERSION__
#if REAL_BYTES == 8 || CAN(MMA)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#define ENTRY __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define LOCAL_ID get_local_id(0)
#define GROUP ((long)get_group_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ATOMIC_MAX(place, value) atomic_max(place, value)
#define ATOMIC_EXCHANGE(place, value) atomic_xchg(place, value)
#define RECIPROCAL_ROOT(x) rsqrt(x)
#define DOUBLE_BITS(x) as_long(x)
#define BITS_DOUBLE(x) as_double(x)
#define FLOAT_BITS(x) as_int(x)
#define BITS_FLOAT(x) as_float(x)
#define SHARED_ADDRESS(pointer) ((unsigned)(size_t)(pointer))
#define LOAD_HALF(pointer) vload_half(0, (GLOBAL const half *)(pointer))
#define STORE_HALF(pointer, x) vstore_half(x, 0, (GLOBAL half *)(pointer))
/* A table holds offsets into the one buffer. */
#define ITEM_BASE(buffer, entry, size) ((buffer) + (entry) * (size))
#else
#define GROUP_LIMIT 256
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define ALIGNED(bytes) __align__(bytes)
#define LOCAL_ID threadIdx.x
#define GROUP ((long)blockIdx.x)
#define BARRIER() __syncthreads()
#define ATOMIC_MAX(place, value) atomicMax(place, value)
#define ATOMIC_EXCHANGE(place, value) atomicExch(place, value)
#define RECIPROCAL_ROOT(x) (REAL_BYTES == 8 ? (real)rsqrt((double)(x)) : (real)rsqrtf((float)(x)))
#define DOUBLE_BITS(x) __double_as_longlong(x)
#define BITS_DOUBLE(x) __longlong_as_double(x)
#define FLOAT_BITS(x) __float_as_int(x)
#define BITS_FLOAT(x) __int_as_float(x)
#define SHARED_ADDRESS(pointer) ((unsigned)__cvta_generic_to_shared(pointer))
#define LOAD_HALF(pointer) __half2float(*(const __half *)(pointer))
#define STORE_HALF(pointer, x) (*(__half *)(pointer) = __float2half(x))
/* A table holds addresses. Going by way of an argument shows that they are in global memory. */
#define ITEM_BASE(buffer, entry, size) ((buffer) + ((entry) - (long)(buffer)))
#ifdef __HIP__
#define ENTRY extern "C" __global__ __launch_bounds__(THREADS) void
#else
#define ENTRY extern "C" __global__ __launch_bounds__(THREADS, RESIDENT_GROUPS) void
#endif
#endif

/* After this, tests of x are made anew. AMD's compiler would keep each earlier result in two of its
 * few scalar registers. */
#ifdef __HIP__
#define TEST_AGAIN(x) asm volatile("" : "+v"(x))
#else
#define TEST_AGAIN(x)
#endif

/* For the headers that the host reads too. */
#define GPU_INLINE INLINE

/* Unrolling keeps arrays in a GPU's registers. On a CPU it only slows the build. */
#ifdef ROLLED_LOOPS
#define UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif

#define PRAGMA(text) _Pragma(#text)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define ROLLED UNROLL_BY(1)

/* For a long loop that indexes no array. The second keeps it short enough for the instruction
 * cache. */
#if CAN(UNROLL_WHOLE)
#define UNROLL_SOME UNROLL
#define UNROLL_SHORT UNROLL_BY(8)
#else
#define UNROLL_SOME UNROLL_BY(2)
#define UNROLL_SHORT UNROLL_BY(2)
#endif

#if REAL_BYTES == 8
#define REAL_IN_KERNEL double
#else
#define REAL_IN_KERNEL float
#endif

/* The mask tells the compiler the range, which folds many index tests. */
#define THREAD ((int)LOCAL_ID & (THREADS - 1))

#define PASTE(a, b) PASTE_NOW(a, b)
#define PASTE_NOW(a, b) a##b
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
