/* TRIBLAS_BACKEND=auto: whether a GPU would finish a call sooner, copies included. */
#ifndef TB_AUTO_H
#define TB_AUTO_H

#include "process/settings.h"

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason);

/* Whether a GPU could ever win on this problem. */
bool tb_is_gpu_sized(const tb_problem *p);
/* Takes note of how long such a call took without one, which decides when a GPU is started. */
void tb_count_cpu_time(double flops, double seconds);

#endif
