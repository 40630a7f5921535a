/* Runs a problem on the calling thread. */
#ifndef CPU_SERIAL_H
#define CPU_SERIAL_H

#include "plan.h"

/* This thread's, kept until it ends. Its memory is NULL if there is none to be had. */
cpu_scratch cpu_heap_scratch(void);

void cpu_run_on_stack(cpu_kernel *kernel, const tb_problem *p, int64_t bytes);

/* For one item, given by plain addresses. */
tb_outcome cpu_run_serial(cpu_plan plan, const tb_problem *p);
/* An item that is singular does not hold up the others. */
void cpu_run_items(cpu_plan plan, const tb_problem *batch);

#endif
