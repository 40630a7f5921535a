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
    bool is_across_items;
    bool is_for_lu;
    bool is_by_columns;
} cpu_plan;

/* Triangles are split at multiples of this. */
enum { CPU_GRANULE = 48 };

/* One part of a total that is shared out in whole units. */
TB_INLINE tb_range cpu_share(int64_t part, int64_t parts, int64_t total, int64_t unit) {
    int64_t units = tb_ceil_div(total, unit);
    int64_t first = units * part / parts * unit;
    return (tb_range){first, tb_min(total, units * (part + 1) / parts * unit) - first};
}

/* As flops in double precision that take as long. */
TB_INLINE int64_t cpu_weighted_flops(const tb_problem *p) {
    return (int64_t)tb_flops(p) / (tb_is_double(p->type) ? 1 : 2);
}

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

TB_INLINE bool cpu_is_tiny_inverse(const tb_problem *p) {
    return (p->operation == TB_INVERT || p->operation == TB_CHECKED_INVERT ||
            p->operation == TB_CHOLESKY_INVERT || p->operation == TB_LU_INVERT) &&
           p->b.rows >= 1 && p->b.rows <= CPU_TINY;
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
        return plan.is_narrow ? k->update_narrow : plan.is_for_lu ? k->update_for_lu : k->update;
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
        return k->cholesky;
    case TB_PRIMITIVE_LU:
        return k->lu;
    case TB_PRIMITIVE_GRAM:
        return k->gram;
    case TB_COMPOSITE:
        break;
    }
    return NULL;
}

/* Some other operations have a kernel too, which saves a small problem the steps. */
TB_INLINE cpu_kernel *cpu_kernel_for(cpu_plan plan, const tb_problem *p) {
    if (p->operation == TB_SOLVE)
        return cpu_solve_kernel(plan, p);
    if (cpu_is_tiny_inverse(p))
        return plan.kernels->invert_tiny;
    switch (p->operation) {
    case TB_CHOLESKY_SOLVE:
    case TB_LU_SOLVE:
        if (plan.is_by_columns)
            return plan.kernels->solve_factored_columns;
        if (p->b.rows <= CPU_TINY && p->b.row_stride == 1)
            return plan.kernels->solve_factored_tiny;
        return p->b.rows <= CPU_CACHED_ORDER && !plan.is_narrow && !plan.by_inverse
                   ? plan.kernels->solve_factored
                   : NULL;
    case TB_CHOLESKY_SYSTEM:
    case TB_LU_SYSTEM:
        return plan.kernels->solve_system;
    case TB_CHECKED_INVERT:
        return plan.kernels->checked_invert;
    case TB_CHOLESKY_INVERT:
        return plan.kernels->cholesky_invert;
    case TB_LU_INVERT:
        return plan.kernels->lu_invert;
    case TB_COLUMN_SUMS:
        return plan.kernels->column_sums;
    default:
        return cpu_primitive_kernel(plan, p);
    }
}

/* Of m, in chunks. */
TB_INLINE int64_t cpu_packed_bytes(const cpu_kernels *k, const tb_problem *p, const tb_matrix *m) {
    int64_t vectors = cpu_chunk_vectors(m, k->lanes, tb_is_complex(p->type) ? 2 : 1);
    return ((m->rows + k->lanes - 1) & -k->lanes) * vectors * (tb_is_double(p->type) ? 8 : 4);
}

/* What LU takes besides. */
TB_INLINE int64_t cpu_pivoting_bytes(const tb_matrix *m) {
    return m->rows + 4 * m->cols + 5L * CPU_SCRATCH_ALIGNMENT;
}

/* A factorisation reads its chunks again and again, so most have to stay in the cache. */
TB_INLINE int64_t cpu_chunk_bytes(const cpu_kernels *k, const tb_problem *p, const tb_matrix *m) {
    int64_t bytes = cpu_packed_bytes(k, p, m);
    bool is_cached = bytes <= 3 * cpu_cache_bytes;
    return is_cached || m->cols <= CPU_CHUNK_COLUMNS ? bytes + cpu_pivoting_bytes(m) : INT64_MAX;
}

