/* Which kernel takes a problem, and whether the stack has scratch enough for it. */
#ifndef CPU_PLAN_H
#define CPU_PLAN_H

#include "kernels.h"
#include "operation.h"

/* What is chosen for a whole problem, so that its parts give the same bits however it is split. */
typedef struct {
    const cpu_kernels *kernels;
    bool is_narrow;
    bool by_inverse;
} cpu_plan;

/* Triangles are split at multiples of this. */
enum { CPU_GRANULE = 48 };

/* These need no arithmetic, so they serve every precision. */
cpu_kernel cpu_copy, cpu_swap;

TB_INLINE cpu_kernel *cpu_solve_kernel(cpu_plan plan, const tb_problem *p) {
    if (plan.by_inverse)
        return plan.kernels->solve_by_inverses;
    if (plan.is_narrow)
        return plan.kernels->substitute_narrow;
    bool is_tiny = p->b.rows <= CPU_TINY && p->b.col_stride > 0;
    return is_tiny ? plan.kernels->substitute_tiny : plan.kernels->substitute;
}

/* That kernel takes b by columns only. */
TB_INLINE bool cpu_is_tiny_factored(const tb_problem *p) {
    return (p->operation == TB_CHOLESKY_SOLVE || p->operation == TB_LU_SOLVE) &&
           p->b.rows <= CPU_TINY && p->b.row_stride == 1;
}

/* With no default, a primitive that has no kernel does not compile. */
TB_INLINE cpu_kernel *cpu_primitive_kernel(cpu_plan plan, const tb_problem *p) {
    const cpu_kernels *k = plan.kernels;
    switch (tb_primitive_of(p)) {
    case TB_PRIMITIVE_SOLVE:
        return cpu_solve_kernel(plan, p);
    case TB_PRIMITIVE_MULTIPLY:
        return k->multiply;
    case TB_PRIMITIVE_UPDATE:
        return plan.is_narrow ? k->update_narrow : k->update;
    case TB_PRIMITIVE_INVERT:
        return k->invert;
    case TB_PRIMITIVE_RANK2:
        return k->rank2;
    case TB_PRIMITIVE_COPY:
        return cpu_copy;
    case TB_PRIMITIVE_FIND_ZERO:
        return k->find_zero;
    case TB_PRIMITIVE_SWAP:
        return cpu_swap;
    case TB_PRIMITIVE_CHOLESKY:
    case TB_PRIMITIVE_LU:
    case TB_PRIMITIVE_GRAM:
    case TB_COMPOSITE:
        break;
    }
    return NULL;
}

/* An update wants the heap at any size, to pack its factors. */
TB_INLINE bool cpu_fits_stack(cpu_plan plan, const tb_problem *p) {
    return p->operation != TB_UPDATE && !plan.by_inverse &&
           p->b.rows * CPU_ROW_BYTES <= CPU_STACK_BYTES;
}

/* The kernel that takes this problem whole on the stack's scratch, or NULL. */
TB_INLINE cpu_kernel *cpu_small_kernel(cpu_plan plan, const tb_problem *p) {
    if (p->operation != TB_RANK2 && !cpu_fits_stack(plan, p))
        return NULL;
    if (p->operation == TB_SOLVE)
        return cpu_solve_kernel(plan, p);
    if (cpu_is_tiny_factored(p))
        return plan.kernels->solve_factored_tiny;
    if (p->operation == TB_CHECKED_INVERT)
        return plan.kernels->checked_invert;
    return cpu_primitive_kernel(plan, p);
}

/* A small call takes little stack, since it may be on a coroutine's. A triangle past the cached
 * order has a use for all that is spare, and so has an update. */
TB_INLINE int64_t cpu_stack_bytes(const tb_problem *p) {
    if (p->b.rows > CPU_CACHED_ORDER || p->operation == TB_UPDATE)
        return CPU_STACK_BYTES;
    /* The narrow kernels round their columns up to whole vectors. */
    return (p->b.rows + 3) * CPU_ROW_BYTES;
}

#endif
