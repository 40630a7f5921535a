/* The one thread that starts GPU runtimes, and drives them for calls on host data. A program's own
 * thread can be cancelled, jump out of a call or exit at any moment, and a driver survives none of
 * that. */
#ifndef TB_GPU_THREAD_H
#define TB_GPU_THREAD_H

#include "tb_module.h"

/* Runs job there, once the jobs of other callers are done, and waits for it. Fails without running
 * it if the thread cannot be started, or with TRIBLAS_UNSUPPORTED once the process is exiting. */
void tb_run_on_gpu_thread(void (*job)(void *context), void *context, tb_report *report);

/* For a job to call: has the thread run chore once no job has come for two seconds. */
void tb_when_gpu_is_idle(void (*chore)(void));

#endif
