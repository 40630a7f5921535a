#include "summary.h"

#include "process/message.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

const tb_tally *start_summary(void) {
    char path[64];
    const tb_tally *tally = tb_share_tally(path, sizeof path);
    if (!tally || setenv("TRIBLAS_LOG_TALLY", path, 1) || setenv("TRIBLAS_LOG", "summary", 1)) {
        tb_say("cannot make room for the summary: %m");
        return NULL;
    }
    return tally;
}

typedef struct {
    const tb_tally_row *row;
    tb_totals totals;
} line;

static int slowest_first(const void *x, const void *y) {
    uint64_t first = ((const line *)x)->totals.nanoseconds;
    uint64_t second = ((const line *)y)->totals.nanoseconds;
    return (first < second) - (first > second);
}

static void print_line(const char *routine, const char *backend, const tb_totals *t,
                       double run_seconds) {
    char size[80] = "";
    if (t->order)
        snprintf(size, sizeof size,
                 t->batch > 1 ? "%" PRId64 " x %" PRId64 " x %" PRId64 : "%" PRId64 " x %" PRId64,
                 t->order, t->columns, t->batch);
    double seconds = 1e-9 * (double)t->nanoseconds;
    tb_say("%-9s %-7s %9" PRIu64 "  %-16s %9.3f %5.1f%%", routine, backend, t->calls, size, seconds,
           100 * seconds / run_seconds);
}

void print_summary(const tb_tally *tally, double run_seconds) {
    int count = tb_count_rows(tally);
    if (count == 0) {
        tb_say("nothing was caught: the program made no such call, or has its BLAS linked "
               "statically");
        return;
    }
    line lines[TB_TALLY_ROWS];
    tb_totals total = {0};
    for (int i = 0; i < count; i++) {
        lines[i] = (line){&tally->rows[i], tb_sum_row(&tally->rows[i])};
        total.calls += lines[i].totals.calls;
        total.nanoseconds += lines[i].totals.nanoseconds;
    }
    qsort(lines, (size_t)count, sizeof *lines, slowest_first);
    tb_say("%-9s %-7s %9s  %-16s %9s %6s", "routine", "backend", "calls", "typical size", "seconds",
           "share");
    for (int i = 0; i < count; i++)
        print_line(lines[i].row->routine, lines[i].row->backend, &lines[i].totals, run_seconds);
    print_line("total", "", &total, run_seconds);
    if (tally->processes > 1)
        tb_say("the run took %.3f s. The calls of its %d processes may have overlapped.",
               run_seconds, tally->processes);
    else
        tb_say("the run took %.3f s", run_seconds);
}
