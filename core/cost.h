/* TRIBLAS_BACKEND=auto: whether a GPU would finish a call sooner, copies included. */
#ifndef TB_COST_H
#define TB_COST_H

#include "settings.h"

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason);

/* Takes note of how long a call took on the cpu, which decides when a GPU is started. */
void tb_count_cpu_time(const tb_problem *p, double seconds);

#endif
