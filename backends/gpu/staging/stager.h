/* The stager: the one context for host data, and the device memory that it may take. */
#ifndef GPU_STAGER_H
#define GPU_STAGER_H

#include "pipeline.h"

typedef struct {
    const tb_config *config;
    tb_context context;
    gpu_pipeline line;
    uint64_t identity; /* of the context's reserve */
    int64_t allowance; /* in bytes, or 0 until it has been set */
    double allowed_at;
    int64_t workspace_bytes;
    int64_t installed_bytes; /* of prepared triangles */
    gpu_space resident;      /* for the matrix that stays on the device during a call */
    bool holds_a;            /* it is the a of every step of this call */
} gpu_stager;

/* For a stager whose config is set, and whose context has an entered device. After a failure it can
 * be started again. */
void gpu_start_stager(gpu_stager *stager, tb_report *report);

/* After a reset the stager's handles dangle, and its addresses may be the program's. */
void gpu_check_for_reset(const gpu_stager *stager, tb_report *report);

/* Brings the allowance up to date with what is free, and allocates the workspace. */
void gpu_claim_memory(gpu_stager *stager, tb_report *report);
/* Returns false, and forgets the allowance, once it is too small to work in. */
bool gpu_halve_allowance(gpu_stager *stager);
void gpu_forget_allowance(gpu_stager *stager);

/* How the allowance is shared out. */
int64_t gpu_largest_slice(const gpu_stager *stager);
int64_t gpu_resident_budget(const gpu_stager *stager);
int64_t gpu_largest_resident(const gpu_stager *stager);

void gpu_grow_resident(gpu_stager *stager, int64_t bytes, tb_report *report);
/* A buffer that is kept saves the next call its allocation, but the program may want the room. */
bool gpu_holds_much(const gpu_stager *stager);
void gpu_free_resident(gpu_stager *stager);
/* All but the context's reserve, and prepared triangles. */
void gpu_free_buffers(gpu_stager *stager);

#endif
