/* A warp runs alone from one barrier to the next, and the warps' order turns round at each. So a
 * missing barrier shows the same way in every run. */
#include "group.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { MOST_THREADS = 256, STACK_BYTES = 64 << 10, MOST_COPIES = 256 };

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "a kernel broke the rule %s\n", #condition), abort()))

typedef enum { FINISHED, AT_BARRIER, AT_EXCHANGE } stop;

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
static thread threads[MOST_THREADS];
static void *scheduler[5];
static void (*kernel)(void);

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
        kernel();
    }
}

__attribute__((constructor)) static void start_threads(void) {
    static char stacks[MOST_THREADS][STACK_BYTES];
    static ucontext_t context;
    for (threadIdx.x = 0; threadIdx.x < MOST_THREADS; threadIdx.x++) {
        getcontext(&context);
        context.uc_stack = (stack_t){.ss_sp = stacks[threadIdx.x], .ss_size = STACK_BYTES};
        makecontext(&context, run_kernels, 0);
        if (!__builtin_setjmp(scheduler))
            setcontext(&context);
    }
}

static stop run_warp(int first) {
    do {
        for (int number = first; number < first + WARP; number++) {
            threadIdx.x = (unsigned)number;
            switch_place(scheduler, threads[number].place);
            REQUIRE(threads[number].stop == threads[first].stop);
        }
    } while (threads[first].stop == AT_EXCHANGE);
    return threads[first].stop;
}

void run_group(unsigned group, int count, void (*body)(void)) {
    REQUIRE(count > 0 && count <= MOST_THREADS && count % WARP == 0);
    blockIdx.x = group;
    kernel = body;
    for (thread *t = threads; t < threads + count; t++)
        t->exchanges = t->batches = t->copies_started = t->copies_done = 0;
    int finished = 0;
    for (unsigned turn = group; !finished; turn++)
        for (int first = 0; first < count; first += WARP)
            finished += run_warp(turn % 2 ? first : count - WARP - first) == FINISHED;
    REQUIRE(finished == count / WARP);
}

void wait_for_group(void) {
    stop_at(AT_BARRIER);
}

/* The first lanes make their next offers before the last have read these. */
const offer *exchange_in_warp(offer mine) {
    static offer offers[2][WARP];
    offer *all = offers[threads[threadIdx.x].exchanges++ % 2];
    all[threadIdx.x % WARP] = mine;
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
