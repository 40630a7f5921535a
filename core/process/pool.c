#include "pool.h"

#include "affinity.h"
#include "thread.h"
#include "waiting.h"

#include <fenv.h>
#include <stdatomic.h>

enum { WORKER_STACK = 4 << 20 };

/* A state word counts the threads that may still join the job, and those that are running it. */
enum { VACANCY = 1 << 16, RUNNING = 1 };

typedef struct {
    _Alignas(64) _Atomic int state;
    _Alignas(64) _Atomic int borrowed_state;
    _Alignas(64) _Atomic int64_t next;
    tb_task *task;
    void *context;
    int64_t count;
    femode_t mode;
    pthread_t caller;
    _Atomic int flags;
    _Alignas(64) _Atomic(const void *) owner;
    int workers;
    int avoided_core;
    _Atomic int sleepers;
    pthread_t threads[TB_MOST_THREADS];
} thread_pool;

static thread_pool pool;

static _Thread_local tb_lender lender;
static _Thread_local int lent_team;

void tb_borrow_threads(tb_lender from, int team) {
    lender = from;
    lent_team = from.on_openblas || from.on_openmp ? team : 0;
}

static void run_tasks(void) {
    for (int64_t index = pool.next++; index < pool.count; index = pool.next++)
        pool.task(pool.context, index);
}

static void join_next_job(void) {
    double idle_since = tb_seconds();
    for (unsigned spins = 1;; spins++) {
        int state = pool.state;
        if (state >= VACANCY &&
            atomic_compare_exchange_weak(&pool.state, &state, state - VACANCY + RUNNING))
            return;
        tb_relax(spins);
        if (state < VACANCY && spins % TB_SPINS_PER_YIELD == 0 &&
            tb_seconds() - idle_since > TB_SPIN_SECONDS) {
            pool.sleepers++;
            tb_sleep_on(&pool.state, state, NULL);
            pool.sleepers--;
            idle_since = tb_seconds();
        }
    }
}

/* A trap is left to the caller's thread, which takes it as it raises the flag. That thread has
 * raised the inexact flag by itself. */
static void help(void) {
    fesetmode(&pool.mode);
    fedisableexcept(FE_ALL_EXCEPT);
    run_tasks();
    int flags = fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
    if (flags)
        pool.flags |= flags;
}

static void *work(void *unused) {
    fedisableexcept(FE_ALL_EXCEPT);
    for (;;) {
        feclearexcept(FE_ALL_EXCEPT & ~FE_INEXACT);
        join_next_job();
        help();
        pool.state -= RUNNING;
    }
    return unused;
}

/* Each thread of a lender's team runs this, the caller too. */
static void work_on_loan(void *unused) {
    (void)unused;
    if (pthread_equal(pthread_self(), pool.caller)) {
        run_tasks();
        return;
    }
    int state = pool.borrowed_state;
    while (state >= VACANCY &&
           !atomic_compare_exchange_weak(&pool.borrowed_state, &state, state - VACANCY + RUNNING))
        continue;
    if (state < VACANCY)
        return;
    fenv_t own;
    feholdexcept(&own);
    help();
    fesetenv(&own);
    pool.borrowed_state -= RUNNING;
}

/* Threads do not survive a fork. */
static void forget_workers(void) {
    pool = (thread_pool){0};
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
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
    cpu_set_t allowed = tb_allowed_cores();
    pool.avoided_core = core;
    if (CPU_COUNT(&allowed) < 2)
        return;
    CPU_CLR(core, &allowed);
    for (int i = 0; i < pool.workers; i++)
        pthread_setaffinity_np(pool.threads[i], sizeof allowed, &allowed);
}

static void describe_job(int64_t count, tb_task *task, void *context) {
    pool.task = task;
    pool.context = context;
    pool.count = count;
    fegetmode(&pool.mode);
    atomic_store_explicit(&pool.flags, 0, memory_order_relaxed);
    pool.next = 0;
}

/* OpenMP would end the threads that a smaller team leaves out. */
static void run_on_loan(int helpers) {
    pool.caller = pthread_self();
    pool.borrowed_state = helpers * VACANCY;
    if (lender.on_openblas)
        lender.on_openblas(helpers + 1, work_on_loan, NULL, 0);
    else
        lender.on_openmp(work_on_loan, NULL, (unsigned)lent_team, 0);
}

static void run_on_workers(int helpers) {
    if (pool.workers < helpers)
        add_workers(helpers);
    int core = sched_getcpu();
    if (core != pool.avoided_core)
        keep_workers_off(core);
    pool.state = helpers * VACANCY;
    int missing = helpers - (pool.workers - pool.sleepers);
    if (missing > 0)
        tb_wake(&pool.state, missing);
    run_tasks();
}

/* Nothing is left to start, so a worker that is slow to wake is not waited for. */
static int end_job(void) {
    pool.state &= VACANCY - 1;
    pool.borrowed_state &= VACANCY - 1;
    for (unsigned spins = 1; pool.state || pool.borrowed_state; spins++)
        tb_relax(spins);
    int flags = pool.flags;
    pool.owner = NULL;
    return flags;
}

static void abandon_job(void *owner) {
    if (pool.owner != owner)
        return;
    pool.next = pool.count;
    end_job();
}

void tb_parallel_for(int threads, int64_t count, tb_task *task, void *context) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int helpers = (int)tb_min(count, threads) - 1;
    if (helpers > 0)
        pthread_once(&once, watch_for_forks);
    int flags = 0;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, abandon_job, &cleanup);
    if (helpers > 0 &&
        atomic_compare_exchange_strong(&pool.owner, &(const void *){NULL}, &cleanup)) {
        describe_job(count, task, context);
        if (helpers < lent_team && (lender.on_openblas || getpid() == lender.process))
            run_on_loan(helpers);
        else
            run_on_workers(helpers);
        flags = end_job();
    } else {
        for (int64_t index = 0; index < count; index++)
            task(context, index);
    }
    _pthread_cleanup_pop(&cleanup, false);
    if (flags)
        feraiseexcept(flags);
}
