/* Takes host data through a GPU module. What does not fit the device is cut into tiles, and
 * whatever the module does not finish is finished here, on the cpu. */
#ifndef TB_OFFLOAD_H
#define TB_OFFLOAD_H

#include "tb_module.h"

/* Always leaves the right result. A failure in the report says why the cpu had to do some of it. */
void tb_offload(const tb_module *gpu, const tb_module *cpu, const tb_problem *p, tb_report *report);

/* Runs any other of a module's functions for host data, where and as they must be run. */
typedef void tb_staged_job(void *context, tb_report *report);
void tb_run_staged(const tb_module *gpu, tb_staged_job *job, void *context, tb_report *report);

#endif
