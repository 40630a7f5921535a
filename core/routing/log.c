#include "log.h"

#include "operation.h"
#include "process/message.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

/* Those that have totals, the latest first. */
static _Atomic(tb_routine *) routines;

static _Thread_local tb_effort counted;

tb_event tb_event_of(tb_routine *routine, const tb_problem *p) {
    if (!p)
        return (tb_event){.routine = routine, .counted_before = counted};
    return (tb_event){.routine = routine,
                      .type = p->type,
                      .order = p->b.rows,
                      .columns = p->b.cols,
                      .batch = p->batch,
                      .flops = tb_flops(p),
                      .counted_before = counted};
}

/* The host's posv calls potrf, which comes to us again. That part is counted only once. */
static tb_effort own_effort(const tb_event *e) {
    tb_effort own = {fmax(e->flops - (counted.flops - e->counted_before.flops), 0),
                     fmax(e->seconds - (counted.seconds - e->counted_before.seconds), 0)};
    counted.flops += own.flops;
    counted.seconds += own.seconds;
    return own;
}

/* A forked child reports its own calls only. */
static void forget_totals(void) {
    for (tb_routine *r = routines; r; r = r->next)
        memset(r->totals, 0, sizeof r->totals);
}

static void list(tb_routine *r) {
    r->next = routines;
    while (!atomic_compare_exchange_weak(&routines, &r->next, r)) {
    }
    if (!r->next)
        pthread_atfork(NULL, NULL, forget_totals);
}

void tb_log(const tb_event *e) {
    const tb_settings *settings = tb_get_settings();
    if (settings->log == TB_LOG_CALLS) {
        tb_append_to_log(settings->log_file,
                         "%c%s %s order=%" PRId64 " columns=%" PRId64 " batch=%" PRId64
                         " method=%s %.1f us (%s)",
                         tb_type_letter(e->type), e->routine->name, tb_backend_names[e->backend],
                         e->order, e->columns, e->batch,
                         e->method ? tb_method_names[e->method] : "none", 1e6 * e->seconds,
                         e->reason);
        return;
    }
    if (!e->routine->is_listed && !atomic_exchange(&e->routine->is_listed, true))
        list(e->routine);
    tb_totals *t = &e->routine->totals[e->type][e->backend];
    tb_effort own = own_effort(e);
    t->calls++;
    t->nanoseconds += (uint64_t)(1e9 * own.seconds);
    t->flops += (uint64_t)own.flops;
}

/* In the order of first use. */
static void print_totals(const tb_routine *r) {
    if (!r)
        return;
    print_totals(r->next);
    for (int type = 0; type <= TRIBLAS_HALF; type++)
        for (int backend = 0; backend < TB_BACKEND_COUNT; backend++) {
            const tb_totals *t = &r->totals[type][backend];
            if (t->calls)
                tb_append_to_log(
                    tb_get_settings()->log_file, "%c%s %s %" PRIu64 " calls %.6f s %.1f GFLOP/s",
                    tb_type_letter(type), r->name, tb_backend_names[backend], t->calls,
                    1e-9 * (double)t->nanoseconds, (double)t->flops / (double)(t->nanoseconds + 1));
        }
}

__attribute__((destructor)) static void print_summary(void) {
    print_totals(routines);
}
