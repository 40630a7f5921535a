/* Data that another core holds comes faster in one go than on demand, and need not then be asked
 * for a second time, to be written. */
#ifndef CPU_FETCH_H
#define CPU_FETCH_H

#include "tb_problem.h"

/* Does nothing if it would not stay in the cache. */
void cpu_fetch_to_write(triblas_type type, tb_matrix m);

#endif
