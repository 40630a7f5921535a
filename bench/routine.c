#include "routine.h"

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

bool is_right(const trial *t, const void *b, const integers *found) {
    const shape *s = &t->shape;
    operand result = t->b;
    result.data = (char *)b;
    int64_t *pivots = allocate_or_exit(s->order * (int64_t)sizeof *pivots);
    bool passed = true;
    for (int64_t k = 0; passed && k < s->batch; k++) {
        for (int64_t i = 0; i < s->order; i++) {
            pivots[i] = integer_at(found, k * s->order + i) - 1;
            passed &= pivots[i] >= i && pivots[i] < s->order;
        }
        item x = {view_of(t, &t->a, k), view_of(t, &t->b, k), view_of(t, &result, k), pivots};
        passed = passed && integer_at(found, first_info(t) + k) == 0 &&
                 row_of(s)->error(t, &x) < LARGEST_ERROR * rounding_unit(s->type);
    }
    free(pivots);
    return passed;
}
