/* Which kernel takes a problem on device data, and at what size. The rules for solves and
 * plain updates were measured on an H100, and scale with the number of multiprocessors. The sizes
 * that differ between devices are in kernels/families.h. */
#ifndef GPU_CHOICE_H
#define GPU_CHOICE_H

#include "launch.h"

enum { GPU_GRANULE = 128, GPU_SUBSTITUTION_ORDER = 32, GPU_CHOLESKY_ORDER = 32 };

/* Whether p's leaves are for the sweep kernel, which needs no inverted blocks beforehand. */
bool gpu_has_swept_leaves(const tb_context *context, const tb_problem *p);
/* Whether a primitive is better taken whole than split. */
bool gpu_is_small_enough(const tb_context *context, const tb_problem *p);
/* For tb_engine's panel_rows. */
int64_t gpu_panel_rows(const tb_context *context, const tb_problem *p);

/* Whether a solve goes without inverses, as all up to GPU_SUBSTITUTION_ORDER may, and its kernel.
 */
bool gpu_substitutes(const tb_context *context, const tb_problem *p);
gpu_kernel gpu_substitute_kernel(const tb_context *context, const tb_problem *p);
/* For a solve that has this many inverted blocks. */
gpu_kernel gpu_solve_kernel(const tb_context *context, const tb_problem *p, int64_t blocks);

/* Whether cholesky_chain takes the panels of the matrix that p factors, and how wide they may be.
 */
bool gpu_chains_cholesky(const tb_context *context, const tb_problem *p);
int64_t gpu_cholesky_width(const tb_context *context, const tb_problem *p);
/* A chain's, above GPU_CHOLESKY_ORDER. */
gpu_kernel gpu_cholesky_kernel(const tb_context *context, const tb_problem *p);

int64_t gpu_cholesky_groups(const tb_context *context, const tb_problem *p, gpu_kernel kernel);

/* The one that takes p's rows. */
gpu_kernel gpu_lu_kernel(const tb_context *context, const tb_problem *p);

TB_INLINE bool gpu_is_lu_chain(gpu_kernel kernel) {
    return kernel >= GPU_lu_chain_64 && kernel <= GPU_lu_chain_2048;
}

gpu_kernel gpu_swap_kernel(const tb_context *context, const tb_problem *p);

/* The same update, turned to the layout that the kernels like best. */
tb_problem gpu_turned_update(tb_problem p);
/* For an update that has been turned. */
gpu_kernel gpu_update_kernel(const tb_context *context, const tb_problem *p);

#endif
