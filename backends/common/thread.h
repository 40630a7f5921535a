/* Threads that keep out of the program's way. */
#ifndef TB_THREAD_H
#define TB_THREAD_H

#include <pthread.h>
#include <sched.h>

/* pthread_create with this much stack for the body, whatever thread-local data the program has.
 * The program's signals go to its own threads, but a fault in this one still reaches its handler.
 */
int tb_start_quiet_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                          void *argument);

enum { TB_SPINS_PER_YIELD = 64 };

/* Yields now and then, in case the thread that we wait for needs this core. */
static inline void tb_relax(unsigned spins) {
    if (spins % TB_SPINS_PER_YIELD == 0)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* For a thread that others wait for in turn. A BLAS's spinning thread would keep a yielded core for
 * a whole time slice, so this yields only once the wait is a long one. */
static inline void tb_relax_holding_work(unsigned spins) {
    tb_relax(spins < 64 * TB_SPINS_PER_YIELD ? 1 : spins);
}

/* A signal handler may longjmp out of a call while our threads still use its frames. Unlike those
 * of pthread_cleanup_push, the clean-ups of glibc's older interface run on such a jump too. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef struct _pthread_cleanup_buffer tb_cleanup;
void _pthread_cleanup_push(tb_cleanup *cleanup, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(tb_cleanup *cleanup, int is_run);
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
