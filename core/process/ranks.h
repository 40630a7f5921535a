/* This process's place among the ranks of a parallel job on its node. */
#ifndef TB_RANKS_H
#define TB_RANKS_H

#include <sched.h>

typedef struct {
    int index, count;
    const char *variable; /* that holds each rank's index, or NULL */
} tb_ranks;

tb_ranks tb_read_ranks(void);

/* How many of the ranks, this one included, may run on some of these cores. */
int tb_ranks_sharing(const tb_ranks *ranks, const cpu_set_t *cores);

#endif
