/* Turns a problem on device data into one kernel's arguments. */
#ifndef GPU_LAUNCH_H
#define GPU_LAUNCH_H

#include "context.h"

/* Keeps a grid's threads below 2³², which is HIP's limit. */
enum { GPU_GROUPS_PER_GRID = 1 << 22 };

typedef struct {
    int wanted_threads, rows, cols, resident;
} gpu_geometry;

gpu_geometry gpu_geometry_of(const gpu_limits *limits, triblas_type type, gpu_kernel kernel);

/* The threads that each group gets on this device. Only building the kernel can tell. */
int gpu_threads_of(tb_context *context, triblas_type type, gpu_kernel kernel, tb_report *report);

/* Words that switch items off: trtri's info, or the mark of a zero alpha. */
typedef struct {
    const void *buffer;
    int64_t offset, stride;
} gpu_gate;

typedef struct {
    triblas_type type;
    const void *buffers[GPU_BUFFER_COUNT];
    gpu_parameters parameters;
} gpu_arguments;

/* The operands, sizes, flags and alpha of p. The caller adds what only its kernel takes. */
gpu_arguments gpu_arguments_of(const tb_problem *p, gpu_gate gate);

/* Launches groups, in as many grids as any runtime's limits need. */
void gpu_launch_groups(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                       int64_t groups, tb_report *report);

/* Launches one of the kernels of elementwise.cl over a region of b. */
void gpu_launch_elementwise(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                            tb_region region, tb_report *report);

#endif
