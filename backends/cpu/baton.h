/* What the legs of a relay share: see relay.h. */
#ifndef CPU_BATON_H
#define CPU_BATON_H

#include "scratch.h"
#include "thread.h"

#include <stdatomic.h>

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what changes has its own line */
typedef struct {
    const tb_problem *p;
    void *packed;
    int32_t *pivot_rows;
    uint16_t *open;                        /* see pivoting.h */
    int64_t leg;                           /* the rows or columns of a whole one */
    _Alignas(64) _Atomic int64_t factored; /* columns */
    _Atomic bool is_dropped;               /* at a bad pivot, or if the caller jumps out */
} cpu_baton;

TB_INLINE void cpu_pass_baton(cpu_baton *b, int64_t factored) {
    atomic_store_explicit(&b->factored, factored, memory_order_release);
}

/* Returns false if so many columns will never be factored. */
TB_INLINE bool cpu_wait_for_baton(cpu_baton *b, int64_t factored) {
    for (unsigned spins = 1; b->factored < factored; spins++) {
        if (b->is_dropped)
            return b->factored >= factored;
        tb_relax_holding_work(spins);
    }
    return true;
}

#endif
