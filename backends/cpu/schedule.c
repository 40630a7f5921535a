#include "schedule.h"

#include "serial.h"
#include "thread.h"

#include <stdatomic.h>

/* A phase is a stage of a step. */
typedef struct {
    uint32_t phase;
    uint16_t parts, taken;
} ticket;

enum { ENDED = INT32_MAX, SPINS_PER_LOOK = 64 };

/* Phases that follow each other: the making of the panels, their packing, or those of a block. */
typedef struct {
    _Alignas(64) _Atomic ticket next;
    _Atomic int finished;
} chain;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what changes has its own line */
typedef struct {
    cpu_graph *g;
    chain *blocks;
    chain making, packing;
    _Alignas(64) _Atomic int64_t made, packed;
    _Alignas(64) _Atomic int64_t users[CPU_MOST_SLOTS]; /* the packing, and then the blocks */
    _Atomic int64_t unfinished;                         /* slots in use, and the making */
} schedule;

static cpu_task task_of(const schedule *s, const chain *c, ticket t) {
    cpu_stage stage = t.phase % CPU_STAGES;
    int64_t step = t.phase / CPU_STAGES;
    return (cpu_task){stage, step, stage < CPU_BLOCK_TOP ? step : c - s->blocks, t.taken, t.parts};
}

static bool applies(const cpu_graph *g, int64_t step, int64_t block) {
    tb_range some = g->blocks_of(g, step);
    return block >= some.first && block < some.first + some.count;
}

/* Returns false if the chain ends instead. */
static bool enter(schedule *s, chain *c, int64_t step, cpu_stage stage) {
    const cpu_graph *g = s->g;
    ticket t = {(uint32_t)(step * CPU_STAGES + stage), 0, 0};
    if (step >= g->steps || (stage == CPU_BLOCK_TOP && !applies(g, step, c - s->blocks))) {
        c->next = (ticket){ENDED, 0, 0};
        return false;
    }
    t.parts = (uint16_t)g->count_parts(g, task_of(s, c, t));
    if (t.parts == 0)
        return enter(s, c, step, CPU_BLOCK_REST);
    c->next = t;
    return true;
}

static void count_off(schedule *s) {
    if (--s->unfinished == 0)
        s->g->is_over = true;
}

static void finish_phase(schedule *s, chain *c, cpu_task task, bool goes_on) {
    _Atomic int64_t *users = &s->users[task.step % s->g->slots];
    if (task.stage == CPU_MAKE) {
        if (goes_on) {
            s->unfinished++;
            *users = 1 + s->g->blocks_of(s->g, task.step).count;
            s->made = task.step + 1;
        }
        if (!enter(s, c, goes_on ? task.step + 1 : s->g->steps, CPU_MAKE))
            count_off(s);
    } else if (task.stage == CPU_BLOCK_TOP) {
        enter(s, c, task.step, CPU_BLOCK_REST);
    } else {
        if (task.stage == CPU_PACK)
            s->packed = task.step + 1;
        enter(s, c, task.step + 1, task.stage == CPU_PACK ? CPU_PACK : CPU_BLOCK_TOP);
        if (--*users == 0)
            count_off(s);
    }
}

/* The next part of a chain, as it was seen. */
typedef struct {
    chain *c;
    ticket t;
} offer;

static void run_unless_taken(schedule *s, offer o, cpu_scratch scratch) {
    ticket t = o.t;
    if (!atomic_compare_exchange_strong(&o.c->next, &t, ((ticket){t.phase, t.parts, t.taken + 1})))
        return;
    cpu_task task = task_of(s, o.c, t);
    bool goes_on = s->g->run(s->g, task, scratch);
    if (t.parts == 1 || ++o.c->finished == t.parts) {
        atomic_store_explicit(&o.c->finished, 0, memory_order_relaxed);
        finish_phase(s, o.c, task, goes_on);
    }
}

