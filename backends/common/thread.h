/* Threads that keep out of the program's way. */
#ifndef TB_THREAD_H
#define TB_THREAD_H

#include <pthread.h>

/* pthread_create with this much stack for the body, whatever thread-local data the program has.
 * The program's signals go to its own threads, but a fault in this one still reaches its handler.
 */
int tb_start_quiet_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                          void *argument);

#endif
