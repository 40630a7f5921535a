/* The process's one pool of worker threads, started on first need. */
#ifndef TB_POOL_H
#define TB_POOL_H

#include "tb_module.h"

/* Runs task for each index below count, on up to this many threads, the caller's among them. The
 * caller does all of it while the pool serves someone else, or if no thread can be started. Tasks
 * run in the caller's floating-point mode, and the caller gets the flags that they raise. */
void tb_parallel_for(int threads, int64_t count, tb_task *task, void *context);

#endif
