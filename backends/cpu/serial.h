/* Runs a problem on the calling thread. */
#ifndef CPU_SERIAL_H
#define CPU_SERIAL_H

#include "plan.h"

TB_INLINE void cpu_run_on_stack(cpu_kernel *kernel, const tb_problem *p) {
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[cpu_stack_bytes(p)];
    kernel(p, (cpu_scratch){stack, (int64_t)sizeof stack});
}

/* For one item, given by plain addresses. */
tb_outcome cpu_run_serial(cpu_plan plan, const tb_problem *p);
/* An item that is singular does not hold up the others. */
void cpu_run_items(cpu_plan plan, const tb_problem *batch);

#endif
