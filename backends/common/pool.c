#include "pool.h"

#include "tb_module.h"

#include <fenv.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* An idle worker spins long enough to bridge back-to-back calls, giving way to any thread that
 * wants its core, and then sleeps. */
enum { SPIN_NANOSECONDS = 1000000, WORKER_STACK = 4 << 20 };

/* The state word: how many more workers may join the job, and how many are inside it. */
enum { SEAT = 1 << 16, INSIDE = 1 };

typedef struct {
    _Alignas(64) _Atomic int state;
    _Alignas(64) _Atomic int64_t next;
    tb_task *task;
    void *context;
    int64_t count;
    int rounding;
    _Alignas(64) atomic_bool is_taken;
    int workers;
    int avoided_core;
    _Atomic int sleepers;
    pthread_t threads[TB_MOST_THREADS];
} thread_pool;

static thread_pool pool;

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Yields now and then, in case the thread that we wait for needs this core. */
static void relax(unsigned spins) {
    if (spins % 64 == 0)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static void run_tasks(void) {
    for (int64_t index = pool.next++; index < pool.count; index = pool.next++)
        pool.task(pool.context, index);
}

static void sleep_until_called(int state) {
    pool.sleepers++;
    syscall(SYS_futex, &pool.state, FUTEX_WAIT_PRIVATE, state, NULL, NULL, 0);
    pool.sleepers--;
}

static void take_a_seat(void) {
    int64_t idle_since = nanoseconds();
    for (unsigned spins = 1;; spins++) {
        int state = pool.state;
        if (state >= SEAT &&
            atomic_compare_exchange_weak(&pool.state, &state, state - SEAT + INSIDE))
            return;
        relax(spins);
        if (state < SEAT && spins % 64 == 0 && nanoseconds() - idle_since > SPIN_NANOSECONDS) {
            sleep_until_called(state);
            idle_since = nanoseconds();
        }
    }
}

static void *work(void *unused) {
    (void)unused;
    fedisableexcept(FE_ALL_EXCEPT);
    for (;;) {
        take_a_seat();
        if (fegetround() != pool.rounding)
            fesetround(pool.rounding);
        run_tasks();
        pool.state -= INSIDE;
    }
    return NULL;
}

/* Threads do not survive a fork. */
static void forget_workers(void) {
    pool = (thread_pool){0};
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

int tb_start_quiet_thread(pthread_t *thread, size_t stack_bytes, void *(*body)(void *),
                          void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t all;
    sigset_t callers;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &callers);
    int error = pthread_create(thread, &attributes, body, argument);
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

static void add_workers(int wanted) {
    pthread_t thread;
    while (pool.workers < wanted && tb_start_quiet_thread(&thread, WORKER_STACK, work, NULL) == 0) {
        pthread_setname_np(thread, "triblas");
        pthread_detach(thread);
        pool.threads[pool.workers++] = thread;
    }
    pool.avoided_core = -1;
}

/* A BLAS's idle threads spin, so the kernel sees no free core and wakes ours on the caller's. */
static void keep_workers_off(int core) {
    cpu_set_t allowed;
    pool.avoided_core = core;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR(core, &allowed);
    for (int i = 0; i < pool.workers; i++)
        pthread_setaffinity_np(pool.threads[i], sizeof allowed, &allowed);
}

static void wake_workers(int wanted) {
    int missing = wanted - (pool.workers - pool.sleepers);
    if (missing > 0)
        syscall(SYS_futex, &pool.state, FUTEX_WAKE_PRIVATE, missing, NULL, NULL, 0);
}

void tb_parallel_for(int threads, int64_t count, tb_task *task, void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int helpers = (int)(count < threads ? count : threads) - 1;
    if (helpers > 0)
        pthread_once(&once, watch_for_forks);
    if (helpers <= 0 || atomic_exchange(&pool.is_taken, true)) {
        for (int64_t index = 0; index < count; index++)
            task(context, index);
        return;
    }
    if (pool.workers < helpers)
        add_workers(helpers);
    int core = sched_getcpu();
    if (core != pool.avoided_core)
        keep_workers_off(core);
    pool.task = task;
    pool.context = context;
    pool.count = count;
    pool.rounding = fegetround();
    pool.next = 0;
    pool.state = helpers * SEAT;
    wake_workers(helpers);
    run_tasks();
    /* Nothing is left to start, so a worker that is slow to wake is not waited for. */
    pool.state &= SEAT - 1;
    for (unsigned spins = 1; pool.state; spins++)
        relax(spins);
    pool.is_taken = false;
}
