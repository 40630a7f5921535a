/* Shares a problem among threads: by items, by columns, by the tiles of its updates, or as a relay,
 * in tiers or as a sweep. */
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include "serial.h"

void cpu_run_parallel(const tb_config *config, cpu_plan plan, const tb_problem *p);

#endif
