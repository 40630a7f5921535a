/* Runs problems on host data: cuts them into parcels, and what does not fit the device into tiles.
 * Whatever the device fails to finish goes to the CPU. */
#ifndef GPU_STAGING_H
#define GPU_STAGING_H

#include "blocked.h"
#include "pipeline.h"

typedef struct {
    tb_engine engine;
    const tb_config *config;
    tb_context context;
    gpu_pipeline line;
    int64_t largest_slot;
    int64_t budget; /* bytes left for matrices that stay on the device during a call, or longer */
    gpu_space resident;
    uint64_t identity; /* of the context's reserve */
    tb_report *report;
} gpu_stager;

/* For a stager whose config is set, and whose context has an entered device. */
void gpu_start_stager(gpu_stager *stager, tb_report *report);

/* After a reset the stager's handles dangle, and its addresses may be the program's. */
void gpu_check_for_reset(const gpu_stager *stager, tb_report *report);

void gpu_run_staged(gpu_stager *stager, const tb_problem *p, tb_report *report);

/* Uploads a region of each item of a host matrix to a new buffer. Its base is NULL if that would
 * take more than half of the budget. gpu_evict returns it. */
tb_matrix gpu_install(gpu_stager *stager, const tb_problem *p, const tb_matrix *m, tb_region region,
                      tb_report *report);
void gpu_evict(gpu_stager *stager, const tb_matrix *installed, triblas_type type);

#endif
