/* Shares a problem among threads: by items, by columns, or by the rows of its updates. */
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include "serial.h"

/* Less work than this, in flops, is not worth a second thread. */
enum { CPU_FLOPS_PER_THREAD = 200000 };

void cpu_run_parallel(cpu_plan plan, int threads, const tb_problem *p);

#endif
