#include "gpu_thread.h"

#include "affinity.h"
#include "thread.h"
#include "waiting.h"

#include <fenv.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { STACK_BYTES = 16 << 20, IDLE_SECONDS = 2 };

typedef struct {
    void (*job)(void *context);
    void *context;
    int error; /* of pthread_create */
    bool has_run;
} request;

typedef struct {
    _Atomic(request *) current; /* whoever sets it has the turn */
    _Atomic int changes, sleepers;
    atomic_bool is_started;
    pthread_t thread;
    cpu_set_t cores;
    void (*chore)(void);
} service;

static service gpu;
static atomic_bool is_exiting;

static void announce(void) {
    gpu.changes++;
    if (gpu.sleepers)
        tb_wake(&gpu.changes, INT_MAX);
}

/* Returns whether there has been a change since the count was seen. */
static bool await_change(int seen, double spin_seconds, const struct timespec *limit) {
    double start = tb_seconds();
    for (unsigned spins = 1; gpu.changes == seen && tb_seconds() - start < spin_seconds; spins++)
        tb_relax(spins * (TB_SPINS_PER_YIELD / 8));
    gpu.sleepers++;
    if (gpu.changes == seen)
        tb_sleep_on(&gpu.changes, seen, limit);
    gpu.sleepers--;
    return gpu.changes != seen;
}

static bool take_turn(request *r) {
    return atomic_compare_exchange_strong(&gpu.current, &(request *){NULL}, r);
}

static void end_turn(void) {
    gpu.current = NULL;
    announce();
}

static void run_chore(void *unused) {
    (void)unused;
    gpu.chore();
    gpu.chore = NULL;
}

static void *serve(void *unused) {
    request idle = {.job = run_chore};
    sched_setaffinity(0, sizeof gpu.cores, &gpu.cores);
    fesetenv(FE_DFL_ENV);
    for (;;) {
        int seen = gpu.changes;
        request *r = gpu.current;
        if (r) {
            r->has_run = !is_exiting;
            if (r->has_run)
                r->job(r->context);
            end_turn();
        } else if (!await_change(seen, TB_SPIN_SECONDS,
                                 gpu.chore ? &(struct timespec){IDLE_SECONDS, 0} : NULL) &&
                   gpu.chore) {
            take_turn(&idle);
        }
    }
    return unused;
}

void tb_when_gpu_is_idle(void (*chore)(void)) {
    gpu.chore = chore;
}

/* A runtime tears itself down at exit, under any thread that still uses it. This must run first. */
static void stop(void) {
    is_exiting = true;
    if (!gpu.is_started || pthread_equal(pthread_self(), gpu.thread))
        return;
    for (int seen = gpu.changes; gpu.current; seen = gpu.changes)
        await_change(seen, 0, NULL);
}

static void stop_with_main_thread(void *unused) {
    (void)unused;
    stop();
}

/* What C++ registers its thread-local destructors with. They run before any exit handler. */
/* NOLINTBEGIN(bugprone-reserved-identifier) */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern void *__dso_handle;
/* NOLINTEND(bugprone-reserved-identifier) */

__attribute__((constructor)) static void watch_main_thread(void) {
    if (syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(stop_with_main_thread, NULL, &__dso_handle);
}

/* A child that was forked during atexit would find libc's lock taken, and hang in its own exit. */
static pthread_mutex_t registration = PTHREAD_MUTEX_INITIALIZER;

static void lock_registration(void) {
    pthread_mutex_lock(&registration);
}

static void unlock_registration(void) {
    pthread_mutex_unlock(&registration);
}

/* For an exit from any other thread. The latest handler runs first, and a runtime adds its own all
 * through its start and its first builds. */
static void get_ahead_of_exit_handlers(void) {
    enum { MOST_HANDLERS = 4096 };
    static int handlers;
    lock_registration();
    if (handlers < MOST_HANDLERS && atexit(stop) == 0)
        handlers++;
    unlock_registration();
}

static void forget_thread(void) {
    memset(&gpu, 0, sizeof gpu);
    unlock_registration();
}

static void watch_for_forks(void) {
    pthread_atfork(lock_registration, unlock_registration, forget_thread);
}

static int start_thread(void) {
    gpu.cores = tb_allowed_cores();
    int error = tb_start_quiet_thread(&gpu.thread, STACK_BYTES, serve, NULL);
    if (!error)
        pthread_setname_np(gpu.thread, "triblas-gpu");
    gpu.is_started = !error;
    return error;
}

/* Sees a request through, if it has the turn. */
static void complete(void *argument) {
    const struct timespec moment = {0, 2000000};
    request *r = argument;
    if (gpu.current == r && !gpu.is_started && (r->error = start_thread()))
        end_turn();
    announce();
    double spin_seconds = TB_SPIN_SECONDS;
    for (int seen = gpu.changes; gpu.current == r; seen = gpu.changes) {
        await_change(seen, spin_seconds, &moment);
        if (spin_seconds == 0)
            get_ahead_of_exit_handlers();
        spin_seconds = 0;
    }
}

void tb_run_on_gpu_thread(void (*job)(void *context), void *context, tb_report *report) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    if (!gpu.is_started)
        get_ahead_of_exit_handlers();
    request r = {job, context, 0, false};
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, complete, &r);
    for (int seen = gpu.changes; !is_exiting && !take_turn(&r); seen = gpu.changes)
        await_change(seen, 0, NULL);
    complete(&r);
    _pthread_cleanup_pop(&cleanup, false);
    if (r.error)
        tb_fail(report, TRIBLAS_OUT_OF_MEMORY, "cannot start a thread: %s", strerror(r.error));
    else if (!r.has_run)
        tb_fail(report, TRIBLAS_UNSUPPORTED, "the process is exiting");
}
