/* LU of a tall matrix by a team of threads. Its rows are cut into tiers, each of which stays in one
 * core's cache with its own copy of the top rows. There is a turn for each column, in which a tier
 * takes the best row that was offered in the last turn as the pivot's, and offers its own for the
 * next. Any member may take any tier's turn, so one can finish alone. */
#ifndef CPU_TIERS_H
#define CPU_TIERS_H

#include "plan.h"

typedef struct cpu_team cpu_team;

/* How many tiers an LU of this shape is worth. 1 means none. */
int cpu_count_tiers(const tb_problem *p, int64_t rows, int64_t cols, int64_t threads);

/* Whether p is narrow enough for so many tiers. If not, it had better be split. */
bool cpu_fits_tiers(cpu_plan plan, const tb_problem *p, int tiers);

/* For matrices of up to this shape. The caller frees it. NULL if memory is short. */
cpu_team *cpu_new_team(cpu_plan plan, const tb_problem *p, int64_t cols, int tiers);

/* Each member calls this once, and returns when p is factored, or else false. A team may go on to
 * the later panels of the same matrix. */
bool cpu_factor_as_member(cpu_team *team, const tb_problem *p, int member, int members);

/* Returns false, with nothing done, if memory is short. */
bool cpu_run_in_tiers(const tb_config *config, cpu_plan plan, const tb_problem *p, int tiers);

#endif
