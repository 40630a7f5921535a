/* The process's one pool of worker threads, started on first need. */
#ifndef TB_POOL_H
#define TB_POOL_H

#include "tb_module.h"

#include <sys/types.h>

/* A BLAS's idle threads spin, and would take half of every core from ours. So a call runs on those
 * threads where it can: through OpenBLAS's gotoblas_pthread, or else OpenMP's GOMP_parallel. */
typedef struct {
    int (*on_openblas)(int threads, void (*body)(void *), void *argument, int stride);
    void (*on_openmp)(void (*body)(void *), void *argument, unsigned threads, unsigned flags);
    pid_t process; /* whose OpenMP team it is. In a forked child, GNU's would hang. */
} tb_lender;

/* For this thread's next jobs. The lender has a team of this size; 0 stands for our own workers. */
void tb_borrow_threads(tb_lender lender, int team);

/* Runs task for each index below count, on up to this many threads, the caller's among them. The
 * caller does all of it while the pool serves someone else, or if no thread can be started. Tasks
 * run in the caller's floating-point mode, and the caller gets the flags that they raise. */
void tb_parallel_for(int threads, int64_t count, tb_task *task, void *context);

#endif
