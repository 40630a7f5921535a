/* Runs one item of a problem on the calling thread. */
#ifndef CPU_SERIAL_H
#define CPU_SERIAL_H

#include "kernels.h"

/* What is chosen for a whole problem, so that its parts give the same bits however it is split. */
typedef struct {
    const cpu_kernels *kernels;
    bool is_narrow;
    bool by_inverse;
} cpu_plan;

/* Triangles are split at multiples of this. */
enum { CPU_GRANULE = 48 };

void cpu_run_serial(cpu_plan plan, const tb_problem *p);

/* Inverts and judges each diagonal block of a solve's triangle, or takes the caller's inverse. */
void cpu_invert_blocks(const cpu_kernels *kernels, const tb_problem *solve,
                       const tb_supplied *supplied, const cpu_blocks *blocks);

#endif
