/* Large factorisations, a panel of columns at a time. While one thread factors the next panel, the
 * others eliminate the last from the rest of the matrix. */
#ifndef CPU_LOOK_AHEAD_H
#define CPU_LOOK_AHEAD_H

#include "parallel.h"

/* On any number of threads, so that the bits are the same. */
TB_INLINE bool cpu_goes_by_panels(const tb_problem *p) {
    return (p->operation == TB_CHOLESKY || p->operation == TB_LU) &&
           tb_min(p->b.rows, p->b.cols) > 2L * CPU_LEAF;
}

void cpu_factor_by_panels(const tb_config *config, cpu_plan plan, const tb_problem *p);

#endif
