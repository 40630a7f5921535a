/* Runs a problem on host data, by cutting it into parcels for the pipeline. */
#ifndef GPU_STAGING_H
#define GPU_STAGING_H

#include "stager.h"

/* Takes the memory for a call. */
void gpu_begin_staging(gpu_stager *stager, const tb_problem *whole, tb_report *report);

/* Whether gpu_run_staged takes this problem. */
bool gpu_fits(const gpu_stager *stager, const tb_problem *p);
void gpu_run_staged(gpu_stager *stager, const tb_problem *p, tb_report *report);

/* Uploads a region of each item of a host matrix to a new buffer. Its base is NULL if that would
 * take more than half of the budget. gpu_evict returns it. */
tb_matrix gpu_install(gpu_stager *stager, const tb_problem *p, const tb_matrix *m, tb_region region,
                      tb_report *report);
void gpu_evict(gpu_stager *stager, const tb_matrix *installed, triblas_type type);

#endif
