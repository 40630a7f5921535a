/* Shares a problem among threads: by items, by columns, or by the rows of its updates. */
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include "serial.h"

void cpu_run_parallel(const tb_config *config, cpu_plan plan, const tb_problem *p);

#endif
