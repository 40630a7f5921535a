#include "routine.h"

#include <stdatomic.h>

#include "operation.h"

/* LAPACK's testers allow as many units of rounding. */
enum { LARGEST_ERROR = 30 };

#define ROW_ADDRESS(NAME) &NAME##_ROW,
const routine_row *const routine_rows[] = {ROUTINES(ROW_ADDRESS)};

shape normalised(shape s) {
    const routine_row *row = row_of(&s);
    for (int i = 0; i < FLAG_COUNT; i++)
        if (!row->takes[i])
            s.flags[i] = "LLNN"[i];
    if (row->columns != ANY_COLUMNS)
        s.count = row->columns == SQUARE ? s.order : 1;
    if (s.routine == PREPARED)
        s.batch = 1;
    return s;
}

trial make_trial(const shape *s, factoriser *factorise) {
    trial t = {.shape = *s, .factorise = factorise};
    const char *f = s->flags;
    t.flags = (tb_flags){s->by_rows ? TRIBLAS_ROW_MAJOR : TRIBLAS_COL_MAJOR,
                         f[SIDE] == 'L' ? TRIBLAS_LEFT : TRIBLAS_RIGHT,
                         f[UPLO] == 'U' ? TRIBLAS_UPPER : TRIBLAS_LOWER,
                         TRIBLAS_NO_TRANS + (f[TRANS] != 'N') + (f[TRANS] == 'C'),
                         f[DIAG] == 'U' ? TRIBLAS_UNIT : TRIBLAS_NON_UNIT};
    t.m = f[SIDE] == 'L' ? s->order : s->count;
    t.n = f[SIDE] == 'L' ? s->count : s->order;
    row_of(s)->make_operands(&t);
    return t;
}

double trial_flops(const trial *t) {
    const shape *s = &t->shape;
    return tb_flops(&(tb_problem){.operation = row_of(s)->operation,
                                  .type = s->type,
                                  .a = tb_dense(NULL, 0, s->order, s->order),
                                  .b = tb_dense(NULL, 0, s->order, s->count),
                                  .batch = s->batch});
}

enum { ITEMS_PER_TASK = 4 };

typedef struct {
    const trial *trial;
    operand result;
    const integers *found;
    atomic_bool has_failed;
} verification;

static void verify_items(void *context, int64_t task) {
    verification *v = context;
    const trial *t = v->trial;
    const shape *s = &t->shape;
    int64_t *pivots = allocate_or_exit(s->order * (int64_t)sizeof *pivots);
    int64_t end = tb_min(s->batch, (task + 1) * ITEMS_PER_TASK);
    for (int64_t k = task * ITEMS_PER_TASK; k < end && !v->has_failed; k++) {
        bool passed = integer_at(v->found, first_info(t) + k) == 0;
        for (int64_t i = 0; i < s->order; i++) {
            pivots[i] = integer_at(v->found, k * s->order + i) - 1;
            passed &= pivots[i] >= i && pivots[i] < s->order;
        }
        item x = {view_of(t, &t->a, k), view_of(t, &t->b, k), view_of(t, &v->result, k), pivots};
        if (!(passed && row_of(s)->error(t, &x) < LARGEST_ERROR * rounding_unit(s->type)))
            v->has_failed = true;
    }
    free(pivots);
}

bool is_right(const trial *t, const void *b, const integers *found) {
    verification v = {t, t->b, found, false};
    v.result.data = (char *)b;
    int64_t tasks = tb_ceil_div(t->shape.batch, ITEMS_PER_TASK);
    for_each_task(tasks > 1 ? t->b.bytes : 0, tasks, verify_items, &v);
    return !v.has_failed;
}