TB_INLINE int64_t cpu_largest_triangle(cpu_plan plan, const tb_problem *p) {
    bool by_panels = !plan.by_inverse && !plan.is_narrow && !plan.is_for_lu;
    bool streams = p->operation == TB_SOLVE && by_panels && labs(p->a.col_stride) == 1;
    return streams ? CPU_LONG_LEAF : CPU_LEAF;
}

/* The scratch that such a kernel must have, or more than there is if b is too large for it. */
TB_INLINE int64_t cpu_scratch_needed(cpu_plan plan, const tb_problem *p) {
    const int64_t too_much = INT64_MAX;
    const cpu_kernels *k = plan.kernels;
    int64_t order = p->b.rows;
    int64_t size = tb_element_size(p->type);
    switch (p->operation) {
    case TB_RANK2:
        return tb_min(order * CPU_ROW_BYTES, CPU_STACK_BYTES);
    case TB_SWAP:
        return 0;
    case TB_CHOLESKY:
        return cpu_chunk_bytes(k, p, &p->b);
    case TB_LU:
        /* Two lanes make the chunks' tiles half as large as an update's. */
        if (k->lanes == 2 && p->b.cols > CPU_CACHED_ORDER && order > CPU_CACHED_ORDER)
            return too_much;
        if (p->b.cols <= order)
            return cpu_is_thin_lu(&p->b) ? 0 : cpu_chunk_bytes(k, p, &p->b);
        /* The columns beyond a square go by panels, unless they are worth threads. */
        if (order > CPU_CACHED_ORDER || order * order * p->b.cols > CPU_LITTLE_WORK)
            return order == 1 ? 0 : too_much;
        return tb_max(cpu_chunk_bytes(k, p, &(tb_matrix){.rows = order, .cols = order}),
                      order * CPU_ROW_BYTES);
    case TB_CHOLESKY_SYSTEM:
    case TB_LU_SYSTEM:
        return tb_max(cpu_chunk_bytes(k, p, &p->a), order * CPU_FACTORED_ROW_BYTES);
    case TB_CHOLESKY_SOLVE:
    case TB_LU_SOLVE:
        return order > CPU_LEAF     ? too_much
               : plan.is_by_columns ? 0
                                    : order * CPU_FACTORED_ROW_BYTES;
    case TB_LU_INVERT:
        return order > CPU_LEAF ? too_much
                                : order * (CPU_ROW_BYTES + cpu_copy_ld(order, size) * size);
    default:
        return order > cpu_largest_triangle(plan, p) ? too_much : order * CPU_ROW_BYTES;
    }
}

TB_INLINE bool cpu_is_leaf(cpu_plan plan, const tb_problem *p, int64_t scratch_bytes) {
    if (p->operation == TB_UPDATE || (p->operation == TB_LU && (p->b.cols <= 1 || p->b.rows == 0)))
        return true;
    return cpu_kernel_for(plan, p) && cpu_scratch_needed(plan, p) <= scratch_bytes;
}

/* An update wants the heap at any size, to pack its factors. */
TB_INLINE bool cpu_fits_stack(cpu_plan plan, const tb_problem *p) {
    return p->operation != TB_UPDATE && !plan.by_inverse &&
           cpu_scratch_needed(plan, p) <= CPU_STACK_BYTES;
}

/* The kernel that takes this problem whole on the stack's scratch, or NULL. */
TB_INLINE cpu_kernel *cpu_small_kernel(cpu_plan plan, const tb_problem *p) {
    return cpu_fits_stack(plan, p) ? cpu_kernel_for(plan, p) : NULL;
}

/* A small call takes little stack, since it may be on a coroutine's. A triangle past the cached
 * order has a use for all that is spare, and so has an update. The rest is for rounding up. */
TB_INLINE int64_t cpu_stack_bytes(cpu_plan plan, const tb_problem *p) {
    if (p->b.rows > CPU_CACHED_ORDER || !cpu_fits_stack(plan, p))
        return CPU_STACK_BYTES;
    return (cpu_scratch_needed(plan, p) + 3L * CPU_ROW_BYTES) & -CPU_SCRATCH_ALIGNMENT;
}

#endif
