#include "log.h"

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

const char *const tb_routine_names[] = {"trsm",       "trsv",          "trtri",        "trtrs",
                                        "potrs",      "getrs",         "syr2",         "her2",
                                        "trsm_batch", "invert_blocks", "trsm_prepared"};

typedef struct {
    _Atomic uint64_t calls, nanoseconds, flops;
} total;

static total totals[TB_ROUTINE_COUNT][TRIBLAS_HALF + 1][TB_BACKEND_COUNT];
static atomic_bool has_totals;

/* One write for each line, so that the lines of threads and processes do not mix. A file is opened
 * each time, since the program may close any descriptor that we keep. */
static void write_line(const char *path, const char *format, va_list arguments) {
    static atomic_bool has_failed;
    char line[512];
    vsnprintf(line, sizeof line, format, arguments);
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    int file = *path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (*path && file < 0 && !atomic_exchange(&has_failed, true))
        tb_say("ignoring TRIBLAS_LOG_FILE: %m");
    dprintf(file < 0 ? STDERR_FILENO : file, "triblas: %s\n", line);
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancel_state, NULL);
}

void tb_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line("", format, arguments);
    va_end(arguments);
}

__attribute__((format(printf, 1, 2))) static void record(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_line(tb_get_settings()->log_file, format, arguments);
    va_end(arguments);
}

tb_event tb_event_of(tb_routine routine, const tb_problem *p) {
    return (tb_event){.routine = routine,
                      .type = p->type,
                      .order = p->b.rows,
                      .columns = p->b.cols,
                      .batch = p->batch,
                      .flops = tb_flops(p)};
}

/* A forked child reports its own calls only. */
static void forget_totals(void) {
    memset(totals, 0, sizeof totals);
}

void tb_log(const tb_event *e) {
    if (tb_get_settings()->log == TB_LOG_CALLS) {
        record("%c%s %s order=%" PRId64 " columns=%" PRId64 " batch=%" PRId64
               " method=%s %.1f us (%s)",
               tb_type_letter(e->type), tb_routine_names[e->routine], tb_backend_names[e->backend],
               e->order, e->columns, e->batch, e->method ? tb_method_names[e->method] : "none",
               1e6 * e->seconds, e->reason);
        return;
    }
    if (!has_totals && !atomic_exchange(&has_totals, true))
        pthread_atfork(NULL, NULL, forget_totals);
    total *t = &totals[e->routine][e->type][e->backend];
    t->calls++;
    t->nanoseconds += (uint64_t)(1e9 * e->seconds);
    t->flops += (uint64_t)e->flops;
}

__attribute__((destructor)) static void print_summary(void) {
    for (int routine = 0; has_totals && routine < TB_ROUTINE_COUNT; routine++)
        for (int type = 0; type <= TRIBLAS_HALF; type++)
            for (int backend = 0; backend < TB_BACKEND_COUNT; backend++) {
                const total *t = &totals[routine][type][backend];
                if (t->calls)
                    record("%c%s %s %" PRIu64 " calls %.6f s %.1f GFLOP/s", tb_type_letter(type),
                           tb_routine_names[routine], tb_backend_names[backend], t->calls,
                           1e-9 * (double)t->nanoseconds,
                           (double)t->flops / (double)(t->nanoseconds + 1));
            }
}
