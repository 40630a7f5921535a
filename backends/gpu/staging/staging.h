/* Runs a problem on host data, by cutting it into slices for the pipeline in one of three ways:
 *
 *                  for                              stays on the device   a slice is
 *     by items     small problems and batches       nothing               some whole items
 *     by columns   independent columns of b         a, if it is a matrix  some columns of b
 *     in place     columns that need each other     b                     some columns, each way
 *
 * A large factorisation in place overlaps its copies, as overlap.h tells. A system is factored in
 * place, and then solved by columns.
 */
#ifndef GPU_STAGING_H
#define GPU_STAGING_H

#include "stager.h"

/* Takes the memory for a call. */
void gpu_begin_staging(gpu_stager *stager, const tb_problem *whole, tb_report *report);

/* Whether gpu_run_staged takes this problem. */
bool gpu_fits(const gpu_stager *stager, const tb_problem *p);
void gpu_run_staged(gpu_stager *stager, const tb_problem *p, tb_report *report);

/* Uploads a host matrix to a new buffer. Its base is NULL if that would take more than half of the
 * budget. gpu_evict returns it. */
tb_matrix gpu_install(gpu_stager *stager, const tb_matrix *m, triblas_type type, tb_report *report);
void gpu_evict(gpu_stager *stager, const tb_matrix *installed, triblas_type type);

#endif
