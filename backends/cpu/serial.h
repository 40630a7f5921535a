/* Runs a problem on the calling thread. */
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

TB_INLINE cpu_kernel *cpu_substitution(cpu_plan plan, const tb_problem *p) {
    if (plan.is_narrow)
        return plan.kernels->substitute_narrow;
    bool is_tiny = p->b.rows <= CPU_TINY && p->b.col_stride > 0;
    return is_tiny ? plan.kernels->substitute_tiny : plan.kernels->substitute;
}

TB_INLINE bool cpu_fits_stack(cpu_plan plan, const tb_problem *p) {
    return p->operation != TB_UPDATE && !plan.by_inverse &&
           p->b.rows * CPU_ROW_BYTES <= CPU_STACK_BYTES;
}

/* That kernel takes b by columns only. */
TB_INLINE bool cpu_is_tiny_factored(const tb_problem *p) {
    return tb_is_factored(p) && p->b.rows <= CPU_TINY && p->b.row_stride == 1;
}

/* The kernel that takes this problem whole on the stack's scratch, or NULL. */
TB_INLINE cpu_kernel *cpu_small_kernel(cpu_plan plan, const tb_problem *p) {
    if (tb_is_rank2(p))
        return plan.kernels->rank2;
    if (!cpu_fits_stack(plan, p))
        return NULL;
    if (p->operation == TB_SOLVE)
        return cpu_substitution(plan, p);
    if (cpu_is_tiny_factored(p))
        return plan.kernels->solve_factored_tiny;
    return p->operation == TB_INVERT ? plan.kernels->invert : NULL;
}

/* A small call takes little stack, since it may be on a coroutine's. A triangle past the cached
 * order has a use for all that is spare, and so has an update. */
TB_INLINE int64_t cpu_stack_bytes(const tb_problem *p) {
    if (p->b.rows > CPU_CACHED_ORDER || p->operation == TB_UPDATE)
        return CPU_STACK_BYTES;
    /* The narrow kernels round their columns up to whole vectors. */
    return (p->b.rows + 3) * CPU_ROW_BYTES;
}

TB_INLINE void cpu_run_on_stack(cpu_kernel *kernel, const tb_problem *p) {
    _Alignas(CPU_SCRATCH_ALIGNMENT) char stack[cpu_stack_bytes(p)];
    kernel(p, (cpu_scratch){stack, (int64_t)sizeof stack});
}

/* For one item, given by plain addresses. */
void cpu_run_serial(cpu_plan plan, const tb_problem *p);
void cpu_run_items(cpu_plan plan, const tb_problem *batch);

/* Inverts and judges each diagonal block of a solve's triangle, or takes the caller's inverse. */
void cpu_invert_blocks(const cpu_kernels *kernels, const tb_problem *solve,
                       const tb_supplied *supplied, const cpu_blocks *blocks);

#endif
