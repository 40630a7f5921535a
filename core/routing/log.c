#include "log.h"

#include "operation.h"
#include "process/message.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

/* The own one is printed at exit. It stays empty where `triblas run` shares one. */
static tb_tally own_tally, *tally;
static atomic_bool is_process_counted;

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
static void start_child(void) {
    is_process_counted = false;
    for (int i = tb_count_rows(&own_tally); i-- > 0;)
        memset(own_tally.rows[i].classes, 0, sizeof own_tally.rows[i].classes);
}

static void choose_tally(void) {
    tally = tb_join_tally(tb_get_settings()->log_tally);
    tally = tally ? tally : &own_tally;
    pthread_atfork(NULL, NULL, start_child);
}

static void count_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_tally);
    if (!is_process_counted && !atomic_exchange(&is_process_counted, true))
        tally->processes++;
}

static tb_tally_row *row_for(const tb_event *e) {
    count_process();
    _Atomic(tb_tally_row *) *known = &e->routine->rows[e->type][e->backend];
    if (!*known) {
        char name[sizeof own_tally.rows->routine];
        snprintf(name, sizeof name, "%c%s", tb_type_letter(e->type), e->routine->name);
        *known = tb_find_row(tally, name, tb_backend_names[e->backend]);
    }
    return *known;
}

void tb_log(const tb_event *e) {
    const tb_settings *settings = tb_get_settings();
    if (settings->log == TB_LOG_CALLS) {
        tb_append_to_log(
            settings->log_file,
            "%c%s %s order=%" PRId64 " columns=%" PRId64 " batch=%" PRId64
            " method=%s%s%s %.1f us (%s)",
            tb_type_letter(e->type), e->routine->name, tb_backend_names[e->backend], e->order,
            e->columns, e->batch, e->method ? tb_method_names[e->method] : "none",
            e->kernels ? " kernels=" : "", e->kernels ? tb_kernels_names[e->kernels] : "",
            1e6 * e->seconds, e->reason);
        return;
    }
    tb_effort own = own_effort(e);
    tb_tally_row *row = row_for(e);
    if (row)
        tb_add_to_row(row, &(tb_totals){1, (uint64_t)(1e9 * own.seconds), (uint64_t)own.flops,
                                        e->order, e->columns, e->batch});
}

void tb_log_start(tb_backend backend, double seconds) {
    const tb_settings *settings = tb_get_settings();
    const char *name = tb_backend_names[backend];
    if (settings->log == TB_LOG_CALLS)
        tb_append_to_log(settings->log_file, "start %s took %.1f us", name, 1e6 * seconds);
    if (settings->log != TB_LOG_SUMMARY)
        return;
    count_process();
    counted.seconds += seconds;
    tb_tally_row *row = tb_find_row(tally, "start", name);
    if (row)
        tb_add_to_row(row, &(tb_totals){.calls = 1, .nanoseconds = (uint64_t)(1e9 * seconds)});
}

__attribute__((destructor)) static void print_summary(void) {
    for (int i = 0; i < tb_count_rows(&own_tally); i++) {
        const tb_tally_row *row = &own_tally.rows[i];
        tb_totals t = tb_sum_row(row);
        if (t.calls)
            tb_append_to_log(tb_get_settings()->log_file,
                             "%s %s %" PRIu64 " calls %.6f s %.1f GFLOP/s", row->routine,
                             row->backend, t.calls, 1e-9 * (double)t.nanoseconds,
                             (double)t.flops / (double)(t.nanoseconds + 1));
    }
}
