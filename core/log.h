/* Everything that triblas writes: messages to stderr, and the log. */
#ifndef TB_LOG_H
#define TB_LOG_H

#include "settings.h"
#include "tb_clock.h"

typedef enum {
    TB_TRSM,
    TB_TRSV,
    TB_TRTRI,
    TB_TRTRS,
    TB_POTRS,
    TB_GETRS,
    TB_SYR2,
    TB_HER2,
    TB_TRSM_BATCH,
    TB_DIAGONAL_INVERSE,
    TB_PREPARED_TRSM,
    TB_ROUTINE_COUNT
} tb_routine;

extern const char *const tb_routine_names[];

typedef struct {
    tb_routine routine;
    triblas_type type;
    tb_backend backend;
    tb_method method;
    const char *reason;
    int64_t order, columns, batch;
    double flops, seconds;
    bool is_gpu_sized;
} tb_event;

TB_INLINE char tb_type_letter(triblas_type type) {
    return "sdczh"[type];
}

__attribute__((format(printf, 1, 2))) void tb_say(const char *format, ...);
tb_event tb_event_of(tb_routine routine, const tb_problem *p);
void tb_log(const tb_event *event);

#endif
