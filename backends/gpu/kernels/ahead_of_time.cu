/* Every kernel of one type, for nvcc and hipcc. OpenCL builds the same files a kernel at a time.
 * The namespaces stand in for those separate builds; the kernels themselves are C. */
#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_fp16.h>
#else
#include <cuda_fp16.h>
#endif

// clang-format off
#include "prelude.cl"
#include "guard.h"
#include "catalogue.h"
#include "ptx.cl"
#include "scalar.cl"

#define NAME substitute_8
#define SOURCE "substitute.cl"
#include "instance.cuh"
#define NAME substitute_16
#define SOURCE "substitute.cl"
#include "instance.cuh"
#define NAME substitute_32
#define SOURCE "substitute.cl"
#include "instance.cuh"

#define HAS_BASE
#define NAME invert
#define SOURCE "invert.cl"
#include "instance.cuh"
#define NAME adopt
#define SOURCE "invert.cl"
#include "instance.cuh"
#define HAS_TILES
#if MMA
#define NAME sweep
#define SOURCE "sweep.cl"
#include "instance.cuh"
#endif
#undef HAS_BASE

#define HAS_BLOCKS
#define NAME solve_8
#define SOURCE "solve.cl"
#include "instance.cuh"
#define NAME solve_16
#define SOURCE "solve.cl"
#include "instance.cuh"
#define NAME solve_32
#define SOURCE "solve.cl"
#include "instance.cuh"
#define NAME solve_64
#define SOURCE "solve.cl"
#include "instance.cuh"
#define NAME multiply
#define SOURCE "multiply.cl"
#include "instance.cuh"
#undef HAS_BLOCKS
#define NAME update_small
#define SOURCE "update.cl"
#include "instance.cuh"
#define NAME update_large
#define SOURCE "update.cl"
#include "instance.cuh"
#if GPU_HUGE_THREADS
#define NAME update_huge
#define SOURCE "update.cl"
#include "instance.cuh"
#endif
#undef HAS_TILES

#define NAME copy
#define SOURCE "elementwise.cl"
#include "instance.cuh"
#define NAME scale
#define SOURCE "elementwise.cl"
#include "instance.cuh"
#define NAME rank2
#define SOURCE "elementwise.cl"
#include "instance.cuh"
#define NAME find_special
#define SOURCE "elementwise.cl"
#include "instance.cuh"
#define NAME find_zero
#define SOURCE "pivots.cl"
#include "instance.cuh"
