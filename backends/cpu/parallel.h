/* Shares a problem among threads: by items, by columns, or by the tiles of its updates. */
#ifndef CPU_PARALLEL_H
#define CPU_PARALLEL_H

#include "engine.h"
#include "serial.h"

/* For one item. It takes as many of a problem's threads as the work is worth. */
typedef struct {
    tb_engine engine;
    cpu_plan plan;
    const tb_config *config;
} cpu_parallel_engine;

cpu_parallel_engine cpu_parallel_engine_for(const tb_config *config, cpu_plan plan);

void cpu_run_parallel(const tb_config *config, cpu_plan plan, const tb_problem *p);

/* Runs an update while one of its threads first does something else. */
void cpu_update_beside(const cpu_parallel_engine *e, const tb_problem *update,
                       void (*other)(void *), void *context);

#endif
