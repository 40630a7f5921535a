/* All that the benchmarks know of a routine. To add one, name it in shape.h and write its row. */
#ifndef BENCH_ROUTINE_H
#define BENCH_ROUTINE_H

#include "call.h"
#include "inputs.h"
#include "verify.h"

typedef struct {
    const char *name;
    bool takes[FLAG_COUNT];
    enum { ANY_COLUMNS, ONE_COLUMN, SQUARE } columns;
    tb_operation operation; /* for its flops */
    void (*make_operands)(trial *t);
    /* The backward error of one item's result. */
    double (*error)(const trial *t, const item *x);
    /* The ways to call it. All but the first may be NULL. */
    caller *fortran, *cblas, *cblas_batch;
    triblas_status (*native)(const call *c, void *b);
    bool asks_for_workspace;
} routine_row;

#define DECLARE_ROW(NAME) extern const routine_row NAME##_ROW;
ROUTINES(DECLARE_ROW)

extern const routine_row *const routine_rows[ROUTINE_COUNT];

static inline const routine_row *row_of(const shape *s) {
    return routine_rows[s->routine];
}

/* Drops what the routine has no argument for. */
shape normalised(shape s);

/* factorise may be NULL unless the shape asks for LU factors. Exits if memory runs out. */
trial make_trial(const shape *s, factoriser *factorise);
double trial_flops(const trial *t);

/* Whether a call has left the right values in a copy of b and in its integers. */
bool is_right(const trial *t, const void *b, const integers *found);

#endif
