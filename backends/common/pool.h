/* A pool of pthreads, started on first need. */
#ifndef TB_POOL_H
#define TB_POOL_H

#include <pthread.h>
#include <stdint.h>

typedef void tb_task(void *context, int64_t index);

/* Runs task for each index below count, on up to this many threads, the caller's among them. The
 * caller does all of it while the pool serves someone else, or if no thread can be started. */
void tb_parallel_for(int threads, int64_t count, tb_task *task, void *context);

/* pthread_create with every signal blocked, so that the program's handlers run on its own threads.
 */
int tb_start_quiet_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                          void *argument);

#endif
