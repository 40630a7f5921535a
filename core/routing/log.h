/* The log of calls, and their summary at exit. */
#ifndef TB_LOG_H
#define TB_LOG_H

#include "process/settings.h"
#include "process/tally.h"
#include "tb_clock.h"

/* What users know a call as. Its file sets the names, and the rest belongs to the log. */
typedef struct tb_routine {
    const char *name;
    const char *a, *b, *c; /* the operands' */
    _Atomic(tb_tally_row *) rows[TRIBLAS_HALF + 1][TB_BACKEND_COUNT];
} tb_routine;

typedef struct {
    double flops, seconds;
} tb_effort;

typedef struct {
    tb_routine *routine;
    triblas_type type;
    tb_backend backend;
    tb_method method;
    tb_kernels kernels;
    const char *reason;
    int64_t order, columns, batch;
    double flops, seconds;
    bool is_gpu_sized;
    tb_effort counted_before; /* on this thread, when the call began */
} tb_event;

TB_INLINE char tb_type_letter(triblas_type type) {
    return "sdczh"[type];
}

/* p is NULL for a call that could not be read. */
tb_event tb_event_of(tb_routine *routine, const tb_problem *p);
void tb_log(const tb_event *event);
/* The time that a call has waited while auto started a GPU, or timed a backend. */
void tb_log_start(tb_backend backend, double seconds);

#endif
