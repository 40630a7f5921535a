/* How our threads and their callers wait for each other. */
#ifndef TB_WAITING_H
#define TB_WAITING_H

#include "tb_clock.h"
#include "thread.h"

#include <linux/futex.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A thread spins long enough to bridge back-to-back calls, and then sleeps. */
static const double TB_SPIN_SECONDS = 1e-3;

/* Sleeps if the word still has this value. A NULL limit is none. */
static inline void tb_sleep_on(_Atomic int *word, int value, const struct timespec *limit) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, limit, NULL, 0);
}

static inline void tb_wake(_Atomic int *word, int sleepers) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, sleepers, NULL, NULL, 0);
}

#endif
