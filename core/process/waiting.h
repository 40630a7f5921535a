/* How our threads and their callers wait for each other. */
#ifndef TB_WAITING_H
#define TB_WAITING_H

#include "tb_clock.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A thread spins long enough to bridge back-to-back calls, and then sleeps. */
static const double TB_SPIN_SECONDS = 1e-3;
enum { TB_SPINS_PER_YIELD = 64 };

/* Yields now and then, in case the thread that we wait for needs this core. */
static inline void tb_relax(unsigned spins) {
    if (spins % TB_SPINS_PER_YIELD == 0)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

/* Sleeps if the word still has this value. A NULL limit is none. */
static inline void tb_sleep_on(_Atomic int *word, int value, const struct timespec *limit) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, limit, NULL, 0);
}

static inline void tb_wake(_Atomic int *word, int sleepers) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers, NULL, NULL, 0);
}

/* A signal handler may longjmp out of a call while our threads still use its frames. Unlike those
 * of pthread_cleanup_push, the clean-ups of glibc's older interface run on such a jump too. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
typedef struct _pthread_cleanup_buffer tb_cleanup;
void _pthread_cleanup_push(tb_cleanup *cleanup, void (*routine)(void *), void *argument);
void _pthread_cleanup_pop(tb_cleanup *cleanup, int is_run);
/* NOLINTEND(bugprone-reserved-identifier) */

#endif
