#include "relay.h"

#include "factorisation.h"
#include "serial.h"

#include <stdlib.h>

enum { FLOPS_PER_THREAD = 200000, LEAST_LU_FLOPS = 1000000, LEAST_CHOLESKY_FLOPS = 2500000 };

/* Orders of Cholesky: up to which one thread needs no legs, and past which threads sweep. */
enum { LONE_CHOLESKY = 400, LARGEST_COMPLEX = 900, LARGEST_REAL = 1600 };

/* malloc would map a larger copy afresh for each call. */
enum { MOST_BYTES = 28 << 20, SHORTEST_LU_LEG = 16, MOST_LEGS = 256 };
_Static_assert(MOST_BYTES / sizeof(float) <=
                   (size_t)MOST_LEGS * SHORTEST_LU_LEG * MOST_LEGS * SHORTEST_LU_LEG,
               "a thread must be able to remember all the legs");

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): what changes has its own line */
typedef struct {
    cpu_baton baton;
    cpu_plan plan;
    int64_t legs;
    _Alignas(64) _Atomic int64_t next;
} relay;

/* A call may take a few MiB for each thread, most of which is that thread's scratch. */
static int64_t most_bytes(const tb_problem *p) {
    return tb_min(MOST_BYTES, tb_max(CPU_HEAP_BYTES * 15 / 16, (int64_t)p->threads << 20));
}

/* Each leg of Cholesky reads all the earlier ones, which a sweep does with fewer, wider blocks. On
 * one thread, legs still gain by staying in the cache. */
bool cpu_is_relay(const tb_problem *p) {
    const tb_matrix *b = &p->b;
    if (b->rows * b->cols * tb_element_size(p->type) > most_bytes(p))
        return false;
    if (p->operation == TB_LU)
        return p->threads > 1 && b->cols <= b->rows && b->rows <= CPU_TALL * b->cols &&
               cpu_weighted_flops(p) >= LEAST_LU_FLOPS;
    if (p->operation != TB_CHOLESKY)
        return false;
    if (p->threads <= 1)
        return b->rows > LONE_CHOLESKY;
    return cpu_weighted_flops(p) >= LEAST_CHOLESKY_FLOPS &&
           b->rows <= (tb_is_complex(p->type) ? LARGEST_COMPLEX : LARGEST_REAL);
}

/* Short legs keep many threads busy, and long ones read less of the others. */
static int64_t leg_for(const cpu_kernels *k, const tb_problem *p, int threads) {
    int64_t even = p->b.cols / threads / 3;
    if (p->operation == TB_LU)
        even = tb_max(SHORTEST_LU_LEG, tb_min(even / (tb_is_complex(p->type) ? 2 : 1), 48));
    else if (even >= k->panel_columns)
        even = tb_min(even / k->panel_columns, 4) * k->panel_columns;
    return tb_round_up(tb_max(even, 1), tb_max(k->lanes, CPU_CHUNK_COLUMNS));
}

/* LU's legs are packed one by one. */
static int64_t packed_bytes(const relay *r) {
    const tb_problem *p = r->baton.p;
    if (p->operation == TB_CHOLESKY)
        return cpu_packed_bytes(r->plan.kernels, p, &p->b);
    tb_matrix leg = tb_cols(p->b, 0, r->baton.leg);
    return r->legs * cpu_packed_bytes(r->plan.kernels, p, &leg);
}

static void drop_baton(void *baton) {
    ((cpu_baton *)baton)->is_dropped = true;
}

/* A thread gives the later swaps to the legs that it ran, which are in its cache. */
static void swap_in_legs(relay *r, const int16_t *legs, int count) {
    const tb_problem *p = r->baton.p;
    for (int i = 0; i < count && cpu_wait_for_baton(&r->baton, p->b.cols); i++) {
        tb_problem swap = tb_later_swaps(p, (tb_range){legs[i] * r->baton.leg, r->baton.leg});
        if (swap.pivots.count > 0)
            cpu_run_serial(r->plan, &swap);
    }
}

static void run_legs(void *context, int64_t thread) {
    (void)thread;
    relay *r = context;
    const cpu_kernels *k = r->plan.kernels;
    bool is_lu = r->baton.p->operation == TB_LU;
    int16_t mine[MOST_LEGS];
    int count = 0;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, drop_baton, &r->baton);
    for (int64_t leg = r->next++; leg < r->legs; leg = r->next++) {
        (is_lu ? k->lu_leg : k->cholesky_leg)(&r->baton, leg);
        if (is_lu)
            mine[count++] = (int16_t)leg;
    }
    swap_in_legs(r, mine, count);
    _pthread_cleanup_pop(&cleanup, false);
}

bool cpu_run_relay(const tb_config *config, cpu_plan plan, const tb_problem *p) {
    int threads = (int)tb_min(tb_max(p->threads, 1), cpu_weighted_flops(p) / FLOPS_PER_THREAD);
    relay r = {{.p = p, .leg = leg_for(plan.kernels, p, threads)}, .plan = plan};
    r.legs = tb_ceil_div(p->b.cols, r.baton.leg);
    int64_t bytes = (packed_bytes(&r) + cpu_pivoting_bytes(&p->b)) & -CPU_SCRATCH_ALIGNMENT;
    char *own = bytes > CPU_HEAP_BYTES ? malloc((size_t)bytes + CPU_SCRATCH_ALIGNMENT) : NULL;
    char *memory = bytes > CPU_HEAP_BYTES ? own : cpu_heap_scratch().memory;
    if (!memory)
        return false;
    cpu_scratch scratch = {cpu_aligned(memory), bytes};
    r.baton.packed = cpu_take(&scratch, packed_bytes(&r));
    r.baton.pivot_rows = cpu_take(&scratch, (p->b.cols + 1) * (int64_t)sizeof(int32_t));
    r.baton.open = cpu_take(&scratch, p->b.rows + 1);
    if (p->origin == 0 || p->operation == TB_CHOLESKY)
        *tb_info_of(p) = 0;
    tb_cleanup cleanup;
    _pthread_cleanup_push(&cleanup, free, own);
    config->parallel_for(threads, tb_min(threads, r.legs), run_legs, &r);
    _pthread_cleanup_pop(&cleanup, true);
    return true;
}
