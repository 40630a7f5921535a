/* Large factorisations, solves and inverses, as right-looking sweeps. Each step packs its panel
 * once, into a slot from which all threads update their blocks of columns. */
#ifndef CPU_SWEEP_H
#define CPU_SWEEP_H

#include "plan.h"

/* Whether an item is a sweep, if it is a primitive, or else has steps that are. Where the answer
 * depends on the thread count, the bits do not depend on it. */
bool cpu_has_sweeps(cpu_plan plan, const tb_problem *p);

/* Returns false, with nothing done, if memory is short. */
bool cpu_run_sweep(const tb_config *config, cpu_plan plan, const tb_problem *p);

#endif