static offer next_of_making(schedule *s) {
    ticket t = s->making.next;
    int64_t step = t.phase / CPU_STAGES;
    bool is_ready =
        t.taken < t.parts &&
        (!s->g->makes_from_blocks || atomic_load(&s->blocks[step].next).phase == ENDED) &&
        s->users[step % s->g->slots] == 0;
    return (offer){is_ready ? &s->making : NULL, t};
}

static offer next_of_packing(schedule *s) {
    ticket t = s->packing.next;
    return (offer){t.taken < t.parts && t.phase / CPU_STAGES < s->made ? &s->packing : NULL, t};
}

/* Of every so many blocks, the one that is furthest behind, since that holds on to a slot. A top
 * need not wait for its own panel to be packed. */
static offer next_of_blocks(schedule *s, int64_t first, int64_t stride) {
    offer best = {NULL, {ENDED, 0, 0}};
    int64_t packed = s->packed;
    int64_t topped = tb_min(s->made, packed + 1);
    for (int64_t j = first; j < s->g->blocks; j += stride) {
        ticket t = s->blocks[j].next;
        int64_t step = t.phase / CPU_STAGES;
        if (t.taken < t.parts && step < best.t.phase / CPU_STAGES &&
            step < (t.phase % CPU_STAGES == CPU_BLOCK_TOP ? topped : packed))
            best = (offer){&s->blocks[j], t};
    }
    return best;
}

/* All wait for the next panel, so that comes first, and then the blocks of the next two. */
static offer next_for(schedule *s, int64_t thread) {
    const cpu_graph *g = s->g;
    offer o = next_of_making(s);
    o = o.c ? o : next_of_packing(s);
    for (int64_t j = s->made, end = j + 2; !o.c && g->makes_from_blocks && j < end; j++) {
        o = next_of_blocks(s, j, g->blocks);
        if (o.t.parts == 1 && j % g->threads != thread)
            o.c = NULL;
    }
    return o.c ? o : next_of_blocks(s, thread, g->threads);
}

static void give_up(void *graph) {
    ((cpu_graph *)graph)->is_over = true;
}

/* A thread keeps to its own blocks, which are in its cache. When it has none to work on, it helps
 * with one that is in parts, or takes one that has lain untouched from one look to the next. So any
 * one thread can finish alone. */
static void work(void *context, int64_t thread) {
    schedule *s = context;
    cpu_scratch scratch = cpu_heap_scratch();
    offer seen = {0};
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, give_up, s->g);
    for (unsigned spins = 0; scratch.memory && !s->g->is_over;) {
        offer o = next_for(s, thread);
        if (!o.c && spins++ % SPINS_PER_LOOK == 0) {
            offer other = next_of_blocks(s, 0, 1);
            bool has_lain = other.c == seen.c && other.t.phase == seen.t.phase;
            o = has_lain || other.t.parts > 1 ? other : o;
            seen = other;
        }
        if (o.c) {
            run_unless_taken(s, o, scratch);
            spins = 0;
        } else {
            tb_relax(spins);
        }
    }
    _pthread_cleanup_pop(&cleanup, false);
}

static void start_chains(schedule *s) {
    const cpu_graph *g = s->g;
    for (int64_t j = 0, step = 0; j < g->blocks; j++) {
        while (step < g->steps && g->blocks_of(g, step).first + g->blocks_of(g, step).count <= j)
            step++;
        atomic_init(&s->blocks[j].finished, 0);
        enter(s, &s->blocks[j], step, CPU_BLOCK_TOP);
    }
    enter(s, &s->making, 0, CPU_MAKE);
    enter(s, &s->packing, 0, CPU_PACK);
}

bool cpu_run_graph(const tb_config *config, cpu_graph *g) {
    void *memory = malloc((size_t)(g->blocks + 1) * sizeof(chain));
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, free, memory);
    bool has_memory = memory && cpu_heap_scratch().memory;
    if (has_memory) {
        schedule s = {g, (chain *)cpu_aligned(memory), .unfinished = 1};
        start_chains(&s);
        config->parallel_for(g->threads, g->threads, work, &s);
        /* In case only threads without scratch came. */
        work(&s, 0);
    }
    _pthread_cleanup_pop(&cleanup, true);
    return has_memory;
}
