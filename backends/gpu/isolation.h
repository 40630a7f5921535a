/* Keeps a runtime's start-up and its compiler out of the program's way. */
#ifndef GPU_ISOLATION_H
#define GPU_ISOLATION_H

#include "tb_module.h"

/* Runs job on a thread with a large stack and every signal blocked, which the runtime's own threads
 * then inherit. Puts back any signal handler that the runtime replaced. */
void gpu_run_isolated(void (*job)(void *context), void *context, tb_report *report);

#endif
