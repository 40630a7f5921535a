/* Runs problems on device data: which kernels, in which order. Nothing here waits or allocates,
 * but for the first use of a kernel. */
#ifndef GPU_PLAN_H
#define GPU_PLAN_H

#include "launch.h"

/* Inverted diagonal blocks on the device, from block number first on. */
typedef struct {
    tb_blocks header;
    void *buffer;
    int64_t first;
    int64_t inverses, verdicts; /* offsets in bytes */
    tb_matrix resident;         /* for host data, the triangle's copy on the device */
} gpu_blocks;

/* Takes bytes from the start of a space, and returns their offset. */
int64_t gpu_take(gpu_space *space, int64_t bytes);

void gpu_run(tb_context *context, const tb_problem *p, tb_report *report);

/* Copies a region of p->a to p->b. */
void gpu_copy(tb_context *context, const tb_problem *p, tb_region region, tb_report *report);

/* The bytes for the inverted blocks of one triangle. */
int64_t gpu_blocks_bytes(const tb_context *context, const tb_problem *solve, int64_t size);

/* Inverts the blocks of each item into space, taking the caller's where supplied has them. */
gpu_blocks gpu_invert_blocks(tb_context *context, const tb_problem *solve, int64_t size,
                             const tb_supplied *supplied, gpu_space space, gpu_gate gate,
                             tb_report *report);

int64_t gpu_workspace_size(const tb_context *context, triblas_type type, int64_t order,
                           int64_t batch);

#endif
