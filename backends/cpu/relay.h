/* Factorisations of moderate size, whose threads would spend more on a sweep's steps than on
 * arithmetic. A relay is the one-thread kernel, on a packed copy that all share. It is cut into
 * legs, which are rows for Cholesky and columns for LU. Threads take the legs in order, and a leg
 * waits only for earlier ones, so one thread can finish alone. */
#ifndef CPU_RELAY_H
#define CPU_RELAY_H

#include "plan.h"

bool cpu_is_relay(const tb_problem *p);

/* Returns false, with nothing done, if memory is short. */
bool cpu_run_relay(const tb_config *config, cpu_plan plan, const tb_problem *p);

#endif
