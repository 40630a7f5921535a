/* How many threads a call may use: no more than the program's BLAS would use now. */
#ifndef TB_THREAD_COUNT_H
#define TB_THREAD_COUNT_H

#include "linker.h"
#include "pool.h"

/* The functions that tell. Any of them may be NULL. */
typedef struct {
    int (*blas_threads)(void);
    int (*openmp_threads)(void);
    int (*openmp_in_parallel)(void);
    tb_lender lender;
} tb_thread_queries;

/* For the BLAS that has this function. If that is NULL, for any BLAS that is loaded. */
tb_thread_queries tb_find_thread_queries(tb_function host, const tb_library *caller);

/* The answers hold for the calling thread. NULL queries stand for any BLAS that is loaded.
 * Others also choose whose threads the call is to run on. */
int tb_thread_count(const tb_thread_queries *queries);

/* Caps every later count. A limit below 1 lifts the cap. */
void tb_limit_threads(int limit);

#endif
