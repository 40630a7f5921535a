/* TRIBLAS_BACKEND=auto: whether a GPU would finish a call sooner, copies included. */
#ifndef TB_COST_H
#define TB_COST_H

#include "settings.h"

tb_backend tb_cheapest_backend(const tb_problem *p, const char **reason);

/* Takes note of how long a call on host data took. */
void tb_learn_cost(tb_backend backend, const tb_problem *p, double seconds);

#endif
