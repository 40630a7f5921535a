/* Turns a problem on device data into the launch of one given kernel. */
#ifndef GPU_LAUNCH_H
#define GPU_LAUNCH_H

#include "context.h"

/* A kernel that the device lacks wants no threads. */
typedef struct {
    int wanted_threads, rows, cols, resident;
} gpu_geometry;

gpu_geometry gpu_geometry_of(const gpu_limits *limits, triblas_type type, gpu_kernel kernel);

/* How many of a kernel's tiles cover b, and how many strips of them. */
int64_t gpu_tiles(const tb_context *context, const tb_problem *p, gpu_kernel kernel);
int64_t gpu_strips(const tb_context *context, const tb_problem *p, gpu_kernel kernel);

/* Inverted diagonal blocks on the device, from block number first on. */
typedef struct {
    tb_blocks header;
    void *buffer;
    int64_t first;
    int64_t inverses, verdicts; /* offsets in bytes */
    gpu_family family;          /* that prepared them */
    tb_matrix resident;         /* for host data, the triangle's copy on the device */
} gpu_blocks;

/* How many blocks of this size one of a solve's triangles has, and what any inverse takes. */
int64_t gpu_block_count(const tb_problem *solve, int64_t size);
int64_t gpu_inverse_bytes(const tb_context *context, triblas_type type);

/* Lays the blocks of all a solve's items out in space. */
gpu_blocks gpu_place_blocks(const tb_context *context, const tb_problem *solve, int64_t size,
                            gpu_space space);

/* A word for each item, which kernels skip if it is not zero: trtri's info, or a zero alpha's. */
typedef struct {
    const void *buffer;
    int64_t offset, stride;
} gpu_info;

TB_INLINE gpu_info gpu_info_of(const tb_problem *p) {
    return (gpu_info){p->info.base, p->info.offset, 1};
}

typedef struct {
    triblas_type type;
    const void *buffers[GPU_BUFFER_COUNT];
    gpu_parameters parameters;
} gpu_arguments;

/* The operands, sizes, flags and alpha of p. The caller adds what only its kernel takes. */
gpu_arguments gpu_arguments_of(const tb_problem *p, gpu_info info);

/* The update of bᵀ, which keeps b's flags. */
tb_problem gpu_transposed_update(tb_problem p);
/* A problem's pivots, as a column of integers. */
tb_matrix gpu_pivot_column(const tb_problem *p);

/* If c is lower, a must be its adjoint, and the products with their zeros are left out. */
void gpu_launch_update(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                       tb_report *report);
/* For sweep and multiply, which have a group for each strip. */
void gpu_launch_strips(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                       tb_report *report);
void gpu_launch_substitute(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                           gpu_info info, tb_report *report);

/* For Cholesky and LU, which set the problem's own info. */
void gpu_launch_factorisation(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                              tb_report *report);
/* These take a panel, which may be taller than wide. LU's is left without its swaps. */
void gpu_launch_cholesky_chain(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                               int64_t most_groups, tb_report *report);
void gpu_launch_lu_chain(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                         tb_report *report);

/* The counters that a chain's items may use, and those for each block of an LU panel. */
enum { GPU_FREE_COUNTERS = GPU_COUNTER_COUNT - GPU_PROGRESS - 2 };
int64_t gpu_mail_counters(triblas_type type, int64_t members, int64_t cols);

void gpu_launch_swap_serial(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                            gpu_info info, tb_report *report);
void gpu_launch_swap(tb_context *context, gpu_kernel kernel, const tb_problem *p, gpu_info info,
                     tb_report *report);

/* Launches invert; or adopt, if inverses are supplied. */
void gpu_launch_invert(tb_context *context, const tb_problem *solve, const gpu_blocks *blocks,
                       const tb_supplied *supplied, gpu_info info, tb_report *report);
void gpu_launch_solve(tb_context *context, gpu_kernel kernel, const tb_problem *p,
                      const gpu_blocks *blocks, gpu_info info, tb_report *report);

void gpu_launch_find_zero(tb_context *context, const tb_problem *p, gpu_info info,
                          tb_report *report);

/* Launches one of the kernels that include bundle.cl over a region of b. */
void gpu_launch_elementwise(tb_context *context, gpu_kernel kernel, gpu_arguments *arguments,
                            tb_region region, tb_report *report);

#endif
