/* A warp runs alone from one barrier to the next, and the warps' order turns round at each. So a
 * missing barrier shows the same way in every run. */
#include "group.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_THREADS = 256, STACK_BYTES = 64 << 10, MOST_COPIES = 256, MOST_SHARED = 64 << 10 };

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "a kernel broke the rule %s\n", #condition), abort()))

typedef enum { FINISHED, AT_BARRIER, AT_EXCHANGE, FOR_PARTNER } stop;

typedef struct {
    void *to;
    const void *source;
    int bytes, source_bytes, batch;
} copy;

typedef struct {
    void *place[5];
    stop stop;
    int exchanges, batches, copies_started, copies_done;
    copy copies[MOST_COPIES];
} thread;

coordinate threadIdx, blockIdx;
static grid current;
static unsigned groups_started;
static void *scheduler[5];

/* Where one group of a pair runs. */
typedef struct {
    thread threads[MOST_THREADS];
    ucontext_t context;
    bool is_busy;
} unit;

static unit units[2];
static thread *threads;

/* swapcontext makes a system call, which would take most of the time. */
__attribute__((noinline)) static void jump(void **to) {
    __builtin_longjmp(to, 1);
}

static void save_and_jump(void **from, void **to) {
    if (!__builtin_setjmp(from))
        jump(to);
}

/* A caller that could see the function would keep values in registers that it seems to spare. */
static void (*volatile switch_place)(void **from, void **to) = save_and_jump;

static void stop_at(stop where) {
    threads[threadIdx.x].stop = where;
    switch_place(threads[threadIdx.x].place, scheduler);
}

static void run_kernels(void) {
    for (;;) {
        stop_at(FINISHED);
        current.body();
    }
}

static void start_threads(unit *u) {
    static char stacks[2][MOST_THREADS][STACK_BYTES];
    static ucontext_t context;
    threads = u->threads;
    for (threadIdx.x = 0; threadIdx.x < MOST_THREADS; threadIdx.x++) {
        getcontext(&context);
        context.uc_stack =
            (stack_t){.ss_sp = stacks[u - units][threadIdx.x], .ss_size = STACK_BYTES};
        makecontext(&context, run_kernels, 0);
        if (!__builtin_setjmp(scheduler))
            setcontext(&context);
    }
}

/* The other group's shared memory is kept aside meanwhile. */
static void switch_units(void) {
    static char aside[MOST_SHARED], held[MOST_SHARED];
    size_t bytes = (size_t)(current.shared_end - current.shared);
    REQUIRE(bytes <= MOST_SHARED);
    memcpy(held, current.shared, bytes);
    memcpy(current.shared, aside, bytes);
    memcpy(aside, held, bytes);
    int mine = threads == units[1].threads;
    coordinate group = blockIdx;
    threads = units[!mine].threads;
    swapcontext(&units[mine].context, &units[!mine].context);
    blockIdx = group;
}

static void run_thread(int number) {
    for (int tries = 0;; tries++) {
        threadIdx.x = (unsigned)number;
        switch_place(scheduler, threads[number].place);
        if (threads[number].stop != FOR_PARTNER)
            return;
        bool is_deadlocked = tries > 1;
        REQUIRE(!is_deadlocked);
        switch_units();
    }
}

static stop run_warp(int first) {
    do {
        for (int number = first; number < first + current.lanes && number < current.threads;
             number++) {
            run_thread(number);
            REQUIRE(threads[number].stop == threads[first].stop);
        }
    } while (threads[first].stop == AT_EXCHANGE);
    return threads[first].stop;
}

static void run_next_group(unit *u) {
    REQUIRE(groups_started < current.groups);
    int count = current.threads;
    blockIdx.x = groups_started++;
    u->is_busy = true;
    for (thread *t = threads; t < threads + count; t++)
        t->exchanges = t->batches = t->copies_started = t->copies_done = 0;
    int warps = (count + current.lanes - 1) / current.lanes;
    int finished = 0;
    for (unsigned turn = blockIdx.x; !finished; turn++)
        for (int warp = 0; warp < warps; warp++)
            finished += run_warp((turn % 2 ? warp : warps - 1 - warp) * current.lanes) == FINISHED;
    REQUIRE(finished == warps);
    u->is_busy = false;
}

static void run_partners(void) {
    for (;;) {
        run_next_group(&units[1]);
        switch_units();
    }
}

__attribute__((constructor)) static void start_units(void) {
    static char stack[STACK_BYTES];
    start_threads(&units[1]);
    start_threads(&units[0]);
    getcontext(&units[1].context);
    units[1].context.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    makecontext(&units[1].context, run_partners, 0);
}

void run_grid(grid launch) {
    REQUIRE(launch.threads > 0 && launch.threads <= MOST_THREADS && launch.threads % WARP == 0);
    current = launch;
    for (groups_started = 0; groups_started < launch.groups;) {
        run_next_group(&units[0]);
        if (units[1].is_busy)
            switch_units();
        REQUIRE(!units[1].is_busy);
    }
}

void wait_for_partner(void) {
    stop_at(FOR_PARTNER);
}

void wait_for_group(void) {
    stop_at(AT_BARRIER);
}

/* The first lanes make their next offers before the last have read these. */
const offer *exchange_in_warp(offer mine) {
    static offer offers[2][WAVEFRONT];
    REQUIRE(current.threads % current.lanes == 0);
    offer *all = offers[threads[threadIdx.x].exchanges++ % 2];
    all[threadIdx.x % (unsigned)current.lanes] = mine;
    stop_at(AT_EXCHANGE);
    return all;
}

void queue_copy(void *to, const void *source, int bytes, int source_bytes) {
    thread *t = &threads[threadIdx.x];
    REQUIRE(((uintptr_t)to | (uintptr_t)source) % (uintptr_t)bytes == 0);
    REQUIRE(source_bytes >= 0 && source_bytes <= bytes);
    REQUIRE(t->copies_started - t->copies_done < MOST_COPIES);
    t->copies[t->copies_started++ % MOST_COPIES] =
        (copy){to, source, bytes, source_bytes, t->batches};
    memset(to, 0xff, (size_t)bytes);
}

void end_batch_of_copies(void) {
    threads[threadIdx.x].batches++;
}

void await_copies(int pending_batches) {
    thread *t = &threads[threadIdx.x];
    for (; t->copies_done < t->copies_started; t->copies_done++) {
        const copy *c = &t->copies[t->copies_done % MOST_COPIES];
        if (c->batch >= t->batches - pending_batches)
            return;
        memset(c->to, 0, (size_t)c->bytes);
        memcpy(c->to, c->source, (size_t)c->source_bytes);
    }
}
