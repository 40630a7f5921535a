/* choice.h for Cholesky, LU and their swaps. */
#ifndef GPU_FACTOR_CHOICE_H
#define GPU_FACTOR_CHOICE_H

#include "choice.h"

enum { GPU_CHOLESKY_ORDER = 32 };

/* Whether cholesky_chain takes the panels of the matrix that p factors, and the widest that it
 * takes of a panel's height. */
bool gpu_chains_cholesky(const tb_context *context, const tb_problem *p);
int64_t gpu_cholesky_width(const tb_context *context, const tb_problem *panel);
/* Above GPU_CHOLESKY_ORDER a chain's, and then the most groups for it. */
gpu_kernel gpu_cholesky_kernel(const tb_context *context, const tb_problem *p);
int64_t gpu_cholesky_groups(const tb_context *context, const tb_problem *p, gpu_kernel kernel);

/* The kernel that takes p's rows, and how many columns it takes. */
gpu_kernel gpu_lu_kernel(const tb_context *context, const tb_problem *p);
int64_t gpu_lu_width(const tb_context *context, const tb_problem *p);

TB_INLINE bool gpu_is_lu_chain(gpu_kernel kernel) {
    return kernel >= GPU_lu_chain_64 && kernel <= GPU_lu_chain_2048;
}

bool gpu_swaps_serially(const tb_context *context, const tb_problem *p);

#endif
