/* One call to time or verify: its shape and its seeded inputs. */
#ifndef BENCH_TRIAL_H
#define BENCH_TRIAL_H

#include "names/describe.h"
#include "shape.h"
#include "tb_clock.h"

/* A batch of matrices in host memory. */
typedef struct {
    char *data;
    int64_t rows, cols, ld, stride; /* in elements */
    int64_t bytes;
    int64_t used; /* how many elements of an item a call needs */
} operand;

/* Overwrites a column-major square with its pivoted LU factors. */
typedef void factoriser(triblas_type type, int64_t order, void *a, int64_t lda);

typedef struct {
    shape shape;
    tb_flags flags;
    int64_t m, n; /* the order and the count, in the sequence that the side gives them */
    operand a;    /* what a call only reads, if anything */
    operand b;    /* what it overwrites, as that is before the call */
    factoriser *factorise;
} trial;

void copy_operand(void *to, const operand *from);
void free_trial(trial *t);

/* What a call must read and write at least. */
double trial_bytes(const trial *t);

/* A call's integers: as many pivots as the order for each item, and then an info for each. */
typedef struct {
    char *data;
    int64_t width, bytes;
} integers;

/* Seeded pivots, and infos of 0. The caller frees the data. */
integers make_integers(const trial *t, int64_t width);
int64_t integer_at(const integers *all, int64_t i);

static inline int64_t first_info(const trial *t) {
    return t->shape.order * t->shape.batch;
}

/* The next of a seeded sequence, uniform in [0, 1). */
double next_uniform(uint64_t *state);
void *allocate_or_exit(int64_t bytes);
/* Runs the tasks on all cores if they come to many elements. */
void for_each_task(int64_t elements, int64_t count, void (*task)(void *context, int64_t index),
                   void *context);

#endif
