/* The cores that our threads may run on. */
#ifndef TB_AFFINITY_H
#define TB_AFFINITY_H

#include <sched.h>
#include <stdbool.h>

/* Whether OpenMP has been told to bind its threads, which leaves each of them a single place. */
bool tb_openmp_binds_threads(void);

/* The calling thread's cores, and all the places of an OpenMP runtime that binds. */
cpu_set_t tb_allowed_cores(void);

#endif
